#!/usr/bin/env bash
# A name on the command line that matches nothing is an error.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
toy old.so
toy new.so -DEXTRA
expect_refusal "did you mean 'Conv'" sizeprof old.so --filter op=Cnov
expect_refusal "matches 'Gemm'" sizeprof old.so --filter op=Conv --filter op=Gemm
expect_refusal "matches 'Gemm'" sizeprof old.so --filter 'op!=Gemm'
expect_refusal "matches 'nothing'" sizeprof diff old.so new.so --filter symbol=nothing
expect_refusal "has no op 'Gemm'" sizeprof why old.so op=Gemm
expect_refusal "'kernl' matches no export" sizeprof advise old.so --api kernel --api kernl
expect_refusal "'kernl' matches no export" sizeprof old.so --by section --api kernl
expect_refusal "matches 'debgu'" sizeprof old.so --filter 'kind!=debgu'
expect_status 0 sizeprof old.so --filter 'kind!=debug' --filter 'type!=float16'

# In a diff, one side is enough.
expect_status 0 sizeprof diff old.so new.so --filter symbol=extra_table
expect_status 0 sizeprof diff new.so old.so --filter symbol=extra_table
echo 'int newer(void) { return 1; }' >newer.c
toy newer.so newer.c
expect_status 0 sizeprof diff old.so newer.so --api kernel --api newer
