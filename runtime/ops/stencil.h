// The value of an image between its pixels is a weighted sum of a few of them: a stencil. It is worked out
// once for a point, and serves every channel. In a row of pixels a b c, the point 0.25 is 0.75 a + 0.25 b.
#pragma once
#include "kernels/window.h"

typedef enum { RT_SAMPLE_LINEAR, RT_SAMPLE_NEAREST, RT_SAMPLE_CUBIC } rt_sample_mode;
typedef enum { RT_OUTSIDE_ZEROS, RT_OUTSIDE_BORDER, RT_OUTSIDE_REFLECTION } rt_outside;

typedef struct {
    size_t rank; // At most RT_WINDOW_RANK.
    const size_t *dims;
    rt_sample_mode mode;
    rt_outside outside;
    bool ends_at_centres; // Of the outermost pixels; otherwise the image ends half a pixel further out.
} rt_sampling;

typedef struct {
    size_t pixel;
    double weight;
} rt_stencil_tap;

typedef struct {
    size_t count;
    rt_stencil_tap taps[4 * 4 * 4];
} rt_stencil;

// `point` has a position in pixels for each axis. One that is not finite gets no taps.
void rt_stencil_at(rt_stencil *stencil, const rt_sampling *sampling, const double *point);
double rt_stencil_apply(const rt_stencil *stencil, const double *image);
