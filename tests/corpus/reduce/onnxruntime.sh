#!/usr/bin/env bash
# Plans for the real ONNX Runtime: with symbols, and the stripped release for two CPUs.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
library=onnxruntime-1.20.1/libonnxruntime.so
release=onnxruntime-1.18.0/linux
need_corpus "$library" "$release/arm64/libonnxruntime.so.1.18.0"
sizeprof save "$CORPUS/$library" -o report
for model in "$TESTS"/models/*/model.{onnx,ort}; do
    sizeprof reduce report --model "$model" -o out >/dev/null
    # The ops are about 8.8 MB, and these models need few of them. The switches take their schemas and fusions too.
    expect_between "$(jq '.ship_bytes - .predicted_ship_bytes' out/plan.json)" 6000000 10500000 "the saving for $model"
    expect_json out/plan.json '.routes[1].predicted_ship_bytes < .routes[0].predicted_ship_bytes' true
done

echo 'ai.onnx;17;Conv,Rellu' >typo.config
expect_status 1 sizeprof reduce report --model typo.config -o out
expect_text stderr "did you mean 'Relu'"
expect_text out/required_operators.config com.microsoft.nchwc
expect_status 1 sizeprof reduce "$CORPUS/$release/arm64/libonnxruntime.so.1.18.0" --model typo.config -o out
expect_text stderr "lacks Rellu"
expect_no_text out/required_operators.config com.microsoft.nchwc
