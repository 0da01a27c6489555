#include "reducer/plan/models/model.h"

#include <string.h>

void sp_model_free(sp_model *model) {
    if (!model)
        return;
    if (model->extra)
        model->free_extra(model->extra);
    g_ptr_array_unref(model->uses);
    g_slist_free(model->tags);
    g_ptr_array_unref(model->tensors);
    g_string_chunk_free(model->strings);
    g_free(model);
}

bool sp_model_has_tag(const sp_model *model, const char *tag) {
    return g_slist_find_custom(model->tags, tag, (GCompareFunc)strcmp);
}

bool sp_use_has_tag(const sp_use *use, const char *tag) {
    return g_slist_find_custom(use->tags, tag, (GCompareFunc)strcmp);
}

static sp_type_set tensor_types(const sp_use *use, sp_tensor *const *tensors, size_t count, size_t index) {
    if (index < count && tensors[index])
        return tensors[index]->types;
    return use->lists_all_tensors ? 0 : SP_TYPES_UNKNOWN;
}

sp_type_set sp_use_input_types(const sp_use *use, size_t index) {
    return tensor_types(use, use->inputs, use->input_count, index);
}

sp_type_set sp_use_output_types(const sp_use *use, size_t index) {
    return tensor_types(use, use->outputs, use->output_count, index);
}

sp_type_set sp_use_types(const sp_use *use) {
    sp_type_set types = use->data_input < 0 ? 0 : sp_use_input_types(use, (size_t)use->data_input);
    if (!types)
        types = sp_use_output_types(use, 0);
    return types ? types : SP_TYPES_UNKNOWN;
}

sp_type_set sp_model_op_types(const sp_model_op *op) {
    sp_type_set types = 0;
    for (guint i = 0; i < op->uses->len; i++)
        types |= sp_use_types(op->uses->pdata[i]);
    return types;
}
