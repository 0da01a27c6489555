#!/usr/bin/env bash
# Weights are stepped over: 2 GB of them, in a sparse file, are never read.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

# A graph with Relu(w), where w is float32 and has 2^31 - 128 bytes of raw data; then opset 17.
printf '\x08\x08\x3a\x9f\xff\xff\xff\x07\x0a\x0c\x0a\x01w\x12\x01y\x22\x04Relu' >big.onnx
printf '\x2a\x8b\xff\xff\xff\x07\x10\x01\x42\x01w\x4a\x80\xff\xff\xff\x07' >>big.onnx
truncate -s +$((2 ** 31 - 128)) big.onnx
printf '\x42\x02\x10\x11' >>big.onnx
need /usr/bin/time
/usr/bin/time -f %M -o kibibytes sizeprof ops big.onnx --format json >out.json
expect_json out.json '.ops[] | [.op, .opsets, .types]' '["Relu",[17],["float32"]]'
expect_between "$(cat kibibytes)" 1 200000 'peak memory'
