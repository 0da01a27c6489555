// ONNX's conformance cases declare the type of each output. With those declarations hidden, inference must
// find the same types.
#include "frameworks/onnx/proto.h"
#include "tests/frameworks/models.h"

#include <glob.h>

enum { UNUSED_GRAPH_FIELD = 14 };

static void hide_declared_types(uint8_t *data, size_t size) {
    rt_pb_cursor model = rt_pb_open(data, size);
    rt_pb_field graph, field;
    assert_true(rt_pb_find(&model, ONNX_MODEL_GRAPH, &graph));
    for (const uint8_t *tag = graph.bytes.at; rt_pb_next(&graph.bytes, &field); tag = graph.bytes.at)
        if (field.number == ONNX_GRAPH_OUTPUT || field.number == ONNX_GRAPH_VALUE_INFO)
            data[tag - data] = UNUSED_GRAPH_FIELD << 3 | RT_PB_BYTES;
}

static void compare_types(const char *path, unsigned *tensors, unsigned *unknown) {
    g_autofree uint8_t *data = NULL;
    size_t size;
    assert_true(g_file_get_contents(path, (char **)&data, &size, NULL));
    g_autoptr(sp_model) declared = sp_model_parse(sp_list_formats(), path, data, size, NULL);
    hide_declared_types(data, size);
    g_autoptr(sp_model) inferred = sp_model_parse(sp_list_formats(), path, data, size, NULL);
    for (guint i = 0; i < declared->uses->len; i++) {
        const sp_use *expected = declared->uses->pdata[i], *use = inferred->uses->pdata[i];
        for (size_t j = 0; j < use->output_count; j++) {
            if (!use->outputs[j] || expected->outputs[j]->types == SP_TYPES_UNKNOWN)
                continue;
            ++*tensors;
            if (use->outputs[j]->types == SP_TYPES_UNKNOWN)
                ++*unknown;
            else if (use->outputs[j]->types != expected->outputs[j]->types)
                fail_msg("%s: wrong type for output %zu of %s", path, j, use->op);
        }
    }
}

static void inferred_types_are_never_wrong_and_rarely_unknown(G_GNUC_UNUSED void **state) {
    glob_t found;
    if (glob("/usr/share/libonnx-testdata/*/*/*/model.onnx", 0, NULL, &found) != 0)
        skip();
    unsigned tensors = 0, unknown = 0;
    for (size_t i = 0; i < found.gl_pathc; i++)
        compare_types(found.gl_pathv[i], &tensors, &unknown);
    globfree(&found);
    assert_true(tensors > 1000);
    assert_in_range(unknown, 0, 4); // The outputs of Gradient, a training op.
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(inferred_types_are_never_wrong_and_rarely_unknown)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
