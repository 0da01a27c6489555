#!/usr/bin/env bash
# -Os and LTO are advised from recorded flags, without a number, and only where they are not in use.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

echo 'int api(int x) { return x + 1; }' >lib.c
gcc -O3 -g -fPIC -shared lib.c -o fast.so
advise fast.so
expect_equal "$(advised optimize-size compile) $(advised lto link) $(advised optimize-size saves_bytes)" "-Os -flto "
gcc -O3 -frecord-gcc-switches -fPIC -shared lib.c -o recorded.so
advise recorded.so
expect_equal "$(advised optimize-size cmake)" "cmake -DCMAKE_BUILD_TYPE=MinSizeRel"

gcc -O3 -Os -flto -g -fPIC -shared lib.c -o small.so
expect_no_advice optimize-size small.so
expect_no_advice lto small.so
gcc -O3 -fPIC -shared lib.c -o silent.so
expect_no_advice optimize-size silent.so
