#!/usr/bin/env bash
# Functions and sections have the sizes that wasm-objdump gives, and debug info names their source.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/wasm/lib.sh
. "$TESTS/wasm/lib.sh"

cp "$TESTS/wasm/pointers.c" .
build_wasm pointers.c full.wasm "-g -msign-ext" --no-gc-sections
expect_text full.wasm target_features
expect_sizes_of_objdump full.wasm
expect_sections_of_objdump full.wasm
breakdown full.wasm symbol,kind
expect_between "$(row file helper constants)" 3000 3015 "the table that only helper reads"
breakdown full.wasm source,symbol
expect_equal "$(row vm pointers.c row2)" "$(sed -n 's/^row2 //p' expected)" "row2 in its source"

cp full.wasm stripped.wasm
wasm-strip stripped.wasm
expect_json out.json .ship_bytes "$(wc -c <stripped.wasm)"
breakdown stripped.wasm source,symbol --debug-file full.wasm
expect_equal "$(row vm pointers.c row2)" "$(sed -n 's/^row2 //p' expected)" "row2 from the debug file"
build_wasm pointers.c other.wasm -O0
expect_status 2 sizeprof stripped.wasm --debug-file other.wasm
expect_text stderr "is not the debug file of this build"
