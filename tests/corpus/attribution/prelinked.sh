# shellcheck shell=bash
# The iOS framework is one prelinked object. Its ops are those that nm shows, and weigh what they do in the
# same release's linked library for macOS on the same CPU.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need llvm-nm
need_corpus onnxruntime-1.29.0
ios=$CORPUS/onnxruntime-1.29.0/ios/onnxruntime macos=$CORPUS/onnxruntime-1.29.0/macos/arm64/libonnxruntime.dylib
sizeprof ops "$ios" --format json >ops.json
expect_json ops.json .confidence.op exact
expect_equal "$(jq -r '.ops[].op' ops.json | grep -v : | sort | xargs)" "$(llvm-nm "$ios" |
    sed -n 's/.*BuildKernelCreateInfoI.*kCpuExecutionProvider_\([A-Za-z0-9]*\)_kOnnxDomain.*/\1/p' | sort -u | xargs)"

saving() { # LIBRARY
    sizeprof reduce "$1" --model "$TESTS/models/tiny_cnn/model.onnx" -o plan >/dev/null 2>&1
    jq '.ship_bytes - .predicted_ship_bytes' plan/plan.json
}
expect_between $((100 * $(saving "$ios") / $(saving "$macos"))) 80 110 "percent of the saving on macOS"
