#!/usr/bin/env bash
# build refuses before it starts, where it can.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/verify/lib.sh
. "$TESTS/verify/lib.sh"

refuses() { # TEXT BUILD_ARG...
    expect_status 2 sizeprof build "${@:2}"
    expect_text stderr "$1"
    [ ! -e "$2/sizeprof-build.log" ] || fail "it started"
}
cp "$LIBINFER" "$CNN" .
sizeprof reduce libinfer.so --model model.onnx -o plan >stdout
expect_text stdout "sizeprof build plan runtime"
expect_json plan/plan.json '(.predicted_modules | add) == .predicted_ship_bytes' true

refuses "absent/plan.json" absent "$ROOT/runtime"
refuses "absent: no such folder" plan absent
refuses "has no include/infer.h" plan "$ROOT"
mkdir tools && ln -s "$BUILD/bin/sizeprof" "$(command -v grep)" tools
PATH=$PWD/tools refuses "needs cmake" plan "$ROOT/runtime"
mv model.onnx moved.onnx
refuses "model.onnx: no such file; name the models" plan "$ROOT/runtime"
mkdir lib && mv libinfer.so lib
refuses "with --original" plan "$ROOT/runtime" --model moved.onnx
BUILD_DIR=. refuses "would replace" plan "$ROOT/runtime" --model moved.onnx --original lib/libinfer.so

mkdir edited
refuses_edit() { # TEXT JQ_FILTER
    jq "$2" plan/plan.json >edited/plan.json
    refuses "$1" edited "$ROOT/runtime"
}
refuses_edit "run 'sizeprof reduce' again" 'del(.recipe)'
refuses_edit "has no recipe" '.recipe = null'
refuses_edit "damaged" '.recipe.commands[0] = []'
refuses_edit "damaged" '.recipe.artifacts = [1]'
refuses_edit "not a plan" '[]'
