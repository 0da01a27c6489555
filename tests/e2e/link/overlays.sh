#!/usr/bin/env bash
# Overlays run at one address, and each still gets its own object, source and inlined code.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

need arm-linux-gnueabihf-gcc ld.lld
overlay() { # NAME BYTES
    cat >"$1.c" <<C
__attribute__((always_inline)) static inline void $1_body(void) { __asm__ volatile(".fill $2,1,0"); }
__attribute__((section(".ov_$1"))) int $1(int x) { $1_body(); return x + $2; }
C
}
overlay audio 3000
overlay radio 5000
echo 'int audio(int), radio(int); int reset(int x) { return audio(x) + radio(x); }' >main.c
echo 'ENTRY(reset) SECTIONS { .text 0x08000000 : { *(.text*) }
    OVERLAY 0x20000000 : AT(0x08001000) { .ov_audio { *(.ov_audio) } .ov_radio { *(.ov_radio) } } }' >layout.ld
arm-linux-gnueabihf-gcc -mthumb -fno-pic -Os -g -c audio.c radio.c main.c

for linker in arm-linux-gnueabihf-ld ld.lld; do
    $linker -T layout.ld audio.o radio.o main.o -o app.elf -Map app.map
    sizeprof save app.elf -o app.jsonl
    for file in app.elf app.jsonl; do
        sizeprof $file --map app.map --by object,source,kind,inline -n 0 --format json >out.json
        for name in audio radio; do
            size=$((16#$(nm -S app.elf | awk -v name=$name '$4 == name { print $2 }')))
            expect_equal "$(row ship $name.o $name.c code)" $size "$linker $file $name"
        done
        expect_equal "$(row ship audio.o audio.c code audio_body) $(row ship radio.o radio.c code radio_body)" "3000 5000"
    done
done
