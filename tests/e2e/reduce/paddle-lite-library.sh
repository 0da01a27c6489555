#!/usr/bin/env bash
# An op's definition is no kernel, a model needs the very kernels that it names, and Android gets its own build.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/reduce-lib.sh
. "$TESTS/reduce-lib.sh"
need clang ld.lld
records() { # FOLDER KERNEL
    mkdir "$1"
    echo "${2%%,*}" >"$1/.tailored_ops_list"
    echo op.cc >"$1/.tailored_ops_source_list"
    echo "$2" >"$1/.tailored_kernels_list"
    echo compute.cc >"$1/.tailored_kernels_source_list"
}
records float conv2d,kARM,kFloat,kNCHW,def
records quantized conv2d,kARM,kInt8,kNCHW,int8_out
records other_alias conv2d,kARM,kInt8,kNCHW,fp32_out
records defined conv3d,kARM,kFloat,kNCHW,def

cat >a.cc <<'END'
namespace paddle::lite { struct OpLite { OpLite(); }; OpLite::OpLite() {} }
int touch_op_conv2d() { return 1; }
int touch_op_conv3d() { return 2; }
int touch_conv2dkARMkFloatkNCHWdef() { return 3; }
int touch_conv2dkARMkInt8kNCHWint8_out() { return 4; }
END
clang --target=armv7a-linux-gnueabihf -std=c++17 -fPIC -c a.cc
ld.lld -shared a.o -o linux.so
sizeprof ops linux.so --format json >ops.json
expect_json ops.json '[.ops[] | [.op, .types, .kernels]]' '[["conv2d",["float32","int8"],2],["conv3d",[],0]]'
expect_status 0 sizeprof ops linux.so --model float --model quantized
for model in other_alias defined; do
    expect_status 1 sizeprof ops linux.so --model float --model $model --format json
    expect_json stdout '[.needs[].status]' '["found","missing"]'
    expect_status 1 sizeprof reduce linux.so --model $model -o plan
    expect_text stderr "lacks the kernel $(cat $model/.tailored_kernels_list)"
done

# The last value that CMake is given for each of these.
switches() { # LIBRARY
    sizeprof reduce "$1" --model float -o plan >/dev/null
    rm -f calls
    plan/build.sh source
    for name in ARM_TARGET_OS ARM_TARGET_ARCH_ABI ANDROID_NATIVE_API_LEVEL LITE_WITH_JAVA; do
        sed -n "s/^-D$name=//p" calls | tail -n 1
    done | xargs
}
printf '%s\n' '.section .note.android.ident, "a", %note' '.long 8, 4, 1' '.asciz "Android"' '.long 26' >note.s
echo 'void Java_Predictor_run(void) {}' >jni.c
clang --target=armv7a-linux-gnueabihf -fPIC -c note.s jni.c
ld.lld -shared a.o note.o -o android.so
ld.lld -shared a.o note.o jni.o -o jni.so
mock_tools lite/tools/build_linux.sh
expect_equal "$(switches linux.so)" "armlinux armv7hf"
expect_equal "$(switches android.so)" "android armv7 26 OFF"
expect_equal "$(switches jni.so)" "android armv7 26 ON"
expect_json plan/plan.json '.recipe.artifacts[0] | split("/")[-1]' libpaddle_lite_jni.so
