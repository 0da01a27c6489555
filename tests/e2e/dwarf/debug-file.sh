#!/usr/bin/env bash
# A stripped file gets its names from its own debug file, and from no other.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/dwarf.sh
. "$TESTS/fixtures/dwarf.sh"

odd debuglink
cd debuglink
for file in id-sha1 id-none; do
    expect_owners $file
    gcc -O1 -g -Wl,--build-id=${file#id-} alpha.c beta.c main.c -o other
    expect_status 2 sizeprof $file --by source --debug-file other
    expect_text stderr "other does not match"

    mv $file.debug elsewhere
    breakdown $file symbol
    expect_text out.json "$file.debug was not found"
    expect_owners $file --debug-file elsewhere

    cp other $file.debug
    breakdown $file source
    expect_equal "$(row ship alpha.c)" 0
    expect_text out.json "it was not used"
    mv elsewhere $file.debug
done

id=$(readelf -n id-sha1 | sed -n 's/.*Build ID: //p')
mkdir -p "store/.build-id/${id:0:2}"
mv id-sha1.debug "store/.build-id/${id:0:2}/${id:2}.debug"
expect_owners id-sha1 --debug-file store

expect_status 2 sizeprof id-sha1 --debug-file alpha.c
expect_text stderr "alpha.c is not an ELF file"
