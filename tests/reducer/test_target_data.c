// The targets' tables are data that no compiler checks, and a slip in one silently keeps too little.
#include "reducer/plan/closure.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void check_type_names(const cJSON *names) {
    const cJSON *name;
    cJSON_ArrayForEach(name, names) {
        if (!g_str_equal(name->valuestring, "unknown") && !sp_type_from_name(name->valuestring))
            fail_msg("%s is not a type", name->valuestring);
    }
}

static void rules_have_known_keys_and_types(void **state) {
    (void)state;
    static const char *const keys[] = {
        "name",  "only",     "when",         "from_opset", "if_types", "if_types_besides", "uses", "widens",
        "types", "types_of", "second_types", "adds",       NULL};
    static const char *const type_keys[] = {"if_types", "if_types_besides", "types", "second_types"};
    static const char *const tags[] = {"basic", "extended", "all", "NCHWc", "aarch64", NULL};
    g_autoptr(cJSON) table = sp_data_table("frameworks/onnxruntime/optimizer.json");
    const cJSON *rule, *tag;
    cJSON_ArrayForEach(rule, cJSON_GetObjectItem(table, "rules")) {
        assert_true(sp_json_check_keys(rule, keys, NULL));
        for (size_t i = 0; i < G_N_ELEMENTS(type_keys); i++)
            check_type_names(sp_data_get(table, rule, type_keys[i]));
        cJSON_ArrayForEach(tag, cJSON_GetObjectItem(rule, "only")) {
            assert_true(g_strv_contains(tags, tag->valuestring));
        }
    }
}

static void ncnn_rules_name_only_layers(void **state) {
    (void)state;
    g_autoptr(cJSON) table = sp_data_table("frameworks/ncnn/layers.json");
    const cJSON *layers = cJSON_GetObjectItem(table, "layers"), *rule, *layer;
    cJSON_ArrayForEach(rule, cJSON_GetObjectItem(table, "rules")) {
        cJSON_ArrayForEach(layer, cJSON_GetObjectItem(rule, "adds")) {
            assert_true(sp_data_contains(layers, layer->valuestring));
        }
        cJSON_ArrayForEach(layer, cJSON_GetObjectItem(rule, "when")->child) {
            assert_true(g_str_equal(layer->valuestring, "*") || sp_data_contains(layers, layer->valuestring));
        }
    }
}

static sp_keeps *close_ops(const char *const *ops, sp_type type, int opset) {
    sp_closure_setting setting = {.tensor_types = SP_TYPE_BIT(type), .opsets = sp_opset_range(opset, opset)};
    sp_keeps *keeps = sp_keeps_new();
    for (; *ops; ops++)
        sp_keeps_add(keeps, &(sp_keep){.op = *ops,
                                       .because = "",
                                       .opsets = setting.opsets,
                                       .types = setting.tensor_types,
                                       .uses = 1});
    g_autoptr(cJSON) table = sp_data_table("frameworks/onnxruntime/optimizer.json");
    g_autoptr(GPtrArray) rules = sp_op_rules_new();
    sp_op_rules_read(rules, table, (const char *const[]){"basic", "extended", NULL});
    sp_close_over_rules(keeps, rules, &setting);
    return keeps;
}

static void rules_chain(void **state) {
    (void)state;
    g_autoptr(sp_keeps) keeps =
        close_ops((const char *[]){"MatMul", "Add", "Relu", NULL}, SP_TYPE_FLOAT32, 13);
    assert_int_equal(sp_keeps_find(keeps, "Gemm")->opsets, 1 << 13);
    assert_int_equal(sp_keeps_find(keeps, "Gemm")->types, SP_TYPE_BIT(SP_TYPE_FLOAT32));
    assert_int_equal(sp_keeps_find(keeps, "com.microsoft:FusedGemm")->opsets, 1 << 1);
}

// ONNX Runtime 1.20.1 runs a float16 Softmax-13 as ReduceMax, Sub, Exp, ReduceSum and Div.
static void a_type_without_a_kernel_needs_the_function_body(void **state) {
    (void)state;
    const char *softmax[] = {"Softmax", NULL};
    g_autoptr(sp_keeps) half = close_ops(softmax, SP_TYPE_FLOAT16, 13);
    g_autoptr(sp_keeps) old = close_ops(softmax, SP_TYPE_FLOAT16, 11);
    g_autoptr(sp_keeps) single = close_ops(softmax, SP_TYPE_FLOAT32, 13);
    assert_non_null(sp_keeps_find(half, "Exp"));
    assert_null(sp_keeps_find(old, "Exp"));
    assert_non_null(sp_keeps_find(old, "Cast"));
    assert_int_equal(single->list->len, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rules_have_known_keys_and_types),
        cmocka_unit_test(ncnn_rules_name_only_layers),
        cmocka_unit_test(rules_chain),
        cmocka_unit_test(a_type_without_a_kernel_needs_the_function_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
