#!/usr/bin/env bash
# A new closure renumbers those after it, in Go and in Rust, and a diff shows only the new one.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need go rustc nm

changes() { # OLD NEW PATTERN: the rows that match and whose code changed
    sizeprof diff "$1" "$2" --by symbol --filter kind=code -n 0 --format json |
        jq -r --arg pattern "$3" '.rows[] | select(.name | test($pattern)) | "\(.status) \(.ship_bytes)"' | sort | xargs
}

build_go() { # OUTPUT DECLARATION STATEMENT
    cat >steps/steps.go <<GO
package steps
var Kept []func(int) int
//go:noinline
func keep(f func(int) int) { Kept = append(Kept, f) }
$2
func init() { println(1, 2, 3, 4, 5, 6, 7) }
func Run(n int) {
    keep(func(x int) int {
        $3
        keep(func(y int) int { println(x, y, x, y, x, y); return y })
        return x + n
    })
    go keep(nil)
    defer keep(nil)
}
GO
    go build -gcflags=-l -o "$1" .
}

export CGO_ENABLED=0 GOTOOLCHAIN=local GOCACHE=$PWD/cache GOPATH=$PWD/path
mkdir steps
printf 'module example.com/app\ngo 1.19\n' >go.mod
printf 'package main\nimport "example.com/app/steps"\nfunc main() { steps.Run(3) }\n' >main.go
build_go old "" ""
build_go new 'func init() { println(1) }' 'keep(func(y int) int { println(x); return y })'
size_of() { echo $((16#$(nm -S new | awk -v name="example.com/app/steps.$1" '$NF == name { print $2 }'))); }
expect_equal "$(changes old new 'init\.[0-9]')" "added $(size_of init.0)"
expect_equal "$(changes old new 'func1\.[0-9]')" "added $(size_of Run.func1.1)"

# Each build has other hashes too.
build_rust() { # OUTPUT SIZE...: a closure of each size
    {
        echo 'fn main() {'
        printf 'keep(|| unsafe { core::arch::asm!(".fill %d,1,0x90") });\n' "${@:2}"
        echo '}'
    } >app.rs
    echo '#[inline(never)] fn keep(f: fn()) { unsafe { std::ptr::read_volatile(&f)() } }' >>app.rs
    rustc -C symbol-mangling-version=v0 -C "metadata=$1" -C panic=abort app.rs -o "$1"
}
build_rust two 2000 4000
build_rust three 9000 2000 4000
read -r status bytes < <(changes two three '^app::main::.closure')
expect_equal "$status" added
expect_between "$bytes" 9000 9032 "the new closure"
