#!/usr/bin/env bash
# The providers that a library has stay in the build and in the prediction, or the plan says that they go.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need c++
cat >lib.cc <<'END'
#define EXPORT extern "C" __attribute__((visibility("default")))
#define KERNEL(tag, size) class tag; static const char tag##_code[size] = {1}; \
    template <> const char *BuildKernelCreateInfo<tag>() { return tag##_code; }
namespace onnxruntime {
template <class T> const char *BuildKernelCreateInfo();
KERNEL(kCpuExecutionProvider_Relu_kOnnxDomain_ver14, 100)
KERNEL(kCpuExecutionProvider_Add_kOnnxDomain_ver14, 100)
KERNEL(kCpuExecutionProvider_Softmax_kOnnxDomain_ver13, 10000)
KERNEL(kXnnpackExecutionProvider_Softmax_kOnnxDomain_ver13, 50000)
static const char *(*const table[])() = {
    BuildKernelCreateInfo<kCpuExecutionProvider_Relu_kOnnxDomain_ver14>,
    BuildKernelCreateInfo<kCpuExecutionProvider_Add_kOnnxDomain_ver14>,
    BuildKernelCreateInfo<kCpuExecutionProvider_Softmax_kOnnxDomain_ver13>,
    BuildKernelCreateInfo<kXnnpackExecutionProvider_Softmax_kOnnxDomain_ver13>};
}
EXPORT const char *OrtGetApiBase(int i) { return onnxruntime::table[i](); }
EXPORT const char *listed_by_every_build() { return "CoreMLExecutionProvider"; }
EXPORT const char *xnnpack() { return "/src/onnxruntime/core/providers/xnnpack/nn/conv.cc"; }
EXPORT const char *webgpu() { return "D:\\onnxruntime\\core\\providers\\webgpu\\allocator.cc"; }
EXPORT const char *unheard_of() { return "/src/onnxruntime/core/providers/abacus/beads.cc"; }
EXPORT void OrtSessionOptionsAppendExecutionProvider_CUDA() {}
END
c++ lib.cc -O1 -shared -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections -o lib.so
strip lib.so -o stripped.so
echo 'ai.onnx;14;Add,Relu' >ops.config

for library in stripped.so lib.so; do
    sizeprof reduce "$library" --model ops.config --target onnxruntime -o out >stdout 2>stderr
    expect_json out/plan.json .providers '["WebGPU","XNNPACK"]'
    expect_text stdout '--drop XNNPACK'
    expect_text stderr "provider 'abacus', which this build leaves out"
    expect_text stderr 'can use CUDA'
    expect_text out/onnxruntime.cmake 'onnxruntime_USE_XNNPACK ON'
    expect_text out/onnxruntime.cmake 'onnxruntime_DISABLE_CONTRIB_OPS OFF'
done
# Only the CPU's Softmax goes.
breakdown lib.so section
expect_between $(($(jq .ship_bytes out.json) - $(jq .predicted_ship_bytes out/plan.json))) 10000 10600 "the saving"

expect_between "$(jq '.accelerators[] | select(.name == "XNNPACK").ship_bytes' out/plan.json)" 50000 50600 "XNNPACK's cost"

sizeprof reduce lib.so --model ops.config --drop xnnpack --drop WebGPU -o out >/dev/null 2>&1
expect_json out/plan.json '[.providers, .accelerators]' '[[],[]]'
expect_between $(($(jq .ship_bytes out.json) - $(jq .predicted_ship_bytes out/plan.json))) 60000 61200 "the saving"
expect_text out/onnxruntime.cmake 'onnxruntime_USE_XNNPACK OFF'
expect_text out/onnxruntime.cmake 'onnxruntime_DISABLE_CONTRIB_OPS ON'
expect_status 2 sizeprof reduce lib.so --model ops.config --drop WebGP -o out
expect_text stderr "did you mean 'WebGPU'"

# ONNX Runtime's CMake refuses most providers in a basic minimal build.
sizeprof reduce lib.so --model ops.config --minimal -o out >/dev/null 2>&1
expect_text out/onnxruntime.cmake 'onnxruntime_EXTENDED_MINIMAL_BUILD ON'
expect_text out/build.sh '--minimal_build extended --disable_exceptions --use_webgpu --use_xnnpack'
