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

typedef struct {
    infer_shape x, w, y;
} conv_shapes;

static conv_shapes shapes_of(const geometry *g) {
    size_t filters = g->groups * g->y_channels;
    conv_shapes s = {.x = {2, {g->batch, g->groups * g->x_channels}},
                     .w = {2, {filters, g->x_channels}},
                     .y = {2, {g->batch, filters}}};
    for (size_t i = 3 - g->rank; i < 3; i++) {
        s.x.dims[s.x.rank++] = g->axes[i].input;
        s.w.dims[s.w.rank++] = g->axes[i].kernel;
        s.y.dims[s.y.rank++] = g->axes[i].output;
    }
    return s;
}

static array convolve(const geometry *g, const array *x, const array *w, const array *bias) {
    array y = zeros(shapes_of(g).y);
    size_t filters = g->groups * g->y_channels, plane = y.count / g->batch / filters;
    for (size_t i = 0; i < y.count; i++) {
        size_t filter = i / plane % filters, image = i / plane / g->y_channels;
        y.at[i] = window_sum(g, x->at + image * (x->count / g->batch / g->groups),
                             w->at + filter * (w->count / filters), i % plane);
        y.at[i] += bias ? bias->at[filter] : 0;
    }
    return y;
}

static void write_convolution(size_t number, infer_type type) {
    geometry g = random_geometry(number);
    conv_shapes shapes = shapes_of(&g);
    bool has_bias = between(0, 2);
    array x = integers(shapes.x, -4, 3), w = integers(shapes.w, -4, 3);
    array bias = integers((infer_shape){1, {shapes.w.dims[0]}}, -9, 9);
    array y = convolve(&g, &x, &w, has_bias ? &bias : NULL);
    bytes graph = JOIN(initializer("b", type, bias), initializer("x", type, x), initializer("w", type, w),
                       OP_WITH("Conv", has_bias ? "x w b" : "x w", "c", with_geometry(&g)),
                       end_with((ending)(number % ENDINGS), type, &y));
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

// A quantized operand. Its elements take turns among its zero points and scales: `run` neighbours have the
// same one, and after `period` turns these repeat until the next matrix, which has its own.
typedef struct {
    infer_type type;
    array values, zeros, scales; // The values are the codes less their zero points.
    size_t run, period, matrix_size;
} operand;

static size_t turn_of(const operand *o, size_t element) {
    return (element / o->matrix_size * o->period + element / o->run % o->period) % o->zeros.count;
}

// Some have only the ends of their range, where products in 16 bits would saturate.
static operand random_operand(infer_shape shape, infer_shape parameters, size_t run, size_t period) {
    operand o = {.type = between(0, 1) ? INFER_INT8 : INFER_UINT8, .run = run ? run : 1, .period = period};
    int low = o.type == INFER_INT8 ? -128 : 0;
    bool is_extreme = between(0, 3) == 0;
    o.values = integers(shape, low, low + 255);
    o.zeros =
        between(0, 2) ? integers(parameters, low, low + 255) : integers(parameters, low + 128, low + 128);
    o.scales = integers(parameters, 1, 4);
    o.matrix_size = parameters.rank > 1 ? o.values.count / shape.dims[0] : SIZE_MAX;
    for (size_t i = 0; i < o.values.count; i++) {
        if (is_extreme)
            o.values.at[i] = low + 255 * (int)between(0, 1);
        o.values.at[i] -= o.zeros.at[turn_of(&o, i)];
    }
    return o;
}

// As the tensors NAME, NAME_scale and NAME_zero. Frees the arrays.
static bytes operand_initializers(const char *name, operand o) {
    char scale[16], zero[16];
    snprintf(scale, sizeof scale, "%s_scale", name);
    snprintf(zero, sizeof zero, "%s_zero", name);
    for (size_t i = 0; i < o.values.count; i++)
        o.values.at[i] += o.zeros.at[turn_of(&o, i)];
    return JOIN(initializer(name, o.type, o.values), initializer(scale, INFER_FLOAT32, o.scales),
                initializer(zero, o.type, o.zeros));
}

// Turns real numbers into codes of which some saturate. The scale is a power of two, so that ties occur and
// no precision matters.
static bytes requantize(array *y, infer_type *type) {
    double total = 1;
    for (size_t i = 0; i < y->count; i++)
        total += fabs(y->at[i]);
    *type = between(0, 1) ? INFER_INT8 : INFER_UINT8;
    int low = *type == INFER_INT8 ? -128 : 0;
    array zero = integers((infer_shape){0}, low, low + 255), scale = zeros(zero.shape);
    scale.at[0] = exp2(round(log2(total / (double)y->count / 50)));
    for (size_t i = 0; i < y->count; i++)
        y->at[i] = fmin(fmax(rint((float)y->at[i] / scale.at[0]) + zero.at[0], low), low + 255);
    return JOIN(initializer("y_scale", INFER_FLOAT32, scale), initializer("y_zero", *type, zero));
}

static void write_quantized_convolution(size_t number) {
    geometry g = random_geometry(number);
    conv_shapes shapes = shapes_of(&g);
    infer_shape one = {0}, filters = {1, {shapes.w.dims[0]}};
    size_t depth = g.x_channels * g.axes[0].kernel * g.axes[1].kernel * g.axes[2].kernel;
    bool gives_codes = between(0, 2), has_bias = gives_codes && between(0, 2);
    size_t channels = shapes.x.dims[1], pixels = g.axes[0].input * g.axes[1].input * g.axes[2].input;
    operand x = random_operand(shapes.x, number % 3 ? one : (infer_shape){1, {channels}}, pixels, channels);
    x.scales.shape = one; // Only its zero points may go by channel.
    x.scales.count = 1;
    operand w = random_operand(shapes.w, between(0, 2) ? filters : one, depth, filters.dims[0]);
    array bias = integers(filters, -9999, 9999),
          y = convolve(&g, &x.values, &w.values, has_bias ? &bias : NULL);
    infer_type type = INFER_INT32;
    bytes nodes;
    if (gives_codes) {
        size_t plane = y.count / g.batch / filters.dims[0];
        for (size_t i = 0; i < y.count; i++)
            y.at[i] *= x.scales.at[0] * w.scales.at[i / plane % w.scales.count];
        const char *inputs = has_bias ? "x x_scale x_zero w w_scale w_zero y_scale y_zero b"
                                      : "x x_scale x_zero w w_scale w_zero y_scale y_zero";
        nodes = JOIN(requantize(&y, &type), OP_WITH("QLinearConv", inputs, "y", with_geometry(&g)));
    } else {
        nodes = OP_WITH("ConvInteger", "x w x_zero w_zero", "y", with_geometry(&g));
    }
    write_case("exact_quantized_conv",
               JOIN(operand_initializers("x", x), operand_initializers("w", w),
                    initializer("b", INFER_INT32, bias), nodes),
               type, y);
}

// One value, one for each row or column, or one for each in every matrix.
static infer_shape random_parameter_shape(infer_shape operand_shape, size_t shared_axis) {
    size_t kind = between(0, operand_shape.rank - 1), last = operand_shape.rank - 1;
    if (kind == 0)
        return (infer_shape){0};
    if (kind == 1)
        return (infer_shape){1, {operand_shape.dims[shared_axis == last ? last - 1 : last]}};
    operand_shape.dims[shared_axis] = 1;
    return operand_shape;
}

static void write_quantized_matmul(size_t number) {
    bool is_wide = number % 5 == 0, is_deep = number % 7 == 1, gives_codes = between(0, 1);
    size_t batch = between(1, 2), m = between(1, 15), n = between(1, is_wide ? 1200 : 140);
    size_t k = is_deep ? between(2000, 2500) : between(1, 150);
    infer_shape a_shape = {3, {batch, m, k}}, b_shape = {3, {batch, k, n}};
    if (between(0, 1))
        b_shape = matrix(k, n, false);
    operand a = random_operand(a_shape, random_parameter_shape(a_shape, 2), k, m);
    operand b = random_operand(b_shape, random_parameter_shape(b_shape, b_shape.rank - 2), 1, n);
    array y = zeros((infer_shape){3, {batch, m, n}});
    for (size_t i = 0; i < y.count; i++) {
        size_t row = i / n * k, column = i / (m * n) * k * n % b.values.count + i % n;
        for (size_t l = 0; l < k; l++)
            y.at[i] += a.values.at[row + l] * b.values.at[column + l * n];
        if (gives_codes)
            y.at[i] *= a.scales.at[turn_of(&a, row)] * b.scales.at[turn_of(&b, column)];
    }
    infer_type type = INFER_INT32;
    bytes nodes = gives_codes
                      ? JOIN(requantize(&y, &type),
                             OP("QLinearMatMul", "a a_scale a_zero b b_scale b_zero y_scale y_zero", "y"))
                      : OP("MatMulInteger", "a b a_zero b_zero", "y");
    write_case("exact_quantized_matmul",
               JOIN(operand_initializers("a", a), operand_initializers("b", b), nodes), type, y);
}

// Matrices times a vector, which has a zero point for each element.
static void write_quantized_vector_product(size_t m) {
    const size_t k = between(2, 150);
    const infer_shape a_shape = {3, {2, m, k}}, b_shape = {1, {k}};
    operand a = random_operand(a_shape, random_parameter_shape(a_shape, 2), k, m);
    operand b = random_operand(b_shape, b_shape, 1, k);
    array y = zeros(matrix(2, m, false));
    for (size_t i = 0; i < a.values.count; i++)
        y.at[i / k] += a.values.at[i] * b.values.at[i % k];
    write_case("exact_quantized_vector",
               JOIN(operand_initializers("a", a), operand_initializers("b", b),
                    OP("MatMulInteger", "a b a_zero b_zero", "y")),
               INFER_INT32, y);
}

// QuantizeLinear, then DequantizeLinear, each with a scale and a zero point for each of three rows.
static void write_conversions(size_t n, infer_type type) {
    const int low = type == INFER_INT8 ? -128 : 0;
    const infer_shape rows = {1, {3}};
    for (int decodes = 0; decodes < 2; decodes++) {
        array x = decodes ? integers(matrix(3, n, false), low, low + 255)
                          : integers(matrix(3, n, false), -600, 600);
        array scale = integers(rows, 1, 6), zero = integers(rows, low, low + 255), y = zeros(x.shape);
        if (!decodes)
            x.at[n] = n % 2 ? INFINITY : -1e30;
        for (size_t i = 0; i < x.count; i++) {
            double step = scale.at[i / n], origin = zero.at[i / n];
            y.at[i] = decodes ? (x.at[i] - origin) * step
                              : fmin(fmax(rint(x.at[i] / step) + origin, low), low + 255);
        }
        write_case(
            "exact_conversion",
            JOIN(initializer("x", decodes ? type : INFER_FLOAT32, x), initializer("s", INFER_FLOAT32, scale),
                 initializer("z", type, zero),
                 OP_WITH(decodes ? "DequantizeLinear" : "QuantizeLinear", "x s z", "y", with_int("axis", 0))),
            decodes ? INFER_FLOAT32 : type, y);
    }
}

// The numbers span 510, so the scale is 2.
static void write_dynamic_conversion(size_t n) {
    const int origin = (int)between(1, 254);
    array x = integers(matrix(2, n, false), -2 * origin + 1, 509 - 2 * origin), y = zeros(x.shape);
    x.at[between(0, n - 1)] = -2 * origin;
    x.at[between(n, 2 * n - 1)] = 510 - 2 * origin;
    for (size_t i = 0; i < x.count; i++)
        y.at[i] = rint(x.at[i] / 2) + origin;
    write_case("exact_conversion",
               JOIN(initializer("x", INFER_FLOAT32, x), OP("DynamicQuantizeLinear", "x", "y s z")),
               INFER_UINT8, y);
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
        write_gemm(i, i < 24 ? INFER_INT32 : INFER_FLOAT64);
        if (i >= 24)
            write_convolution(i, INFER_FLOAT64);
    }
    for (size_t i = 0; i < 48; i++) {
        write_quantized_convolution(i);
        write_quantized_matmul(i);
    }
    for (size_t m = 1; m <= 4; m++)
        write_quantized_vector_product(m);
    for (size_t n = 1; n < 200; n += 27) {
        write_conversions(n, n % 4 < 2 ? INFER_INT8 : INFER_UINT8);
        write_dynamic_conversion(n);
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
