#!/usr/bin/env bash
# The flat list, and the variables without which PyTorch's build ignores it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/reduce-lib.sh
. "$TESTS/reduce-lib.sh"
printf 'aten::relu\naten::add.Tensor\n' >ops.txt
expect_status 2 sizeprof reduce --model ops.txt --keep conv2d --target pytorch -o out
expect_text stderr "'conv2d' cannot be an op of PyTorch"
expect_status 0 sizeprof reduce --model ops.txt --target pytorch -o out
expect_equal "$(cat out/selected_ops.yaml)" $'- aten::add.Tensor\n- aten::relu'
expect_text stdout "removes no generated kernel"
for flag in --whole-archive -force_load /WHOLEARCHIVE:; do expect_text stdout "$flag"; done

mock_tools scripts/build_mobile.sh
echo 'env >>calls' >>source/scripts/build_mobile.sh
out/build.sh source -DFOO=1 >/dev/null
for line in -DFOO=1 "SELECTED_OP_LIST=$PWD/out/selected_ops.yaml" BUILD_LITE_INTERPRETER=1 TRACING_BASED=0; do
    grep -qxF -- "$line" calls || fail "the build did not get $line"
done
expect_status 0 sizeprof reduce --model "$TESTS/models/formats/lite.ptl" -o out
expect_no_text stdout predict

# The flat form would force static dispatch, under which q_scale and int_repr are errors.
expect_status 0 sizeprof reduce --model ops.txt --keep quantized::conv2d.new --target pytorch -o out
expect_text out/selected_ops.yaml "include_all_operators: true"
expect_text out/selected_ops.yaml "  quantized::conv2d.new:"
rm calls
out/build.sh source >/dev/null
expect_no_text calls TRACING_BASED=0

# These ops take quantized inputs too, under the same names.
printf 'aten::relu\naten::max_pool2d\naten::add.int\n' >pooling.txt
expect_status 0 sizeprof reduce --model ops.txt --model pooling.txt --target pytorch -o out
expect_text out/selected_ops.yaml "include_all_operators: true"
