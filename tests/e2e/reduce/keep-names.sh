#!/usr/bin/env bash
# --keep takes an op's name as the other commands do, and a glob that fits no op is an error.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
library=$BUILD/lib/libinfer.so
echo Relu >ops.txt
sizeprof reduce "$library" --model ops.txt --keep 'Arg*' --keep ai.onnx:Add -o out >/dev/null
expect_json out/plan.json '[.keep[].op]' '["Add","ArgMax","ArgMin","Relu"]'
expect_status 2 sizeprof reduce "$library" --model ops.txt --keep 'Zz*' -o out
expect_text stderr "names no op of the library"
expect_status 2 sizeprof reduce --target infer --model ops.txt --keep 'Arg*' -o out
expect_text stderr "a glob needs a library"

# A name that is no op is bad usage, and no plan is written.
for source in "$library" --target=infer --target=onnxruntime; do
    expect_status 2 sizeprof reduce "$source" --model ops.txt --keep Cnov -o typo
    expect_text stderr "did you mean 'Conv'"
    [ ! -e typo ] || fail "a plan was written for $source"
done
expect_status 2 sizeprof reduce "$library" --model ops.txt --keep my.domain:Mine -o typo
expect_status 0 sizeprof reduce --target onnxruntime --model ops.txt --keep my.domain:Mine -o custom

# With no library too, the default domain makes no difference: the op brings what it runs as.
sizeprof reduce --target onnxruntime --model ops.txt --keep ai.onnx:HardSwish -o domain >/dev/null
expect_json domain/plan.json '[.keep[].op | select(test("Hard"))]' '["HardSigmoid","HardSwish"]'
expect_status 0 sizeprof reduce --target infer --model ops.txt --keep ai.onnx:Tanh -o domain
expect_status 2 sizeprof reduce --target onnxruntime --model ops.txt --keep ai.onnx:Cnov -o typo
