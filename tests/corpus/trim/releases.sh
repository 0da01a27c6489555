#!/usr/bin/env bash
# Trimmed, three releases of ONNX Runtime for x86-64 and one for arm64 give the same bits as before.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/verify/lib.sh
. "$TESTS/verify/lib.sh"
need_corpus onnxruntime-1.18.0 onnxruntime-1.20.1 onnxruntime-1.22.0
need aarch64-linux-gnu-gcc qemu-aarch64

check() { # LIBRARY MODEL...
    expect_safe_trim "$CORPUS/$1" /usr/share/libonnx-testdata/data/node/test_lstm_defaults/model.onnx \
        "Could not find an implementation for LSTM" --page-size=4096 "${@:2}"
}
models=("$TESTS"/models/*/model.onnx)
check onnxruntime-1.18.0/linux/x64/libonnxruntime.so.1.18.0 "${models[@]}"
check onnxruntime-1.20.1/libonnxruntime.so "${models[@]}"
check onnxruntime-1.22.0/linux/x64/libonnxruntime.so.1 "${models[@]}"
check onnxruntime-1.18.0/linux/arm64/libonnxruntime.so.1.18.0 "$CNN" "$TESTS/models/transformer_block/model.onnx"
