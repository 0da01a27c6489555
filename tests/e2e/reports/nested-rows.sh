#!/usr/bin/env bash
# Rows nest, filter, sort and get cut without losing a byte, and CSV says the same as JSON.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/toy.sh
. "$TESTS/fixtures/toy.sh"
toy lib.so
breakdown lib.so op,symbol,kind
expect_equal "$(row ship Conv conv_weights constants)" 8000
expect_equal "$(row ship '[shared by ops]' common_table constants)" 3000
expect_json out.json '[.format, .file, .by]' '[1,"lib.so",["op","symbol","kind"]]'
expect_json out.json '[.rows[].file_bytes] | . == (sort | reverse)' true
expect_between "$(jq '.rows[] | select(.name == "Conv") | .needs_ship_bytes - .ship_bytes' out.json)" 3000 3032

breakdown lib.so symbol,kind -n 2 --sort ship
expect_json out.json '[.rows[0, 1].name]' '["conv_weights","common_table"]'
expect_json out.json '.rows | length == 3 and (.[2].name | test("^\\[[0-9]+ others\\]$"))' true

tables() { sizeprof lib.so --by symbol --filter kind=constants "$@" --format json | jq -r '[.rows[].name] | sort | join(" ")'; }
expect_equal "$(tables --filter 'op=A*')" "add_bytes add_floats"
expect_equal "$(tables --filter op=Add --filter op=Relu --filter 'type!=int8')" "add_floats relu_table"
expect_equal "$(tables --filter 'op=[shared by ops]')" common_table
expect_status 2 sizeprof lib.so --filter op=Cnov
expect_text stderr "did you mean 'Conv'"

sizeprof lib.so --by op,kind -o out.csv
expect_equal "$(head -1 out.csv)" op,kind,file_bytes,ship_bytes,vm_bytes
expect_text out.csv Conv,constants,8000,8000,8000
expect_equal "$(awk -F, '{ sum += $3 } END { print sum }' out.csv)" "$(wc -c <lib.so)"
