#!/usr/bin/env bash
# The ops of stripped TFLite libraries, against their own headers and what one says when it runs.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/tflite/lib.sh
. "$TESTS/tflite/lib.sh"
need_corpus tflite-rn-1.2.0 tflite-node-0.0.2 tflite-models
mobile=$CORPUS/tflite-rn-1.2.0 desktop=$CORPUS/tflite-node-0.0.2
linux=$desktop/linux_amd64/libtensorflowlite_c.so

sed -nE 's/^ *kTfLiteBuiltin(\w+) = ([0-9]+),/\2 \1/p' "$mobile/builtin_ops.h" | tr '[:upper:]' '[:lower:]' >codes
{ cut -d' ' -f2 codes; printf '%s\n' audiospectrogram mfcc numericverify tflitedetectionpostprocess; } | sort >known
for library in "$mobile"/android/*/*.so "$mobile/ios" "$desktop"/*/*; do
    sizeprof ops "$library" --format json >ops.json 2>stderr
    expect_no_text stderr "ops are unknown"
    expect_between "$(jq '.ops | length' ops.json)" 140 180 "the ops of $library"
    expect_equal "$(jq -r '.ops[].op | ascii_downcase | gsub("_"; "")' ops.json | sort | comm -23 - known)" "" "invented"
done
for library in "$mobile"/android/*/*.so "$linux"; do
    breakdown "$library" module 2>stderr
    expect_between "$(row ship XNNPACK)" 400000 1300000 "XNNPACK in $library"
done
[ "$(uname -m)" = x86_64 ] || exit 0

# The library loads a model with one op code exactly if it has that op in that version.
tflite one <<<'{"version": 3, "codes": [{"large": 286331153, "version": 572662306}], "buffers": [{}],
                "subgraphs": [{"tensors": [], "inputs": [], "outputs": [], "operators": []}]}'
cat >probe.c <<'C'
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
void *TfLiteModelCreate(const void *, size_t), *TfLiteInterpreterCreate(void *, void *);
int main(void) {
    static _Alignas(16) char model[4096];
    size_t size = fread(model, 1, sizeof model, stdin);
    int *code = memmem(model, size, "\x11\x11\x11\x11", 4), *version = memmem(model, size, "\x22\x22\x22\x22", 4);
    for (*code = 0; *code < 210; ++*code)
        for (*version = 1; *code != 32 && *version < 16; ++*version)
            if (TfLiteInterpreterCreate(TfLiteModelCreate(model, size), NULL))
                printf("%d %d\n", *code, *version);
}
C
cc probe.c "$linux" -o probe
LD_LIBRARY_PATH=${linux%/*} ./probe <one.tflite 2>/dev/null |
    awk 'NR == FNR { name[$1] = $2; next } { print name[$1], $2 }' codes - | sort >loaded
sizeprof ops "$linux" --format json | jq -r '.ops[] | select(.op | test("[a-z]") | not) | .op as $op | .versions[]
    | range(.[0]; .[1] + 1) | "\($op | ascii_downcase | gsub("_"; "")) \(.)"' | sort >listed
diff loaded listed

# A trimmed copy gives the same outputs, and refuses a model with another op.
sizeprof trim "$linux" --model "$CORPUS/tflite-models/face_detection_short_range.tflite" -o small.so --verify >/dev/null
expect_between "$(wc -c <small.so)" 1000000 $(($(wc -c <"$linux") * 2 / 3))
expect_status 1 sizeprof verify "$linux" small.so --model "$CORPUS/tflite-models/face_detection_full_range.tflite"
expect_text stdout "Didn't find op"

sizeprof reduce "$linux" --model "$CORPUS/tflite-models" -o plan | tr '\n' ' ' >stdout
expect_text stdout "It links the full resolver"
expect_text stdout "kept by the export TfLiteInterpreterCreate"
