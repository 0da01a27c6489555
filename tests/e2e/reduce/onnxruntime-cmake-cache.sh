#!/usr/bin/env bash
# Options in the user's CMakeCache.txt that do nothing are pointed out, and no others.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
check() { sizeprof reduce --model "$TESTS/models/tiny_cnn/model.onnx" --cmake-cache CMakeCache.txt -o out; }
idle() { jq -r '[.warnings[] | split(" ")[1]] | join(" ")' out/plan.json; }
sed 's/$/\r/' >CMakeCache.txt <<'END'
//onnxruntime_DISABLE_ABSEIL:BOOL=ON
onnxruntime_MINIMAL_BUILD:BOOL=OFF
onnxruntime_MINIMAL_BUILD_CUSTOM_OPS:BOOL=on
onnxruntime_DISABLE_EXCEPTIONS:INTERNAL=1
onnxruntime_DISABLE_ML_OPS:BOOL=ON
onnxruntime_DISABLE_MLOPS:UNINITIALIZED=ON
onnxruntime_INCLUDE_OPS_BY_CONFIG:UNINITIALIZED=ops.config
onnxruntime_target_platform:UNINITIALIZED=arm
END
expect_status 0 check
expect_text stderr "onnxruntime_MINIMAL_BUILD_CUSTOM_OPS does nothing without onnxruntime_MINIMAL_BUILD"
expect_equal "$(idle | sed s/onnxruntime_//g)" \
    "MINIMAL_BUILD_CUSTOM_OPS DISABLE_EXCEPTIONS DISABLE_MLOPS INCLUDE_OPS_BY_CONFIG"

sed -i 's/BUILD:BOOL=OFF/BUILD:BOOL=ON/; /UNINITIALIZED/d' CMakeCache.txt
expect_status 0 check
expect_equal "$(idle)" ""

echo 'CMAKE_BUILD_TYPE:STRING=Release' >CMakeCache.txt
expect_status 2 check
expect_text stderr "CMakeCache.txt: has no onnxruntime_ options"
