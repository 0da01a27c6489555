#!/usr/bin/env bash
# An op's name from a model never becomes code in a generated file.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# A graph of two nodes, Relu and a name of 18 bytes, at opset 17.
# shellcheck disable=SC2016
printf '\x08\x08\x3a\x1e\x0a\x06\x22\x04Relu\x0a\x14\x22\x12%s\x42\x02\x10\x11' 'x")${evil};1;#,{`(' >model.onnx
# libinfer's ops are known without a library, so there the op is also missing.
for case in infer:1 onnxruntime:0; do
    target=${case%:*}
    expect_status "${case#*:}" sizeprof reduce --model model.onnx --target "$target" -o "$target"
    expect_text stderr "cannot be the name of a built-in op"
    expect_equal "$(grep -rl evil "$target")" "$target/plan.json"
    expect_json "$target/plan.json" '[.keep[].op] | index("Relu") != null' true
done
