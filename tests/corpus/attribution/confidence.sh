# shellcheck shell=bash
# Each build of ONNX Runtime 1.29 is read well enough for a prediction.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need llvm-nm
need_corpus onnxruntime-1.29.0 onnxruntime-1.18.0 onnxruntime-1.20.1/libonnxruntime.so
release=$CORPUS/onnxruntime-1.29.0
reduce() { expect_status "$1" sizeprof reduce "$2" --model "$3" -o plan; } # STATUS LIBRARY MODEL

# The Mach-O build has symbols, so nm says which ops have a kernel for the CPU in this release.
llvm-nm "$release/macos/arm64/libonnxruntime.dylib" |
    sed -n 's/.*BuildKernelCreateInfoI.*kCpuExecutionProvider_\([A-Za-z0-9]*\)_kOnnxDomain.*/\1/p' | sort -u >known
expect_between "$(wc -l <known)" 180 220 "ONNX ops that nm shows"

echo 'ai.onnx;17;Conv,NoSuchOp' >lacking.config
trusted() { # LIBRARY CONFIDENCE
    reduce 0 "$1" "$TESTS/models/tiny_cnn/model.onnx"
    expect_json plan/plan.json .confidence.op "$2"
    expect_between "$(jq '100 - 100 * .predicted_ship_bytes / .ship_bytes | floor' plan/plan.json)" 15 70 "percent saved in $1"
    reduce 1 "$1" lacking.config
    expect_text stderr "lacks NoSuchOp"
}
for file in android/{arm64-v8a,x86_64,x86}/libonnxruntime.so linux/x64/libonnxruntime.so windows/{x64,arm64}/onnxruntime.dll; do
    trusted "$release/$file" estimated
    expect_equal "$(list_registrations "$release/$file" | cut -f1 | grep -v : | sort -u | xargs)" "$(xargs <known)" "$file"
done
trusted "$release/macos/arm64/libonnxruntime.dylib" exact
trusted "$CORPUS/onnxruntime-1.20.1/libonnxruntime.so" exact
trusted "$CORPUS/onnxruntime-1.18.0/linux/arm64/libonnxruntime.so.1.18.0" estimated
