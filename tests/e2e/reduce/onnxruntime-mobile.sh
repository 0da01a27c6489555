#!/usr/bin/env bash
# A library for a phone gets the build of its package, for the platform, CPU and version that it was compiled for.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld python3
echo 'const char *OrtGetApiBase(void) { return "/src/onnxruntime/core/providers/xnnpack/conv.cc"; }' >a.c
echo 'ai.onnx;14;Conv' >ops.config

# The packaging scripts only tell their arguments.
mkdir -p source/tools/ci_build/github/{android,apple} bin
for script in android/build_aar_package apple/build_apple_framework; do
    echo 'import sys; print(*sys.argv[1:])' >"source/tools/ci_build/github/$script.py"
done
touch flatbuffers.py
ln -s "$(type -P true)" bin/xcrun
export PYTHONPATH=$PWD PATH=$PWD/bin:$PATH
plan() { sizeprof reduce "$@" --model ops.config --target onnxruntime -o out >planned 2>/dev/null; }

printf '%s\n' '.section .note.android.ident, "a", %note' '.long 8, 4, 1' '.asciz "Android"' '.long 26' >note.s
clang --target=armv7a-linux-androideabi26 -fPIC -c a.c note.s
ld.lld -shared a.o note.o -o android.so
plan android.so
expect_text planned 'no build with it has been run'
expect_text out/required_operators.config com.microsoft.nchwc # For an emulator.
expect_status 2 env -u ANDROID_HOME out/build.sh source
expect_text stderr ANDROID_NDK_HOME
export ANDROID_HOME=$PWD ANDROID_NDK_HOME=$PWD
out/build.sh source '-DNAME=a "b"' >built
expect_text built "--config MinSizeRel --build_dir $PWD/out/build --include_ops_by_config $PWD/out/required_operators.config"
expect_json out/build/settings.json '[.build_abis, .android_min_sdk_version]' '[["armeabi-v7a"],26]'
expect_json out/build/settings.json '.build_params[-1]' '--cmake_extra_defines=NAME=a "b"'
has() { expect_json out/build/settings.json "any(.. | strings; . == \"$1\")" "$2"; }
has --use_xnnpack true
has --no_telemetry false

echo 'parser.add_argument("--no_telemetry")' >source/tools/ci_build/build_args.py
plan android.so --drop XNNPACK
ABIS="arm64-v8a x86_64" out/build.sh source >built
expect_json out/build/settings.json .build_abis '["arm64-v8a","x86_64"]'
has --use_xnnpack false
has --no_telemetry true

apple() { # TRIPLE ARCHS FLAGS
    clang --target="$1" -c a.c
    plan a.o
    out/build.sh source >built
    expect_no_text built --build_dynamic_framework
    expect_json out/build/settings.json .build_osx_archs "$2"
    expect_json out/build/settings.json '.build_params | del(.base)[] | join(" ")' "$3"
}
apple x86_64-apple-ios13.0-simulator '{"iphonesimulator":["x86_64"]}' '--ios --use_xcode --apple_deploy_target=13.0'
apple arm64-apple-ios14.2-macabi '{"macabi":["arm64"]}' '--macos=Catalyst --apple_deploy_target=14.2'
apple arm64-apple-ios15.1 '{"iphoneos":["arm64"]}' '--ios --use_xcode --apple_deploy_target=15.1'
SIMULATOR_ARCHS="arm64 x86_64" out/build.sh source >built
expect_json out/build/settings.json .build_osx_archs '{"iphoneos":["arm64"],"iphonesimulator":["arm64","x86_64"]}'
