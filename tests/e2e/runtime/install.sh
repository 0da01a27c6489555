#!/usr/bin/env bash
# The example builds against an installed and then moved libinfer, by pkg-config and by CMake.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
[ -z "${SANITIZERS:-}" ] || skip "the example is built without sanitizers"

cmake --install "$BUILD" --component libinfer --prefix "$PWD/first" >install.log
mv first prefix
model=$MODELS/tiny_cnn/model.onnx
prefix/bin/infer check --atol 1e-5 "$MODELS/tiny_cnn"

PKG_CONFIG_PATH=$(dirname "$(find "$PWD/prefix" -name infer.pc)")
export PKG_CONFIG_PATH
read -ra flags <<<"$(pkg-config --cflags --libs infer)"
cc -Wall -Werror "$ROOT/runtime/example/classify.c" "${flags[@]}" -o classify
LD_LIBRARY_PATH=$PKG_CONFIG_PATH/.. ./classify "$model" >first.txt
expect_text first.txt " of 256: "

cat >CMakeLists.txt <<CMAKE
cmake_minimum_required(VERSION 3.21)
project(user C)
find_package(infer 1 REQUIRED)
add_executable(classify "$ROOT/runtime/example/classify.c")
target_link_libraries(classify infer::infer)
CMAKE
{ cmake -B b -DCMAKE_PREFIX_PATH="$PWD/prefix" && cmake --build b; } >build.log
b/classify "$model" | cmp - first.txt
