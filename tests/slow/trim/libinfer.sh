#!/usr/bin/env bash
# libinfer, with symbols and without, runs the model that it was trimmed for and refuses another.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
[ -e "$BUILD/lib/libinfer.so" ] || skip "libinfer is not built"
cp "$BUILD/lib/libinfer.so" named.so
strip named.so -o stripped.so
models=$TESTS/models
for library in stripped named; do
    mkdir $library
    sizeprof trim $library.so --model "$models/tiny_cnn/model.onnx" -o $library/libinfer.so --format json >trim.json
    expect_json trim.json '.kept_ops | join(" ")' "Add Concat Constant Conv Relu Resize Shape Sigmoid Slice"
    LD_LIBRARY_PATH=$library infer check --rtol 0 --atol 1e-5 "$models/tiny_cnn"
    LD_LIBRARY_PATH=$library expect_status 2 infer check "$models/control_flow"
    expect_text stdout "lacks the op"
    sizeprof ops $library/libinfer.so --format json >ops.json
    expect_json ops.json '[.ops[].op]' "$(jq -c .kept_ops trim.json)"
done

# With symbols, the types are known too: the model has Concat for two, and the others for one.
expect_json trim.json '.files[1].kernels' 10
expect_json ops.json '.ops[] | select(.op == "Concat").types' '["float32","int64"]'
