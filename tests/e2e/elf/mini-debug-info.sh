#!/usr/bin/env bash
# A stripped file may keep the symbols of its functions in .gnu_debugdata, compressed with xz.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need gcc objcopy xz
cat >m.c <<'C'
__attribute__((noinline)) static void inner(void) { __asm__ volatile(".fill 5000,1,0"); }
void api(void) { inner(); }
C
gcc -O1 -fPIC -shared m.c -o m.so
objcopy --only-keep-debug m.so mini
objcopy -S --keep-symbol=inner mini
xz mini
objcopy -S --add-section .gnu_debugdata=mini.xz m.so whole.so
breakdown whole.so symbol,kind 2>stderr
expect_between "$(row ship inner code)" 5000 5008
expect_between "$(row ship api code)" 1 32
expect_text stderr "functions still have names"

head -c 100 mini.xz >short.xz
head -c 65M /dev/zero | xz -0 >huge.xz
objcopy -S --add-section .gnu_debugdata=short.xz m.so short.so
breakdown short.so symbol 2>stderr
expect_text stderr ".gnu_debugdata were not read: its xz stream is damaged"
objcopy -S --add-section .gnu_debugdata=huge.xz m.so huge.so
breakdown huge.so symbol 2>stderr
expect_text stderr "more than the limit of 64 MiB"
