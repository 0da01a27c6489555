#!/usr/bin/env bash
# Each row of the table of choices is what its own command gives.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
library=onnxruntime-1.18.0/linux/x64/libonnxruntime.so.1.18.0
need_corpus "$library"
library=$CORPUS/$library
model=$TESTS/models/tiny_cnn/model.onnx
choice() { jq --arg name "$1" ".choices[] | select(.name == \$name).$2" plan/plan.json; }

sizeprof reduce "$library" --model "$model" --download -o plan >/dev/null 2>&1
expect_json plan/plan.json '[.choices[] | [.name, .written]]' \
    '[["as it is",false],["trim",false],["reduced",true],["minimal",false],["libinfer",false]]'

sizeprof trim "$library" --model "$model" -o small.so >/dev/null
size=$(wc -c <small.so) download=$(gzip -9 <small.so | wc -c)
expect_between "$(choice trim ship_bytes)" $((size * 99 / 100)) "$size" "the trimmed size"
expect_between "$(choice trim download_bytes)" $((download * 98 / 100)) $((download * 102 / 100)) "its download"

sizeprof reduce "$library" --model "$model" --minimal -o minimal >/dev/null 2>&1
expect_json minimal/plan.json .predicted_ship_bytes "$(choice minimal ship_bytes)"
sizeprof reduce "$BUILD/lib/libinfer.so" --model "$model" -o infer >/dev/null
expect_json infer/plan.json .predicted_ship_bytes "$(choice libinfer ship_bytes)"

echo com.microsoft:FusedConv >ops.txt
sizeprof reduce "$library" --model ops.txt -o plan >/dev/null 2>&1
expect_json plan/plan.json '.choices[-1].name' minimal
