#!/usr/bin/env bash
# The docs' table of ops is the one that the build generates from the op list.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"

grep '^|' "$ROOT/docs/libinfer-ops.md" | diff - "$BUILD/runtime/generated/ops.md" ||
    fail "copy $BUILD/runtime/generated/ops.md into docs/libinfer-ops.md"
