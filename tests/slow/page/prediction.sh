#!/usr/bin/env bash
# The page reads every form of list as the command does, and its command runs whatever the file's name.
# shellcheck source=tests/page/lib.sh
. "$(dirname "$0")/../../page/lib.sh"

library="./it's a \$(lib).so"
cp "$BUILD/lib/libinfer.so" "$library"
sizeprof "$library" -o page.html
browse prediction page.html "$library" 6 "$TESTS"/page/{lists,forms}/*
BROWSER_KIND=firefox browse prediction page.html "$library" 0

echo NoSuchOp, Relu >lacking.txt
status=0
sizeprof "$library" --model lacking.txt -o lacking.html 2>stderr || status=$?
expect_equal "$status" 1
browse shows lacking.html .banner >shown
expect_text shown NoSuchOp
expect_text stderr "$(cat shown)"
