#!/usr/bin/env bash
# The providers of the stripped releases, as their exports and linked frameworks confirm.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
plan() { # LIBRARY
    need_corpus "onnxruntime-1.18.0/$1"
    sizeprof reduce "$CORPUS/onnxruntime-1.18.0/$1" --model "$TESTS/models/tiny_cnn/model.onnx" -o out >/dev/null 2>stderr
}
plan darwin/arm64/libonnxruntime.1.18.0.dylib
expect_json out/plan.json .providers '["CoreML"]'
expect_no_text stderr CUDA
plan win32/x64/onnxruntime.dll
expect_json out/plan.json .providers '["DirectML"]'
plan linux/x64/libonnxruntime.so.1.18.0
expect_json out/plan.json .providers '[]'
expect_text stderr 'can use CUDA'
