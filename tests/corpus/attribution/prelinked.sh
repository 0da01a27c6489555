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

ops_bytes() { # LIBRARY
    breakdown "$1" op 2>/dev/null
    jq '[.rows[] | select(.name == "[shared by ops]" or (.name | startswith("[") | not)).ship_bytes] | add' out.json
}
expect_between $((100 * $(ops_bytes "$ios") / $(ops_bytes "$macos"))) 90 110 "percent of the ops' bytes on macOS"
