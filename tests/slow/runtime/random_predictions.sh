#!/usr/bin/env bash
# For seeded random sets of ops and types, a real rebuild has the predicted size. SETS=20 tries more.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"

# From a handful of ops to most of them, each with one to three of its types.
random_pairs() { # SEED
    local sizes=(4 10 25 50 100) op types
    list_ops | shuffle "$1" | sed -n "1,${sizes[$1 % 5]}p" | while read -r op types; do
        tr ' ' '\n' <<<"$types" | shuffle $(($1 * 100 + ${#op})) | sed -n "1,$((1 + ($1 + ${#op}) % 3))s/^/$op:/p"
    done
}

for build_type in Release MinSizeRel; do
    build_infer full -DCMAKE_BUILD_TYPE=$build_type
    expect_between "$(sizeprof full/lib/libinfer.so --by kind --format json |
        jq '.rows[] | select(.name == "relocations").ship_bytes')" 1 10239 "relocations in $build_type"
    for seed in $(seq "${SETS:-5}"); do
        random_pairs "$seed" | xargs make_op_model >model.onnx
        printf '%s, set %s: ' $build_type "$seed"
        reduce_and_expect_prediction --model model.onnx
    done
done
