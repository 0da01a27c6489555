#!/usr/bin/env bash
# Trimmed, libinfer gives the same bits as before: under glibc and musl, and on armv7, stripped or not.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/verify/lib.sh
. "$TESTS/verify/lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
need "$(uname -m)-linux-musl-gcc" arm-linux-gnueabihf-gcc qemu-arm
need_node_cases

check() { # LIBRARY STRIP
    local library model
    "$2" "$1" -o stripped.so
    for library in "$1" stripped.so; do
        for model in tiny_cnn control_flow; do
            expect_safe_trim "$library" "$NODE_CASES/test_lstm_defaults/model.onnx" "lacks the op" \
                --page-size=4096 "$MODELS/$model/model.onnx"
        done
    done
}

check "$LIBINFER" strip

build_infer musl -DCMAKE_C_COMPILER="$(uname -m)-linux-musl-gcc" -DCMAKE_BUILD_TYPE=MinSizeRel
check musl/lib/libinfer.so strip

rm -r b
build_infer armv7 --toolchain "$ROOT/runtime/toolchains/armv7.cmake" -DCMAKE_BUILD_TYPE=MinSizeRel
check armv7/lib/libinfer.so arm-linux-gnueabihf-strip
