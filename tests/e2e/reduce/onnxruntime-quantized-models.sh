#!/usr/bin/env bash
# The optimizer quantizes a QDQ Conv's float bias with Mul, Div, Round and Cast, and a float weight with an int8
# QuantizeLinear. A full build folds these away; a reduced one only if it has their kernels. The expected ops are
# those that ONNX Runtime 1.26 and 1.31 leave in such models with constant folding off.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/reduce-lib.sh
. "$TESTS/reduce-lib.sh"
base64 -d >model.onnx <<'E'
CAg6yAMKHwoBeAoCdDEKAnQyEgJ0MyIOUXVhbnRpemVMaW5lYXIKIgoCdDMKAnQxCgJ0MhICdDQiEERlcXVhbnRpemVMaW5lYXIKIgoCdDUKAnQ2CgJ0
NxICdDgiEERlcXVhbnRpemVMaW5lYXIKFwoCdDQKAnQ4CgJ0ORIDdDEwIgRDb252CiQKA3QxMAoDdDExCgN0MTISA3QxMyIOUXVhbnRpemVMaW5lYXIK
JgoDdDEzCgN0MTEKA3QxMhIDdDE0IhBEZXF1YW50aXplTGluZWFyEgFnKgwQAUICdDFKBM3MzD0qCRACQgJ0MkoBACpQCAgICAgBCAEQA0ICdDVKQAYF
AAgIAwYFBQcBCAUDAwMCAQACBQQEAQQEBgQGBQcABggFAQUCBAAICAYABQcAAgAABgMGBQEIBgIIAAgIBAYqDBABQgJ0NkoEzczMPSoJEANCAnQ3SgEA
KioICBABQgJ0OUogZeoCP9eaXj8NI489f/tvP0F94j3kMhQ/0UtwP7P4ED8qDRABQgN0MTFKBM3MzD0qChACQgN0MTJKAQBaGwoBeBIWChQIARIQCgII
AQoCCAgKAggICgIICGILCgN0MTQSBAoCCAFCBAoAEBQ=
E
sizeprof reduce --model model.onnx --cpu x86-64 --level basic -o out >/dev/null
config_facts out/required_operators.config >kept
for fact in 'Mul inputs 0 float' 'Div inputs 0 float' 'Round inputs 0 float' 'Cast outputs 0 int32_t' \
    'QuantizeLinear outputs 0 int8_t'; do
    expect_text kept "ai.onnx $fact"
done

# Newer releases give a Gemm with 8-bit weights to MatMulNBits.
printf '%s\n' '!globally_allowed_types;float,uint8_t' 'ai.onnx;21;DequantizeLinear,Gemm' >gemm.config
sizeprof reduce --model gemm.config -o out >/dev/null
expect_text out/required_operators.config MatMulNBits

# It turns int8 activations into uint8 for the ops between them, whichever domain quantizes.
printf '%s\n' '!globally_allowed_types;float,int8_t' 'ai.onnx;18;GatherElements' \
    'com.microsoft;1;DequantizeLinear,QuantizeLinear' >contrib.config
sizeprof reduce --model contrib.config -o out >/dev/null
expect_text <(config_facts out/required_operators.config) 'GatherElements inputs 0 uint8_t'
