#!/usr/bin/env bash
# Overlays run at one address. Each function owns the bytes of its own section, and what only it uses.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need arm-linux-gnueabihf-gcc arm-linux-gnueabihf-ld nm
cat >ov.c <<'C'
#define IN(name) __attribute__((section(name), noinline))
const volatile char for_a[700] = {1}, for_b[900] = {2}, for_c[1100] = {3};
IN(".ov_a") int small(int x) { __asm__ volatile(".fill 1500,2,0xbf00"); return for_a[x]; }
IN(".ov_b") int large(int x) { __asm__ volatile(".fill 2500,2,0xbf00"); return for_b[x]; }
IN(".ov_c") int helper(int x) { return for_c[x]; }
IN(".ov_c") int second(int x) { return helper(x) + 1; }
int reset(int x) { return small(x) + large(x) + second(x); }
C
echo 'ENTRY(reset) SECTIONS { .text 0x08000000 : { *(.text*) } .data : { *(.rodata* .data*) }
    OVERLAY 0x08100000 : AT(0x08010000) { .ov_a { *(.ov_a) } .ov_b { *(.ov_b) } .ov_c { *(.ov_c) } } }' >ov.ld
arm-linux-gnueabihf-gcc -mthumb -fno-pic -Os -fdata-sections -c ov.c
arm-linux-gnueabihf-ld -T ov.ld ov.o -o ov.elf
breakdown ov.elf symbol,kind
for name in small large helper second; do
    expect_equal "$(row ship $name code)" $((16#$(nm -S ov.elf | awk -v name=$name '$4 == name { print $2 }'))) $name
done
breakdown ov.elf op
expect_equal "$(row ship '[unreachable]')" 0 "unreachable bytes"
sizeprof why ov.elf symbol=for_b --format json >why.json
expect_json why.json '.chains[0] | join(" ")' 'reset large for_b'
sizeprof why ov.elf symbol=second --format json >why.json
expect_json why.json '.chains[0] | join(" ")' 'reset second'

# A function that registers others, in a later overlay and past the end of the first.
cat >late.c <<'C'
#define IN(name) __attribute__((section(name), noinline))
typedef int (*kernel)(int);
kernel table[4];
IN(".text") void add(int i, kernel made) { table[i] = made; }
#define KERNEL(n) IN(".text") static int run##n(int x) { return x * n; } IN(".text") kernel make##n(void) { return run##n; }
KERNEL(3) KERNEL(5) KERNEL(7) KERNEL(9)
IN(".ov_a") int first(int x) { return x + 1; }
IN(".ov_b") int use(int x) { return table[x](x) * 3 + table[x + 1](x); }
IN(".ov_b") void fill(void) { add(0, make3()); add(1, make5()); add(2, make7()); add(3, make9()); }
int reset(int x) { fill(); return first(x) + use(x); }
C
arm-linux-gnueabihf-gcc -mthumb -fno-pic -O0 -c late.c
arm-linux-gnueabihf-ld -T ov.ld late.o -o late.elf
breakdown late.elf symbol,kind
expect_equal "$(row ship fill code)" $((16#$(nm -S late.elf | awk '$4 == "fill" { print $2 }')))
