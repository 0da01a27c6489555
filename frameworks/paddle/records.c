// Reads the four record files that `opt --record_tailoring_info=true` writes. They describe the program
// after optimization, with the kernel chosen for each op.
#include "reducer/plan/models/lines.h"
#include "reducer/plan/models/readers.h"

#include <string.h>

const char *const sp_paddle_lite_file_names[SP_PADDLE_LITE_FILES] = {
    ".tailored_ops_list", ".tailored_ops_source_list", ".tailored_kernels_list",
    ".tailored_kernels_source_list"};

enum { KERNEL_OP, KERNEL_PRECISION = 2, KERNEL_FIELDS = 5 };

static const struct {
    const char *name;
    sp_type type;
} precisions[] = {
    {"kFloat", SP_TYPE_FLOAT32}, {"kFP16", SP_TYPE_FLOAT16}, {"kFP64", SP_TYPE_FLOAT64},
    {"kInt8", SP_TYPE_INT8},     {"kUInt8", SP_TYPE_UINT8},  {"kInt16", SP_TYPE_INT16},
    {"kInt32", SP_TYPE_INT32},   {"kInt64", SP_TYPE_INT64},  {"kBool", SP_TYPE_BOOL},
};

static sp_type precision_type(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(precisions); i++)
        if (g_str_equal(precisions[i].name, name))
            return precisions[i].type;
    return SP_TYPE_UNKNOWN;
}

static GPtrArray *read_entries(sp_builder *builder, const char *text) {
    GPtrArray *entries = g_ptr_array_new();
    g_auto(sp_lines) lines = sp_lines_open(builder, text);
    while (sp_lines_next(&lines) && sp_builder_check_node_count(builder, entries->len + 1)) {
        g_auto(GStrv) words = g_strsplit_set(lines.line, " \t", 64);
        g_autofree char *entry = g_strjoinv("", words);
        g_ptr_array_add(entries, (void *)sp_builder_name(builder, entry, strlen(entry)));
    }
    return entries;
}

// `kernel` is "op,target,precision,layout,alias". Returns the op.
static const char *add_kernel(sp_builder *builder, const char *kernel) {
    g_auto(GStrv) fields = g_strsplit(kernel, ",", KERNEL_FIELDS + 1);
    if (g_strv_length(fields) != KERNEL_FIELDS) {
        sp_builder_fail(builder,
                        ".tailored_kernels_list has '%s' where op,target,precision,layout,alias belongs",
                        kernel);
        return NULL;
    }
    sp_node *node = sp_builder_add_node(builder, "", fields[KERNEL_OP], 0);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    g_ptr_array_add(
        inputs, sp_builder_add_value(builder, sp_types_from_onnx(precision_type(fields[KERNEL_PRECISION]))));
    sp_builder_connect(builder, node, inputs, outputs);
    return node->op;
}

sp_model *sp_paddle_lite_parse(const char *path, const char *const texts[SP_PADDLE_LITE_FILES],
                               GError **error) {
    sp_builder builder = sp_builder_begin(path, SP_MODEL_PADDLE_LITE, NULL, 0);
    sp_paddle_records *records = &builder.model->records;
    records->ops = read_entries(&builder, texts[0]);
    records->op_sources = read_entries(&builder, texts[1]);
    records->kernels = read_entries(&builder, texts[2]);
    records->kernel_sources = read_entries(&builder, texts[3]);
    if (records->kernels->len != records->kernel_sources->len)
        sp_builder_fail(&builder,
                        ".tailored_kernels_list has %u lines and .tailored_kernels_source_list %u, but they "
                        "pair up line by line; were repeated lines removed?",
                        records->kernels->len, records->kernel_sources->len);
    if (!records->ops->len || !records->op_sources->len)
        sp_builder_fail(&builder, "%s is empty", sp_paddle_lite_file_names[records->ops->len ? 1 : 0]);

    g_autoptr(GHashTable) with_kernel = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < records->kernels->len && sp_builder_ok(&builder); i++)
        g_hash_table_add(with_kernel, (void *)add_kernel(&builder, records->kernels->pdata[i]));
    for (guint i = 0; i < records->ops->len && sp_builder_ok(&builder); i++)
        if (!g_hash_table_contains(with_kernel, records->ops->pdata[i]))
            sp_builder_add_node(&builder, "", records->ops->pdata[i], 0);
    return sp_builder_finish(&builder, error);
}
