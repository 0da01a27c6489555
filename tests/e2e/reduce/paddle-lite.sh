#!/usr/bin/env bash
# Records merge with each kernel still on the line of its source. A .pdmodel goes through opt first.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/reduce-lib.sh
. "$TESTS/reduce-lib.sh"
records() { # FOLDER OPS OP_SOURCES KERNELS KERNEL_SOURCES
    mkdir -p "$1"
    tr ' ' '\n' <<<"$2" >"$1/.tailored_ops_list"
    tr ' ' '\n' <<<"$3" >"$1/.tailored_ops_source_list"
    tr ' ' '\n' <<<"$4" >"$1/.tailored_kernels_list"
    tr ' ' '\n' <<<"$5" >"$1/.tailored_kernels_source_list"
}
conv=conv2d,kARM,kFloat,kNCHW,def depthwise=depthwise_conv2d,kARM,kFloat,kNCHW,def cos=cos,kHost,kFloat,kNCHW,def
records a "conv2d depthwise_conv2d" conv_op.cc "$conv $depthwise" "conv_compute.cc conv_compute.cc"
records b "conv2d cos" "conv_op.cc trig_op.cc" "$conv $cos" "conv_compute.cc trig_compute.cc"
sizeprof reduce --model a --model b -o out >/dev/null
expect_equal "$(paste -d' ' out/.tailored_kernels_list out/.tailored_kernels_source_list)" "$conv conv_compute.cc
$cos trig_compute.cc
$depthwise conv_compute.cc"
expect_equal "$(paste -sd' ' out/.tailored_ops_list)" "conv2d cos depthwise_conv2d"
expect_equal "$(paste -sd' ' out/.tailored_ops_source_list)" "conv_op.cc trig_op.cc"

records c conv2d conv_op.cc "$conv" other.cc
expect_status 2 sizeprof reduce --model a --model c -o out
expect_text stderr "c: kernel $conv is in other.cc here, but in conv_compute.cc"
records c conv2d conv_op.cc "$conv" '../a;b.cc'
expect_status 2 sizeprof reduce --model c -o out
expect_text stderr "is not a line that Paddle-Lite's opt writes"
expect_status 2 sizeprof reduce --model a -o a
[ ! -e a/plan.json ] || fail "a plan was written over its own input"

# One block, with one op of type conv2d.
printf '\x0a\x0e\x08\x00\x10\x00\x22\x08\x1a\x06conv2d' >net.pdmodel
sizeprof reduce --model net.pdmodel --model b --cpu arm -o raw >/dev/null
expect_json raw/plan.json '[.keep[].op]' '["conv2d","cos"]'
mock_tools lite/tools/build_linux.sh
cp mocks/cmake mocks/paddle_lite_opt
echo 'cp a/.tailored_* raw/records/0' >>mocks/paddle_lite_opt
raw/build.sh source -DFOO=1 >/dev/null
for line in "--param_file=$PWD/net.pdiparams" --record_tailoring_info=true -DARM_TARGET_ARCH_ABI=armv7hf \
    "-DLITE_OPTMODEL_DIR=$PWD/raw/merged" -DLITE_BUILD_TAILOR=ON -DFOO=1; do
    grep -qxF -- "$line" calls || fail "the build did not get $line"
done
cmp raw/merged/.tailored_kernels_list out/.tailored_kernels_list

# Prints the switches that a plan's build turns on.
switches() { # FLAG...
    sizeprof reduce "$@" -o plan >/dev/null
    rm calls
    plan/build.sh source
    sed -n 's/^-DLITE_WITH_\(.*\)=ON/\1/p' calls | paste -sd' '
}
records half conv2d conv_op.cc conv2d,kARM,kFP16,kNCHW,def conv_compute.cc
records gpu conv2d conv_op.cc conv2d,kOpenCL,kFP16,kImageDefault,image2d conv_image_compute.cc
records pc conv2d conv_op.cc conv2d,kX86,kFloat,kNCHW,def conv_compute.cc
expect_equal "$(switches --model half)" "ARM ARM82_FP16"
expect_equal "$(switches --model gpu)" "ARM OPENCL"
expect_text calls gen_opencl_code.py
expect_equal "$(switches --model pc)" X86
expect_equal "$(switches --model pc --cpu x86)" X86

# The build compiles every file in this folder.
mkdir plan/build/paddle-out/kernel_tailor_src_dir
touch plan/build/paddle-out/kernel_tailor_src_dir/conv_compute_x86_for_strip.cc
expect_equal "$(switches --model a)" ARM
expect_equal "$(find plan -name '*_for_strip.cc')" ""

sizeprof reduce --model net.pdmodel --cpu x86 -o raw >/dev/null
expect_text raw/build.sh --valid_targets=x86
expect_status 2 sizeprof reduce --model pc --cpu arm -o plan
expect_text stderr "which a build for arm lacks"
expect_status 2 sizeprof reduce --model pc --model a -o plan
expect_text stderr "mix kernels"
expect_status 2 sizeprof reduce --model a --cpu other -o plan
