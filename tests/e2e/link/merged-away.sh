#!/usr/bin/env bash
# A section that merging emptied, or that only looks mergeable by its name, takes nothing from its neighbour.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"

need gcc ld.gold ld.lld mold
echo 'const char *a_text(void) { return "a rather long message that ends in the shared tail"; }' >a.c
cat >b.c <<'C'
const char *b_text(void) { return "shared tail"; }
const char b_table[5000] = {1};
const char cst816_table[3000] = {2};
C
cat >main.c <<'C'
const char *a_text(void), *b_text(void);
extern const char b_table[], cst816_table[];
int reset(int i) { return a_text()[i] + b_text()[i] + b_table[i] + cst816_table[i]; }
C
gcc -fno-pic -Os -ffunction-sections -fdata-sections -c a.c b.c main.c
check() { # FILE
    breakdown "$1" object,symbol,kind --map app.map
    expect_equal "$(row ship b.o b_table constants)" 5000 "$1"
    expect_equal "$(row ship b.o cst816_table constants)" 3000 "$1"
}
for linker in ld.bfd ld.gold ld.lld mold; do
    $linker -e reset --gc-sections a.o b.o main.o -o $linker.elf -Map app.map
    check $linker.elf
done

# Here the table lies at the very address that GNU ld gives the emptied section.
need arm-linux-gnueabihf-gcc
arm-linux-gnueabihf-gcc -mthumb -fno-pic -Os -ffunction-sections -fdata-sections -c a.c b.c main.c
arm-linux-gnueabihf-ld -e reset --gc-sections a.o b.o main.o -o arm.elf -Map app.map
check arm.elf
