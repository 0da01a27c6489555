#!/usr/bin/env bash
# Objects and their archives are read through their symbols and relocations.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/wasm/lib.sh
. "$TESTS/wasm/lib.sh"

need llvm-ar
clang --target=wasm32 -O1 -g -c "$TESTS/wasm/pointers.c" -o pointers.o
expect_sizes_of_objdump pointers.o
expect_equal "$(row file weights constants)" 3000 weights
expect_retained pointers.o by_table by_table row0 row1 row2 row3 table
expect_json why.json .confidence.references exact

for name in a b; do
    echo "__attribute__((noinline)) inline int twice(int x) { return 2 * x; } int $name(int x) { return twice(x) + 1; }" |
        clang --target=wasm32 -O1 -c -x c++ - -o $name.o
done
llvm-ar rcs lib.a a.o b.o pointers.o
breakdown lib.a kind
size=$(wasm-objdump -x -j Code b.o | sed -n 's/.* size=\([0-9]*\) <_Z5twicei>/\1/p')
expect_between "$(row file duplicates)" "$size" $((size + 32)) "the second copy of an inline function"
