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

# Dropping an instruction set saves what the plan said, and a library that lacks it is planned without it.
if [ "$(uname -m)" = x86_64 ]; then
    with=$(ship_bytes reduced/lib/libinfer.so)
    cost=$(jq '.accelerators[] | select(.name == "avx512").ship_bytes' plan/plan.json)
    reduce_and_expect_prediction --model "$MODELS/tiny_cnn/model.onnx" --drop AVX512
    expect_between $((with - $(ship_bytes reduced/lib/libinfer.so))) $((cost - 300)) $((cost + 300)) "saving"
    expect_equal "$(nm reduced/lib/libinfer.so | grep -E 'avx512|vnni|avx2_float32_erf|avx2_quant')" "" "loops that should be gone"
    sizeprof reduce reduced/lib/libinfer.so --model "$MODELS/tiny_cnn/model.onnx" -o again >reduce.log
    expect_text again/infer.cmake "INFER_AVX512 OFF"
    expect_text again/infer.cmake "INFER_AVX2 ON"
    reduce_and_expect_prediction --model "$MODELS/tiny_cnn/model.onnx" --drop avx512 --drop avx2
    reduced/bin/infer check --atol 1e-5 "$MODELS/tiny_cnn"
    expect_json plan/plan.json '.accelerators | length' 0
fi
expect_status 2 sizeprof reduce full/lib/libinfer.so --model "$MODELS/tiny_cnn/model.onnx" --drop sse -o again
expect_text stderr "--drop takes avx2, avx512, avxvnni, avx512vnni, neon or neondot"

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

# Quantized ops have sets of their own. Without the best, the next one gives the same codes.
if [ "$(uname -m)" = x86_64 ]; then
    "$BUILD/tests/make_network" quantized >quantized.onnx
    reduce_and_expect_prediction --model quantized.onnx --drop avx512vnni
    expect_json plan/plan.json '[.accelerators[] | select(.ship_bytes > 2000).name] | sort | join(" ")' "avx2 avxvnni"
    for build in full reduced; do
        "$build/bin/infer" run quantized.onnx --random -o "$build/quantized" >run.log
    done
    diff -r {full,reduced}/quantized
    build_infer other -DINFER_AVX512VNNI=OFF
    expect_products_pass other/bin/infer
fi

expect_status 1 cmake b -DINFER_OPS=Konv
expect_text stderr 'no op "Konv"'
expect_status 1 cmake b -DINFER_OPS=Conv:int8
expect_text stderr 'Conv has no type "int8"'
expect_status 1 cmake b -DINFER_OPS=If -DINFER_CONTROL_FLOW=OFF
expect_text stderr "If needs INFER_CONTROL_FLOW"
