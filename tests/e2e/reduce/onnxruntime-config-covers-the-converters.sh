#!/usr/bin/env bash
# The config from an .onnx keeps all that ONNX Runtime's converter found at any level, and little more.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/reduce-lib.sh
. "$TESTS/reduce-lib.sh"
for model in "$TESTS"/models/*/model.onnx; do
    folder=$(dirname "$model")
    sizeprof reduce --model "$model" -o out >/dev/null
    config_facts out/required_operators.config >kept
    config_facts "$folder"/{union,disable,basic,extended,all,all_amd64}.config >needed
    # An op that is listed without types keeps them all.
    lacking=$(awk 'FILENAME == "kept" { kept[$0]; typed[$1, $2] += NF > 2; next }
                   !($0 in kept) && (NF == 2 || typed[$1, $2])' kept needed)
    expect_equal "$lacking" "" "what the config of $model lacks"
    extra=$(comm -23 <(config_ops out/required_operators.config) <(config_ops "$folder/union.config") | wc -l)
    expect_between "$extra" 0 15 "extra ops for $model"
    expect_json out/plan.json '[.keep[].because | length > 0] | all' true
done
