#include "frameworks/onnx/onnx.h"
#include "tests/frameworks/models.h"

#define MODEL(opset, graph) "1=8 7{" graph "} 8{2=" #opset "} "
#define INPUT(name, type) "11{1'" name "' 2{1{1=" #type "}}} "
#define OUTPUT(name) "12{1'" name "'} "
#define NODE(op, fields) "1{4'" op "' " fields "} "
#define CAST(from, to, type) NODE("Cast", "1'" from "' 2'" to "' 5{1'to' 3=" #type "}")

static void nodes_out_of_order_get_types(G_GNUC_UNUSED void **state) {
    const char *text = MODEL(13, NODE("Relu", "1'half' 2'y'") CAST("x", "half", 10) INPUT("x", 1));
    assert_uses(parse_protobuf(text, NULL), "Cast-13>float16 Relu-13>float16");
}

static void an_unknown_op_gives_unknown_types_until_one_is_declared(G_GNUC_UNUSED void **state) {
    const char *text = MODEL(13, NODE("Relu", "7'mine' 1'x' 2'a'") NODE("Abs", "7'ai.onnx' 1'a' 2'b'")
                                     NODE("Neg", "1'b' 2'c'") NODE("Exp", "1'c' 2'd'")
                                         INPUT("x", 1) "13{1'c' 2{1{1=11}}}") "8{1'mine' 2=2}";
    assert_uses(parse_protobuf(text, NULL), "mine:Relu-2>? Abs-13>? Neg-13>float64 Exp-13>float64");
}

static void rules_follow_the_opset(G_GNUC_UNUSED void **state) {
#define DROPOUT NODE("Dropout", "1'x' 2'y' 2'mask'") INPUT("x", 11)
    assert_uses(parse_protobuf(MODEL(7, DROPOUT), NULL), "Dropout-7>float64,float64");
    assert_uses(parse_protobuf(MODEL(10, DROPOUT), NULL), "Dropout-10>float64,bool");
}

static void quantized_types_come_from_attribute_or_zero_point(G_GNUC_UNUSED void **state) {
    const char *text =
        MODEL(21, NODE("QuantizeLinear", "1'x' 1'x' 2'a'")
                      NODE("QuantizeLinear", "1'x' 1'x' 1'zero' 2'b' 5{1'output_dtype' 3=0}")
                          NODE("QuantizeLinear", "1'x' 1'x' 1'' 2'c' 5{1'output_dtype' 3=22}")
                              NODE("DequantizeLinear", "1'c' 1'x' 2'd'") INPUT("x", 10) "5{2=3 8'zero'}");
    assert_uses(
        parse_protobuf(text, NULL),
        "QuantizeLinear-21>uint8 QuantizeLinear-21>int8 QuantizeLinear-21>int4 DequantizeLinear-21>float16");
}

static void a_loop_passes_types_through_its_body(G_GNUC_UNUSED void **state) {
#define BODY                                                                                                 \
    NODE("Neg", "1'v' 2'next'")                                                                              \
    NODE("Abs", "1'i' 2'each'") "11{1'i'} 11{1'go'} 11{1'v'}" OUTPUT("go") OUTPUT("next") OUTPUT("each")
    const char *text =
        MODEL(16, NODE("Loop", "1'' 1'' 1'x' 2'last' 2'all' 5{1'body' 6{" BODY "}}") INPUT("x", 3));
    assert_uses(parse_protobuf(text, NULL), "Loop-16>int8,int64 Neg-16>int8 Abs-16>int64");
}

static void a_function_takes_types_and_attributes_from_each_call(G_GNUC_UNUSED void **state) {
    const char *text = MODEL(17, NODE("To", "7'local' 1'x' 2'a' 5{1'type' 3=6}")
                                     NODE("To", "7'local' 1'a' 2'b'") NODE("Abs", "1'b' 2'c'")
                                         INPUT("x", 1)) "25{1'To' 10'local' 4'in' 5'out' 11{1'type' 3=11} "
                                                        "7{4'Cast' 1'in' 2'out' 5{1'to' 21'type'}}}"
                                                        "25{1'To' 10'local' 13'other overload' 7{4'Cos'}}";
    assert_uses(parse_protobuf(text, NULL), "Cast-17>int32 Cast-17>float64 Abs-17>float64");
}

static void external_weights_are_typed_and_not_read(G_GNUC_UNUSED void **state) {
    g_autoptr(sp_model) model =
        parse_protobuf(MODEL(17, NODE("MatMul", "1'x' 1'w' 2'a'") NODE("Add", "1'a' 1'a' 2'y'") INPUT("x", 1)
                                     OUTPUT("y") "5{1=3 1=5 2=1 8'w' 13{1'location' 2'absent.bin'} 14=1}"),
                       NULL);
    assert_int_equal(sp_use_input_types(model->uses->pdata[0], 1), SP_TYPE_BIT(SP_TYPE_FLOAT32));
    assert_int_equal(sp_use_input_types(model->uses->pdata[1], 2), 0);
    assert_true(sp_model_has_tag(model, SP_TAG_EXTERNAL_WEIGHTS));
}

// Spending them all would take seconds.
static sp_model *parse_with_few_steps_left(const char *text, GError **error) {
    g_autoptr(GString) bytes = encode_fields(&text);
    sp_builder builder = sp_builder_begin("model", &sp_onnx_format, (const uint8_t *)bytes->str, bytes->len);
    builder.steps = SP_MODEL_MAX_STEPS - 1000000;
    sp_onnx_format.read(&builder);
    return sp_builder_finish(&builder, error);
}

static void endless_and_explosive_functions_are_refused(G_GNUC_UNUSED void **state) {
    assert_refused(parse_protobuf, MODEL(17, NODE("F", "")) "25{1'F' 7{4'F'}}", "limit of 64 levels");
    g_autoptr(GString) text = g_string_new(MODEL(17, NODE("F0", "")));
    for (int i = 0; i < 40; i++)
        g_string_append_printf(text, "25{1'F%d' 7{4'F%d'} 7{4'F%d'}}", i, i + 1, i + 1);
    assert_refused(parse_with_few_steps_left, text->str, "reading steps");
}

static void a_model_cut_anywhere_is_refused(G_GNUC_UNUSED void **state) {
    g_autofree char *data = NULL;
    size_t size;
    assert_true(g_file_get_contents(TESTS_DIR "/models/control_flow/model.onnx", &data, &size, NULL));
    for (size_t cut = 0; cut < size; cut++)
        assert_null(sp_model_parse(sp_list_formats(), "model", (const uint8_t *)data, cut, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_out_of_order_get_types),
        cmocka_unit_test(an_unknown_op_gives_unknown_types_until_one_is_declared),
        cmocka_unit_test(rules_follow_the_opset),
        cmocka_unit_test(quantized_types_come_from_attribute_or_zero_point),
        cmocka_unit_test(a_loop_passes_types_through_its_body),
        cmocka_unit_test(a_function_takes_types_and_attributes_from_each_call),
        cmocka_unit_test(external_weights_are_typed_and_not_read),
        cmocka_unit_test(endless_and_explosive_functions_are_refused),
        cmocka_unit_test(a_model_cut_anywhere_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
