#!/usr/bin/env bash
# Compressed debug sections are read, and count at their compressed length.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/dwarf.sh
. "$TESTS/fixtures/dwarf.sh"

odd compressed_debug
cd compressed_debug
for file in plain zlib zlib-gnu zstd; do
    expect_owners $file
    breakdown $file kind,source
    stored=0
    for size in $(readelf -SW $file | sed -n 's/.*\] \.z\?debug_//p' | awk '{ print $5 }'); do
        stored=$((stored + 16#$size))
    done
    expect_equal "$(row file debug)" $stored "$file: debug bytes"
    expect_between "$(row file debug alpha.c)" $((stored / 4)) $((stored / 2)) "$file: alpha.c's debug bytes"
done
