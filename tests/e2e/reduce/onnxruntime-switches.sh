#!/usr/bin/env bash
# A module is switched off only when nothing can need it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
switched() {
    sizeprof reduce -o out --model "$@" >/dev/null
    sed -n 's/^set(onnxruntime_DISABLE_\([A-Z0-9_]*\) ON.*/\1/p' out/onnxruntime.cmake | paste -sd' '
}
expect_equal "$(switched "$TESTS/models/tiny_cnn/model.onnx")" "ML_OPS FLOAT8_TYPES"
expect_equal "$(switched "$TESTS/models/ml_ops/model.onnx")" "CONTRIB_OPS FLOAT8_TYPES"
expect_equal "$(switched "$TESTS/models/tiny_cnn/model.ort" --minimal)" \
    "EXCEPTIONS ML_OPS FLOAT8_TYPES SPARSE_TENSORS OPTIONAL_TYPE"

# A list tells nothing of types. LayerNormalization is a contrib op until opset 17.
echo 'ai.onnx;16;LayerNormalization' >old.config
echo 'ai.onnx;17;LayerNormalization' >new.config
expect_equal "$(switched old.config)" "ML_OPS"
expect_equal "$(switched new.config --minimal)" "EXCEPTIONS ML_OPS CONTRIB_OPS"
