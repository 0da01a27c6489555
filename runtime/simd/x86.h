// What an x86 CPU can run. The compiler's own test keeps its answer in a global, which libinfer may not have.
#pragma once
#include <cpuid.h>
#include <stdbool.h>

// The registers that the system saves when it switches threads, as bits of XCR0.
enum { RT_X86_SAVES_YMM = 0x06, RT_X86_SAVES_ZMM = 0xe6 };

// Whether it has AVX, FMA and these features of CPUID's leaf 7.
static inline __attribute__((always_inline)) bool rt_x86_has(unsigned features, unsigned saved_registers) {
    const unsigned basics = bit_OSXSAVE | bit_AVX | bit_FMA;
    unsigned a, b, c, d;
    __cpuid(1, a, b, c, d);
    if ((c & basics) != basics)
        return false;
    __asm__ volatile("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    if ((a & saved_registers) != saved_registers)
        return false;
    __cpuid_count(7, 0, a, b, c, d); // A CPU with XSAVE has the leaves up to 13.
    return (b & features) == features;
}
