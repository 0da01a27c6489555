#!/usr/bin/env bash
# The page's prediction for a set of ops equals the command's.
# shellcheck source=tests/page/lib.sh
. "$(dirname "$0")/../../page/lib.sh"

sizeprof "$BUILD/lib/libinfer.so" -o page.html
browse prediction page.html "$BUILD/lib/libinfer.so" 6 "$TESTS"/page/lists/*
