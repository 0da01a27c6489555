// libinfer's kernels. The input is a list of choices that always makes a well-formed model of one node, so
// the fuzzer spends its time on odd shapes, attributes and values.
// Seeds: \.choices:
#include "fuzz.h"
#include "rt_op_list.h"
#include "runtime/builder.h"
#include "runtime/try_model.h"

#include <stdlib.h>

static size_t choose(rt_pb_cursor *choices, size_t count) {
    return choices->at < choices->end ? *choices->at++ % count : 0;
}

#define CHOOSE(choices, list) (list)[choose(choices, sizeof(list) / sizeof *(list))]

static const char *const ops[] = {RT_OP_NAMES};
static const infer_type types[] = {INFER_FLOAT32, INFER_INT64,  INFER_INT32,   INFER_BOOL,
                                   INFER_UINT8,   INFER_INT8,   INFER_FLOAT16, INFER_FLOAT64,
                                   INFER_INT16,   INFER_UINT16, INFER_UINT32,  INFER_UINT64};
static const char *const sizes[] = {"1", "2", "3", "4", "0", "6", "8"};
// clang-format off
static const char *const numbers[] = {
    "1", "0", "2", "-1", "3", "-2", "4", "7", "0.5", "-300", "65536", "1e-30", "nan", "inf", "1073741824",
    "2147483647", "-2147483648", "9223372036854775807", "-9223372036854775808"};
static const char *const single_numbers[] = {
    "axis", "group", "keepdims", "ceil_mode", "count_include_pad", "storage_order", "transA", "transB",
    "blocksize", "batch_dims", "fmod", "k", "largest", "upper", "exclusive", "reverse", "start", "end",
    "to", "size", "spatial", "training_mode", "layout", "linear_before_reset", "antialias",
    "exclude_outside", "block_size", "output_dtype", "num_outputs", "allowzero", "center_point_box",
    "noop_with_empty_axes", "value_int", "q_num_heads", "kv_num_heads", "num_heads", "is_causal",
    "qk_matmul_output_mode", "interleaved", "rotary_embedding_dim", "align_corners", "inverse", "onesided",
    "num_groups", "offset_group", "p", "sorted", "output_height", "sampling_ratio", "ignore_index", "periodic",
    "time_axis", "batch_axis", "dtype", "output_datatype", "precision"};
static const char *const lists[] = {
    "axes", "kernel_shape", "pads", "strides", "dilations", "output_padding", "output_shape", "perm",
    "split", "starts", "ends", "value_ints"};
static const char *const reals[] = {
    "alpha", "beta", "min", "max", "value", "bias", "extrapolation_value", "cubic_coeff_a", "softcap",
    "spatial_scale"};
static const char *const modes[][2] = {
    {"mode", "linear"}, {"mode", "cubic"}, {"mode", "reflect"}, {"mode", "edge"}, {"mode", "wrap"},
    {"mode", "CRD"}, {"auto_pad", "SAME_UPPER"}, {"auto_pad", "SAME_LOWER"}, {"auto_pad", "VALID"},
    {"reduction", "add"}, {"reduction", "mul"}, {"reduction", "max"}, {"direction", "RIGHT"},
    {"direction", "reverse"}, {"direction", "bidirectional"},
    {"coordinate_transformation_mode", "tf_crop_and_resize"},
    {"coordinate_transformation_mode", "align_corners"},
    {"coordinate_transformation_mode", "half_pixel_symmetric"}, {"keep_aspect_ratio_policy", "not_larger"},
    {"keep_aspect_ratio_policy", "not_smaller"}, {"mode", "nearest"}, {"mode", "max"}, {"mode", "circular"},
    {"padding_mode", "border"}, {"padding_mode", "reflection"}, {"update_rule", "linear"},
    {"update_rule", "gated"}, {"reduction", "none"}, {"equation", "ij,jk"}, {"equation", "...ii->...i"},
    {"equation", "...a,...a,b->b..."}, {"equation", "..."}};
// clang-format on

static void append_word(bytes *text, const char *word) {
    bytes_append(text, word, strlen(word));
    bytes_append(text, " ", 1);
}

static const char *finish(bytes *text) {
    bytes_append(text, "", 1);
    return (const char *)text->data;
}

// Only the first few are chosen, and the rest repeat the last of those.
static const char *choose_numbers(rt_pb_cursor *choices, size_t count, bytes *text) {
    const char *number = "";
    for (size_t i = 0; i < count; i++)
        append_word(text, number = i < 8 ? CHOOSE(choices, numbers) : number);
    return finish(text);
}

static bytes choose_input(rt_pb_cursor *choices, const char *name) {
    infer_type type = CHOOSE(choices, types);
    bytes dims = {0}, values = {0};
    size_t count = 1;
    for (size_t rank = choose(choices, 6); rank > 0 && count < 200; rank--) {
        const char *size = CHOOSE(choices, sizes);
        append_word(&dims, size);
        count *= (size_t)(*size - '0');
    }
    bytes encoded = weights(name, type, finish(&dims), choose_numbers(choices, count, &values));
    bytes_clear(&dims);
    bytes_clear(&values);
    return encoded;
}

static bytes choose_attribute(rt_pb_cursor *choices) {
    size_t kind = choose(choices, 4);
    if (kind == 0) {
        const char *const *mode = CHOOSE(choices, modes);
        return with_string(mode[0], mode[1]);
    }
    const char *name = kind == 1   ? CHOOSE(choices, lists)
                       : kind == 2 ? CHOOSE(choices, reals)
                                   : CHOOSE(choices, single_numbers);
    bytes text = {0};
    const char *values = choose_numbers(choices, kind == 1 ? choose(choices, 9) : 1, &text);
    bytes encoded = kind == 1   ? with_ints(name, values)
                    : kind == 2 ? with_float(name, strtof(values, NULL))
                                : with_int(name, strtoll(values, NULL, 10));
    bytes_clear(&text);
    return encoded;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const output_lists[] = {"y", "y z", "y z w", "y z w x"};
    rt_pb_cursor choices = rt_pb_open(data, size);
    const char *op = CHOOSE(&choices, ops), *outputs = CHOOSE(&choices, output_lists);
    int opset = RT_MAX_OPSET - (int)choose(&choices, 22);
    bytes graph = {0}, inputs = {0}, attributes = {0};
    for (size_t i = 0, count = choose(&choices, 10); i < count; i++) {
        const char name[] = {(char)('a' + i), '\0'};
        bool left_out = choose(&choices, 8) == 7;
        append_word(&inputs, left_out ? "-" : name);
        if (!left_out)
            graph = JOIN(graph, choose_input(&choices, name));
    }
    for (int i = 0; i < 8 && rt_pb_size(choices); i++)
        attributes = JOIN(attributes, choose_attribute(&choices));
    bytes whole = MODEL(opset, graph, OP_WITH(op, finish(&inputs), outputs, attributes), output("y"));
    try_model(whole.data, whole.size);
    bytes_clear(&whole);
    bytes_clear(&inputs);
    return 0;
}
