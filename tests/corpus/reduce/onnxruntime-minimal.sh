#!/usr/bin/env bash
# Symbols tell what a minimal build leaves out. A stripped copy, whose AVX-512 kernels and type classes have no
# names, has to come close to that answer.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
library=onnxruntime-1.20.1/libonnxruntime.so
android=onnxruntime-1.29.0/android/arm64-v8a/libonnxruntime.so
need strip
windows=onnxruntime-1.18.0/win32/x64/onnxruntime.dll
need_corpus "$library" "$android" "$windows"
model=$TESTS/models/tiny_cnn/model.onnx
sizeprof save "$CORPUS/$library" -o named
strip "$CORPUS/$library" -o stripped.so
sizeprof save stripped.so -o unnamed
sizeprof reduce named --model "$model" --minimal -o out >/dev/null
named=$(jq .predicted_ship_bytes out/plan.json)
sizeprof reduce unnamed --model "$model" --minimal -o out >/dev/null
expect_json out/plan.json ".predicted_range | .[0] < $named and $named < .[1]" true
expect_between "$(jq .predicted_ship_bytes out/plan.json)" $((named * 92 / 100)) $((named * 108 / 100)) "the stripped copy"

# Clang's build, with accelerators and so an extended minimal one.
sizeprof save "$CORPUS/$android" -o android
sizeprof reduce android --model "$model" --minimal -o out >stdout
expect_text stdout "for a Release build"
expect_json out/plan.json '.predicted_range[1] < .routes[0].predicted_ship_bytes' true

sizeprof reduce "$CORPUS/$windows" --model "$model" --minimal -o out >/dev/null 2>&1
expect_json out/plan.json '[.predicted_ship_bytes, .routes[0].predicted_ship_bytes > 0]' '[null,true]'
