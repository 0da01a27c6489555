#!/usr/bin/env bash
# An .ort file is already optimized, so its config is the converter's own. So is that of a typed config.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
for model in "$TESTS"/models/*/model.ort; do
    expected=$(dirname "$model")/all.config
    for input in "$model" "$expected"; do
        sizeprof reduce --model "$input" -o out >/dev/null
        diff <(grep -v '^#' out/required_operators.config) <(grep -v '^#' "$expected")
    done
done
