#!/usr/bin/env bash
# A CPU without a decoder gets the views that need no references, and is told what it lacks.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld
echo 'const char table[4096] = {1}; const char *const pointer = table; int op(int x) { return table[x]; }' >lib.c
for target in powerpc-linux-gnu powerpc64-linux-gnu mips64el-linux-gnuabi64; do
    clang --target=$target -O2 -fPIC -w -Qunused-arguments -shared -nostdlib -fuse-ld=lld lib.c -o lib.so
    breakdown lib.so symbol,section
    expect_equal "$(row file table .rodata)" 4096 $target
    breakdown lib.so op 2>stderr
    expect_equal "$(row file '[unreachable]')" 0 $target
    expect_json out.json .confidence.references unknown
    sizeprof why lib.so symbol=table --format json 2>/dev/null >why.json
    expect_json why.json 'any(.chains[]; . == ["pointer", "table"])' true
done
