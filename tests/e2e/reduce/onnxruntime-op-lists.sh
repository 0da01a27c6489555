#!/usr/bin/env bash
# Op lists as people have them: a paste from Windows, names without opsets, several models.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/reduce-lib.sh
. "$TESTS/reduce-lib.sh"
printf '%s\r\n' 'Generated from ONNX model/s:' '' '• C:\Users\me\model\tiny.onnx' \
    '  ai.onnx;17;Add,Concat,Constant,Conv,Relu,Resize,Shape,Sigmoid,Slice' >paste.txt
sizeprof reduce --model paste.txt -o out >/dev/null
expect_equal "$(comm -13 <(config_facts out/required_operators.config) \
    <(config_ops "$TESTS/models/tiny_cnn/union.config"))" "" "what the config lacks"
expect_json out/plan.json '.keep[] | select(.op == "Add" or .op == "Split").types' $'null\nnull'

echo Softmax >names.txt
sizeprof reduce --model names.txt --target onnxruntime --keep com.microsoft:Gelu -o out >/dev/null
for opset in 1 11 13; do grep -qx "ai.onnx;$opset;.*Softmax" out/required_operators.config; done
grep -qx 'com.microsoft;1;Gelu' out/required_operators.config

# An op that is asked for brings what it runs as, like one in a model.
sizeprof reduce --model names.txt --target onnxruntime --keep HardSwish --keep Conv -o out >/dev/null 2>stderr
expect_json out/plan.json '[.keep[].op | select(test("HardSigmoid|FusedConv|nchwc:Conv"))] | length' 3
expect_equal "$(cat stderr)" ""

# Without a library, a wrong name would show only when the finished build fails to load the model.
echo "{'Add', 'conv', 'onnx::Relu', 'my.domain:Mine'}" >typos.txt
sizeprof reduce --model typos.txt --target onnxruntime -o out >/dev/null 2>stderr
expect_json out/plan.json '.warnings[] | sub(" is not.*;"; "")' "conv did you mean 'Conv'?
onnx::Relu did you mean 'Relu'?"

# Ops of different models cannot fuse, and an op's types are the same on every line.
echo 'ai.onnx;11;Conv' >conv.config
echo 'ai.onnx;11;Relu' >relu.config
sizeprof reduce --model conv.config --model relu.config -o out >/dev/null
expect_no_text out/required_operators.config FusedConv
cat >typed.config <<'END'
ai.onnx;11;Abs{"inputs": {"0": ["int8_t"]}},OneHot{"custom": [["int64_t", "float", "int32_t"]]}
ai.onnx;13;Abs{"inputs": {"0": ["float"]}}
END
expect_status 2 sizeprof reduce --model typed.config -o out
expect_text stderr "typed.config: Abs is listed twice with different types"
split -l 1 --additional-suffix=.config typed.config
sizeprof reduce --model xaa.config --model xab.config -o out >/dev/null
sizeprof ops out/required_operators.config >/dev/null 2>stderr
expect_equal "$(cat stderr)" ""
diff <(grep -v '^#' out/required_operators.config) - <<'END'
ai.onnx;11;Abs{"inputs": {"0": ["float", "int8_t"]}},OneHot{"custom": [["int64_t", "float", "int32_t"]]}
ai.onnx;13;Abs{"inputs": {"0": ["float", "int8_t"]}}
END

# ONNX Runtime 1.31 turns the four slices at the start of a YOLO network into these two ops.
echo 'ai.onnx;17;Concat,Slice' >focus.config
sizeprof reduce --model focus.config --level basic -o out >/dev/null
expect_json out/plan.json '[.keep[] | select(.because | test("SpaceToDepth")).op]' '["Gather","SpaceToDepth"]'
