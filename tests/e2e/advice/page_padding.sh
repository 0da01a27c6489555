#!/usr/bin/env bash
# Smaller pages save the padding between segments.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/advice.sh
. "$TESTS/advice.sh"

odd page_padding
advise page_padding/64k.so
with_advice page-padding gcc -O2 -fPIC -shared -s page_padding/alpha.c -o small.so
expect_saving page-padding page_padding/64k.so small.so

# The pages that keep code apart from constants, to the byte but for the headers of two segments.
gcc -O2 -fPIC -shared -s page_padding/alpha.c -o separate.so
advise separate.so
with_advice page-padding gcc -O2 -fPIC -shared -s page_padding/alpha.c -o joined.so
expect_saving_within 112 page-padding separate.so joined.so

# The padding before relro, for constants that end at several places in a page.
for size in 100 1100 2100 3100; do
    echo "const char table[$size] = {1}; int get(int i) { return table[i]; }" >tiny.c
    link=(gcc -O2 -fPIC -shared -s "-Wl,-z,noseparate-code" tiny.c)
    "${link[@]}" -o relro.so
    "${link[@]}" -Wl,-z,norelro -o plain.so
    if (($(wc -c <relro.so) - $(wc -c <plain.so) < 1024)); then
        expect_no_advice relro-padding relro.so
    else
        advise relro.so
        expect_saving_within 112 relro-padding relro.so plain.so
    fi
    expect_no_advice relro-padding plain.so
done

# The gaps in firmware come from its linker script, and no flag closes them.
need arm-linux-gnueabihf-gcc
echo 'const char table[8000] = {1}; int state[64] = {1}; int reset(int i) { return table[i] + state[i]; }' >fw.c
echo 'ENTRY(reset) MEMORY { FLASH : ORIGIN = 0x08000000, LENGTH = 64K  RAM : ORIGIN = 0x20000000, LENGTH = 8K }
SECTIONS { .text : { *(.text*) *(.rodata*) . += 1000; } >FLASH  .data : { *(.data*) } >RAM AT>FLASH }' >fw.ld
arm-linux-gnueabihf-gcc -mthumb -fno-pic -Os -nostdlib -static -Wl,--build-id=none -T fw.ld fw.c -o fw.elf
expect_no_advice page-padding fw.elf
