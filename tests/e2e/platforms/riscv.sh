#!/usr/bin/env bash
# RISC-V firmware of both widths, with and without compressed instructions: addresses from lui, auipc and gp.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../../lib.sh"
# shellcheck source=tests/platforms/graph.sh
. "$TESTS/platforms/graph.sh"
# shellcheck source=tests/platforms/edges.sh
. "$TESTS/platforms/edges.sh"
need riscv64-linux-gnu-gcc llvm-objcopy
cat >firmware.c <<'C'
#define APART __attribute__((noipa))
int small = 1, idle = 2;
const int table[2000] = {3};
APART int in_a_case(int x) { return table[x] + small; }
APART int by_address(int x) { return in_a_case(x) + 1; }
APART int apply(int (*function)(int), int x) { return function(x); }
int unused(void) { return idle; }
int run(int x) {
    switch (x) {
    case 0: return 7;
    case 1: return small++;
    case 2: return apply(by_address, x);
    case 3: return table[small];
    case 4: return in_a_case(x);
    case 5: return apply(run, small);
    }
    return 0;
}
__asm__(".text\n.globl _start\n_start:\n.option push\n.option norelax\n"
        "lla gp, __global_pointer$\n.option pop\ncall run\n1: j 1b");
C
for flags in "rv32imc -mabi=ilp32 -mcmodel=medlow" "rv32i -mabi=ilp32 -mcmodel=medany" "rv64gc -mcmodel=medlow"; do
    # shellcheck disable=SC2086 # It is a list of flags.
    riscv64-linux-gnu-gcc -march=$flags -O2 -fno-pic -static -nostdlib -Wl,--emit-relocs firmware.c -o firmware
    walk firmware
    expect_reached run in_a_case by_address apply table small
    expect_unreached unused idle
    expect_sound_when_stripped firmware "$flags" 7
done
