#!/usr/bin/env bash
# Unwind tables can go, but not while exceptions are on.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

repeat 600 'int step_@(int x) { return x + @; }' >lib.c
gcc -fPIC -shared lib.c -o with.so
advise with.so
with_advice unwind-tables gcc -fPIC -shared lib.c -o without.so
expect_saving unwind-tables with.so without.so

echo 'void fail() { throw 1; }' >fail.cc
gcc -fPIC -shared lib.c fail.cc -o throws.so
expect_no_advice unwind-tables throws.so
