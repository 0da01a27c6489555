#!/usr/bin/env bash
# The optimization level and the CPU decide which fused ops are kept, and with them the contrib ops.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/reduce-lib.sh
. "$TESTS/reduce-lib.sh"
reduce() { sizeprof reduce --model "$TESTS/models/tiny_cnn/model.onnx" -o out "$@" >/dev/null; }
domains() { config_ops out/required_operators.config | cut -d' ' -f1 | uniq | paste -sd' '; }

reduce --cpu AMD64
expect_equal "$(domains)" "ai.onnx com.microsoft com.microsoft.nchwc"
expect_json out/plan.json '.keep[] | select(.op == "com.microsoft:FusedConv").because' \
    "needed by rule 'Conv activation fusion', for Conv + Relu"
expect_json out/plan.json '[.predicted_ship_bytes, .routes[].name]' '[null,"reduced","minimal"]'
for flags in "--cpu armv7" "--level extended" --minimal; do
    read -ra words <<<"$flags"
    reduce "${words[@]}"
    expect_equal "$(domains)" "ai.onnx com.microsoft" "$flags"
    expect_text out/onnxruntime.cmake "DISABLE_CONTRIB_OPS OFF"
done
reduce --level disable --all-types
expect_text out/onnxruntime.cmake "DISABLE_CONTRIB_OPS ON"
diff <(grep -v '^#' out/required_operators.config) <(grep -v '^#' "$TESTS/models/tiny_cnn/raw.config")

expect_status 2 reduce --level max
expect_text stderr "unknown level 'max'"
expect_status 2 reduce --cpu z80
expect_text stderr "unknown CPU 'z80'"
