#!/usr/bin/env bash
# Damaged debug info costs the unit that it is in, and gives a warning.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/dwarf.sh
. "$TESTS/fixtures/dwarf.sh"

odd compressed_debug
cd compressed_debug
overwrite() { # FILE SECTION OFFSET COUNT
    local start
    start=$(readelf -SW "$1" | sed -n "s/.*\] $2 //p" | awk '{ print $3 }')
    cp "$1" broken
    head -c "$4" /dev/zero | tr '\0' '\376' | dd of=broken bs=1 seek=$((16#$start + $3)) conv=notrunc status=none
}

overwrite plain .debug_info 12 40 # The entries of alpha.c, which is the first unit.
breakdown broken source,symbol
expect_text out.json "could not be read in 1 of 3 units"
expect_equal "$(row ship beta.c beta_table)" 8192

overwrite plain .debug_info 0 4 # Its length.
breakdown broken source
expect_text out.json "debug info is damaged"

overwrite zstd .debug_info 24 16
breakdown broken source
expect_text out.json ".debug_info cannot be decompressed"

overwrite zlib .debug_info 8 5 # Its size once inflated.
breakdown broken source
expect_text out.json "past the limit"
