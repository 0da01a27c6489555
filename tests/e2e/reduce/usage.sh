#!/usr/bin/env bash
# Bad usage exits with 2 and says what to do instead.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
model=$TESTS/models/tiny_cnn/model.onnx
refuses() { # MESSAGE ARGUMENT...
    expect_status 2 sizeprof reduce "${@:2}"
    expect_text stderr "$1"
    [ ! -e out ] || fail "a refused plan was written"
}
echo Conv >names.txt
echo '!no_ops_specified_means_all_ops_are_required' >everything.config
refuses "a folder to write into" --model "$model"
refuses "needs --model" -o out
refuses "did you mean 'onnxruntime'" --model "$model" --target onxruntime -o out
refuses "pass --target" --model names.txt -o out
refuses "model.onnx: target ncnn does not run models of format onnx" --model "$model" --target ncnn -o out
refuses "--minimal does not apply to target infer" --model "$model" --target infer --minimal -o out
refuses "asks for every op" --model everything.config -o out
refuses "names.txt/out: cannot make this folder" --model "$model" -o names.txt/out
