// Each instruction set's test of the CPU. Unlike the sets' own folders, this is compiled for any CPU.
#include "simd/simd.h"

#if defined(__x86_64__)
#include "simd/x86.h"

bool rt_avx2_runs_here(void) {
    return rt_x86_has(bit_AVX2, RT_X86_SAVES_YMM);
}

bool rt_avx512_runs_here(void) {
    return rt_x86_has(bit_AVX2 | bit_AVX512F, RT_X86_SAVES_ZMM);
}

#elif defined(__ARM_NEON)

bool rt_neon_runs_here(void) {
    return true;
}

#elif defined(__arm__) && defined(__linux__)
#include <sys/auxv.h>

bool rt_neon_runs_here(void) {
    const unsigned long neon = 1 << 12; // C libraries differ in their name for it.
    return getauxval(AT_HWCAP) & neon;
}

#endif
