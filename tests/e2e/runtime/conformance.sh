#!/usr/bin/env bash
# Each of ONNX's own cases passes, or is refused for something that the message names.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
need_node_cases

expect_status 2 infer check "$NODE_CASES"/*
expect_between "$(grep -c ^passed stdout)" 858 932 "cases passed"
expect_no_text stdout differs
expect_refusals_by_name stdout

# Exports from PyTorch at opset 6, with the older forms of attributes.
infer check "$NODE_CASES"/../pytorch-*/* >stdout
