# shellcheck shell=bash
# For tests that build libinfer on its own. Source tests/lib.sh first.
# shellcheck disable=SC2034 # For the tests.
MODELS=$TESTS/models
NODE_CASES=/usr/share/libonnx-testdata/data/node
CURRENT_CASES=$CORPUS/onnx-1.22.0

need_node_cases() {
    [ -d "$NODE_CASES" ] || skip "libonnx-testdata is not installed"
}

expect_refusals_by_name() { # LOG
    expect_equal "$(grep ^refused "$1" | grep -Ev 'node.*: this build lacks the op|" (has type .*|is a .*) not supported|this use of "')" ""
}

# Checks the node tests of the system's ONNX into ./cases.log. Debian 13 has 1.17, where seven expect a wrong value:
# the two inverse DFTs described below, and five to which ONNX 1.22 gives other outputs for the same inputs.
expect_packaged_cases_pass() { # COMMAND...
    local status=0
    "$@" check "$NODE_CASES"/* >cases.log || status=$?
    expect_equal $status "$(grep -q ^differs cases.log && echo 1 || echo 2)" "the exit status"
    expect_between "$(grep -c ^passed cases.log)" 858 "$(wc -l <cases.log)" "cases passed"
    expect_refusals_by_name cases.log
    expect_equal "$(sed -n "s|^differs  *$NODE_CASES/\([^/]*\)/.*: |\1: |p" cases.log | grep -Evx \
        -e 'test_dft_inverse(_opset19)?: element 101 is 0, expected 1.90734866e-07' \
        -e 'test_averagepool_3d_dilations_large_.*_1_ceil_mode_is_True: element 8 is 0.105827.*, expected 0.0846615955' \
        -e 'test_qlinearmatmul_[23]D_int8_float(16|32): element [15] is -128, expected (20|116|117)')" ""
}

# Checks the node tests of ONNX 1.22 into ./cases.log. Two of them differ: where an inverse DFT is exactly 0,
# they expect the rounding error of NumPy's float32 FFT, which is more than their tolerance.
expect_current_cases_pass() { # COMMAND...
    expect_status 1 "$@" check "$CURRENT_CASES"/*
    mv stdout cases.log
    tail -1 cases.log
    expect_between "$(grep -c ^passed cases.log)" 1475 1763 "cases passed"
    expect_refusals_by_name cases.log
    expect_equal "$(sed -n "s|^differs  *$CURRENT_CASES/\([^/]*\)/.*: |\1: |p" cases.log)" \
        "$(printf '%s: element 101 is 0, expected 1.90734866e-07\n' test_dft_inverse{,_opset19})"
}

expect_products_pass() { # COMMAND...
    [ -d products ] || "$BUILD/tests/make_product_cases" products
    "$@" check --rtol 0 --atol 0 products/exact_* >products.log || fail "$(grep -v ^passed products.log)"
    expect_text products.log "324 passed"
    "$@" check --rtol 2e-6 --atol 3e-7 products/[[:upper:]]* >products.log || fail "$(grep -v ^passed products.log)"
    expect_text products.log "23 passed"
}

# The loader protects only whole pages, so RELRO must hold all of the data and reach the end of a page.
expect_read_only_data() { # LIBRARY
    local start size page
    read -r start size page < <(readelf -lW "$1" | awk '$1 == "LOAD" && $7 == "RW" { print $3, $6, $8 }')
    expect_equal "$(readelf -lW "$1" | awk '$1 == "GNU_RELRO" { print $3, $6 }')" "$start $size"
    expect_equal $(((start + size) % page)) 0
}

# Builds in ./b, and leaves the library and the program in ./NAME. The objects are the same whatever ops
# are kept, so only the first call compiles. Later ones keep its arguments, but not its INFER_ options.
build_infer() { # NAME [CMAKE_ARG...]
    {
        cmake -S "$ROOT/runtime" -B b -G Ninja -U 'INFER_*' -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON "${@:2}" &&
            cmake --build b
    } >build.log 2>&1 || fail "$(tail -20 build.log)"
    rm -rf "$1" && mkdir "$1" && cp -r b/bin b/lib "$1"
}

ship_bytes() { # LIBRARY
    sizeprof "$1" --by section --format json | jq .ship_bytes
}

# Builds ./reduced for these models. Its size must be what was predicted from ./full, within 0.25% of the
# saving and 5% of itself.
reduce_and_expect_prediction() { # REDUCE_ARG...
    sizeprof reduce full/lib/libinfer.so "$@" -o plan >reduce.log
    build_infer reduced -C plan/infer.cmake
    local full predicted measured error
    full=$(jq .ship_bytes plan/plan.json)
    predicted=$(jq .predicted_ship_bytes plan/plan.json)
    measured=$(ship_bytes reduced/lib/libinfer.so)
    error=$((predicted > measured ? predicted - measured : measured - predicted))
    echo "full $full, predicted $predicted, measured $measured, off by $error"
    ((400 * error <= full - measured && 20 * error <= measured)) || fail "the prediction is too far off for $*"
}

# A line for each op: its name, then its types if it has any.
list_ops() {
    awk -F ' *[|] *' 'NR > 2 { print $2, ($3 ~ /^one/ ? "" : $3) }' "$BUILD/runtime/generated/ops.md"
}

# Shuffles lines, the same way for the same seed.
shuffle() { # SEED
    awk -v state="$1" 'BEGIN { for (i = 0; i < 5; i++) step() } function step() { return state = state * 16807 % 2147483647 }
        { print step(), $0 }' | sort -n | cut -d ' ' -f 2-
}
