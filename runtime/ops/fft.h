// The discrete Fourier transform of any length n, in a time of about n log n. It does not scale its result.
#pragma once
#include "kernels/arguments.h"

typedef struct {
    double real, imaginary;
} rt_phasor;

typedef struct {
    size_t length;
    size_t size;      // Of what is split: the length, or a power of two if there is a chirp.
    rt_phasor *roots; // Of unity, in the direction of the transform.
    rt_phasor *terms; // Of one sum.
    rt_phasor *chirp; // NULL if the length's factors are small.
    rt_phasor *filter, *padded, *product;
} rt_fft;

// Takes its memory from the node's scratch. False after a failure.
bool rt_fft_start(rt_fft *fft, const rt_node *node, size_t length, bool inverse);
void rt_fft_run(const rt_fft *fft, rt_phasor *spectrum, const rt_phasor *signal);
