#!/usr/bin/env bash
# Reports, diffs, packages, the page and download size take WebAssembly; trim and damaged files are refused.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/wasm/lib.sh
. "$TESTS/wasm/lib.sh"

build_wasm "$TESTS/wasm/pointers.c" new.wasm "" --no-gc-sections
build_wasm "$TESTS/wasm/pointers.c" old.wasm ""
breakdown new.wasm op,symbol,kind
mv out.json direct.json
sizeprof save new.wasm -o report.jsonl
sizeprof report.jsonl --by op,symbol,kind -n 0 --format json >saved.json
expect_equal "$(jq -c '[.confidence, .rows]' saved.json)" "$(jq -c '[.confidence, .rows]' direct.json)" "the report"

sizeprof diff old.wasm new.wasm --by symbol --format csv >diff.csv
expect_text diff.csv unused
expect_no_text diff.csv row1

mkdir package && cp new.wasm package/ && echo 'export {}' >package/index.js
tar -czf package.tgz package
sizeprof package.tgz --by binary,symbol -n 0 --format json >out.json
expect_between "$(row file package/new.wasm helper)" 3000 3100 "a function in a package"

sizeprof new.wasm --download --by symbol --format json >out.json
deflated=$(($(gzip -9 <new.wasm | wc -c) - 18))
expect_between "$(jq .download_bytes out.json)" $((deflated - 8)) $((deflated + 8)) "the download"
sizeprof new.wasm -o page.html
expect_text page.html new.wasm

make_op_model Add:float32 >model.onnx
expect_status 2 sizeprof trim new.wasm --model model.onnx -o trimmed.wasm
expect_text stderr "it is WebAssembly"
head -c 200 new.wasm >short.wasm
expect_status 2 sizeprof short.wasm
expect_text stderr "cut short"
printf '\0asm\r\0\1\0' >component.wasm
expect_status 2 sizeprof component.wasm
expect_text stderr "WebAssembly component"
