#!/usr/bin/env bash
# What users stored in a released format still opens, whole. The files in tests/stored never change.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
stored=$TESTS/stored/format-1
sizeprof "$stored/report.jsonl" --rules "$stored/rules.json" --by op,type,module,symbol,kind --format json >out.json
expect_json out.json .file_bytes 19584
expect_equal "$(row file Conv float32 kernels conv_table constants)" 4096
expect_equal "$(row file Relu int8 kernels relu_table constants)" 1024
expect_status 0 sizeprof check "$stored/report.jsonl" --rules "$stored/rules.json" --budget "$stored/budget.json" \
    --baseline "$stored/report.jsonl"

# Saved again, a report of format 1 is one of format 2 that gives the same answers.
all=(--by "arch,op,type,module,symbol,source,inline,object,section,kind" -n 0 --format csv)
for report in "$stored/report.jsonl" "$TESTS"/stored/format-1-fat/*.jsonl; do
    sizeprof save "$report" -o again.jsonl
    expect_equal "$(head -n 1 again.jsonl | jq .sizeprof_report)" 2
    cmp <(sizeprof "$report" "${all[@]}" 2>/dev/null) <(sizeprof again.jsonl "${all[@]}" 2>/dev/null)
done

# These are of what tests/platforms/fat.sh builds. The sizes are the lengths of the fat and thin files.
expect_fat() { # REPORT FAT_BYTES X86_64_BYTES ARM64_BYTES
    sizeprof "$1" --by arch,op,symbol,kind --format json >out.json
    expect_equal "$(row file) $(row file x86-64) $(row file aarch64)" "${*:2}" "$1"
    sizeprof "$1" --by arch,symbol,kind --format json >out.json
    expect_equal "$(row file x86-64 Conv_table constants) $(row file aarch64 Neon_table constants)" "4096 2048"
    sizeprof save "$1" -o again.jsonl
    expect_equal "$(jq -r '.binary.cpu // empty' again.jsonl | xargs)" "x86-64 aarch64" "the binaries of $1"
}
for format in format-1-fat format-2; do
    expect_fat "$TESTS/stored/$format/library.jsonl" 83024 20936 50256
    expect_fat "$TESTS/stored/$format/archive.jsonl" 15992 6864 9080
    sizeprof why "$TESTS/stored/$format/library.jsonl" op=Neon --format json >out.json
    expect_json out.json '.chains[0] | [first, last]' '["infer_model_load","rt_Neon_run"]'
done

sizeprof "$TESTS/stored/format-2/debug-info.jsonl" --by source,inline,symbol,kind --format json >out.json
expect_equal "$(row file ops.c '[not inlined]' conv_table constants)" 4096
expect_between "$(row file ops.c scale conv)" 1 100 "the bytes of the inlined function"

# A later release may add keys, columns and tables.
jq -c 'if .part then (.download_bytes = 1 | .binary.later = true | .tables = [{name: "later", rows: 2}] + .tables),
           {table: "later", value: "1 2"}
       elif .table then .later = [] else . end' "$TESTS/stored/format-2/debug-info.jsonl" >later.jsonl
cmp <(sizeprof save later.jsonl -o -) <(sizeprof save "$TESTS/stored/format-2/debug-info.jsonl" -o -)
