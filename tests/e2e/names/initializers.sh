#!/usr/bin/env bash
# GCC names a source's static initializer after its first global symbol. A new first one is the only change.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need g++ nm

build() { # OUTPUT DECLARATION
    echo "int seed(); $2 int first = seed();" >a.cc
    echo "int seed(); int second = seed(); int seed() { return 4; } int main() {}" >b.cc
    g++ -O1 -fno-inline a.cc b.cc -o "$1"
}
changes() { # OLD NEW
    sizeprof diff "$1" "$2" --by symbol --filter kind=code -n 0 --format json |
        jq -r '.rows[] | "\(.status) \(.name)"' | sort | xargs
}

build old ""
build renamed 'extern "C" int early() { return 1; }'
nm renamed >symbols
expect_text symbols _GLOBAL__sub_I_early
expect_equal "$(changes old renamed)" "added early"
