#!/usr/bin/env bash
# One x86-64 build runs on a CPU without AVX-512, and on one without AVX, and is right on both.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
need qemu-x86_64
[ "$(uname -m)" = x86_64 ] || skip "the build is not for x86-64"
[ -z "${SANITIZERS:-}" ] || skip "sanitizers do not run under QEMU"

# QEMU lists the instructions that it meets.
expect_products_pass qemu-x86_64 -cpu Haswell "$BUILD/bin/infer" 2>stderr
qemu-x86_64 -cpu Haswell -d in_asm -D trace "$BUILD/bin/infer" check products/exact_{conv_1,quantized_matmul_*} >stdout 2>stderr
grep -Eq 'vfmadd...ps.*ymm' trace || fail "the AVX2 loops were not used"
grep -Eq 'vpmaddwd.*ymm' trace || fail "the AVX2 loops for quantized products were not used"
expect_products_pass qemu-x86_64 -cpu Nehalem "$BUILD/bin/infer"
