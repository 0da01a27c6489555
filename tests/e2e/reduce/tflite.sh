#!/usr/bin/env bash
# Plans for TFLite and TFLite Micro name the ops of the models, and tell what a library lacks.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/tflite/lib.sh
. "$TESTS/tflite/lib.sh"

tflite model <<'END'
{"codes": [{"small": 19, "version": 2}, {"small": 3}, {"small": 32, "custom": "Mfcc"}, {"small": 32, "custom": "FlexErf"},
           {"small": 32, "custom": "\"); Mine(\""}],
 "subgraphs": [{"operators": [{"code": 0}, {"code": 1}, {"code": 2}, {"code": 3}, {"code": 4}]}]}
END
build_toy gcc -O2
expect_status 0 sizeprof reduce toy.so --rules tflite --model model.tflite -o plan
expect_text stderr "only its Flex delegate runs: FlexErf"
expect_text stderr "must register these custom ops"
expect_json plan/plan.json .drop '["ABS","ADD","BROADCAST_TO","HARD_SWISH","SOFTMAX"]'
expect_text plan/register_selected_ops.cc "AddBuiltin(BuiltinOperator_RELU, ops::builtin::Register_RELU(), 2, 2);"
expect_no_text plan/narrow_resolver.cc Mine

# The prediction, against a build without those calls.
mkdir -p reduced/tflite
grep -vE '\(self, [0-9]+, make_(abs|add|broadcast|swish|softmax)' "$TESTS/tflite/toy.c" >reduced/tflite/toy.c
(cd reduced && TESTS=$PWD build_toy gcc -O2)
breakdown reduced/toy.so kind
expect_between $(($(jq .predicted_ship_bytes plan/plan.json) - $(jq .ship_bytes out.json))) -190 190 "the miss"

tflite newer <<<'{"codes": [{"small": 19}, {"small": 19, "version": 4}], "subgraphs": [{}]}'
expect_status 1 sizeprof reduce toy.so --rules tflite --model newer.tflite -o plan
cat stdout stderr >both
expect_text both "version 4 of RELU"
expect_status 2 sizeprof reduce --model newer.tflite --drop CUDA -o plan

# A selective build in which one function still makes the full resolver.
{
    echo 'void add(void *, int, void *, int);'
    for code in {33..125} {0..24}; do
        echo "static int run$code(void) { return $code; } static void *kernel${code}[] = {run$code};"
        echo "static void *make$code(void) { return kernel$code; }"
    done
    echo "static void full(void *r) { $(for code in {33..125} {0..24}; do echo "add(r, $code, make$code(), 1);"; done) }"
    echo "static void selected(void *r) { add(r, 3, make3(), 1); add(r, 4, make4(), 1); add(r, 9, make9(), 1); }"
    echo 'static void legacy(void *r) { full(r); } void create_old(void *r) { legacy(r); } void create(void *r) { selected(r); }'
} >both.c
cc -shared -fPIC both.c -o both.so
echo CONV_2D >ops.txt
expect_status 0 sizeprof reduce both.so --rules tflite --model ops.txt -o plan
expect_text stderr "still links the full one: full registers 118 ops, and is kept by the export create_old, through legacy"

printf '%s\n' DEPTHWISE_CONV_2D L2_POOL_2D BATCH_MATMUL RELU6 SELECT_V2 SignalRfft >ops.txt
sizeprof reduce --model ops.txt --target tflite-micro -o micro >/dev/null
expect_equal "$(grep -o 'resolver\.Add\w*' micro/selected_ops.h | cut -d. -f2 | xargs)" \
    "AddBatchMatMul AddDepthwiseConv2D AddL2Pool2D AddRelu6 AddSelectV2 AddRfft"
expect_text micro/selected_ops.h "MicroMutableOpResolver<6>"
echo TOPK_V2 >ops.txt
expect_status 1 sizeprof reduce --model ops.txt --target tflite-micro -o micro
