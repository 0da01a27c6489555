#!/usr/bin/env bash
# bench makes up inputs of the size asked for, and reports time and memory.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"

peak() { infer bench "$MODELS/tiny_cnn/model.onnx" --runs 1 --dim "$1" | tee bench.txt | awk '/^peak memory/ { print $3 }'; }
small=$(peak 16)
large=$(peak 256)
expect_text bench.txt latency
# The output alone is 256 * 256 floats.
expect_between $((large - small)) 262144 20000000 "growth of the peak"

status=0
infer bench "$MODELS/tiny_cnn/model.onnx" --runs 1 >/dev/full 2>stderr || status=$?
expect_equal $status 2 "exit status on a full disk"
expect_text stderr "infer: standard output: No space left"
