#!/usr/bin/env bash
# A WebAssembly module gets a build of WebAssembly, with the features that its name lists.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/wasm/lib.sh
. "$TESTS/wasm/lib.sh"
need python3
echo '__attribute__((used)) const char *OrtGetApiBase(void) { return "/src/onnxruntime/core/providers/webgpu/conv.cc"; }' >a.c
build_wasm a.c a.wasm ""
echo 'ai.onnx;14;Conv' >ops.config

# build.py only tells its arguments.
mkdir -p source/{tools/ci_build,cmake}
echo 'import sys; print(*sys.argv[1:], "")' >source/tools/ci_build/build.py
touch flatbuffers.py source/cmake/onnxruntime_webassembly.cmake
export PYTHONPATH=$PWD

build() { # NAME ARTIFACT FLAG...
    cp a.wasm "$1"
    sizeprof reduce "$1" "${@:3}" --model ops.config --target onnxruntime -o out >planned 2>/dev/null
    out/build.sh source >built
    expect_text built "--include_ops_by_config $PWD/out/required_operators.config"
    expect_no_text out/plan.json --build_shared_lib
    expect_text out/plan.json "/MinSizeRel/$2\""
}

build ort-wasm.wasm ort-wasm.wasm --drop WebGPU
expect_text built '--build_wasm --disable_wasm_exception_catching --enable_wasm_api_exception_catching'
expect_no_text built --use_webgpu
build renamed.wasm ort-wasm-simd-threaded.asyncify.wasm
expect_text built '--enable_wasm_simd --enable_wasm_threads'
expect_text built --use_webgpu

# build.py refuses JSPI without exceptions.
build ort-wasm-simd-threaded.jspi-Bvh4.wasm ort-wasm-simd-threaded.jspi.wasm --minimal
expect_text built --enable_wasm_jspi
expect_no_text built exception
build ort-wasm-simd-threaded.jspi.wasm ort-wasm-simd-threaded.wasm --minimal --drop WebGPU
expect_no_text built jspi
expect_text built --disable_exceptions
