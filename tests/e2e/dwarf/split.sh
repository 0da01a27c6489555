#!/usr/bin/env bash
# Split DWARF is found in .dwo files and packages. Without it, code is still placed.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/dwarf.sh
. "$TESTS/fixtures/dwarf.sh"

odd split_dwarf
for file in split_dwarf/{packed4,gcc5,clang5}; do expect_owners "$file"; done

mv split_dwarf moved # The recorded folder is gone, but the .dwo files are beside the program.
expect_owners moved/gcc5

cp moved/gcc5-beta.dwo moved/gcc5-alpha.dwo
for file in moved/{lost5,gcc5}; do
    breakdown "$file" source,symbol
    expect_between "$(row ship alpha.c alpha_op)" 10 300 "$file: alpha_op"
    expect_equal "$(row ship alpha.c beta_table)" 0
    expect_text out.json ".dwo files are missing or from another build"
done
