#!/usr/bin/env bash
# MinGW's files get GNU flags, no flag that its linker ignores, and no advice for its start-up code.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

need x86_64-w64-mingw32-gcc
echo 'volatile int ready; __attribute__((constructor)) static void enrol(void) { ready = 1; }' >enrol.c
{
    repeat 30 'int unused_twin_@(int x) { __asm__ volatile(".fill 500,1,0x90"); return x; }'
    echo 'int main(void) { return 0; }'
} >main.c
x86_64-w64-mingw32-gcc -Os -ffunction-sections -c enrol.c main.c
x86_64-w64-mingw32-ar rc ops.a enrol.o main.o
advise ops.a
expect_json advice.json '[.advice[].link]' '["-Wl,--whole-archive FILE -Wl,--no-whole-archive"]'

x86_64-w64-mingw32-gcc main.o -Wl,--gc-sections -o collected.exe
advise collected.exe
expect_json advice.json '[.advice[].id]' '["strip"]'

x86_64-w64-mingw32-gcc -g -O3 main.c -o fast.exe
advise fast.exe
[[ $(advised optimize-size found) == *-O3 ]] || fail "the program's own level is not named"
