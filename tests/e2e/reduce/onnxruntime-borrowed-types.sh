#!/usr/bin/env bash
# An op that runs another op's code needs its type in that op's list, whichever model each is in.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
typed() { # OP TYPE
    printf '%s{"inputs": {"0": ["%s"]}}' "$@"
}
echo "ai.onnx;13;$(typed Concat int64_t),$(typed Transpose uint8_t),$(typed Slice bool)" >owners.config
echo "ai.onnx;13;$(typed ConcatFromSequence double),$(typed Softmax float)" >borrowers.config
sizeprof reduce --model owners.config --model borrowers.config --keep DynamicSlice -o out >/dev/null 2>&1
expect_text out/required_operators.config 'Concat{"inputs": {"0": ["double", "int64_t"]}},'
expect_text out/required_operators.config ',Slice,'
expect_text out/required_operators.config 'Transpose{"inputs": {"0": ["float", "uint8_t"]}}'
