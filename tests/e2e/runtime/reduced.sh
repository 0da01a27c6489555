#!/usr/bin/env bash
# Cut to each model, libinfer has the predicted size and gives the same bits. It names what it lacks.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"

build_infer full -DCMAKE_BUILD_TYPE=Release
for name in control_flow local_function mixed_types transformer_block tiny_cnn; do
    reduce_and_expect_prediction --model "$MODELS/$name/model.onnx"
    for build in full reduced; do
        "$build/bin/infer" run "$MODELS/$name/model.onnx" "$MODELS/$name"/input_*.pb -o "$build/$name" >run.log
    done
    diff -r {full,reduced}/"$name"
done

lacks() { # MODEL TEXT
    expect_status 2 reduced/bin/infer run "$MODELS/$1/model.onnx" --random -o out
    expect_text stderr "$2"
}
lacks control_flow "If node"
lacks local_function INFER_FUNCTIONS
build_infer reduced -DINFER_OPS="Add;Concat:float32;Constant;Conv;Relu;Resize;Shape;Sigmoid;Slice"
lacks tiny_cnn "Concat node"
lacks tiny_cnn "lacks the op for int64"

reduce_and_expect_prediction --model "$MODELS/tiny_cnn/model.onnx" --no-error-text
reduced/bin/infer check --atol 1e-5 "$MODELS/tiny_cnn"
lacks control_flow INFER_ERROR_TEXT

expect_status 1 cmake b -DINFER_OPS=Konv
expect_text stderr 'no op "Konv"'
expect_status 1 cmake b -DINFER_OPS=Conv:int8
expect_text stderr 'Conv has no type "int8"'
expect_status 1 cmake b -DINFER_OPS=If -DINFER_CONTROL_FLOW=OFF
expect_text stderr "If needs INFER_CONTROL_FLOW"
