#include "frameworks/pytorch/flat_list.h"

#include "frameworks/lists/op_list.h"
#include "frameworks/pytorch/yaml.h"

#include <string.h>

static void read_list(sp_builder *builder) {
    g_auto(sp_yaml) yaml = {0};
    g_autoptr(GPtrArray) names = sp_yaml_texts(&yaml, sp_yaml_load(&yaml, builder), "the file");
    for (unsigned i = 0; i < names->len; i++)
        sp_builder_add_use(builder, "", names->pdata[i], 0);
}

// Text that is not such a list is left to the reader of pasted names.
static bool detect(const uint8_t *data, size_t size) {
    if (!strstr((const char *)data, "::"))
        return false;
    sp_builder builder = sp_builder_begin("", &sp_pytorch_list_format, data, size);
    read_list(&builder);
    g_autoptr(sp_model) model = sp_builder_finish(&builder, NULL);
    for (unsigned i = 0; model && i < model->uses->len; i++) {
        const sp_use *use = model->uses->pdata[i];
        if (!strstr(use->op, "::") || !sp_is_op_name(use->op))
            return false;
    }
    return model && model->uses->len > 0;
}

const sp_model_format sp_pytorch_list_format = {
    .name = "op-list",
    .is_text = true,
    .is_list = true,
    .detection = SP_BY_KEYWORD,
    .detect = detect,
    .read = read_list,
};
