#!/usr/bin/env bash
# build cross-compiles libinfer for armv7, and verifies it under QEMU.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/verify/lib.sh
. "$TESTS/verify/lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
need arm-linux-gnueabihf-gcc qemu-arm

arguments=(--toolchain "$ROOT/runtime/toolchains/armv7.cmake" -DCMAKE_BUILD_TYPE=None)
build_infer full "${arguments[@]}"
sizeprof reduce full/lib/libinfer.so --model "$CNN" --model "$MODELS/control_flow/model.onnx" -o plan >/dev/null
BUILD_DIR=b expect_status 0 sizeprof build plan "$ROOT/runtime" --format json -- "${arguments[@]}"
expect_json stdout '[.models[].status, has("misses")]' '["same","same",false]'
expect_text <(readelf -h "$(jq -r .artifact stdout)") ARM
expect_verdict same "" "$LIBINFER" b/lib/libinfer.so --model "$CNN"

# A prediction for one CPU says nothing of another.
sizeprof reduce "$LIBINFER" --model "$CNN" -o plan >/dev/null
BUILD_DIR=b expect_status 0 sizeprof build plan "$ROOT/runtime" --format json
expect_json stdout .predicted_ship_bytes null
expect_text stderr "this build is for arm"
