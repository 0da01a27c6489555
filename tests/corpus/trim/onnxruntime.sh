#!/usr/bin/env bash
# The official ONNX Runtime 1.18, trimmed to the nine-op model.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
release=onnxruntime-1.18.0
need_corpus $release/linux/{x64,arm64}/libonnxruntime.so.1.18.0
need llvm-strip
x64=$CORPUS/$release/linux/x64/libonnxruntime.so.1.18.0
model=$TESTS/models/tiny_cnn/model.onnx

expect_sizes() { # FILE MOST_BYTES MOST_DEFLATED
    expect_between "$(wc -c <"$1")" 1 "$2" "the size of $1"
    expect_between "$(gzip <"$1" | wc -c)" 1 "$3" "the deflated size of $1"
    expect_equal "$(readelf -W --all "$1" 2>&1 >/dev/null)" "" "what readelf says of $1"
}

sizeprof trim "$x64" --model "$model" -o x64.so --format json >trim.json
expect_sizes x64.so 12500000 4400000
sizeprof trim "${x64/x64/arm64}" --model "$model" -o arm64.so --page-size 4096
expect_sizes arm64.so 8400000 3050000

# It keeps what ONNX Runtime's own tools list for any level, and sizeprof reads that back from the copy.
expect_status 0 sizeprof ops x64.so --model "$TESTS/models/tiny_cnn/union.config"
sizeprof ops x64.so --format json >ops.json
expect_json ops.json '[.ops[].op] | sort' "$(jq -c '.kept_ops | sort' trim.json)"

for strip in strip llvm-strip; do
    $strip x64.so -o stripped.so
    expect_between "$(wc -c <stripped.so)" 1 "$(wc -c <x64.so)" "the size after $strip"
    sizeprof verify "$x64" stripped.so --model "$model"
done
expect_status 1 sizeprof verify "$x64" x64.so --model "$TESTS/models/ml_ops/model.onnx" --format json
expect_text stdout "Could not find an implementation"

sizeprof trim "$x64" --model "$model" -o plain.so --drop 'com.microsoft.nchwc:*' --format json >trim.json
expect_json trim.json '[.kept_ops[] | select(contains("nchwc"))]' '[]'
expect_between "$(wc -c <plain.so)" 1 $(($(wc -c <x64.so) - 1)) "the size without NCHWc"

expect_status 2 sizeprof trim "$CORPUS/$release/win32/x64/onnxruntime.dll" --model "$model" -o small.dll
expect_text stderr "sizeprof reduce"
