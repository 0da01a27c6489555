#!/usr/bin/env bash
# On armv7 and AArch64, the nine-op build has the predicted size and runs. On armv7 it fits 28 KiB.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
need arm-linux-gnueabihf-gcc aarch64-linux-gnu-gcc qemu-arm qemu-aarch64
need_node_cases

check_cpu() { # TOOLCHAIN TRIPLE
    local emulate=("qemu-${2%%-*}" -L "/usr/$2")
    rm -rf b
    build_infer full --toolchain "$ROOT/runtime/toolchains/$1.cmake" -DCMAKE_BUILD_TYPE=MinSizeRel
    expect_packaged_cases_pass "${emulate[@]}" full/bin/infer
    [ ! -d "$CURRENT_CASES" ] || expect_current_cases_pass "${emulate[@]}" full/bin/infer
    expect_products_pass "${emulate[@]}" full/bin/infer
    reduce_and_expect_prediction --model "$MODELS/tiny_cnn/model.onnx"
    "$2-strip" reduced/lib/libinfer.so
    expect_read_only_data reduced/lib/libinfer.so
    expect_between $(($(wc -c <reduced/lib/libinfer.so) - $(ship_bytes reduced/lib/libinfer.so))) 0 4095 "bytes of padding and headers"
    echo "$1: $(wc -c <reduced/lib/libinfer.so) bytes stripped"
    "${emulate[@]}" reduced/bin/infer check --rtol 0 --atol 1e-5 "$MODELS/tiny_cnn"
    expect_status 2 "${emulate[@]}" reduced/bin/infer check "$MODELS/control_flow"
    expect_text stdout "lacks the op"
}

check_cpu armv7 arm-linux-gnueabihf
expect_between "$(wc -c <reduced/lib/libinfer.so)" 1 $((28 * 1024)) "stripped size"

# NEON is asked for on armv7. Then a plan keeps it, and a CPU without it still runs the build.
build_infer full -DINFER_NEON=ON
expect_products_pass qemu-arm -L /usr/arm-linux-gnueabihf full/bin/infer
qemu-arm -cpu cortex-a9,neon=off -L /usr/arm-linux-gnueabihf full/bin/infer check --atol 1e-5 "$MODELS/tiny_cnn"
reduce_and_expect_prediction --model "$MODELS/tiny_cnn/model.onnx"
expect_json plan/plan.json '[.accelerators[].name] | join(" ")' neon

check_cpu aarch64 aarch64-linux-gnu

# QEMU's own CPU has the dot product, which its list of instructions may show only as a number. A Cortex-A53
# lacks it.
qemu-aarch64 -d in_asm -D trace -L /usr/aarch64-linux-gnu full/bin/infer check products/exact_quantized_matmul_* >stdout
grep -Eq 'sdot| 4f[89ab].e[08]..  ' trace || fail "the dot product was not used"
expect_products_pass qemu-aarch64 -cpu cortex-a53 -L /usr/aarch64-linux-gnu full/bin/infer
