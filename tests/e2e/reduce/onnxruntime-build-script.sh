#!/usr/bin/env bash
# build.sh converts, reduces and builds in that order, and passes its arguments on to CMake.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/reduce-lib.sh
. "$TESTS/reduce-lib.sh"
name="it's a \$(touch ran) @LEVEL@ modèle.onnx"
cp "$TESTS/models/tiny_cnn/model.onnx" "$name"
sizeprof reduce --model "$name" --minimal -o "the plan" >/dev/null
mock_tools tools/ci_build/reduce_op_kernels.py
BUILD_DIR=b "the plan/build.sh" source -DCMAKE_TOOLCHAIN_FILE="my board.cmake" >/dev/null
expect_equal "$(paste -sd'|' calls | sed "s#$PWD#.#g; s/|run /\n/g")" "run python3|-c|import flatbuffers, onnx, onnxruntime
python3|-m|onnxruntime.tools.convert_onnx_models_to_ort|./$name|--output_dir|./the plan/models|--optimization_style|Fixed
python3|./source/tools/ci_build/reduce_op_kernels.py|./the plan/required_operators.config|--cmake_build_dir|./b|--enable_type_reduction
cmake|-S|./source/cmake|-B|./b|-C|./the plan/onnxruntime.cmake|-DCMAKE_TOOLCHAIN_FILE=my board.cmake
cmake|--build|./b|--config|MinSizeRel|--target|onnxruntime"
[ ! -e ran ] || fail "a file's name ran as a command"

sizeprof reduce --model "$name" -o plain >/dev/null
rm calls
(cd source && ../plain/build.sh >/dev/null)
expect_text calls --is_extended_minimal_build_or_higher
expect_no_text calls convert_onnx
expect_status 2 plain/build.sh
expect_text stderr "give a checkout of ONNX Runtime"

for cpu in arm aarch64; do
    sizeprof reduce --model "$name" --minimal --cpu $cpu --level basic -o arm >/dev/null
    rm calls
    arm/build.sh source >/dev/null
    expect_text <(paste -sd' ' calls) "--target_platform arm"
done
expect_json arm/plan.json '.recipe.models[0]' "{plan}/models/${name%.onnx}.basic.ort"
