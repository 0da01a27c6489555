#!/usr/bin/env bash
# Firmware without unwind tables, and with its constants in .text, gives each op its own bytes, stripped too.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
need arm-linux-gnueabihf-gcc

# Op N alone needs N KiB, which it reaches through a table of methods and then a tail call.
cat >firmware.c <<'C'
typedef int (*method)(int);
#define OWN __attribute__((noipa)) static
const char *volatile message;
OWN int say(const char *text) { message = text; return 1; }
#define OP(name, n) \
    static const char name##_weights[n * 1024] = {n}; \
    OWN int name##_body(int x) { return say("It ran " #name) + name##_weights[x]; } \
    OWN int name##_run(int x) { return name##_body(x + 1); } \
    OWN int name##_prepare(int x) { return x + n; } \
    static const method name##_methods[] = {name##_prepare, name##_run}; \
    OWN int name##_kernel(int x) { return name##_methods[x](x); }
OP(Add, 1) OP(Mul, 2) OP(Pad, 3) OP(Relu, 4) OP(Softmax, 5)
static const struct { const char *name; method run; } ops[] = {
    {"Add", Add_kernel}, {"Mul", Mul_kernel}, {"Pad", Pad_kernel}, {"Relu", Relu_kernel}, {"Softmax", Softmax_kernel}};
OWN int step(int i) { return say(ops[i].name) + ops[i].run(i); }
void reset(int i) { for (;;) i += step(i); }
C
echo '{"name": "mine", "registrations": [{"text": "^(?<op>[A-Z][a-z]+)$", "name_column": -1}]}' >rules.json

for sections in '.text : { *(.text*) } .rodata : { *(.rodata*) }' '.text : { *(.text*) *(.rodata.*str*) *(.rodata*) }'; do
    echo "ENTRY(reset) SECTIONS { . = 0x08000000; $sections .bss 0x20000000 : { *(.bss*) } }" >link.ld
    for strip in -g0 -s; do
        arm-linux-gnueabihf-gcc -Os -mthumb -fno-pie -no-pie -static -nostdlib -Wl,--build-id=none -fno-toplevel-reorder \
            -fno-section-anchors -T link.ld $strip firmware.c -o firmware
        breakdown firmware op --rules rules.json 2>/dev/null
        size=0
        for op in Add Mul Pad Relu Softmax; do
            size=$((size + 1024))
            expect_between "$(row ship $op)" $size $((size + 120)) "$op with $strip $sections"
        done
    done
done
