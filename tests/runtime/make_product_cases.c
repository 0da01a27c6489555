// Writes cases for `infer check` into a folder: convolutions and matrix products of random geometry, large
// enough for several tiles, panels and bands, and the functions that have loops for instruction sets.
// The answers come from the ops' definitions, an element at a time. The products are of small integers, so
// any order of adding gives exactly the same.
#include "runtime/builder.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *folder;
static uint64_t state = 1;

static size_t between(size_t low, size_t high) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return low + (size_t)(state >> 33) % (high - low + 1);
}

// The numbers of a tensor, before they get its type.
typedef struct {
    infer_shape shape;
    size_t count;
    double *at;
} array;

static array zeros(infer_shape shape) {
    size_t count = tensor_count(&(infer_tensor){.type = INFER_UINT8, .shape = shape});
    return (array){.shape = shape, .count = count, .at = allocate_zeroed(count + 1, sizeof(double))};
}

static array integers(infer_shape shape, int low, int high) {
    array a = zeros(shape);
    for (size_t i = 0; i < a.count; i++)
        a.at[i] = low + (int)between(0, (size_t)(high - low));
    return a;
}

// Frees the array.
static bytes encode(const char *name, infer_type type, array a) {
    void *data = allocate_zeroed(a.count + 1, sizeof(double));
    for (size_t i = 0; i < a.count; i++)
        if (type == INFER_FLOAT32)
            ((float *)data)[i] = (float)a.at[i];
        else if (type == INFER_FLOAT64)
            ((double *)data)[i] = a.at[i];
        else if (type == INFER_INT32)
            ((int32_t *)data)[i] = (int32_t)a.at[i];
        else
            ((uint8_t *)data)[i] = (uint8_t)(int)a.at[i];
    bytes encoded = tensor_encode(&(infer_tensor){.type = type, .shape = a.shape, .data = data}, name);
    free(data);
    free(a.at);
    return encoded;
}

static bytes initializer(const char *name, infer_type type, array a) {
    return field(RT_GRAPH_INITIALIZERS, encode(name, type, a));
}

static void write_case(const char *kind, bytes graph, infer_type type, array y) {
    static int number;
    char place[PATH_MAX], path[PATH_MAX];
    bytes whole = MODEL(20, graph, output("y")), answer = encode("y", type, y);
    problem p;
    if (!make_folder(make_path(place, "%s/%s_%d", folder, kind, ++number), &p) ||
        !write_file(make_path(path, "%s/model.onnx", place), &whole, &p) ||
        !write_file(make_path(path, "%s/output_0.pb", place), &answer, &p))
        exit(give_up(&p));
    bytes_clear(&whole);
    bytes_clear(&answer);
}

// A convolution has three axes here, of which the first may be unused.
typedef struct {
    size_t input, kernel, stride, dilation, before, after, output;
} axis;

typedef struct {
    size_t rank, batch, groups, x_channels, y_channels;
    axis axes[3];
} geometry;

static axis random_axis(size_t largest, size_t largest_kernel) {
    axis a = {.kernel = between(1, largest_kernel)};
    a.stride = between(0, 1) ? 1 : between(1, 3);
    a.dilation = between(0, 2) ? 1 : between(1, 4);
    size_t extent = (a.kernel - 1) * a.dilation + 1;
    a.before = between(0, extent - 1);
    a.after = between(0, extent - 1);
    a.input = between(a.before + a.after < extent ? extent : 1, largest + extent);
    a.output = (a.before + a.input + a.after - extent) / a.stride + 1;
    return a;
}

static geometry random_geometry(size_t number) {
    static const struct {
        size_t rank, size, kernel, groups, x_channels, y_channels;
    } limits[] = {{1, 300, 9, 2, 5, 9}, {2, 40, 3, 2, 4, 14},   {3, 6, 3, 2, 3, 7},    {2, 90, 5, 4, 1, 1},
                  {2, 20, 3, 3, 1, 2},  {2, 12, 1, 2, 300, 14}, {2, 30, 3, 1, 150, 2}, {1, 5000, 4, 3, 1, 1}};
    size_t kind = number % (sizeof limits / sizeof *limits);
    geometry g = {.rank = limits[kind].rank, .batch = between(1, 2)};
    g.groups = between(1, limits[kind].groups);
    g.x_channels = between(1, limits[kind].x_channels);
    g.y_channels = between(1, limits[kind].y_channels);
    for (size_t i = 0; i < 3; i++)
        g.axes[i] = i + g.rank < 3 ? (axis){.input = 1, .kernel = 1, .stride = 1, .dilation = 1, .output = 1}
                                   : random_axis(limits[kind].size, limits[kind].kernel);
    return g;
}

// What one filter gives at one position, from the channels of its group.
static double window_sum(const geometry *g, const double *x, const double *w, size_t position) {
    const axis *a = g->axes;
    size_t at[3] = {position / a[2].output / a[1].output, position / a[2].output % a[1].output,
                    position % a[2].output};
    size_t taps = a[0].kernel * a[1].kernel * a[2].kernel, plane = a[0].input * a[1].input * a[2].input;
    double sum = 0;
    for (size_t tap = 0; tap < taps; tap++) {
        size_t along[3] = {tap / a[2].kernel / a[1].kernel, tap / a[2].kernel % a[1].kernel,
                           tap % a[2].kernel};
        size_t index = 0;
        bool is_inside = true;
        for (size_t i = 0; i < 3; i++) {
            size_t padded = at[i] * a[i].stride + along[i] * a[i].dilation;
            is_inside &= padded >= a[i].before && padded < a[i].before + a[i].input;
            index = index * a[i].input + padded - a[i].before;
        }
        for (size_t channel = 0; is_inside && channel < g->x_channels; channel++)
            sum += w[channel * taps + tap] * x[channel * plane + index];
    }
    return sum;
}

static void append_number(char text[64], size_t number) {
    size_t length = strlen(text);
    snprintf(text + length, 64 - length, "%s%zu", length ? " " : "", number);
}

static bytes with_geometry(const geometry *g) {
    char strides[64] = "", dilations[64] = "", pads[64] = "";
    for (size_t i = 3 - g->rank; i < 3; i++) {
        append_number(strides, g->axes[i].stride);
        append_number(dilations, g->axes[i].dilation);
        append_number(pads, g->axes[i].before);
    }
    for (size_t i = 3 - g->rank; i < 3; i++)
        append_number(pads, g->axes[i].after);
    return JOIN(with_int("group", (int64_t)g->groups), with_ints("strides", strides),
                with_ints("dilations", dilations), with_ints("pads", pads));
}

// What follows a convolution. Only the first two may be fused with it.
typedef enum { RELU, CLIP, RELU_BESIDE_ANOTHER_USE, CLIP_INSIDE_OUT, PLAIN, ENDINGS } ending;

static bytes end_with(ending end, infer_type type, array *y) {
    for (size_t i = 0; i < y->count; i++) {
        double v = y->at[i];
        y->at[i] = (double[]){fmax(v, 0), fmin(fmax(v, -2), 5), fmax(v, 0) + v, -2, v}[end];
    }
    bytes bounds = JOIN(weights("low", type, "", "-2"), weights("high", type, "", "5"));
    if (end == RELU)
        return JOIN(bounds, OP("Relu", "c", "y"));
    if (end == CLIP)
        return JOIN(bounds, OP("Clip", "c low high", "y"));
    if (end == RELU_BESIDE_ANOTHER_USE)
        return JOIN(bounds, OP("Relu", "c", "r"), OP("Add", "r c", "y"));
    return JOIN(bounds, end == PLAIN ? OP("Identity", "c", "y") : OP("Clip", "c high low", "y"));
}

static void write_convolution(size_t number, infer_type type) {
    geometry g = random_geometry(number);
    size_t filters = g.groups * g.y_channels;
    infer_shape x_shape = {2, {g.batch, g.groups * g.x_channels}}, w_shape = {2, {filters, g.x_channels}};
    infer_shape y_shape = {2, {g.batch, filters}};
    for (size_t i = 3 - g.rank; i < 3; i++) {
        x_shape.dims[x_shape.rank++] = g.axes[i].input;
        w_shape.dims[w_shape.rank++] = g.axes[i].kernel;
        y_shape.dims[y_shape.rank++] = g.axes[i].output;
    }
    bool is_quantized = type == INFER_INT32, has_bias = !is_quantized && between(0, 2);
    int most = is_quantized ? 127 : 3;
    array x = integers(x_shape, -most - 1, most), w = integers(w_shape, -most - 1, most), y = zeros(y_shape);
    array bias = integers((infer_shape){1, {filters}}, -9, 9);
    size_t plane = y.count / g.batch / filters;
    for (size_t i = 0; i < y.count; i++) {
        size_t filter = i / plane % filters, image = i / plane / g.y_channels;
        y.at[i] = window_sum(&g, x.at + image * (x.count / g.batch / g.groups),
                             w.at + filter * (w.count / filters), i % plane);
        y.at[i] += has_bias ? bias.at[filter] : 0;
    }
    bytes graph = initializer("b", type, bias);
    if (is_quantized) {
        for (size_t i = 0; i < x.count; i++)
            x.at[i] += 128;
        graph = JOIN(graph, initializer("x", INFER_UINT8, x), initializer("w", INFER_INT8, w),
                     weights("zero", INFER_UINT8, "", "128"),
                     OP_WITH("ConvInteger", "x w zero", "y", with_geometry(&g)));
    } else {
        graph = JOIN(graph, initializer("x", type, x), initializer("w", type, w),
                     OP_WITH("Conv", has_bias ? "x w b" : "x w", "c", with_geometry(&g)),
                     end_with((ending)(number % ENDINGS), type, &y));
    }
    write_case("exact_conv", graph, type, y);
}

static infer_shape matrix(size_t rows, size_t columns, bool is_transposed) {
    return is_transposed ? (infer_shape){2, {columns, rows}} : (infer_shape){2, {rows, columns}};
}

static void write_gemm(size_t number, infer_type type) {
    bool turn_a = number & 1, turn_b = number & 2, has_c = between(0, 1), is_long_row = number % 13 == 0;
    size_t m = number % 3 && !is_long_row ? between(2, 20) : 1;
    size_t n = is_long_row ? between(8200, 9000) : between(1, 140);
    size_t k = number % 5 && !is_long_row ? between(1, 600) : between(0, 3);
    array a = integers(matrix(m, k, turn_a), -3, 3), b = integers(matrix(k, n, turn_b), -3, 3);
    array c = integers(matrix(1, n, false), -9, 9), y = zeros(matrix(m, n, false));
    for (size_t i = 0; i < m; i++)
        for (size_t j = 0; j < n; j++) {
            y.at[i * n + j] = has_c ? 3 * c.at[j] : 0;
            for (size_t l = 0; l < k; l++)
                y.at[i * n + j] +=
                    2 * a.at[turn_a ? l * m + i : i * k + l] * b.at[turn_b ? j * k + l : l * n + j];
        }
    write_case("exact_gemm",
               JOIN(initializer("a", type, a), initializer("b", type, b), initializer("c", type, c),
                    OP_WITH("Gemm", has_c ? "a b c" : "a b", "y", with_int("transA", turn_a),
                            with_int("transB", turn_b), with_float("alpha", 2), with_float("beta", 3))),
               type, y);
}

static double gelu(double x) {
    return x / 2 * (1 + erf(x / sqrt(2)));
}

static double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

static void write_function(const char *op, double (*answer)(double)) {
    const double odd[] = {NAN, INFINITY, 1e30, -1e30, 1e-20, 100, -100, -87, 88};
    array x = zeros((infer_shape){1, {4099}}), y = zeros(x.shape);
    for (size_t i = 0; i < x.count; i++) {
        x.at[i] = i < sizeof odd / sizeof *odd ? (float)odd[i] : ((double)i - 2048) / 256;
        y.at[i] = answer(x.at[i]);
    }
    write_case(op, JOIN(initializer("x", INFER_FLOAT32, x), OP(op, "x", "y")), INFER_FLOAT32, y);
}

// The rows lie far from 0, where a careless float32 loop overflows or loses the deviations.
static void write_softmax(size_t n) {
    array x = integers(matrix(3, n, false), -1010, -1000), y = zeros(x.shape);
    x.at[n - 1] = -INFINITY;
    for (size_t i = 0; i < x.count; i++) {
        double total = 0;
        for (size_t j = 0; j < n; j++)
            total += exp(x.at[i / n * n + j] + 1000);
        y.at[i] = exp(x.at[i] + 1000) / total;
    }
    write_case("Softmax", JOIN(initializer("x", INFER_FLOAT32, x), OP("Softmax", "x", "y")), INFER_FLOAT32,
               y);
}

static void write_normalization(size_t n, bool has_bias) {
    array x = integers(matrix(3, n, false), 100000, 100010), y = zeros(x.shape);
    array scale = integers((infer_shape){1, {n}}, -1, 1), bias = integers(scale.shape, 4, 9);
    for (size_t i = 0; i < x.count; i++) {
        const double *row = x.at + i / n * n;
        double mean = 0, variance = 0;
        for (size_t j = 0; j < n; j++)
            mean += row[j] / (double)n;
        for (size_t j = 0; j < n; j++)
            variance += (row[j] - mean) * (row[j] - mean) / (double)n;
        y.at[i] =
            (x.at[i] - mean) / sqrt(variance + 1e-5) * scale.at[i % n] + (has_bias ? bias.at[i % n] : 0);
    }
    write_case("LayerNormalization",
               JOIN(initializer("x", INFER_FLOAT32, x), initializer("s", INFER_FLOAT32, scale),
                    initializer("b", INFER_FLOAT32, bias),
                    OP("LayerNormalization", has_bias ? "x s b" : "x s", "y")),
               INFER_FLOAT32, y);
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    folder = argv[1];
    for (size_t i = 0; i < 80; i++) {
        write_convolution(i, INFER_FLOAT32);
        write_gemm(i, INFER_FLOAT32);
    }
    for (size_t i = 0; i < 32; i++) {
        write_convolution(i, i < 24 ? INFER_INT32 : INFER_FLOAT64);
        write_gemm(i, i < 24 ? INFER_INT32 : INFER_FLOAT64);
    }
    write_function("Erf", erf);
    write_function("Gelu", gelu);
    write_function("Sigmoid", sigmoid);
    for (size_t n = 2; n < 70; n += 7) {
        write_softmax(n);
        write_normalization(n, n % 2);
    }
    return 0;
}
