#!/usr/bin/env bash
# libinfer's plan: exact (op, type) pairs, idle modules off, and exit status 1 for what the library lacks.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
library=$BUILD/lib/libinfer.so
models=$TESTS/models
sizeprof reduce "$library" --model "$models/tiny_cnn/model.onnx" -o out >/dev/null
cat >show.cmake <<'END'
include(out/infer.cmake)
message("${INFER_OPS} ${INFER_CONTROL_FLOW} ${INFER_FUNCTIONS} ${INFER_ERROR_TEXT}")
END
expect_equal "$(cmake -P show.cmake 2>&1)" \
    "Add:float32;Concat:float32,int64;Constant;Conv:float32;Relu:float32;Resize:float32;Shape;Sigmoid:float32;Slice:int64 OFF OFF ON"
expect_json out/plan.json '[.target, .missing, (.drop | index("Softmax") != null, index("Conv"))]' '["infer",[],true,null]'

# Each model added can only raise the prediction, which stays below today's size.
previous=0
given=()
for name in tiny_cnn control_flow local_function mixed_types transformer_block; do
    given+=(--model "$models/$name/model.onnx")
    sizeprof reduce "$library" "${given[@]}" -o out --format json >printed.json
    expect_between "$(jq .predicted_ship_bytes out/plan.json)" $((previous + 1)) $(($(jq .ship_bytes out/plan.json) - 1))
    previous=$(jq .predicted_ship_bytes printed.json)
done
[[ $(cmake -P show.cmake 2>&1) == *" ON ON ON" ]] || fail "modules that a model needs are off"

printf 'Add\nSigmiod\n' >typo.txt
expect_status 1 sizeprof reduce "$library" --model typo.txt -o out
expect_text stderr "lacks Sigmiod, which a model needs; did you mean 'Sigmoid'?"
expect_json out/plan.json .missing '["Sigmiod"]'
echo 'ai.onnx;13;Sigmoid{"inputs": {"0": ["float", "int8_t"]}},Conv{"inputs": {"0": ["bool"]}}' >types.config
for source in "$library" --target=infer; do
    expect_status 1 sizeprof reduce "$source" --model types.config -o out
    expect_text stderr "lacks Sigmoid for int8"
    expect_text stderr "lacks Conv for bool"
done
expect_status 2 sizeprof reduce "$library" --model typo.txt --target ncnn -o out
expect_text stderr "built by target infer, not ncnn"

# The build would refuse a model of a newer opset.
echo 'ai.onnx;28;Relu' >new.config
expect_status 1 sizeprof reduce --model new.config --target infer -o new
expect_text stderr "libinfer lacks Relu at opset 28"

# libinfer has no strings, and computes no narrow types, whichever tensor has them.
for type in std::string BFloat16; do
    echo "ai.onnx;13;Cast{\"inputs\": {\"0\": [\"float\"]}, \"outputs\": {\"0\": [\"$type\"]}}" >cast.config
    expect_status 1 sizeprof reduce --model cast.config --target infer -o new
    expect_text stderr "libinfer lacks Cast with tensors of"
    expect_status 1 sizeprof ops "$library" --model cast.config
done
