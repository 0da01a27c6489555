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

bool rt_avxvnni_runs_here(void) {
    const unsigned avx_vnni = 1 << 4; // Older compilers have no name for it.
    unsigned a, b, c, d;
    if (!rt_x86_has(bit_AVX2, RT_X86_SAVES_YMM))
        return false;
    __cpuid_count(7, 1, a, b, c, d); // A CPU without this part of the leaf gives zeros.
    return a & avx_vnni;
}

bool rt_avx512vnni_runs_here(void) {
    unsigned a, b, c, d;
    if (!rt_x86_has(bit_AVX2 | bit_AVX512F | bit_AVX512BW | bit_AVX512VL, RT_X86_SAVES_ZMM))
        return false;
    __cpuid_count(7, 0, a, b, c, d);
    return c & bit_AVX512VNNI;
}

#elif defined(__ARM_NEON)

bool rt_neon_runs_here(void) {
    return true;
}

#if defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

bool rt_neondot_runs_here(void) {
    const unsigned long dot_product = 1 << 20; // Older C libraries have no name for it.
    return getauxval(AT_HWCAP) & dot_product;
}
#elif defined(__aarch64__)

bool rt_neondot_runs_here(void) {
#ifdef __ARM_FEATURE_DOTPROD
    return true;
#else
    return false;
#endif
}
#endif

#elif defined(__arm__) && defined(__linux__)
#include <sys/auxv.h>

bool rt_neon_runs_here(void) {
    const unsigned long neon = 1 << 12; // C libraries differ in their name for it.
    return getauxval(AT_HWCAP) & neon;
}

#endif
