#!/usr/bin/env bash
# However often it runs, a minimal ONNX Runtime plan leaves a stripped library, and a copy of the last link.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
mkdir -p source/{cmake,tools/ci_build}
touch source/tools/ci_build/reduce_op_kernels.py
cat >source/cmake/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(stand_in C)
add_library(onnxruntime SHARED library.c)
set_target_properties(onnxruntime PROPERTIES SOVERSION 1)
END
sizeprof reduce --model "$TESTS/models/tiny_cnn/model.onnx" --minimal -o plan >/dev/null

for name in first second; do
    echo "static volatile int $name; int f(void) { return $name; }" >source/cmake/library.c
    for _ in 1 2; do
        PYTHON=true plan/build.sh source -G Ninja >log
        expect_text <(nm plan/build/libonnxruntime.so.unstripped) "b $name"
        expect_no_text <(readelf -S plan/build/libonnxruntime.so.1) .symtab
    done
    expect_text log "no work to do"
done
