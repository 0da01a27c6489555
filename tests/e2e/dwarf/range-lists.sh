#!/usr/bin/env bash
# DWARF 5 from GCC and Clang, and DWARF64, place code and data; a cold part stays with its source.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/dwarf.sh
. "$TESTS/fixtures/dwarf.sh"

odd dwarf5_rnglists
for file in dwarf5_rnglists/{gcc5,clang5,dwarf64}; do expect_owners "$file"; done

breakdown dwarf5_rnglists/gcc5 source,kind
expect_equal "$(row ship alpha.c code)" \
    "$(nm -S -t d dwarf5_rnglists/gcc5 | awk '$3 ~ /[tT]/ && $4 ~ /^alpha_/ { sum += $2 } END { print sum }')"
