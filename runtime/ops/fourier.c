// DFT and STFT. A tensor's last axis holds each number's real part and, if it has two, its imaginary part.
#include "kernels/codec.h"
#include "ops/fft.h"

typedef struct {
    const rt_node *node;
    size_t length;
    rt_fft fft;
    rt_phasor *signal, *spectrum;
    double *part;
} transform;

static bool transform_start(transform *t, const rt_node *node, size_t length, bool inverse) {
    *t = (transform){.node = node,
                     .length = length,
                     .signal = rt_scratch(node, length, sizeof(rt_phasor)),
                     .spectrum = rt_scratch(node, length, sizeof(rt_phasor)),
                     .part = rt_scratch(node, length, sizeof(double))};
    return rt_fft_start(&t->fft, node, length, inverse);
}

// Some numbers of a tensor. All but `count` are in elements.
typedef struct {
    size_t first, step, count, parts;
} number_run;

// What the run lacks is zero.
static void read_signal(const transform *t, number_run from) {
    memset(t->signal, 0, t->length * sizeof *t->signal);
    for (size_t part = 0; from.count && part < from.parts; part++) {
        t->node->kernel->codec->read(t->part, t->node->in[0]->data, from.first + part, from.step, from.count);
        for (size_t i = 0; i < from.count; i++)
            *(part ? &t->signal[i].imaginary : &t->signal[i].real) = t->part[i];
    }
}

static void write_spectrum(const transform *t, number_run to, double divisor) {
    rt_fft_run(&t->fft, t->spectrum, t->signal);
    for (size_t part = 0; part < to.parts; part++) {
        for (size_t i = 0; i < to.count; i++)
            t->part[i] = (part ? t->spectrum[i].imaginary : t->spectrum[i].real) / divisor;
        t->node->kernel->codec->write(t->part, t->node->out[0]->data, to.first + part, to.step, to.count);
    }
}

static size_t read_parts(const rt_node *node) {
    const rt_shape *shape = &node->in[0]->shape;
    size_t parts = shape->rank >= 2 ? shape->dims[shape->rank - 1] : 0;
    return rt_require(node, parts == 1 || parts == 2, RT_BAD_SHAPE) ? parts : 1;
}

static size_t read_length(const rt_node *node, size_t input, double otherwise, const char *name) {
    double length = rt_scalar(node, node->in[input], otherwise);
    rt_require(node, length <= RT_MAX_BYTES, RT_SIZE_LIMIT);
    return rt_require_valid(node, length >= 1, name) ? (size_t)length : 1;
}

// The spectrum of a real signal is its own mirror image, conjugated. So one side of it is enough.
static void mirror(const transform *t) {
    for (size_t k = 1; 2 * k < t->length; k++)
        t->signal[t->length - k] =
            (rt_phasor){.real = t->signal[k].real, .imaginary = -t->signal[k].imaginary};
}

static void run_dft(rt_node *node) {
    rt_shape shape = node->in[0]->shape;
    size_t parts = read_parts(node);
    int asked = rt_list_at(rt_ints(node, 2, "axes"), 0, node->opset < 20 ? rt_int(node, "axis", 1) : -2);
    size_t axis = rt_axis(node, asked, shape.rank), given = shape.dims[axis];
    bool inverse = rt_int(node, "inverse", 0), one_sided = rt_int(node, "onesided", 0),
         to_real = inverse && one_sided;
    size_t length = read_length(node, 1, to_real ? 2 * ((double)given - 1) : (double)given, "dft_length");
    if (!rt_require(node, axis + 1 < shape.rank, RT_BAD_AXIS))
        return;
    size_t inner = rt_product(&shape, axis + 1, shape.rank - 1), side = length / 2 + 1;
    number_run from = {
        .step = inner * parts, .count = rt_min(given, to_real ? side : length), .parts = parts};
    number_run to = {.count = one_sided && !inverse ? side : length, .parts = to_real ? 1 : 2};
    to.step = inner * to.parts;
    shape.dims[axis] = to.count;
    shape.dims[shape.rank - 1] = to.parts;
    transform t;
    if (!rt_output(node, 0, &shape) || !transform_start(&t, node, length, inverse))
        return;
    for (size_t lane = 0; lane < rt_product(&shape, 0, axis) * inner; lane++) {
        from.first = lane / inner * given * from.step + lane % inner * from.parts;
        to.first = lane / inner * to.count * to.step + lane % inner * to.parts;
        read_signal(&t, from);
        if (to_real)
            mirror(&t);
        write_spectrum(&t, to, inverse ? (double)length : 1);
    }
}

RT_OP(DFT, "Til", "T", run_dft);
RT_CODEC_KERNELS(DFT);

static void run_stft(rt_node *node) {
    const rt_tensor *x = node->in[0], *window = node->in[2];
    // PyTorch's exporter has written real signals without their last axis.
    size_t parts = x->shape.rank == 2 ? 1 : read_parts(node), samples = x->shape.dims[1];
    size_t hop = read_length(node, 1, 1, "frame_step");
    size_t length = read_length(node, 3, (double)(window ? window->count : samples), "frame_length");
    rt_require_shape(node, window, &(rt_shape){1, {length}});
    if (!rt_require(node, x->shape.rank <= 3 && length <= samples, RT_BAD_SHAPE))
        return;
    size_t frames = (samples - length) / hop + 1,
           bins = rt_int(node, "onesided", 1) ? length / 2 + 1 : length;
    const double *weights = window ? rt_reals(node, window) : NULL;
    transform t;
    if (!rt_output(node, 0, &(rt_shape){4, {x->shape.dims[0], frames, bins, 2}}) ||
        !transform_start(&t, node, length, false))
        return;
    for (size_t frame = 0; frame < x->shape.dims[0] * frames; frame++) {
        size_t start = frame / frames * samples + frame % frames * hop;
        read_signal(&t, (number_run){.first = start * parts, .step = parts, .count = length, .parts = parts});
        for (size_t i = 0; weights && i < length; i++) {
            t.signal[i].real *= weights[i];
            t.signal[i].imaginary *= weights[i];
        }
        write_spectrum(&t, (number_run){.first = frame * bins * 2, .step = 2, .count = bins, .parts = 2}, 1);
    }
}

RT_OP(STFT, "TIti", "T", run_stft);
RT_CODEC_KERNELS(STFT);
