#include "frameworks/grammar.h"

#include "frameworks/lists/patterns.h"
#include "frameworks/onnx/onnx.h"
#include "frameworks/onnxruntime/formats.h"

static void add_model(cJSON *models, const char *name, const char *pattern) {
    cJSON *model = cJSON_CreateObject();
    cJSON_AddItemToArray(models, model);
    cJSON_AddStringToObject(model, "name", name);
    cJSON_AddStringToObject(model, "pattern", pattern);
}

cJSON *sp_list_grammar(void) {
    g_autoptr(GString) types = g_string_new("^(" SP_GRAMMAR_RARE_TYPES);
    for (sp_type type = 0; type < (sp_type)SP_MAX_TYPES; type++)
        if (sp_ort_type_name(type))
            g_string_append_printf(types, "|%s", sp_ort_type_name(type));
    g_string_append(types, ")$");
    g_auto(GStrv) ops = sp_onnx_op_names();

    cJSON *grammar = cJSON_CreateObject();
    cJSON_AddStringToObject(grammar, "defaultDomain", SP_ONNX_DOMAIN);
    cJSON_AddItemToObject(grammar, "wellKnownOps",
                          cJSON_CreateStringArray((const char *const *)ops, (int)g_strv_length(ops)));
    cJSON *models = cJSON_AddArrayToObject(grammar, "models");
    add_model(models, "an ncnn .param", SP_GRAMMAR_NCNN_LINE);
    add_model(models, "the YAML of PyTorch's tracer", SP_GRAMMAR_TRACER_LINE);
    cJSON_AddStringToObject(grammar, "modelPath", SP_GRAMMAR_MODEL_PATH);
    cJSON_AddStringToObject(grammar, "configLine", SP_GRAMMAR_CONFIG_LINE("[^\\S\\r\\n]*", "[^#;\\r\\n]*"));
    cJSON_AddStringToObject(grammar, "notProse", SP_GRAMMAR_NOT_PROSE);
    cJSON_AddStringToObject(grammar, "typeName", types->str);
    return grammar;
}
