#include "ops/stencil.h"

#include <math.h>

static double margin_of(const rt_sampling *sampling) {
    return sampling->ends_at_centres ? 0 : 0.5;
}

// The pixel that stands for a whole position, which may be outside the image; -1 for a zero.
static double pixel_at(const rt_sampling *sampling, double position, double last) {
    if (position >= 0 && position <= last)
        return position;
    if (sampling->outside == RT_OUTSIDE_ZEROS || last < 0)
        return -1;
    if (sampling->outside == RT_OUTSIDE_BORDER || last == 0)
        return position < 0 ? 0 : last;
    double margin = margin_of(sampling), length = last + 2 * margin;
    double phase = fmod(fabs(position + margin), 2 * length);
    return fmin(fabs(fmin(phase, 2 * length - phase) - margin), last);
}

static double weight_at(rt_sample_mode mode, double distance) {
    const double a = -0.75, d = fabs(distance);
    if (mode == RT_SAMPLE_NEAREST)
        return 1;
    if (mode == RT_SAMPLE_LINEAR)
        return 1 - d;
    return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : (((d - 5) * d + 8) * d - 4) * a;
}

// Lists the taps along one axis, and returns their number.
static size_t taps_along(rt_stencil_tap taps[4], const rt_sampling *sampling, double position, size_t size) {
    static const uint8_t widths[] = {[RT_SAMPLE_NEAREST] = 1, [RT_SAMPLE_LINEAR] = 2, [RT_SAMPLE_CUBIC] = 4};
    double last = (double)size - 1, margin = margin_of(sampling);
    if (sampling->outside == RT_OUTSIDE_BORDER && (position < -margin || position > last + margin))
        position = position < 0 ? 0 : last;
    if (!isfinite(position))
        return 0;
    if (sampling->mode == RT_SAMPLE_NEAREST) // Ties fall as they do in single precision.
        position = rintf((float)fmin(fmax(position, -0x1p100), 0x1p100));
    double first = floor(position) - (sampling->mode == RT_SAMPLE_CUBIC);
    size_t count = 0;
    for (int i = 0; i < widths[sampling->mode]; i++) {
        double pixel = pixel_at(sampling, first + i, last);
        if (pixel >= 0)
            taps[count++] = (rt_stencil_tap){.pixel = (size_t)pixel,
                                             .weight = weight_at(sampling->mode, first - position + i)};
    }
    return count;
}

// Each axis multiplies the taps so far. Going backwards, none is overwritten before it is read.
void rt_stencil_at(rt_stencil *stencil, const rt_sampling *sampling, const double *point) {
    stencil->count = 1;
    stencil->taps[0] = (rt_stencil_tap){.weight = 1};
    for (size_t axis = 0; axis < sampling->rank; axis++) {
        rt_stencil_tap along[4];
        size_t count = taps_along(along, sampling, point[axis], sampling->dims[axis]);
        for (size_t i = stencil->count; i-- > 0;) {
            rt_stencil_tap outer = stencil->taps[i];
            for (size_t j = 0; j < count; j++)
                stencil->taps[i * count + j] =
                    (rt_stencil_tap){.pixel = outer.pixel * sampling->dims[axis] + along[j].pixel,
                                     .weight = outer.weight * along[j].weight};
        }
        stencil->count *= count;
    }
}

double rt_stencil_apply(const rt_stencil *stencil, const double *image) {
    double sum = 0;
    for (size_t i = 0; i < stencil->count; i++)
        sum += stencil->taps[i].weight * image[stencil->taps[i].pixel];
    return sum;
}
