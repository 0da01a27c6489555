#!/usr/bin/env bash
# A .tflite gives the ops of all its subgraphs, with their versions and types.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/tflite/lib.sh
. "$TESTS/tflite/lib.sh"

tflite model <<'END'
{"codes": [{"small": 3, "version": 5}, {"small": 127, "large": 130, "version": 2}, {"small": 3, "large": 3},
           {"small": 32, "large": 32, "custom": "FlexErf"}, {"small": 67}, {"small": 127, "large": 999}, {}],
 "subgraphs": [
   {"tensors": [{"type": 9}, {"type": 2}, {}],
    "operators": [{"code": 0, "inputs": [0, 0, -1], "outputs": [0]}, {"code": 1, "inputs": [1, 1]},
                  {"code": 4, "inputs": [1, 0, 2]}, {"code": 5, "inputs": [2]}]},
   {"tensors": [{"type": 1}, {"type": 120}],
    "operators": [{"code": 2, "inputs": [0]}, {"code": 3, "inputs": [1]}]}]}
END
sizeprof ops model.tflite --format json >out.json
expect_json out.json '[.ops[] | "\(.op) \(.opsets | join("+")) \(.types // ["?"] | join("+"))"] | join(", ")' \
    'ADD 1 ?, BROADCAST_TO 2 int32, BUILTIN_999 1 float32, CONV_2D 1+5 float16+int8, FlexErf 1 ?, TRANSPOSE_CONV 1 float32'
expect_json out.json '.models[0].format' tflite

# Weights past 2 GiB follow the FlatBuffer, and are not read.
truncate -s 3G model.tflite
expect_status 0 sizeprof ops model.tflite

refused() { # JSON CAUSE
    tflite bad <<<"$1"
    expect_status 2 sizeprof ops bad.tflite
    expect_text stderr bad.tflite
    expect_text stderr "$2"
}
refused '{"codes": [{}]}' "has no graph"
refused '{"codes": [{"small": 32}], "subgraphs": [{}]}' "has no name"
refused '{"codes": [{}], "subgraphs": [{"operators": [{"code": 1}]}]}' damaged
refused '{"codes": [{}], "subgraphs": [{"tensors": [{}], "operators": [{"inputs": [1]}]}]}' damaged
head -c 100 model.tflite >cut.tflite
expect_status 2 sizeprof ops cut.tflite
expect_text stderr cut.tflite
