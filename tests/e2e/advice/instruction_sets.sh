#!/usr/bin/env bash
# Leaving out the copies of kernels for newer CPUs saves what was advised.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

[ "$(uname -m)" = x86_64 ] || skip "the kernels are for x86-64"
repeat 40 'CLONES static int kernel_@(int x) { __asm__(".fill 1000,1,0x90"); return x + @; } int api_@(int x) { return kernel_@(x); }' >lib.c
gcc -fPIC -shared '-DCLONES=__attribute__((target_clones("avx512f", "avx2", "default")))' lib.c -o clones.so
gcc -fPIC -shared -DCLONES= lib.c -o one.so
advise clones.so
expect_saving isa-copies clones.so one.so
