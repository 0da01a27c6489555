#!/usr/bin/env bash
# Each of ONNX's own cases passes, or is refused for something that the message names.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
need_node_cases

expect_packaged_cases_pass infer

# Exports from PyTorch at opset 6, with the older forms of attributes.
infer check "$NODE_CASES"/../pytorch-*/* >stdout
