#!/usr/bin/env bash
# The platform and its minimum version are those that the file was built for.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld cc
is() { # FILE PLATFORM [MAJOR MINOR]
    sizeprof save "$1" -o report.jsonl 2>/dev/null
    jq -s 'first(.. | objects | select(has("platform")))' report.jsonl >binary.json
    expect_json binary.json .platform "$2"
    [ $# = 2 ] || expect_json binary.json '"\(.minimum_major // 0) \(.minimum_minor // 0)"' "$3 $4"
}
echo 'int count = 1; int start(void) { return count++; }' >a.c

cat >note.s <<'S'
.section .note.android.ident, "a", %note
.balign 4
.long 8, 4, 1
.asciz "Android"
.long 24
S
clang --target=aarch64-linux-android24 -fPIC -c a.c note.s
ld.lld -shared a.o note.o -o android.so
is android.so android 24 0

cc -shared -fPIC a.c -o linux.so
is linux.so linux
cc -static -nostdlib -e start a.c -o static
is static linux

clang --target=thumbv7m-none-eabi -c a.c
echo 'SECTIONS { .text 0x08000000 : { *(.text*) } .data 0x20000000 : AT(0x08001000) { *(.data*) } }' >flash.ld
ld.lld -e start -T flash.ld a.o -o firmware
is firmware bare-metal

clang --target=arm64-apple-ios13.4 -c a.c
is a.o ios 13 4
clang --target=x86_64-apple-macos10.9 -c a.c
is a.o macos 10 9
clang --target=x86_64-pc-windows-msvc -c a.c
is a.o windows
