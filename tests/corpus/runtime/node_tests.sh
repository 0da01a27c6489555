#!/usr/bin/env bash
# Each node test of ONNX 1.22 passes, or is refused for something that the message names. `reduce` agrees on
# which can run, and a library cut to a sample of them passes that sample. SEED picks another.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
need_corpus onnx-1.22.0
expect_current_cases_pass infer
awk '$1 == "passed" { print $2 "/model.onnx" }' cases.log >passed.txt

mapfile -t models <passed.txt
sizeprof reduce --target infer --model "${models[@]}" -o all >reduce.log
expect_status 1 sizeprof reduce --target infer --model "$CURRENT_CASES/test_image_decoder_decode_png_rgb/model.onnx" -o none

build_infer full -DCMAKE_BUILD_TYPE=MinSizeRel
for round in 1 2 3 4; do
    mapfile -t models < <(shuffle $((${SEED:-1} * 10 + round)) <passed.txt | sed -n "1,$((3 ** round))p")
    reduce_and_expect_prediction --model "${models[@]}"
    reduced/bin/infer check "${models[@]%/*}" >stdout || fail "$(grep -v ^passed stdout)"
done
