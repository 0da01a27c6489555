#include "reducer/plan/closure.h"

#include <string.h>

typedef struct {
    sp_keeps *keeps;
    const cJSON *table;
    const sp_closure_setting *setting;
    sp_keep any_op;
} closure;

static const cJSON *member(const closure *c, const cJSON *rule, const char *key) {
    return sp_data_get(c->table, rule, key);
}

static const sp_keep *find(const closure *c, const cJSON *op) {
    return strcmp(op->valuestring, "*") == 0 ? &c->any_op : sp_keeps_find(c->keeps, op->valuestring);
}

static bool tags_hold(const closure *c, const cJSON *rule) {
    const cJSON *tag;
    cJSON_ArrayForEach(tag, member(c, rule, "only")) {
        if (!g_strv_contains(c->setting->tags, tag->valuestring))
            return false;
    }
    return true;
}

// A rule's conditions on opset and types are about the first op of its pattern.
static bool suits(const closure *c, const cJSON *rule, const sp_keep *keep) {
    const cJSON *wanted = member(c, rule, "if_types"), *usual = member(c, rule, "if_types_besides");
    return (keep->opsets & sp_opset_range(sp_data_number(rule, "from_opset"), 0)) &&
           (!wanted || (keep->types & sp_data_types(wanted))) &&
           (!usual || (keep->types & ~sp_data_types(usual) & ~SP_TYPES_UNKNOWN));
}

// The first kept op of a group of alternatives, or NULL. `rule` is NULL for all groups but the first.
static const sp_keep *match_group(const closure *c, const cJSON *group, const cJSON *rule) {
    const sp_keep *first = NULL;
    unsigned uses = 0;
    const cJSON *op;
    cJSON_ArrayForEach(op, sp_data_resolve(c->table, group)) {
        const sp_keep *keep = find(c, op);
        if (!keep || !suits(c, rule, keep))
            continue;
        first = first ? first : keep;
        uses += keep->uses;
    }
    return c->setting->is_list || uses >= (unsigned)sp_data_number(rule, "uses") ? first : NULL;
}

// The reason to give if the rule fires, else NULL.
static char *match(const closure *c, const cJSON *rule) {
    if (!tags_hold(c, rule))
        return NULL;
    g_autoptr(GString) ops = g_string_new(NULL);
    const cJSON *pattern = member(c, rule, "when"), *group;
    cJSON_ArrayForEach(group, pattern) {
        const sp_keep *keep = match_group(c, group, group == pattern->child ? rule : NULL);
        if (!keep)
            return NULL;
        if (keep != &c->any_op)
            g_string_append_printf(ops, "%s%s", ops->len ? " + " : ", for ", keep->op);
    }
    return g_strdup_printf(SP_BECAUSE_OF_RULE " '%s'%s", sp_data_string(rule, "name"), ops->str);
}

static sp_type_set types_to_add(const closure *c, const cJSON *rule) {
    sp_type_set types = sp_data_types(member(c, rule, "types"));
    const cJSON *op;
    cJSON_ArrayForEach(op, member(c, rule, "types_of")) {
        const sp_keep *keep = find(c, op);
        types |= keep ? keep->types : 0;
    }
    return types ? types : SP_TYPES_UNKNOWN;
}

static bool apply(const closure *c, const cJSON *rule) {
    g_autofree char *because = match(c, rule);
    if (!because)
        return false;
    sp_type_set types = types_to_add(c, rule);
    sp_type_set second_types = sp_data_types(member(c, rule, "second_types"));
    bool grew = false;
    const cJSON *op;
    cJSON_ArrayForEach(op, member(c, rule, "adds")) {
        bool has_one_version = g_str_has_prefix(op->valuestring, "com.microsoft");
        sp_opset_set opsets = has_one_version ? sp_opset_range(1, 1) : c->setting->opsets;
        sp_keep added = {.op = op->valuestring, .because = because, .opsets = opsets, .types = types};
        added.second_types = second_types ? second_types : types;
        grew |= sp_keeps_add(c->keeps, &added);
    }
    cJSON_ArrayForEach(op, member(c, rule, "widens")) {
        if (find(c, op))
            grew |= sp_keeps_add(c->keeps, &(sp_keep){.op = op->valuestring, .types = types});
    }
    return grew;
}

void sp_close_over_rules(sp_keeps *keeps, const cJSON *table, const sp_closure_setting *setting) {
    closure c = {keeps, table, setting, {.opsets = SP_ANY_OPSET, .types = setting->tensor_types}};
    for (bool grew = true; grew;) {
        grew = false;
        const cJSON *rule;
        cJSON_ArrayForEach(rule, cJSON_GetObjectItem(table, "rules")) {
            grew |= apply(&c, rule);
        }
    }
}
