#!/usr/bin/env bash
# Convolutions, matrix products and the functions with vector loops give what their definitions do.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/runtime/lib.sh
. "$TESTS/runtime/lib.sh"

expect_products_pass infer
