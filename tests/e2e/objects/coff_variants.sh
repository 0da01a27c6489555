#!/usr/bin/env bash
# COFF objects with 32-bit section numbers, and with more relocations than their field can count.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

need clang x86_64-w64-mingw32-gcc
echo 'const char table[4096] = {1}; int look_up_in_the_table(int i) { return table[i]; }' >unit.c
for flag in -Wa,-mbig-obj -Wall; do
    x86_64-w64-mingw32-gcc -O2 -ffunction-sections "$flag" -c unit.c -o "unit$flag.o"
    breakdown "unit$flag.o" symbol,kind
    expect_equal "$(row ship table constants) $(row ship look_up_in_the_table unwind)" "4096 16" "$flag"
done

echo 'int cell; int *slots[70000] = {[0 ... 69999] = &cell};' >slots.c
clang --target=x86_64-pc-windows-msvc -c slots.c
breakdown slots.o symbol,kind
expect_between "$(row file slots relocations)" 700000 700010
