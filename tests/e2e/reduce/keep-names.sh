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
