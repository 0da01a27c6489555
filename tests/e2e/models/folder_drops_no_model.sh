#!/usr/bin/env bash
# Whatever in a folder may be a model is read, or named as left out.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
model() { # OP_OF_FOUR_LETTERS
    printf '\x08\x08\x3a\x0e\x0a\x0c\x0a\x01x\x12\x01y\x22\x04%s\x42\x02\x10\x11' "$1"
}
mkdir -p models/{detector,.cache,.git,lists} store/classifier
model Relu >models/detector/model.onnx
model Tanh >store/classifier/model.onnx
model Sqrt >models/.hidden.onnx
model Ceil >models/.cache/model.onnx
printf '\0\5\26\7' >models/detector/._model.onnx
echo 'ai.onnx;17;Add' | tee models/lists/ops.config >models/detector/ops.config
ln -s ../store/classifier models/classifier
ln -s ../../models store/classifier/back
ln -s ../unmounted models/gone
sizeprof ops models --format json >out.json 2>stderr
expect_json out.json '[.ops[] | [.op, .uses]]' '[["Relu",1],["Sqrt",1],["Tanh",1]]'
expect_equal "$(grep -o 'left out [^:]*' stderr | xargs)" \
    'left out models/.cache left out models/gone left out models/lists/ops.config'

# A damaged model is known by its content. A tensor, which starts alike, and a zip of inputs are none.
mkdir damaged
model Relu >damaged/whole
model Tanh | head -c 12 >damaged/model.part
printf '7767517\n2 2\nInput in 0 1 in\n' >damaged/net.txt
printf '\x08\x01\x10\x07\x3a\x01\x05' >damaged/input_0.pb
printf 'PK\3\4\0\0inputs/x.npy' >damaged/inputs.npz
sizeprof ops damaged >out.txt 2>stderr
expect_equal "$(grep -o 'left out [^:]*' stderr | xargs)" 'left out damaged/model.part left out damaged/net.txt'

echo Forbidden >models/download.onnx
expect_status 2 sizeprof ops models
expect_text stderr 'download.onnx: is named like a model'
