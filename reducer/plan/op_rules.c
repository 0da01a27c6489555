#include "reducer/plan/op_rules.h"

#include "support/glob.h"

static void free_rule(void *pointer) {
    sp_op_rule *rule = pointer;
    g_ptr_array_unref(rule->when);
    g_array_unref(rule->adds);
    g_ptr_array_unref(rule->widens);
    g_ptr_array_unref(rule->types_of);
    g_free(rule);
}

GPtrArray *sp_op_rules_new(void) {
    return g_ptr_array_new_with_free_func(free_rule);
}

sp_op_rule *sp_op_rules_add(GPtrArray *rules, const char *name) {
    sp_op_rule *rule = g_new(sp_op_rule, 1);
    *rule = (sp_op_rule){.name = name,
                         .when = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
                         .adds = g_array_new(false, false, sizeof(sp_added_op)),
                         .widens = g_ptr_array_new(),
                         .types_of = g_ptr_array_new()};
    g_ptr_array_add(rules, rule);
    return rule;
}

GPtrArray *sp_op_rule_add_condition(sp_op_rule *rule) {
    GPtrArray *alternatives = g_ptr_array_new();
    g_ptr_array_add(rule->when, alternatives);
    return alternatives;
}

void sp_op_rule_add_op(sp_op_rule *rule, const char *op, int opset) {
    sp_added_op added = {.op = op, .opset = opset};
    g_array_append_val(rule->adds, added);
}

void sp_op_names_append(GPtrArray *list, const cJSON *names) {
    const cJSON *name;
    cJSON_ArrayForEach(name, names) {
        g_ptr_array_add(list, name->valuestring);
    }
}

// The table's "own_opsets" maps globs of ops to the one opset that their domain has.
static int own_opset(const cJSON *table, const char *op) {
    const cJSON *entry;
    cJSON_ArrayForEach(entry, cJSON_GetObjectItem(table, "own_opsets")) {
        if (sp_glob_matches(entry->string, op))
            return entry->valueint;
    }
    return 0;
}

static void read_rule(sp_op_rule *rule, const cJSON *table, const cJSON *row) {
    const cJSON *entry;
    cJSON_ArrayForEach(entry, sp_data_get(table, row, "when")) {
        sp_op_names_append(sp_op_rule_add_condition(rule), sp_data_resolve(table, entry));
    }
    rule->from_opset = sp_data_number(row, "from_opset");
    rule->if_types = sp_data_types(sp_data_get(table, row, "if_types"));
    rule->if_types_besides = sp_data_types(sp_data_get(table, row, "if_types_besides"));
    rule->uses = (unsigned)sp_data_number(row, "uses");
    cJSON_ArrayForEach(entry, sp_data_get(table, row, "adds")) {
        sp_op_rule_add_op(rule, entry->valuestring, own_opset(table, entry->valuestring));
    }
    sp_op_names_append(rule->widens, sp_data_get(table, row, "widens"));
    rule->types = sp_data_types(sp_data_get(table, row, "types"));
    sp_op_names_append(rule->types_of, sp_data_get(table, row, "types_of"));
    rule->second_types = sp_data_types(sp_data_get(table, row, "second_types"));
}

static bool tags_hold(const cJSON *needed, const char *const *tags) {
    const cJSON *tag;
    cJSON_ArrayForEach(tag, needed) {
        if (!g_strv_contains(tags, tag->valuestring))
            return false;
    }
    return true;
}

void sp_op_rules_read(GPtrArray *rules, const cJSON *table, const char *const *tags) {
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "rules")) {
        if (tags_hold(sp_data_get(table, row, "only"), tags))
            read_rule(sp_op_rules_add(rules, sp_data_string(row, "name")), table, row);
    }
}
