#!/usr/bin/env bash
# verify drives the real ONNX Runtime: its answers are libinfer's, and a changed one shows.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/verify/lib.sh
. "$TESTS/verify/lib.sh"
need_corpus onnxruntime-1.18.0
need aarch64-linux-gnu-gcc qemu-aarch64
x64=$CORPUS/onnxruntime-1.18.0/linux/x64/libonnxruntime.so.1.18.0
nodes=/usr/share/libonnx-testdata/data/node

expect_verdict same "at all 4 optimization levels" "$x64" "$LIBINFER" \
    --model "$TESTS"/models/{tiny_cnn,control_flow,mixed_types,transformer_block}/model.onnx
expect_verdict same "at all 2 optimization levels" "$x64" "$x64" --model "$CNN" --level basic
expect_status 2 sizeprof verify "$x64" "$x64" --model "$CNN" --level most
expect_verdict same within "$x64" "${x64/x64/arm64}" --model "$CNN"

# Strings, sequences, optionals, and a sequence of maps.
expect_verdict same "given inputs" "$x64" "$x64" --model "$TESTS/models/ml_ops/model.onnx" \
    "$nodes"/test_{cast_STRING_to_FLOAT,cast_FLOAT_to_STRING,sequence_insert_at_back,identity_opt,if_opt}/model.onnx

cp "$CNN" cnn.onnx
expect_verdict same "seeded inputs" "$x64" "$LIBINFER" --model cnn.onnx
faulty off 'y[0] += 1'
expect_verdict differs "at level disable, output y" "$x64" off.so --model cnn.onnx

# A checkout of another release is refused before anything runs.
sizeprof reduce "$x64" --model "$CNN" -o plan >/dev/null
mkdir -p source/tools/ci_build && touch source/tools/ci_build/reduce_op_kernels.py
printf '1.20.1\r\n' >source/VERSION_NUMBER
expect_status 2 sizeprof build plan source
expect_text stderr "of release 1.20.1, and the plan is for 1.18.0"
