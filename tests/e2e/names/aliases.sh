#!/usr/bin/env bash
# A body that identical code folding left with three names answers to each.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld
for type in float int32 uint32; do echo "void copy_$type(void) { __asm__ volatile(\".fill 1000,1,0x90\"); }"; done >copy.c
clang -O2 -fPIC -ffunction-sections -shared -fuse-ld=lld -Wl,--icf=all copy.c -o folded.so
expect_equal "$(nm folded.so | awk '/ copy_/ { print $1 }' | uniq | wc -l)" 1 addresses
for name in copy_float copy_int32 copy_uint32 'copy_*'; do
    expect_status 0 sizeprof why folded.so "symbol=$name"
    breakdown folded.so kind --filter "symbol=$name"
    expect_between "$(row ship code)" 1000 1032 "$name"
done
