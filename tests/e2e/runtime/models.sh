#!/usr/bin/env bash
# The test models give ONNX Runtime's outputs, and the one with ML ops is refused by name.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"

infer check --rtol 0 --atol 1e-5 "$MODELS"/{tiny_cnn,control_flow,local_function,transformer_block}
# ONNX Runtime skips a Cast to float16 here, which is worth one step of that type.
infer check --rtol 1e-3 "$MODELS/mixed_types"
expect_status 2 infer run "$MODELS/ml_ops/model.onnx" "$MODELS/ml_ops/input_0.pb" -o out
expect_text stderr "ai.onnx.ml:Scaler"
[ ! -e out ] || fail "a refused model left a folder"

# A wrong answer is noticed: here the last element's top byte is changed.
cp -r "$MODELS/tiny_cnn" changed
{ head -c -1 "$MODELS/tiny_cnn/output_0.pb"; printf '\x42'; } >changed/output_0.pb
expect_status 1 infer check changed
expect_text stdout "element 255 is"
