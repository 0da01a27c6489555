#!/usr/bin/env bash
# reduce prints the size and the next command. Each op's reason is behind --why, and in plan.json.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
echo Softmax, Relu >ops.txt
sizeprof reduce "$BUILD/lib/libinfer.so" --model ops.txt -o plan >brief
expect_text brief Predicted
expect_text brief 'sizeprof build plan'
expect_no_text brief Softmax
expect_json plan/plan.json '.keep[] | select(.op == "Softmax").because' 'in the model'
sizeprof reduce "$BUILD/lib/libinfer.so" --model ops.txt -o plan --why >whole
grep -q '^Softmax .*in the model' whole
