#!/usr/bin/env bash
# A link keeps one copy of a template. The others are duplicates, and belong to their own members.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

odd comdat_archive
breakdown comdat_archive/ops.a symbol,kind
expect_equal "$(row file 'Lut<int>::v' constants) $(row file 'Lut<int>::v' duplicates)" "4096 12288"
expect_equal "$(row ship 'Lut<int>::v')" 4096
breakdown comdat_archive/ops.a kind,object
expect_json out.json '[.rows[] | select(.name == "duplicates").rows[].file_bytes >= 4096]' '[true,true,true]'

# Whichever member goes, the others still need the table.
for member in op1 op4; do
    sizeprof why comdat_archive/ops.a "object=*$member.o*" --format json >why.json
    expect_between "$(jq .retained_ship_bytes why.json)" 1 200 "what goes with $member.o"
done
