#!/usr/bin/env bash
# After link-time optimization, neither <artificial> nor a temporary object is an owner.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/dwarf.sh
. "$TESTS/fixtures/dwarf.sh"

odd lto_linked
for file in lto_linked/{gcc,thin}-lto; do
    expect_owners "$file"
    breakdown "$file" source,object --map "$file.map"
    expect_json out.json '[.. | .name? // empty | select(test("artificial|ltrans|lto|temp"))]' '[]'
    expect_text out.json "link-time optimization merged some objects"
done
