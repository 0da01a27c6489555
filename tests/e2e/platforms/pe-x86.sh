#!/usr/bin/env bash
# A 32-bit image: its sizes and names, and what its calls and absolute addresses reach.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/platforms/graph.sh
. "$TESTS/platforms/graph.sh"
need clang lld-link
echo 'int cell; __declspec(dllexport) int *table[100] = {[0 ... 99] = &cell};
int hidden(void) { return cell; }' >table.c
clang --target=i686-pc-windows-msvc -O1 -c table.c
lld-link /dll /noentry /nodefaultlib /opt:noref /debug:symtab table.o /out:table.dll
breakdown table.dll arch,symbol,kind
expect_equal "$(row ship x86 table data) $(row ship x86 table relocations)" "400 200"
expect_between "$(row ship x86 hidden code)" 6 16

cat >calls.c <<'C'
int counts[9], idle[9];
static int in_a_case(int x) { return counts[x]; }
static int by_address(int x) { return x + 1; }
static int apply(int (*function)(int), int x) { return function(x); }
int unused(int x) { return idle[x]; }
__declspec(dllexport) int api(int x) {
    switch (x) {
    case 0: return 7;
    case 1: return x * x;
    case 2: return apply(by_address, x);
    case 3: return -x;
    case 4: return in_a_case(x);
    }
    return 0;
}
C
clang --target=i686-pc-windows-msvc -O0 -c calls.c
for flag in /dynamicbase /fixed; do
    lld-link /dll /noentry /nodefaultlib /opt:noref /debug:symtab $flag calls.o /out:calls.dll
    walk calls.dll
    expect_reached in_a_case by_address apply counts
    expect_unreached unused idle
done
