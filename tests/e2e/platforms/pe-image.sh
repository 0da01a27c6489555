#!/usr/bin/env bash
# PE images get names from COFF symbols and DWARF, or from a link map.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/platforms/graph.sh
. "$TESTS/platforms/graph.sh"
odd pe_image
cd pe_image
rm pdb.pdb

expect_owners() { # FILE DIMENSION SUFFIX [FLAG...]
    breakdown "$1" "$2,symbol,kind" "${@:4}"
    for unit in alpha:4096 beta:8192; do
        owner=$(jq -r --arg unit "${unit%:*}$3" '.rows[].name | select(endswith($unit))' out.json)
        expect_equal "$(row ship "$owner" "${unit%:*}_table" constants)" "${unit#*:}" "$1: ${unit%:*}_table"
        expect_between "$(row ship "$owner" "${unit%:*}_op" code)" 20 200
    done
}
expect_owners mingw.exe source .c
expect_owners pdb.exe object .o --map pdb.map
expect_json out.json '[.warnings[] | select(contains("PDB"))]' '[]'

expect_status 0 sizeprof pdb.exe --by symbol
expect_text stderr "without its PDB"
expect_text stderr /MAP
expect_equal "$(wc -l <stderr)" 1 "warnings"
x86_64-w64-mingw32-strip mingw.exe -o stripped.exe
breakdown stripped.exe symbol,source 2>warnings
expect_json out.json '[.warnings[] | select(test("PDB|--debug-file"))]' '[]'
expect_text warnings -Wl,-Map

walk mingw.exe
expect_reached main alpha_table beta_table
for image in mingw.exe pdb.exe; do
    expect_same_sections $image
    while read -r name size; do
        expect_equal "$(row ship "$name")" $((16#$size)) "$image: $name"
    done < <(objdump -h $image | awk '$2 ~ /^\.(text|rdata|pdata|xdata|reloc)$/ { print $2, $3 }')
done
