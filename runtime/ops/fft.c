// A transform of length 6 is that of the 3 even inputs and that of the 3 odd ones, combined. Splitting so by
// the smallest factor, again and again, takes the length times the sum of its factors.
//
// A length with a large factor takes Bluestein's way. As 2jk = j² + k² - (k - j)², the transform is a
// convolution between two products with the chirp root^(j²/2), and a convolution can be padded to any size.
#include "ops/fft.h"

#include <math.h>

enum { LARGEST_FACTOR = 100 }; // About where the two ways take the same time.

static rt_phasor times(rt_phasor a, rt_phasor b) {
    return (rt_phasor){.real = a.real * b.real - a.imaginary * b.imaginary,
                       .imaginary = a.real * b.imaginary + a.imaginary * b.real};
}

// Exact at each quarter turn, so that what cancels gives 0.
static rt_phasor root_of_unity(size_t k, size_t n, bool inverse) {
    double quarters = 4 * (double)k / (double)n, angle = (quarters - floor(quarters)) * M_PI_2;
    rt_phasor root = {.real = cos(angle), .imaginary = sin(angle)};
    for (int turns = (int)quarters; turns > 0; turns--)
        root = (rt_phasor){.real = -root.imaginary, .imaginary = root.real};
    root.imaginary *= inverse ? 1 : -1;
    return root;
}

static size_t smallest_factor(size_t n) {
    size_t factor = 2;
    while (n % factor)
        factor++;
    return factor;
}

static bool has_large_factor(size_t n) {
    for (size_t factor = 2; factor <= LARGEST_FACTOR; factor++)
        while (n % factor == 0)
            n /= factor;
    return n > 1;
}

// The sum of terms[i] * roots[i * turn].
static rt_phasor combine(const rt_fft *fft, size_t count, size_t turn) {
    rt_phasor sum = fft->terms[0];
    for (size_t i = 1, at = turn; i < count; i++, at = (at + turn) % fft->size) {
        rt_phasor term = times(fft->terms[i], fft->roots[at]);
        sum.real += term.real;
        sum.imaginary += term.imaginary;
    }
    return sum;
}

// Transforms `n` inputs that lie size / n apart.
static void split(const rt_fft *fft, rt_phasor *y, const rt_phasor *x, size_t n) {
    if (n == 1) {
        *y = *x;
        return;
    }
    size_t step = fft->size / n, parts = smallest_factor(n), each = n / parts;
    for (size_t part = 0; part < parts; part++)
        split(fft, y + part * each, x + part * step, each);
    for (size_t k = 0; k < each; k++) {
        for (size_t part = 0; part < parts; part++)
            fft->terms[part] = y[part * each + k];
        for (size_t bin = k; bin < n; bin += each)
            y[bin] = combine(fft, parts, bin * step);
    }
}

// The filter is the transform of the chirp's conjugate, which runs both ways from 0. It is scaled for the
// transform back.
static void make_chirp(const rt_fft *fft, bool inverse) {
    size_t period = 2 * fft->length;
    memset(fft->padded, 0, fft->size * sizeof *fft->padded);
    for (size_t j = 0, square = 0; j < fft->length; square = (square + 2 * j + 1) % period, j++) {
        rt_phasor root = fft->chirp[j] = root_of_unity(square, period, inverse);
        fft->padded[j] = fft->padded[(fft->size - j) % fft->size] = (rt_phasor){
            .real = root.real / (double)fft->size, .imaginary = -root.imaginary / (double)fft->size};
    }
    split(fft, fft->filter, fft->padded, fft->size);
}

bool rt_fft_start(rt_fft *fft, const rt_node *node, size_t length, bool inverse) {
    *fft = (rt_fft){.length = length, .size = length};
    if (has_large_factor(length)) {
        fft->chirp = rt_scratch(node, length, sizeof(rt_phasor)); // Also bounds the length.
        for (fft->size = 1; fft->chirp && fft->size < 2 * length;)
            fft->size *= 2;
        fft->filter = rt_scratch(node, fft->size, sizeof(rt_phasor));
        fft->padded = rt_scratch(node, fft->size, sizeof(rt_phasor));
        fft->product = rt_scratch(node, fft->size, sizeof(rt_phasor));
    }
    fft->terms = rt_scratch(node, LARGEST_FACTOR, sizeof(rt_phasor));
    fft->roots = rt_scratch(node, fft->size, sizeof(rt_phasor));
    if (!fft->roots)
        return false;
    for (size_t k = 0; k < fft->size; k++)
        fft->roots[k] = root_of_unity(k, fft->size, inverse);
    if (fft->chirp)
        make_chirp(fft, inverse);
    return true;
}

// To transform twice gives the inputs back in reverse, so one direction serves both ways.
static void convolve(const rt_fft *fft, rt_phasor *spectrum, const rt_phasor *signal) {
    memset(fft->padded, 0, fft->size * sizeof *fft->padded);
    for (size_t j = 0; j < fft->length; j++)
        fft->padded[j] = times(signal[j], fft->chirp[j]);
    split(fft, fft->product, fft->padded, fft->size);
    for (size_t k = 0; k < fft->size; k++)
        fft->product[k] = times(fft->product[k], fft->filter[k]);
    split(fft, fft->padded, fft->product, fft->size);
    for (size_t k = 0; k < fft->length; k++)
        spectrum[k] = times(fft->padded[(fft->size - k) % fft->size], fft->chirp[k]);
}

void rt_fft_run(const rt_fft *fft, rt_phasor *spectrum, const rt_phasor *signal) {
    if (fft->chirp)
        convolve(fft, spectrum, signal);
    else
        split(fft, spectrum, signal, fft->size);
}
