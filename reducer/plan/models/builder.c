#include "reducer/plan/models/builder.h"

#include "support/error.h"

#include <string.h>

static void free_use(void *data) {
    sp_use *use = data;
    g_free(use->inputs);
    g_free(use->outputs);
    g_slist_free(use->tags);
    g_free(use);
}

sp_builder sp_builder_begin(const char *path, const sp_model_format *format, const uint8_t *data,
                            size_t size) {
    sp_model *model = g_new0(sp_model, 1);
    model->format = format;
    model->uses = g_ptr_array_new_with_free_func(free_use);
    model->tensors = g_ptr_array_new_with_free_func(g_free);
    model->strings = g_string_chunk_new(4096);
    model->path = g_string_chunk_insert(model->strings, path);
    return (sp_builder){.model = model, .data = data, .size = size};
}

sp_model *sp_builder_finish(sp_builder *builder, GError **error) {
    if (builder->error) {
        g_propagate_error(error, g_steal_pointer(&builder->error));
        g_clear_pointer(&builder->model, sp_model_free);
    }
    return g_steal_pointer(&builder->model);
}

void sp_builder_fail(sp_builder *builder, const char *format, ...) {
    if (builder->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    builder->error = g_error_new_valist(SP_ERROR, 0, format, arguments);
    va_end(arguments);
    g_prefix_error(&builder->error, "%s: ", builder->model->path);
}

void sp_builder_fail_at(sp_builder *builder, size_t offset) {
    sp_builder_fail(builder, "the model is damaged at byte %zu of %zu; was the copy cut short?", offset,
                    builder->size);
}

static bool check_limit(sp_builder *builder, uint64_t count, int limit, const char *what) {
    if (count > (uint64_t)limit)
        sp_builder_fail(builder, "the model is past the limit of %d %s", limit, what);
    return sp_builder_ok(builder);
}

bool sp_builder_spend(sp_builder *builder, uint64_t steps) {
    builder->steps += steps;
    return check_limit(builder, builder->steps, SP_MODEL_MAX_STEPS, "reading steps");
}

bool sp_builder_check_use_count(sp_builder *builder, size_t count) {
    return check_limit(builder, count, SP_MODEL_MAX_USES, "nodes");
}

bool sp_builder_check_depth(sp_builder *builder, int depth) {
    return check_limit(builder, (uint64_t)depth, SP_MODEL_MAX_DEPTH,
                       "levels of subgraphs and function calls");
}

const char *sp_builder_name(sp_builder *builder, const void *text, size_t size) {
    bool fits = check_limit(builder, size, SP_MODEL_MAX_NAME, "bytes in a name") &&
                sp_builder_spend(builder, 4 + size / 8);
    g_autofree char *name = fits && size ? g_strndup(text, size) : g_strdup("");
    return g_string_chunk_insert_const(builder->model->strings, name);
}

sp_use *sp_builder_add_use(sp_builder *builder, const char *domain, const char *name, int version) {
    sp_use *use = g_new0(sp_use, 1);
    g_ptr_array_add(builder->model->uses, use);
    sp_builder_check_use_count(builder, builder->model->uses->len);
    if (!*name)
        sp_builder_fail(builder, "node %u of the model names no op", builder->model->uses->len);
    g_autofree char *op = g_strconcat(domain, *domain ? ":" : "", name, NULL);
    use->op = sp_builder_name(builder, op, strlen(op));
    use->domain = sp_builder_name(builder, domain, strlen(domain));
    use->name = sp_builder_name(builder, name, strlen(name));
    use->version = MAX(version, 0);
    return use;
}

sp_tensor *sp_builder_add_tensor(sp_builder *builder, sp_type_set types) {
    sp_tensor *tensor = g_new(sp_tensor, 1);
    tensor->types = types;
    g_ptr_array_add(builder->model->tensors, tensor);
    check_limit(builder, builder->model->tensors->len, SP_MODEL_MAX_TENSORS, "tensors");
    return tensor;
}

void sp_builder_connect(sp_builder *builder, sp_use *use, const GPtrArray *inputs, const GPtrArray *outputs) {
    sp_builder_spend(builder, inputs->len + outputs->len);
    use->input_count = inputs->len;
    use->inputs = g_memdup2(inputs->pdata, inputs->len * sizeof(sp_tensor *));
    use->output_count = outputs->len;
    use->outputs = g_memdup2(outputs->pdata, outputs->len * sizeof(sp_tensor *));
}

static void add_tag(sp_builder *builder, GSList **tags, const char *tag) {
    char *copy = (char *)sp_builder_name(builder, tag, strlen(tag));
    if (!g_slist_find(*tags, copy))
        *tags = g_slist_prepend(*tags, copy);
}

void sp_builder_tag_model(sp_builder *builder, const char *tag) {
    add_tag(builder, &builder->model->tags, tag);
}

void sp_builder_tag_use(sp_builder *builder, sp_use *use, const char *tag) {
    add_tag(builder, &use->tags, tag);
}
