#include "frameworks/ncnn/param.h"
#include "frameworks/paddle/formats.h"
#include "tests/frameworks/models.h"

static void lists_are_read_as_people_have_them(G_GNUC_UNUSED void **state) {
    static const char *const lists[] = {
        "Add\nConv\ncom.microsoft:Gelu\n",
        "Add,Conv,com.microsoft:Gelu",
        "\uFEFFOps of my model:\r\n\r\n  Add ,\tConv,\r\ncom.microsoft:Gelu  # fused; 2 uses\r\n",
        "---\nops:\n  - \"Add\"\n  - ai.onnx:Conv\n  - 'com.microsoft:Gelu'\n...\n",
        "['Add', 'Conv',\n 'com.microsoft:Gelu']",
        "```yaml\n- Add\n- Conv\n- com.microsoft:Gelu\n```\n",
        "{'Add', 'Conv', 'com.microsoft:Gelu'}",
        "ops: [Add, Conv, com.microsoft:Gelu]",
        "Add;Conv;com.microsoft:Gelu",
        "•\u00A0Add\r• Conv\r• com.microsoft:Gelu",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        assert_uses(parse_text(lists[i], NULL), "Add Conv com.microsoft:Gelu");
    g_autoptr(sp_model) torch = parse_text("- aten::add.Tensor\n", NULL);
    assert_string_equal(((sp_use *)torch->uses->pdata[0])->name, "aten::add.Tensor");
}

static void doubtful_text_is_refused_with_its_line(G_GNUC_UNUSED void **state) {
    assert_refused(parse_text, "Add\n\nsee also Conv\n",
                   "model: line 3: 'see also Conv' is not an op's name");
    assert_refused(parse_text, "Add: [int8]\nConv: [int8]\n", "line 2");
    assert_refused(parse_text, "# nothing\n", "names no op");
    assert_refused(parse_text, "ai.onnx;17;Add\nConv,Relu\n", "line 2: expected DOMAIN;OPSET");
    assert_refused(parse_text, "ai.onnx;x;Add\n", "'x' is not an opset");
    assert_refused(parse_text, "ai.onnx;17;Add Conv\n", "'Add Conv' is not an op's name");
    assert_refused(parse_text, "ai.onnx;17;Add{\"inputs\": ", "not valid JSON");
    assert_refused(parse_text, "ai.onnx;17;Add{\"inputs\": {\"0\": [\"flaot\"]}}", "'flaot' is not one of");
    assert_refused(parse_text, "!all_ops\n", "no directive");
    assert_refused(parse_text, "version https://git-lfs.github.com/spec/v1\n", "git lfs pull");
}

static void a_config_keeps_its_types(G_GNUC_UNUSED void **state) {
#define CAST_TYPES "{\"inputs\": {\"0\": [\"float\", \"bool\"]}, \"outputs\": {\"0\": [\"MLFloat16\"]}}"
    const char *text = "ai.onnx; 11, 13 ;Cast" CAST_TYPES
                       ", Abs\nai.onnx;11;OneHot{\"custom\": [[\"int64_t\", \"float\", \"int32_t\"]]}";
    g_autoptr(sp_model) model = parse_text(text, NULL);
    const sp_use *cast = model->uses->pdata[0], *one_hot = model->uses->pdata[4];
    assert_int_equal(sp_use_input_types(cast, 0), SP_TYPE_BIT(SP_TYPE_FLOAT32) | SP_TYPE_BIT(SP_TYPE_BOOL));
    assert_int_equal(sp_use_input_types(cast, 1), SP_TYPES_UNKNOWN);
    assert_int_equal(sp_use_input_types(one_hot, 1), SP_TYPE_BIT(SP_TYPE_INT32));
    assert_int_equal(sp_use_input_types(one_hot, 2), SP_TYPE_BIT(SP_TYPE_FLOAT32));
    assert_uses(g_steal_pointer(&model), "Cast-11>float16 Abs-11 Cast-13>float16 Abs-13 OneHot-11");
}

static void a_config_has_directives(G_GNUC_UNUSED void **state) {
#define ALL_OPS "!no_ops_specified_means_all_ops_are_required\n"
    g_autoptr(sp_model) all = parse_text(ALL_OPS "!globally_allowed_types;float, int8_t\n", NULL);
    assert_true(all->needs_all_ops);
    assert_int_equal(all->allowed_types, SP_TYPE_BIT(SP_TYPE_FLOAT32) | SP_TYPE_BIT(SP_TYPE_INT8));
    g_autoptr(sp_model) some = parse_text(ALL_OPS "ai.onnx;17;Add\n", NULL);
    assert_false(some->needs_all_ops);
}

static void ncnn_layers_keep_their_keys(G_GNUC_UNUSED void **state) {
#define LAYERS                                                                                               \
    "Input in 0 1 data\r\nConvolution  9=2 1 1 data 8=1 0=4 -23309=1,5 9=3\r\nInnerProduct fc 1 1 8=1 out "  \
    "8=2\r\n"
    g_autoptr(sp_model) model = parse_text("7767517\r\n3 3\r\n" LAYERS, NULL);
    const sp_use *convolution = model->uses->pdata[1], *product = model->uses->pdata[2];
    assert_true(sp_use_has_tag(convolution, "activation 3") &&
                !sp_use_has_tag(convolution, SP_NCNN_TAG_INT8));
    assert_true(sp_use_has_tag(product, "activation 0") && sp_use_has_tag(product, SP_NCNN_TAG_INT8));
    assert_uses(g_steal_pointer(&model), "Input Convolution InnerProduct");
    assert_uses(parse_text("7767517\n2 3\n" LAYERS, NULL), "Input Convolution");
    assert_refused(parse_text, "7767517\n4 3\n" LAYERS, "3 layers where its header says 4");
    assert_refused(parse_text, "7767517\n1 1\nInput in 0 2 data\n", "line 3");
}

static void every_block_of_a_paddle_program_counts(G_GNUC_UNUSED void **state) {
    g_autoptr(sp_model) model =
        parse_protobuf("1{1=0 2=0 3{1'x' 2{1=7 3{1{1=21}}}} 3{1'b' 2{1=7 3{1{1=5}}}} 4{1{1'Bias' 2'b'} "
                       "1{1'Input' 2'x'} 2{1'Out' 2'b'} 3'conv2d'}}"
                       "1{1=1 2=0 3{1'c' 2{1=7 3{1{1=0}}}} 4{1{1'X' 2'b'} 2{1'Out' 2'c'} 3'less_than'}}",
                       NULL);
    assert_int_equal(sp_use_types(model->uses->pdata[0]), SP_TYPE_BIT(SP_TYPE_INT8));
    assert_uses(g_steal_pointer(&model), "conv2d>float32 less_than>bool");
}

static void paddle_lite_records_stay_paired(G_GNUC_UNUSED void **state) {
    const char *texts[] = {"conv2d\nfeed\n", "conv_op.cc\nfeed_op.cc\n",
                           "conv2d,kARM,kFloat,kNCHW,def\r\nconv2d, kARM, kInt8, kNCHW, int8_out\r\n",
                           "conv_compute.cc\nconv_compute.cc\n\n"};
    g_autoptr(sp_model) model = sp_model_parse_files(&sp_paddle_records_format, "records", texts, NULL);
    const sp_paddle_records *records = model->extra;
    assert_string_equal(records->kernels->pdata[1], "conv2d,kARM,kInt8,kNCHW,int8_out");
    assert_int_equal(records->kernel_sources->len, 2);
    assert_int_equal(sp_use_types(model->uses->pdata[1]), SP_TYPE_BIT(SP_TYPE_INT8));
    assert_uses(g_steal_pointer(&model), "conv2d conv2d feed");

    g_autoptr(GError) error = NULL;
    texts[3] = "conv_compute.cc\n";
    assert_null(sp_model_parse_files(&sp_paddle_records_format, "records", texts, &error));
    assert_non_null(strstr(error->message, "pair up line by line"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_are_read_as_people_have_them),
        cmocka_unit_test(doubtful_text_is_refused_with_its_line),
        cmocka_unit_test(a_config_keeps_its_types),
        cmocka_unit_test(a_config_has_directives),
        cmocka_unit_test(ncnn_layers_keep_their_keys),
        cmocka_unit_test(every_block_of_a_paddle_program_counts),
        cmocka_unit_test(paddle_lite_records_stay_paired),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
