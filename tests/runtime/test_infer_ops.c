// What ONNX's own cases leave out: older forms, the edges of each type, and empty tensors.
// The expected values follow from the specification.
#include "runtime/expect.h"

#define F32(name, dims, values) weights(name, INFER_FLOAT32, dims, values)
#define I64(name, dims, values) weights(name, INFER_INT64, dims, values)
#define Y output("y")

TEST(integers_wrap_and_never_trap) {
    expect_output(MODEL(17, I64("a", "3", "-9223372036854775808 7 -7"), I64("b", "3", "-1 0 2"),
                        OP("Div", "a b", "y"), Y),
                  INFER_INT64, "3", "-9223372036854775808 0 -3");
    expect_output(MODEL(17, I64("a", "3", "-9223372036854775808 7 -7"), I64("b", "3", "-1 0 2"),
                        OP("Mod", "a b", "y"), Y),
                  INFER_INT64, "3", "0 0 1");
    expect_output(MODEL(17, weights("a", INFER_UINT16, "", "65535"), OP("Mul", "a a", "y"), Y), INFER_UINT16,
                  "", "1");
    expect_output(MODEL(17, weights("a", INFER_UINT32, "2", "1 32"),
                        OP_WITH("BitShift", "a a", "y", with_string("direction", "LEFT")), Y),
                  INFER_UINT32, "2", "2 0");
}

#define U8(name, dims, values) weights(name, INFER_UINT8, dims, values)

TEST(quantized_ops_at_their_limits) {
    // 34000 * 255 * 255 is 2210850000, which wraps.
    expect_output(MODEL(17, U8("code", "", "255"), I64("wide", "2", "4 34000"), I64("tall", "1", "34000"),
                        OP("Expand", "code wide", "a"), OP("Expand", "code tall", "b"),
                        OP("MatMulInteger", "a b", "y"), Y),
                  INFER_INT32, "4", "-2084117296 -2084117296 -2084117296 -2084117296");
    expect_output(MODEL(17, U8("a", "5 0", ""), U8("b", "0 1", ""), U8("z", "", "7"),
                        OP("MatMulInteger", "a b z z", "y"), Y),
                  INFER_INT32, "5 1", "0 0 0 0 0");
    expect_output(MODEL(17, U8("a", "3 1", "6 7 8"), U8("b", "1 1", "9"), U8("z", "", "7"),
                        weights("one", INFER_FLOAT32, "", "1"), weights("none", INFER_FLOAT32, "", "0"),
                        OP("QLinearMatMul", "a one z b one z none z", "y"), Y),
                  INFER_UINT8, "3 1", "0 7 255");
    expect_output(MODEL(17, weights("x", INFER_FLOAT32, "4", "nan -inf inf 2.5"),
                        weights("s", INFER_FLOAT32, "", "1"), weights("z", INFER_INT8, "", "3"),
                        OP("QuantizeLinear", "x s z", "y"), Y),
                  INFER_INT8, "4", "0 -128 127 5");
    expect_output(
        MODEL(17, weights("x", INFER_FLOAT32, "2", "-inf 1"), OP("DynamicQuantizeLinear", "x", "y s z"), Y),
        INFER_UINT8, "2", "0 0");
    expect_output(MODEL(17, U8("x", "1 2 1", "1 2"), U8("z", "2", "3 7"), OP("ConvInteger", "x x z", "y"), Y),
                  INFER_INT32, "1 1 1", "-12");
    expect_refusal(MODEL(17, U8("x", "1 2 1", "1 2"), U8("z", "", "0"),
                         weights("one", INFER_FLOAT32, "", "1"), weights("each", INFER_FLOAT32, "2", "1 2"),
                         OP("QLinearConv", "x each z x one z one z", "y"), Y),
                   INFER_BAD_MODEL, "shape");
}

// The sums are 3 and 6 in both matrices.
TEST(quantized_product_takes_parameters_for_each_matrix_of_the_result) {
    expect_output(MODEL(17, U8("a", "2 1 1", "3 3"), U8("b", "1 2", "1 2"), U8("z", "", "0"),
                        weights("one", INFER_FLOAT32, "", "1"),
                        weights("each", INFER_FLOAT32, "2 1 2", "1 2 3 4"),
                        OP("QLinearMatMul", "a one z b each z one z", "y"), Y),
                  INFER_UINT8, "2 1 2", "3 12 9 24");
    expect_output(MODEL(17, U8("a", "1 1", "3"), U8("b", "2 1 2", "1 2 1 2"), U8("z", "", "0"),
                        weights("one", INFER_FLOAT32, "", "1"), U8("each", "2 1 1", "10 20"),
                        OP("QLinearMatMul", "a one z b one z one each", "y"), Y),
                  INFER_UINT8, "2 1 2", "13 16 23 26");
    expect_refusal(MODEL(17, U8("a", "1 1", "3"), U8("z", "", "0"), weights("one", INFER_FLOAT32, "", "1"),
                         weights("each", INFER_FLOAT32, "2 1 1", "1 2"),
                         OP("QLinearMatMul", "a each z a one z one z", "y"), Y),
                   INFER_BAD_MODEL, "shape");
}

TEST(large_integers_stay_exact) {
    expect_output(MODEL(17, I64("x", "2", "9007199254740993 -1"),
                        OP_WITH("Cast", "x", "y", with_int("to", INFER_UINT64)), Y),
                  INFER_UINT64, "2", "9007199254740993 18446744073709551615");
    expect_output(MODEL(17, I64("x", "2", "9007199254740993 2"), OP("ReduceSum", "x", "y"), Y), INFER_INT64,
                  "1", "9007199254740995");
    expect_output(MODEL(17, I64("x", "3", "9007199254740992 -5 9007199254740993"), I64("k", "1", "3"),
                        OP("TopK", "x k", "values y"), Y),
                  INFER_INT64, "3", "2 0 1");
}

TEST(float16_rounds_to_even) {
    // Ties at 2049 and 2051; the last that rounds to a finite value; half, and one and a half, of the
    // smallest.
    expect_output(MODEL(17, F32("x", "6", "2049 2051 65519 -65520 0x1p-25 0x3p-25"),
                        OP_WITH("Cast", "x", "half", with_int("to", INFER_FLOAT16)),
                        OP("CastLike", "half x", "y"), Y),
                  INFER_FLOAT32, "6", "2048 2052 65504 -inf 0 0x1p-23");
    expect_output(MODEL(17, weights("x", INFER_FLOAT16, "2 2", "1 2 3 4"), OP("MatMul", "x x", "y"), Y),
                  INFER_FLOAT16, "2 2", "7 10 15 22");
}

// These are outside the specification, and ONNX Runtime takes them.
TEST(exporters_habits) {
    expect_output(
        MODEL(17, F32("x", "1 1 2", "1 2"), OP_WITH("Conv", "x x", "y", with_string("auto_pad", "")), Y),
        INFER_FLOAT32, "1 1 1", "5");
    bytes activations =
        attribute("activations", 8,
                  JOIN(text_field(RT_ATTRIBUTE_STRINGS, "relu"), text_field(RT_ATTRIBUTE_STRINGS, "RELU")));
    expect_output(MODEL(17, F32("x", "1 1 1", "1"), F32("w", "1 3 1", "0.25 1 8"),
                        OP_WITH("GRU", "x w w", "- y", with_int("hidden_size", 1), activations), Y),
                  INFER_FLOAT32, "1 1 1", "6");
    expect_output(MODEL(17, I64("trips", "1", "2"),
                        OP_WITH("Loop", "trips -", "y",
                                WITH_GRAPH("body", input("i", INFER_INT64, "1"), input("c", INFER_BOOL, ""),
                                           output("c"), output("i"))),
                        Y),
                  INFER_INT64, "2 1", "0 1");
}

// At bin k, a pulse at 1 gives the root of unity exp(-2 pi i k / n). The inverse gives the pulse back.
TEST(fourier_transforms_of_a_large_prime_length) {
    expect_output(MODEL(20, F32("x", "2 1", "0 1000"), I64("n", "", "10007"), OP("DFT", "x n", "spectrum"),
                        I64("bins", "3", "0 1000 9000"), OP("Gather", "spectrum bins", "some"),
                        OP("Round", "some", "whole"),
                        OP_WITH("Cast", "whole", "y", with_int("to", INFER_INT32)), Y),
                  INFER_INT32, "3 2", "1000 0 809 -587 807 591");
    expect_output(MODEL(20, F32("x", "2 2", "1 2 3 4"), I64("n", "", "202"), OP("DFT", "x n", "spectrum"),
                        OP_WITH("DFT", "spectrum", "signal", with_int("inverse", 1)),
                        I64("places", "4", "0 1 2 201"), OP("Gather", "signal places", "some"),
                        OP("Round", "some", "whole"),
                        OP_WITH("Cast", "whole", "y", with_int("to", INFER_INT32)), Y),
                  INFER_INT32, "4 2", "1 2 3 4 0 0 0 0");
}

TEST(older_forms) {
    expect_output(MODEL(6, F32("a", "2 2", "1 2 3 4"), F32("b", "2", "10 20"),
                        OP_WITH("Add", "a b", "y", with_int("broadcast", 1), with_int("axis", 0)), Y),
                  INFER_FLOAT32, "2 2", "11 12 23 24");
    expect_output(MODEL(9, F32("x", "3", "1 2 3"),
                        OP_WITH("Slice", "x", "y", with_ints("starts", "1"), with_ints("ends", "99")), Y),
                  INFER_FLOAT32, "2", "2 3");
    expect_output(MODEL(9, F32("x", "2", "1 2"),
                        OP_WITH("Pad", "x", "y", with_ints("pads", "1 -1"), with_float("value", 7)), Y),
                  INFER_FLOAT32, "2", "7 1");
    expect_output(MODEL(9, F32("x", "3", "1 3 2"), OP_WITH("TopK", "x", "y", with_int("k", 2)), Y),
                  INFER_FLOAT32, "2", "3 2");
    expect_output(MODEL(9, F32("x", "2", "1 3"), OP("Dropout", "x", "kept y"), Y), INFER_FLOAT32, "2", "1 1");
    expect_output(MODEL(10, F32("x", "2", "1 2"), F32("scales", "1", "2"),
                        OP_WITH("Resize", "x scales", "y", with_string("mode", "linear")), Y),
                  INFER_FLOAT32, "4", "1 1.5 2 2");
    expect_output(MODEL(11, F32("x", "1 2 2", "1 4 3 2"), OP("Hardmax", "x", "y"), Y), INFER_FLOAT32, "1 2 2",
                  "0 1 0 0");
}

TEST(newer_forms) {
    expect_output(
        MODEL(18, F32("x", "5", "1 2 3 4 5"), OP_WITH("Split", "x", "a y", with_int("num_outputs", 2)), Y),
        INFER_FLOAT32, "2", "4 5");
    expect_output(MODEL(19, F32("x", "3", "1 2 3"), I64("pads", "2", "2 4"),
                        OP_WITH("Pad", "x pads", "y", with_string("mode", "wrap")), Y),
                  INFER_FLOAT32, "9", "2 3 1 2 3 1 2 3 1");
    expect_output(MODEL(21, F32("x", "1 3", "4 5 4000"), F32("scale", "1 2", "2 0.1"),
                        OP_WITH("QuantizeLinear", "x scale", "y", with_int("block_size", 2),
                                with_int("output_dtype", INFER_INT16)),
                        Y),
                  INFER_INT16, "1 3", "2 2 32767");
}

// The op at -1 and 1, in units of 0.0001.
static bytes to_four_places(const char *op, bytes attributes) {
    return MODEL(20, F32("x", "2", "-1 1"), F32("unit", "", "10000"), OP_WITH(op, "x", "exact", attributes),
                 OP("Mul", "exact unit", "scaled"), OP("Round", "scaled", "y"), Y);
}

TEST(newer_activations) {
    expect_output(to_four_places("Gelu", NOTHING), INFER_FLOAT32, "2", "-1587 8413");
    expect_output(to_four_places("Gelu", with_string("approximate", "tanh")), INFER_FLOAT32, "2",
                  "-1588 8412");
    expect_output(to_four_places("Mish", NOTHING), INFER_FLOAT32, "2", "-3034 8651");
}

// Along an axis of one element, every position of a crop falls on that element.
TEST(crop_of_a_single_element) {
    expect_output(MODEL(17, F32("x", "1", "5"), F32("roi", "2", "0 2"), I64("sizes", "1", "2"),
                        OP_WITH("Resize", "x roi - sizes", "y",
                                with_string("coordinate_transformation_mode", "tf_crop_and_resize")),
                        Y),
                  INFER_FLOAT32, "2", "5 5");
}

TEST(empty_tensors) {
    expect_output(MODEL(17, F32("a", "2 0", ""), F32("b", "0 1", ""), OP("MatMul", "a b", "y"), Y),
                  INFER_FLOAT32, "2 1", "0 0");
    expect_output(MODEL(17, F32("x", "0", ""), OP("ReduceMax", "x", "y"), Y), INFER_FLOAT32, "1", "-inf");
    expect_output(MODEL(17, F32("a", "1 0", ""), F32("b", "1 1", "5"),
                        OP_WITH("Concat", "a b a", "y", with_int("axis", 1)), Y),
                  INFER_FLOAT32, "1 1", "5");
    expect_output(MODEL(17, F32("a", "0 1", ""), F32("b", "2", "1 2"), OP("Add", "a b", "y"), Y),
                  INFER_FLOAT32, "0 2", "");
}

TEST(constants_in_every_form) {
    expect_output(MODEL(17, OP_WITH("Constant", "", "y", with_float("value_float", 1.5F)), Y), INFER_FLOAT32,
                  "", "1.5");
    expect_output(MODEL(17, OP_WITH("Constant", "", "y", with_int("value_int", -3)), Y), INFER_INT64, "",
                  "-3");
    expect_output(MODEL(17, OP_WITH("Constant", "", "y", with_ints("value_ints", "1 -2")), Y), INFER_INT64,
                  "2", "1 -2");
    expect_output(MODEL(17, I64("shape", "1", "2"), OP("ConstantOfShape", "shape", "y"), Y), INFER_FLOAT32,
                  "2", "0 0");
}

// Wider than a tile, deeper than a panel and longer than a band: 300 channels of ones, 3 taps, 70 positions.
TEST(convolution_across_blocks) {
    expect_output(
        MODEL(17, I64("x_shape", "3", "1 300 70"), I64("w_shape", "3", "7 300 3"), F32("one", "", "1"),
              OP("Expand", "one x_shape", "x"), OP("Expand", "one w_shape", "w"),
              OP_WITH("Conv", "x w", "all", with_ints("pads", "1 1")),
              OP_WITH("ReduceMean", "all", "mean", with_ints("axes", "0 1"), with_int("keepdims", 0)),
              I64("picks", "6", "0 1 63 64 68 69"), OP("Gather", "mean picks", "y"), Y),
        INFER_FLOAT32, "6", "600 900 900 900 900 600");
}

static bytes running_sum(void) {
    return WITH_GRAPH("body", input("sum", INFER_FLOAT32, ""), input("item", INFER_FLOAT32, ""),
                      OP("Add", "sum item", "next"), output("next"), output("next"));
}

TEST(scan_axes_and_directions) {
    expect_output(
        MODEL(17, F32("start", "2", "0 0"), F32("x", "2 3", "1 2 3 4 5 6"),
              OP_WITH("Scan", "start x", "last y", running_sum(), with_int("num_scan_inputs", 1),
                      with_ints("scan_input_axes", "1"), with_ints("scan_input_directions", "1"),
                      with_ints("scan_output_axes", "-1"), with_ints("scan_output_directions", "1")),
              Y),
        INFER_FLOAT32, "2 3", "6 5 3 15 11 6");
    expect_output(
        MODEL(8, I64("lengths", "2", "3 2"), F32("start", "2", "0 0"), F32("x", "2 3", "1 2 3 4 5 6"),
              OP_WITH("Scan", "lengths start x", "last y", running_sum(), with_int("num_scan_inputs", 1)), Y),
        INFER_FLOAT32, "2 3", "1 3 6 4 9 0");
}

// Collects the iteration numbers while they are less than an outer tensor, which no later node reads.
static bytes counting_loop(const char *trips) {
    return MODEL(17, I64("trips", "", trips), I64("one", "", "1"), OP("Add", "one one", "two"),
                 weights("go", INFER_BOOL, "", "1"),
                 OP_WITH("Loop", "trips go", "y",
                         WITH_GRAPH("body", input("i", INFER_INT64, ""), input("c", INFER_BOOL, ""),
                                    OP("Less", "i two", "again"), output("again"), output("i"))),
                 Y);
}

TEST(loop_ends_by_count_or_condition) {
    expect_output(counting_loop("0"), INFER_INT64, "0", "");
    expect_output(counting_loop("2"), INFER_INT64, "2", "0 1");
    expect_output(counting_loop("9"), INFER_INT64, "3", "0 1 2");
}

// LeakyRelu whose alpha is the function's attribute "slope", by default 0.5.
static bytes leaky_function(void) {
    bytes alpha = attribute("alpha", 1, text_field(RT_ATTRIBUTE_REFERENCE, "slope"));
    bytes slope = with_float("slope", 0.5F);
    slope.data[0] = RT_FUNCTION_DEFAULTS << 3 | RT_PB_BYTES;
    return function("Leaky", "x unused", "y",
                    JOIN(slope, field(RT_FUNCTION_NODES, node("LeakyRelu", "x", "y", alpha))));
}

TEST(function_attributes_and_defaults) {
    expect_output(JOIN(MODEL(17, F32("x", "", "-8"), OP("local:Leaky", "x", "half"),
                             OP_WITH("local:Leaky", "half", "y", with_float("slope", 0.25F)), Y),
                       leaky_function()),
                  INFER_FLOAT32, "", "-1");
}

// The types are numbered as in ONNX.
static bytes packed(const char *name, int type, int count, const char *data) {
    return field(RT_GRAPH_INITIALIZERS,
                 JOIN(text_field(RT_TENSOR_NAME, name), number_field(RT_TENSOR_TYPE, type),
                      number_field(RT_TENSOR_DIMS, count), text_field(RT_TENSOR_RAW, data)));
}

static void expect_widened(int type, const char *data, const char *values) {
    expect_output(
        MODEL(25, packed("x", type, 3, data), OP_WITH("Cast", "x", "y", with_int("to", INFER_FLOAT32)), Y),
        INFER_FLOAT32, "3", values);
}

// For each float: 1, the lowest finite value, and a tiny one.
TEST(narrow_weights) {
    expect_widened(16, "\x80\x3f\x7f\xff\x01\x01", "1 -0x1.fep127 0x1.02p-125");
    expect_widened(17, "\x38\xfe\x01", "1 -448 0x1p-9");
    expect_widened(18, "\x40\xff\x01", "1 -240 0x1p-10");
    expect_widened(19, "\x3c\xfb\x01", "1 -57344 0x1p-16");
    expect_widened(20, "\x40\xff\x01", "1 -57344 0x1p-17");
    expect_widened(23, "\xf2\x01", "1 -6 0.5");
    expect_widened(21, "\x87\x0f", "7 8 15");
    expect_widened(22, "\x87\x0f", "7 -8 -1");
    expect_widened(25, "\x39", "1 2 3");
    expect_widened(26, "\x39", "1 -2 -1");
    expect_output(MODEL(21, packed("x", 22, 3, "\x87\x0f"), F32("scale", "2", "2 10"),
                        packed("zero", 22, 2, "\xe1"),
                        OP_WITH("DequantizeLinear", "x scale zero", "y", with_int("axis", 0),
                                with_int("block_size", 2)),
                        Y),
                  INFER_FLOAT32, "3", "12 -18 10");
}

TEST(narrow_weights_go_nowhere_else) {
    expect_refusal(MODEL(21, packed("y", 22, 2, "a"), Y), INFER_UNSUPPORTED, "int4");
    expect_refusal(MODEL(21, packed("y", 22, 3, "a"), Y), INFER_BAD_MODEL, "does not match");
    expect_refusal(MODEL(21, packed("x", 22, 2, "a"), OP("Relu", "x", "y"), Y), INFER_UNSUPPORTED, "int4");
    expect_refusal(MODEL(21, F32("a", "", "1"), packed("x", 22, 2, "a"), OP("Pow", "a x", "y"), Y),
                   INFER_UNSUPPORTED, "int4");
}

// With equal scores, each query averages the values that it sees. The first sees none.
TEST(attention_with_masks_and_lengths) {
    expect_output(MODEL(24, F32("q", "1 1 4 1", "0 0 0 0"), F32("v", "1 1 4 1", "9 2 4 100"),
                        weights("mask", INFER_BOOL, "4", "0 1 1 1"), I64("length", "1", "3"),
                        OP_WITH("Attention", "q q v mask - - length", "y", with_int("is_causal", 1)), Y),
                  INFER_FLOAT32, "1 1 4 1", "0 2 3 3");
}

// Token t averages the values 0 to t, also past the first band of queries.
TEST(attention_over_a_long_sequence) {
    expect_output(MODEL(23, F32("zero", "", "0"), F32("one", "", "1"), F32("n", "", "130"),
                        I64("shape", "4", "1 1 130 1"), I64("picks", "3", "0 63 127"),
                        OP("Range", "zero n one", "range"), OP("Reshape", "range shape", "v"),
                        OP("Mul", "v zero", "q"),
                        OP_WITH("Attention", "q q v", "all", with_int("is_causal", 1)),
                        OP_WITH("Gather", "all picks", "y", with_int("axis", 2)), Y),
                  INFER_FLOAT32, "1 1 3 1", "0 31.5 63.5");
}

static void expect_einsum(const char *equation, const char *inputs, const char *dims, const char *values) {
    expect_output(MODEL(12, I64("m", "2 2", "1 2 3 4"), I64("v", "2", "1 10"), I64("none", "2 0", ""),
                        OP_WITH("Einsum", inputs, "y", with_string("equation", equation)), Y),
                  INFER_INT64, dims, values);
}

TEST(einsum_forms) {
    expect_einsum("ii", "m", "", "5");
    expect_einsum("ba", "m", "2 2", "1 3 2 4");
    expect_einsum("i, ij, jk -> k", "v m m", "2", "157 230");
    expect_einsum("...i,...i", "m v", "2", "21 43");
    expect_einsum("ij->i", "none", "2", "0 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_wrap_and_never_trap),
        cmocka_unit_test(quantized_ops_at_their_limits),
        cmocka_unit_test(quantized_product_takes_parameters_for_each_matrix_of_the_result),
        cmocka_unit_test(large_integers_stay_exact),
        cmocka_unit_test(float16_rounds_to_even),
        cmocka_unit_test(exporters_habits),
        cmocka_unit_test(fourier_transforms_of_a_large_prime_length),
        cmocka_unit_test(older_forms),
        cmocka_unit_test(newer_forms),
        cmocka_unit_test(newer_activations),
        cmocka_unit_test(crop_of_a_single_element),
        cmocka_unit_test(empty_tensors),
        cmocka_unit_test(constants_in_every_form),
        cmocka_unit_test(convolution_across_blocks),
        cmocka_unit_test(scan_axes_and_directions),
        cmocka_unit_test(loop_ends_by_count_or_condition),
        cmocka_unit_test(function_attributes_and_defaults),
        cmocka_unit_test(narrow_weights),
        cmocka_unit_test(narrow_weights_go_nowhere_else),
        cmocka_unit_test(attention_with_masks_and_lengths),
        cmocka_unit_test(attention_over_a_long_sequence),
        cmocka_unit_test(einsum_forms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
