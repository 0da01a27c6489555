#!/usr/bin/env bash
# Names may be in the file that dwz shares between programs.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/fixtures/dwarf.sh
. "$TESTS/fixtures/dwarf.sh"

odd dwz
expect_owners dwz/one
expect_owners dwz/two

rm dwz/shared.debug
breakdown dwz/one source
expect_text out.json "shared.debug is missing"
