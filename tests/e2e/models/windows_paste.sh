#!/usr/bin/env bash
# An op list pasted from Windows works as it stands.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

printf '%s\r\n' 'Generated from ONNX model/s:' '' '• C:\Users\me\model\tiny.onnx' \
    '  ai.onnx;17;Add,Concat,Constant,Conv,Relu,Resize,Shape,Sigmoid,Slice' >'opérations de modèle.txt'
sizeprof ops 'opérations de modèle.txt' --format json >out.json
expect_json out.json '[.ops[].op] | join(",")' Add,Concat,Constant,Conv,Relu,Resize,Shape,Sigmoid,Slice
expect_json out.json '.ops[0] | [.opsets, .types]' '[[17],null]'
