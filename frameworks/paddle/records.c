// Reads the four record files that `opt --record_tailoring_info=true` writes. They describe the program
// after optimization, with the kernel chosen for each op.
#include "frameworks/paddle/formats.h"
#include "reducer/plan/models/lines.h"

#include <string.h>

const char *const sp_paddle_lite_file_names[SP_PADDLE_LITE_FILES + 1] = {
    ".tailored_ops_list", ".tailored_ops_source_list", ".tailored_kernels_list",
    ".tailored_kernels_source_list", NULL};

enum { KERNEL_OP, KERNEL_PRECISION = 2, KERNEL_FIELDS = 5 };

static const struct {
    const char *name;
    sp_type type;
} precisions[] = {
    {"kFloat", SP_TYPE_FLOAT32}, {"kFP16", SP_TYPE_FLOAT16}, {"kFP64", SP_TYPE_FLOAT64},
    {"kInt8", SP_TYPE_INT8},     {"kUInt8", SP_TYPE_UINT8},  {"kInt16", SP_TYPE_INT16},
    {"kInt32", SP_TYPE_INT32},   {"kInt64", SP_TYPE_INT64},  {"kBool", SP_TYPE_BOOL},
};

sp_type sp_paddle_precision_type(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(precisions); i++)
        if (g_str_equal(precisions[i].name, name))
            return precisions[i].type;
    return SP_TYPE_UNKNOWN;
}

static void read_entries(sp_builder *builder, const char *text, GPtrArray *entries) {
    g_auto(sp_lines) lines = sp_lines_open(builder, text);
    while (sp_lines_next(&lines) && sp_builder_check_use_count(builder, entries->len + 1)) {
        g_auto(GStrv) words = g_strsplit_set(lines.line, " \t", 64);
        g_autofree char *entry = g_strjoinv("", words);
        g_ptr_array_add(entries, (void *)sp_builder_name(builder, entry, strlen(entry)));
    }
}

const char *sp_paddle_add_kernel(sp_builder *builder, const char *kernel) {
    g_auto(GStrv) fields = g_strsplit(kernel, ",", KERNEL_FIELDS + 1);
    if (g_strv_length(fields) != KERNEL_FIELDS) {
        sp_builder_fail(builder,
                        ".tailored_kernels_list has '%s' where op,target,precision,layout,alias belongs",
                        kernel);
        return NULL;
    }
    sp_use *use = sp_builder_add_use(builder, "", fields[KERNEL_OP], 0);
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    g_ptr_array_add(inputs, sp_builder_add_tensor(
                                builder, SP_TYPE_BIT(sp_paddle_precision_type(fields[KERNEL_PRECISION]))));
    sp_builder_connect(builder, use, inputs, outputs);
    return use->op;
}

static void free_records(void *data) {
    sp_paddle_records *records = data;
    g_ptr_array_unref(records->ops);
    g_ptr_array_unref(records->op_sources);
    g_ptr_array_unref(records->kernels);
    g_ptr_array_unref(records->kernel_sources);
    g_free(records);
}

sp_paddle_records *sp_paddle_add_records(sp_builder *builder) {
    sp_paddle_records *records = g_new(sp_paddle_records, 1);
    *records = (sp_paddle_records){.ops = g_ptr_array_new(),
                                   .op_sources = g_ptr_array_new(),
                                   .kernels = g_ptr_array_new(),
                                   .kernel_sources = g_ptr_array_new()};
    builder->model->extra = records;
    builder->model->free_extra = free_records;
    return records;
}

static void read_model(sp_builder *builder) {
    sp_paddle_records *records = sp_paddle_add_records(builder);
    read_entries(builder, builder->texts[0], records->ops);
    read_entries(builder, builder->texts[1], records->op_sources);
    read_entries(builder, builder->texts[2], records->kernels);
    read_entries(builder, builder->texts[3], records->kernel_sources);
    if (records->kernels->len != records->kernel_sources->len)
        sp_builder_fail(builder,
                        ".tailored_kernels_list has %u lines and .tailored_kernels_source_list %u, but they "
                        "pair up line by line; were repeated lines removed?",
                        records->kernels->len, records->kernel_sources->len);
    if (!records->ops->len || !records->op_sources->len)
        sp_builder_fail(builder, "%s is empty", sp_paddle_lite_file_names[records->ops->len ? 1 : 0]);

    g_autoptr(GHashTable) with_kernel = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < records->kernels->len && sp_builder_ok(builder); i++)
        g_hash_table_add(with_kernel, (void *)sp_paddle_add_kernel(builder, records->kernels->pdata[i]));
    for (guint i = 0; i < records->ops->len && sp_builder_ok(builder); i++)
        if (!g_hash_table_contains(with_kernel, records->ops->pdata[i]))
            sp_builder_add_use(builder, "", records->ops->pdata[i], 0);
}

const sp_model_format sp_paddle_records_format = {
    .name = "paddle-lite",
    .read = read_model,
    .file_names = sp_paddle_lite_file_names,
    .stands_for = (const char *const[]){".pdmodel", ".nb", NULL}, // The program, before and after `opt`.
};
