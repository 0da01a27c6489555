#!/usr/bin/env bash
# Go's table of functions is a row of its own, and not part of the small record that points into it.
# It names the functions of a stripped program, and their packages are modules.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need go nm llvm-strip
cat >main.go <<'GO'
package main

import "unicode/utf8"

var text = "hello"

func main() { println(utf8.ValidString(text)) }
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

# The data on functions has a label, go.func.* or go:func.*, but no size.
data=$(($(symbol runtime.gcdata 1) - $(symbol "$(nm -j app | grep '^go.func\.\*$')" 1)))
for file in app stripped; do
    breakdown $file symbol
    expect_between "$(row ship 'go:func.*')" $((data * 9 / 10)) $((data + 64)) "the data on functions in $file"
done

# The sizes that the linker gave to the functions of a package.
code_of() { go tool nm -size app | awk -v package="$1." '$3 == "T" && index($4, package) == 1 { sum += $2 } END { print sum }'; }
for file in app stripped; do
    breakdown $file module,kind
    expect_between "$(row ship unicode/utf8 code)" $(($(code_of unicode/utf8) - 64)) "$(code_of unicode/utf8)" "utf8 in $file"
    expect_between "$(row ship runtime code)" $(($(code_of runtime) * 9 / 10)) $(($(code_of runtime) * 11 / 10)) "runtime in $file"
done
breakdown app module,kind
expect_between "$(row file runtime debug)" 10000 9999999 "the debug info of a package"

for system in windows darwin; do
    GOOS=$system go build -ldflags=-s -o $system main.go
    [ $system != darwin ] || llvm-strip $system
    breakdown $system module,symbol 2>/dev/null
    expect_between "$(row ship unicode/utf8 unicode/utf8.ValidString)" 200 1000 "a function for $system"
done
