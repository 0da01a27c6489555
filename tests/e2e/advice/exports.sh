#!/usr/bin/env bash
# While everything is exported, collecting sections frees nothing. Hiding exports gets a number once the
# API is known.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

{
    repeat 300 'int internal_step_of_the_library_@(int x) { __asm__(".fill 100,1,0x90"); return x + @; }'
    echo '__attribute__((visibility("default"))) int api(int x) {'
    repeat 200 'x = internal_step_of_the_library_@(x);'
    echo 'return x; }'
} >lib.c
gcc -fPIC -shared -s lib.c -o open.so
expect_no_advice gc-sections open.so
expect_equal "$(advised hide-exports saves_bytes)" ""
[[ $(advised hide-exports found) == *--api* ]] || fail "no hint of --api"

expect_status 2 sizeprof advise open.so --api apj

advise open.so --api api
with_advice hide-exports gcc -fPIC -shared -s lib.c -o hidden.so
expect_saving hide-exports open.so hidden.so --api api

gcc -fPIC -shared -fvisibility=hidden lib.c -o uncollected.so
advise uncollected.so
with_advice gc-sections gcc -fPIC -shared -fvisibility=hidden lib.c -o collected.so
expect_saving gc-sections uncollected.so collected.so

# Without symbols, dead code looks like code whose references were missed.
strip uncollected.so
advise uncollected.so
expect_equal "$(advised gc-sections link) $(advised gc-sections saves_bytes)" "-Wl,--gc-sections "

# An archive is told to give functions their own sections, unless nearly all have them.
echo 'int first(void) { return 1; } int second(void) { return 2; }' >prebuilt.c
gcc -c prebuilt.c lib.c
ar rc shared.a prebuilt.o lib.o
advise shared.a
expect_equal "$(advised gc-sections compile)" "-ffunction-sections -fdata-sections"
gcc -ffunction-sections -c lib.c
ar rc apart.a prebuilt.o lib.o
expect_no_advice gc-sections apart.a
