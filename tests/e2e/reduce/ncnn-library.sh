#!/usr/bin/env bash
# An ncnn plan keeps the library's Vulkan, and predicts only where it adds no layer.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
library() { # OTHER_CODE LAYER...
    local layer code=$1
    shift
    {
        echo "namespace ncnn { $code"
        for layer; do echo "static int ${layer}_layer_creator(int i) { static const char w[4096] = \"$layer\"; return w[i]; }"; done
        echo 'static int (*const layers[])(int) = {'
        printf '%s_layer_creator,' "$@"
        echo '}; int create_layer(int i) { return layers[i](i); } }'
    } | c++ -shared -fPIC -x c++ -o lib.so -
}
printf '7767517\n2 2\nInput in 0 1 a\nConvolution c 1 1 a b\n' >net.param
needed=(Cast Convolution Flatten Gemm InnerProduct Input Packing Padding)

# Bias and Scale serve the application, which does without them today.
library '' "${needed[@]}" Reshape LSTM
sizeprof reduce lib.so --model net.param -o out --cpu x86-64 >/dev/null
expect_json out/plan.json '[.keep[].op] | join(" ")' "${needed[*]}"
expect_between "$(jq '.ship_bytes - .predicted_ship_bytes' out/plan.json)" 8192 9000 "two layers"
expect_no_text out/ncnn.cmake "set(NCNN_VULKAN"

library 'struct VulkanDevice { VulkanDevice(); }; VulkanDevice::VulkanDevice() {}' "${needed[@]}" Reshape LSTM
sizeprof reduce lib.so --model net.param -o out --cpu x86-64 >/dev/null
expect_json out/plan.json .drop '["LSTM"]'
expect_text out/ncnn.cmake "set(NCNN_VULKAN ON"
expect_text out/ncnn.cmake "set(WITH_LAYER_reshape ON"

library '' Cast Convolution Flatten Input Packing Padding LSTM
expect_status 0 sizeprof reduce lib.so --model net.param -o out --cpu x86-64
expect_json out/plan.json .predicted_ship_bytes null
expect_text stdout "Gemm, InnerProduct"

# In a file with two frameworks the model tells which to cut, though the other has more kernels.
wrappers=$(printf 'void wrapper_CPU_op%s() {} ' {a..l})
calls=$(printf 'def("op%s(Tensor a) -> Tensor"), impl(wrapper_CPU_op@), ' {a..l} | sed -E 's/op(.)([^@]*)@/op\1\2\1/g')
library "} void def(const char *), impl(void (*)());
    namespace at { namespace _ops { struct add_Tensor { static void call(); }; void add_Tensor::call() {} }
    namespace { $wrappers } int init = ($calls 0); } namespace ncnn {" "${needed[@]}" LSTM
expect_status 0 sizeprof reduce lib.so --model net.param -o out --cpu x86-64
expect_text stdout "drops 1 of the library's 21 ops"
expect_json out/plan.json '[.target, .drop]' '["ncnn",["LSTM"]]'
expect_no_text out/ncnn.cmake aten
