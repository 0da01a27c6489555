#!/usr/bin/env bash
# trim --verify runs the models on the copy, and passes only if they ran.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/verify/lib.sh
. "$TESTS/verify/lib.sh"

expect_status 0 sizeprof trim "$LIBINFER" --model "$CNN" -o small.so --verify --format json
expect_json stdout '[.files[1].path, .models[].status]' '["small.so","same"]'

expect_status 1 sizeprof trim "$LIBINFER" --model "${CNN%/*}/raw.config" -o small.so --verify
expect_text stdout "not run"
