#!/usr/bin/env bash
# Functions fold when their references lead to functions that fold too, and not when they only look alike.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

need clang ld.lld
body='__asm__ volatile(".fill 500,1,0x90")'
{
    echo '#define HIDDEN __attribute__((noinline, visibility("hidden")))'
    repeat 30 "HIDDEN int leaf_@(int x) { $body; return x; }"
    repeat 30 "__attribute__((noinline)) int twin_@(int x) { $body; return leaf_@(x) + 1; }"
    repeat 30 "HIDDEN int own_leaf_@(int x) { $body; return x * 1000@; }"
    repeat 30 "int lookalike_@(int x) { $body; return own_leaf_@(x) + 1; }"
    # These differ only in an offset into one array, and in which function is called again.
    echo '__attribute__((visibility("hidden"))) int table[99];'
    repeat 30 "int element_@(void) { $body; return table[@]; }"
    for again in 1 2; do
        echo "int again_$again(int x) { $body; return own_leaf_$again(own_leaf_2(own_leaf_1(x))) + 1; }"
    done
    # Another library may replace an export, so the twins' callers stay apart.
    repeat 30 "int outer_@(int x) { $body; return twin_@(x) + 1; }"
} >lib.c
clang -O1 -fPIC -shared -fuse-ld=lld lib.c -o apart.so
advise apart.so
expect_equal "$(advised icf found)" "58 functions that are identical to another"
with_advice icf clang -O1 -fPIC -shared lib.c -o folded.so
expect_saving icf apart.so folded.so

# An object's exports are not yet bound, so there the twins' callers fold too.
clang -O1 -ffunction-sections -c lib.c
advise lib.o
expect_equal "$(advised icf found)" "87 functions that are identical to another"

odd icf_aliases
advise icf_aliases/apart.so
expect_between "$(advised icf saves_bytes)" 2000 2100
expect_no_advice icf icf_aliases/folded.so
