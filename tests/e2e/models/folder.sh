#!/usr/bin/env bash
# A folder gives the union of its models, whatever their names, and nothing of its other files.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

mkdir -p zoo/deeper empty
cp "$TESTS/models/ml_ops/model.onnx" zoo/first.bin
cp "$TESTS/models/ml_ops/input_0.pb" zoo/
cp "$TESTS/models/transformer_block/model.onnx" zoo/deeper/
printf 'cat\ndog\n' >zoo/labels.txt
ln -s .. zoo/deeper/loop
mkfifo zoo/pipe
sizeprof ops zoo --format json >out.json
expect_json out.json '[.models[].file]' '["zoo/deeper/model.onnx","zoo/first.bin"]'
expect_json out.json '[.ops[].op | select(IN("cat", "Erf", "ai.onnx.ml:Scaler"))]' '["Erf","ai.onnx.ml:Scaler"]'

head -c 200 zoo/first.bin >zoo/cut.onnx
expect_status 2 sizeprof ops zoo
expect_text stderr 'zoo/cut.onnx: the model is damaged'
expect_status 2 sizeprof ops zoo/input_0.pb
expect_text stderr 'this is a tensor'
expect_status 2 sizeprof ops empty
expect_text stderr 'empty: the folder has no'
