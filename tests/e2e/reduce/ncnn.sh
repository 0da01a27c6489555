#!/usr/bin/env bash
# ncnn's switches, as CMake reads them, are closed over the layers that other layers create.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
layers_on() { # LAYER_LINE
    printf '7767517\n2 2\nInput in 0 1 a\n%s\n' "$1" >net.param
    sizeprof reduce --model net.param -o out --cpu "${CPU:-arm64}" "${@:2}" >/dev/null
    rm -rf b
    cmake -S . -B b -C out/ncnn.cmake >/dev/null
    sed -n 's/^WITH_LAYER_\(.*\):BOOL=ON/\1/p' b/CMakeCache.txt | paste -sd' '
}
printf 'cmake_minimum_required(VERSION 3.13)\nproject(ncnn NONE)\n' >CMakeLists.txt
expect_equal "$(layers_on 'Convolution c 1 1 a b 0=4 1=3 4=1 9=1')" \
    "bias cast convolution flatten innerproduct input packing padding relu scale"
expect_text b/CMakeCache.txt "WITH_LAYER_lstm:BOOL=OFF"
# On x86, Convolution's int8 code calls functions of Gemm's, so the library would not link without it.
expect_equal "$(CPU=x86-64 layers_on 'Convolution c 1 1 a b')" \
    "bias cast convolution flatten gemm innerproduct input packing padding scale"
expect_equal "$(layers_on 'DeconvolutionDepthWise d 1 1 a b' --keep Interp)" \
    "bias cast crop deconvolution deconvolutiondepthwise flatten gemm input interp packing scale"
# Its groups are Deconvolution layers, which create the activation's layer.
expect_equal "$(layers_on 'DeconvolutionDepthWise d 1 1 a b 0=6 7=3 9=4')" \
    "bias cast crop deconvolution deconvolutiondepthwise flatten gemm input packing scale sigmoid"
expect_equal "$(layers_on 'ConvolutionDepthWise c 1 1 a b 8=1 9=6')" "bias cast convolution convolutiondepthwise \
dequantize flatten hardswish innerproduct input packing padding quantize requantize scale"
expect_json out/plan.json '.keep[] | select(.op == "Quantize").because' \
    "needed by rule 'int8 weights', for ConvolutionDepthWise"
expect_equal "$(layers_on 'MyLayer m 1 1 a b' 2>stderr)" "bias cast input packing scale"
expect_text stderr "MyLayer is not a known layer"
layers_on 'Relu r 1 1 a b' >/dev/null 2>stderr
expect_text stderr "did you mean 'ReLU'?"

# A layer that is only named may have any parameters.
expect_equal "$(layers_on 'Softmax s 1 1 a b' --keep Convolution)" "bias cast clip convolution dequantize flatten hardswish \
innerproduct input mish packing padding quantize relu requantize scale sigmoid softmax"

layers_on 'SDPA s 1 1 a b' --keep InnerProduct >/dev/null
expect_text b/CMakeCache.txt WITH_LAYER_concat:BOOL=OFF
cmake -S . -B b -C out/ncnn.cmake -DNCNN_VULKAN=ON >/dev/null
expect_text b/CMakeCache.txt WITH_LAYER_concat:BOOL=ON

expect_status 2 sizeprof reduce --model net.param --keep Interpp -o out
expect_text stderr "did you mean 'Interp'?"
