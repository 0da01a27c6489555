#!/usr/bin/env bash
# The page for libinfer shows the command's numbers, in Chromium and in Firefox.
# shellcheck source=tests/page/lib.sh
. "$(dirname "$0")/../../page/lib.sh"

sizeprof "$BUILD/lib/libinfer.so" -o page.html
browse_in_both exploring page.html "$BUILD/lib/libinfer.so"
