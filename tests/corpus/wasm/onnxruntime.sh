#!/usr/bin/env bash
# ONNX Runtime's stripped WebAssembly has the ops, versions and shape of the same release for Linux.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/wasm/lib.sh
. "$TESTS/wasm/lib.sh"

native=onnxruntime-1.18.0/linux/x64/libonnxruntime.so.1.18.0
need_corpus $native onnxruntime-web-1.18.0/ort-wasm-simd{,-threaded,.jsep}.wasm

# The blocked layout has kernels only for x86 and Arm.
list_ops() { # FILE
    sizeprof ops "$1" --format json | jq -c '.ops[] | select(.op | contains("nchwc") | not) | [.op, .versions]'
}

list_ops "$CORPUS/$native" >native.txt
expect_between "$(wc -l <native.txt)" 250 300 "ops for Linux"
for build in simd simd-threaded; do
    list_ops "$CORPUS/onnxruntime-web-1.18.0/ort-wasm-$build.wasm" | diff native.txt - || fail "the ops of $build differ"
done
# This one has a second provider, and makes its calls through JavaScript to catch exceptions.
list_ops "$CORPUS/onnxruntime-web-1.18.0/ort-wasm-simd.jsep.wasm" | cut -d, -f1 >jsep.txt
cut -d, -f1 native.txt | diff - jsep.txt || fail "the ops of jsep differ"

wasm=$CORPUS/onnxruntime-web-1.18.0/ort-wasm-simd.wasm
expect_sections_of_objdump "$wasm"
breakdown "$wasm" kind
expect_equal "$(row file code)" "$(wasm-objdump -x -j Code "$wasm" | awk -F 'size=' '{ sum += $2 } END { print sum }')" code

core_percent() { # FILE
    breakdown "$1" op
    echo $((100 * $(row file '[core]') / $(wc -c <"$1")))
}
expected=$(core_percent "$CORPUS/$native")
expect_between "$(core_percent "$wasm")" $((expected - 5)) $((expected + 5)) "the core's share"
expect_equal "$(row file '[unreachable]')" 0 "what seems dead"
expect_between "$(row file TopK)" 60000 110000 "TopK, which has 86 KiB for Linux"

# Rebuilds bear out the prediction for Linux, and the same sources should lose the same share.
saved_percent() { # FILE
    sizeprof reduce "$1" --model "$TESTS/models/tiny_cnn/model.onnx" -o plan >reduce.log
    jq '100 - 100 * .predicted_ship_bytes / .ship_bytes | round' plan/plan.json
}
expected=$(saved_percent "$CORPUS/$native")
expect_between "$(saved_percent "$wasm")" $((expected - 5)) $((expected + 5)) "the predicted saving"
expect_json plan/plan.json '.choices[] | select(.name == "minimal").ship_bytes' null
