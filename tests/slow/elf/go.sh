#!/usr/bin/env bash
# Go's table of functions is a row of its own, and not part of the small record that points into it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need go nm
cat >main.go <<'GO'
package main

func main() { println("hello") }
GO
export CGO_ENABLED=0 GOTOOLCHAIN=local GOCACHE=$PWD/cache GOPATH=$PWD/path
go build -o app main.go
go build -ldflags=-s -o stripped main.go
symbol() { echo $((16#$(nm -S app | awk -v name="$1" -v column="$2" '$NF == name { print $column }'))); }
record=$(symbol runtime.firstmoduledata 2)
table=$(($(symbol runtime.epclntab 1) - $(symbol runtime.pclntab 1)))
breakdown app symbol
expect_between "$(row ship runtime.firstmoduledata)" "$record" $((record + 16384)) "the record"
# Newer releases keep further data between these two labels, under other names.
own=$(row ship runtime.pclntab)
expect_between "$own" $((table * 2 / 3)) $((table + 64)) "the table"
breakdown stripped symbol
expect_between "$(row ship runtime.pclntab)" $((own - 64)) $((table + 64)) "the table, stripped"
