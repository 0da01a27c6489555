#!/usr/bin/env bash
# An ExecuTorch plan selects the models' ops and backends, and predicts the library that is built without the rest.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/executorch/lib.sh
. "$TESTS/executorch/lib.sh"

# What CMake makes of the plan's cache.
option() { # NAME
    # shellcheck disable=SC2016
    printf 'include(plan/executorch.cmake)\nmessage("${%s}")\n' "$1" >show.cmake
    cmake -P show.cmake 2>&1
}
BACKEND=1 library full.so g++ -O2 -DCONSTEXPR=constexpr
library reduced.so g++ -O2 -DCONSTEXPR=constexpr -DREDUCED

pte_of plain aten::add.out aten::mul.out aten::sym_numel
sizeprof reduce full.so --model plain.pte -o plan >/dev/null
expect_json plan/plan.json '[.keep[].op] | join(" ")' \
    'aten::add.out aten::mul.out aten::sym_numel executorch_prim::et_view.default mine::op.out'
expect_equal "$(option EXECUTORCH_SELECT_OPS_LIST)" executorch_prim::et_view.default,aten::add.out,aten::mul.out
expect_equal "$(option EXECUTORCH_BUILD_XNNPACK) $(option EXECUTORCH_BUILD_KERNELS_QUANTIZED)" "OFF OFF"
measured=$(sizeprof reduced.so --format json 2>/dev/null | jq .ship_bytes)
expect_between "$(jq .predicted_ship_bytes plan/plan.json)" $((measured - 600)) $((measured + 600))

# An empty list would select every op. A library of kernels comes whole.
pte_of lowered XnnpackBackend quantized_decomposed::add.out
sizeprof reduce full.so --model lowered.pte -o plan >/dev/null
expect_equal "$(option EXECUTORCH_SELECT_OPS_LIST)" executorch_prim::et_view.default
expect_equal "$(option EXECUTORCH_BUILD_XNNPACK) $(option EXECUTORCH_BUILD_KERNELS_QUANTIZED)" "ON ON"
expect_json plan/plan.json '[.drop[] | select(startswith("aten::") | not)]' '[]'
expect_status 2 sizeprof reduce full.so --model lowered.pte --drop xnnpack -o plan
expect_text stderr "cannot run without it"

expect_status 0 sizeprof ops full.so --model lowered.pte
expect_status 1 sizeprof ops reduced.so --model lowered.pte
expect_text stdout "lacks the backend XnnpackBackend"
expect_text stdout "quantized_decomposed::add.out"

# A list does not tell of backends.
echo aten::add.out >ops.txt
sizeprof reduce full.so --model ops.txt -o plan >/dev/null
expect_equal "$(option EXECUTORCH_BUILD_XNNPACK)" ON
sizeprof reduce full.so --model ops.txt --drop XNNPACK -o plan >/dev/null
expect_equal "$(option EXECUTORCH_BUILD_XNNPACK)" OFF

sizeprof reduce --model plain.pte --model-types -o plan >/dev/null 2>&1
expect_equal "$(option EXECUTORCH_SELECT_OPS_MODEL) $(option EXECUTORCH_ENABLE_DTYPE_SELECTIVE_BUILD)" "$PWD/plain.pte ON"
expect_equal "$(option EXECUTORCH_SELECT_OPS_LIST)" ""
expect_status 2 sizeprof reduce --model plain.pte --model lowered.pte --model-types -o plan

pte_of odd 'aten::x")message(FATAL_ERROR)#.out' aten::mul.out
expect_status 0 sizeprof reduce --model odd.pte -o plan
expect_equal "$(option EXECUTORCH_SELECT_OPS_LIST)" executorch_prim::et_view.default,aten::mul.out
