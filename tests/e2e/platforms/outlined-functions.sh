#!/usr/bin/env bash
# An outlined function may come between the steps of an address, or hold one of them.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need clang ld.lld llvm-strip
owns() { # FILE FUNCTION BYTES
    sizeprof why "$1" "symbol=$2" --format json >why.json
    expect_between "$(jq .retained_ship_bytes why.json)" "$3" $(($3 + 250)) "what $2 keeps in $1"
}

cat >o.c <<'C'
extern int use(const void *, int, int, long, long);
#define T(n) static const int table##n[n * 256] = {n, 1, 2}; \
    int f##n(int a) { return use(table##n, a * 7 + 3, a ^ 0x55, 77777777, 1234567) + 1; }
T(1) T(2) T(3) T(4) T(5) T(6)
C
for target in aarch64-linux-gnu thumbv7a-linux-gnueabihf; do
    clang --target=$target -Oz -mllvm -enable-machine-outliner -fPIC -ffunction-sections -fdata-sections -c o.c
    ld.lld -shared --gc-sections --no-relax o.o -o o.so
    llvm-nm o.so >names && expect_text names OUTLINED_FUNCTION
    llvm-strip o.so -o stripped.so
    owns o.so f3 3072
    owns stripped.so f3 3072
done
clang --target=arm64-apple-ios13 -Oz -c o.c
clang --target=arm64-apple-ios13 -fuse-ld=lld -dynamiclib -nostdlib -Wl,-undefined,dynamic_lookup o.o -o o.dylib
llvm-strip -x o.dylib -o stripped.dylib
owns o.dylib f3 3072
owns stripped.dylib f3 3072

# Each place where the cut can fall, which the compiler chooses only in larger programs.
cat >a64.s <<'S'
.macro function name
    .type \name, %function
\name:
.endm
.globl page_before, page_inside, tail, nested
function page_before; stp x29, x30, [sp, #-16]!; adrp x1, one; bl 1f; ldp x29, x30, [sp], #16; ret
function page_inside; stp x29, x30, [sp, #-16]!; bl 2f; add x0, x8, :lo12:two; ldp x29, x30, [sp], #16; ret
function tail; adrp x0, three; b 3f
function nested; stp x19, x30, [sp, #-16]!; adrp x19, four; bl 4f; ldp x19, x30, [sp], #16; ret
function outlined1; 1: add x1, x1, :lo12:one; b use
function outlined2; 2: adrp x8, two; ret
function outlined3; 3: add x0, x0, :lo12:three; ret
function outlined4; 4: str x30, [sp, #-16]!; bl use; add x0, x19, :lo12:four; ldr x30, [sp], #16; ret
.section .rodata
one: .fill 1000, 1, 1
two: .fill 2000, 1, 2
three: .fill 3000, 1, 3
four: .fill 4000, 1, 4
S
clang --target=aarch64-linux-gnu -c a64.s
ld.lld -shared --no-relax a64.o -o a64.so
owns a64.so page_before 1000
owns a64.so page_inside 2000
owns a64.so tail 3000
owns a64.so nested 4000

cat >thumb.s <<'S'
.syntax unified
.thumb
.globl start
.thumb_func; start: push {r4, lr}; bl low_before; bl low_inside; pop {r4, pc}
.thumb_func; low_before: push {r4, lr}; movw r0, :lower16:one; bl outlined1; pop {r4, pc}
.thumb_func; low_inside: push {r4, lr}; bl outlined2; movt r0, :upper16:two; pop {r4, pc}
.thumb_func; outlined1: movt r0, :upper16:one; bx lr
.thumb_func; outlined2: movw r0, :lower16:two; bx lr
.section .rodata
one: .fill 1000, 1, 1
two: .fill 2000, 1, 2
S
clang --target=thumbv7m-none-eabi -c thumb.s
ld.lld -e start thumb.o -o thumb.elf
owns thumb.elf low_before 1000
owns thumb.elf low_inside 2000
