#!/usr/bin/env bash
# Each model gives the ops and types that ONNX Runtime's own tools wrote down for it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

ops() { sizeprof ops "$1" --format json | jq -c "[.ops[] | $2]"; }

for case in "$TESTS"/models/*/model.ort; do
    case=$(dirname "$case")
    expect_equal "$(ops "$case/model.ort" '[.op, .opsets]')" "$(ops "$case/all.config" '[.op, .opsets]')" "$case"
    # Upstream does not open local functions.
    [[ $case == */local_function ]] ||
        expect_equal "$(ops "$case/model.onnx" '[.op, .opsets]')" "$(ops "$case/raw.config" '[.op, .opsets]')" "$case"
    expect_equal "$(ops "$case/model.onnx" 'select(.types == null).op')" '[]' "$case: ops of unknown type"
done

typed='select(.op | IN("Add", "ArgMax", "Cast", "Where")) | [.op, .types]'
expect_equal "$(ops "$TESTS/models/mixed_types/model.ort" "$typed")" "$(ops "$TESTS/models/mixed_types/all.config" "$typed")"
expect_equal "$(ops "$TESTS/models/tiny_cnn/model.onnx" 'select(.op == "Concat").types')" '[["float32","int64"]]'
expect_equal "$(ops "$TESTS/models/local_function/model.onnx" 'select(.op != "Constant").op')" \
    '["Add","HardSwish","Softplus","Sub","Tanh"]'
