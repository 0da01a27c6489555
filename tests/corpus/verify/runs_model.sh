#!/usr/bin/env bash
# `ops LIBRARY --model` agrees with ONNX Runtime itself on which of ONNX's node tests it has the kernels for.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
need_corpus onnxruntime-1.20.1
need_node_cases
library=$CORPUS/onnxruntime-1.20.1/libonnxruntime.so
sizeprof save "$library" -o report

# One test of every STEP, and those for types that few kernels take. STEP=1 tries all.
printf '%s\n' "$NODE_CASES"/*/model.onnx | awk -v step="${STEP:-40}" 'NR % step == 0 || /(int16|uint8)\//' >models
mapfile -t models <models
sizeprof verify "$library" "$library" --level disable --model "${models[@]}" --format json >verify.json || true

mapfile -t ran < <(jq -r '.models[] | select(.status == "same").model' verify.json)
expect_between ${#ran[@]} 20 2000 "models that ran"
expect_status 0 sizeprof ops report --model "${ran[@]}" --format json
expect_json stdout '[.needs[].uses] | min >= 1' true

mapfile -t refused < <(jq -r '.models[] | select(.detail // "" | test("Could not find an implementation")).model' verify.json)
expect_between ${#refused[@]} 4 100 "models without a kernel"
for model in "${refused[@]}"; do
    expect_status 1 sizeprof ops report --model "$model"
done
echo "${#ran[@]} models ran, and ${#refused[@]} lack a kernel"
