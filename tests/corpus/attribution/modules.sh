# shellcheck shell=bash
# Accelerators and services have their names, and stripping changes few functions' modules.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need llvm-strip
need_corpus onnxruntime-1.29.0 onnxruntime-1.18.0 onnxruntime-1.20.1/libonnxruntime.so
release=$CORPUS/onnxruntime-1.29.0 macos=$CORPUS/onnxruntime-1.29.0/macos/arm64/libonnxruntime.dylib

has_modules() { # LIBRARY ACCELERATORS
    breakdown "$1" module 2>stderr
    expect_equal "$(jq -r '.rows[].name' out.json | grep -xE 'WebGPU|XNNPACK|NNAPI|CoreML|DirectML|CUDA|dawn.*|tint|Microsoft' |
        sort | xargs)" "$2" "$1"
    expect_between $((100 * $(row ship '[no module]') / $(jq .ship_bytes out.json))) 0 9 "percent in no module in $1"
}
for abi in arm64-v8a armeabi-v7a x86_64 x86; do
    has_modules "$release/android/$abi/libonnxruntime.so" "NNAPI WebGPU XNNPACK"
done
has_modules "$release/linux/x64/libonnxruntime.so" ""
has_modules "$release/windows/x64/onnxruntime.dll" ""
has_modules "$CORPUS/onnxruntime-1.18.0/win32/x64/onnxruntime.dll" DirectML
has_modules "$CORPUS/onnxruntime-1.18.0/linux/x64/libonnxruntime.so.1.18.0" ""
has_modules "$macos" "CoreML WebGPU"

module_of() { # LIBRARY FILTER
    sizeprof "$1" --by module --filter "$2" --format json | jq -r '.rows[0].name'
}
expect_equal "$(module_of "$macos" 'namespace=tint*')" WebGPU
expect_equal "$(module_of "$macos" 'symbol=sqlite3*')" telemetry
expect_equal "$(module_of "$macos" op=TopK)" "ONNX ops"
expect_equal "$(module_of "$CORPUS/onnxruntime-1.20.1/libonnxruntime.so" 'symbol=*InsertQDQPairs*')" optimizer

# Of the code whose module with symbols matches, the percentage that has the same one when stripped; or the
# other way round. Templates of general libraries have no place of their own.
agreement() { # COLUMN REGEX
    awk -F'\t' -v column="$1" -v regex="$2" '$column ~ regex && $2 !~ /^(std|absl|gsl|Eigen|nlohmann|\[.*)$/ {
        all += $1; if ($2 == $3) same += $1 } END { print int(100 * same / all) }' pairs.tsv
}
llvm-strip -x "$macos" -o stripped.dylib
compare_modules "$macos" stripped.dylib >pairs.tsv
expect_between "$(agreement 2 .)" 85 100 "agreement of all modules"
for module in WebGPU CoreML telemetry optimizer; do
    expect_between "$(agreement 2 "^$module\$")" 90 100 "$module's code that is found"
    expect_between "$(agreement 3 "^$module\$")" 90 100 "$module's code that is its own"
done
