// The polynomials of simd/float_loops.h, highest power first. They are least-squares fits at Chebyshev nodes,
// each closer than float32 can tell.
//
// They have a file of their own because a compiler that sees them puts a vector of each into one pool, which
// the linker keeps whole for any one function.
#pragma once

extern const float rt_exp_polynomial[7];      // exp(x), within ln 2 / 2 of 0.
extern const float rt_erf_polynomial[7];      // erf(x) / x by x^2, up to x = 1.
extern const float rt_log_erfc_polynomial[8]; // log(1 - erf(x)) by x - 1, for x from 1 to 4.
