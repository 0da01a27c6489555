#!/usr/bin/env bash
# An op passes its cases with every other op compiled out. OPS=all tries each, and SEED another sample.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"
need_corpus onnx-1.22.0

# A line for each case that the full build passes: its folder, then its ops.
expect_current_cases_pass infer
awk '$1 == "passed" { print $2 }' cases.log | grep -v _expanded | while read -r case; do
    echo "$case" "$(sizeprof ops "$case/model.onnx" --format csv | tail -n +2 | cut -d , -f 1 | xargs)"
done >cases.txt

sample=${OPS:-12}
list_ops | shuffle "${SEED:-1}" | cut -d ' ' -f 1 | sed -n "1,${sample/all/\$}p" >ops.txt
while read -r op; do
    # If, Loop and Scan are of no use alone, so they get the ops of their cases' bodies.
    awk -v op="$op" '{ for (i = 2; i <= NF; i++) if ($i == op && (NF == 2 || op ~ /^(If|Loop|Scan)$/)) print }' cases.txt >own.txt
    mapfile -t cases < <(cut -d ' ' -f 1 own.txt)
    [ ${#cases[@]} -gt 0 ] || fail "$op has no case"
    build_infer alone -DCMAKE_BUILD_TYPE=MinSizeRel -DINFER_OPS="$(cut -d ' ' -f 2- own.txt | xargs | tr ' ' ';')"
    alone/bin/infer check "${cases[@]}" >stdout || fail "$op: $(grep -v ^passed stdout)"
    expect_status 2 alone/bin/infer check "$MODELS/tiny_cnn"
    echo "$op: ${#cases[@]} passed"
done <ops.txt
