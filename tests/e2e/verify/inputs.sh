#!/usr/bin/env bash
# The library gets the very inputs that were given, and the same made-up ones for the same seed.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/verify/lib.sh
. "$TESTS/verify/lib.sh"

cp "$CNN" cnn.onnx
faulty spy 'FILE *f = fopen("seen", "w"); fwrite(inputs->data, 4, 64, f); fclose(f)'
seen() { # VERIFY_ARG...
    expect_verdict same equal "$LIBINFER" spy.so --model cnn.onnx "$@"
    od -An -v -tf4 -w4 seen
}
seen >first
expect_text stdout "on seeded inputs"
expect_equal "$(seen --seed 0)" "$(cat first)"
[ "$(seen --seed 1)" != "$(cat first)" ] || fail "the seed is ignored"
expect_equal "$(awk '$1 >= -1 && $1 < 1' first | sort -u | wc -l)" 64 "different values in range"

# The file ends with its raw data.
input=${CNN%/*}/input_0.pb
tail -c $((3 * 16 * 16 * 4)) "$input" >raw
expect_equal "$(seen --input "$input")" "$(od -An -v -tf4 -w4 -N256 raw)"
printf '\x93NUMPY\x01\x00\x76\x00%-117s\n' "{'descr': '<f4', 'fortran_order': False, 'shape': (1, 3, 16, 16), }" |
    cat - raw >input.npy
expect_equal "$(seen --input input.npy)" "$(od -An -v -tf4 -w4 -N256 raw)"

faulty tiny 'if (inputs->shape.dims[2] > 1) status = INFER_BAD_INPUT'
expect_verdict same "on seeded inputs" tiny.so tiny.so --model cnn.onnx

refuses() { # TEXT VERIFY_ARG...
    expect_status 2 sizeprof verify "$LIBINFER" "$LIBINFER" "${@:2}"
    expect_text stderr "$1"
}
head -c -1 input.npy >short.npy
refuses "short.npy: neither a whole" --model cnn.onnx --input short.npy
refuses "cnn.onnx: neither a whole" --model cnn.onnx --input cnn.onnx
refuses "takes 1 input, not 2" --model cnn.onnx --input input.npy --input input.npy
refuses "absent.npy" --model cnn.onnx --input absent.npy
refuses "--input is for one model" --model cnn.onnx --model "$TESTS/models/ml_ops/model.onnx" --input input.npy
refuses "--timeout takes" --model cnn.onnx --timeout 0
refuses "--tolerance takes" --model cnn.onnx --tolerance nan
refuses "needs --model"
