#include "reducer/plan/closure.h"

typedef struct {
    sp_keeps *keeps;
    const sp_closure_setting *setting;
    sp_keep any_op;
} closure;

static const sp_keep *find(const closure *c, const char *op) {
    return g_str_equal(op, "*") ? &c->any_op : sp_keeps_find(c->keeps, op);
}

static bool suits(const sp_op_rule *rule, const sp_keep *keep) {
    return (!rule->listed_only || keep->required) && (keep->opsets & sp_opset_range(rule->from_opset, 0)) &&
           (!rule->if_types || (keep->types & rule->if_types)) &&
           (!rule->if_types_besides || (keep->types & ~rule->if_types_besides & ~SP_TYPES_UNKNOWN));
}

// The first kept op of one of the rule's lists of alternatives, or NULL.
static const sp_keep *match_condition(const closure *c, const sp_op_rule *rule, guint place) {
    const GPtrArray *ops = rule->when->pdata[place];
    const sp_keep *first = NULL;
    unsigned uses = 0;
    for (guint i = 0; i < ops->len; i++) {
        const sp_keep *keep = find(c, ops->pdata[i]);
        if (!keep || (place == 0 && !suits(rule, keep)))
            continue;
        first = first ? first : keep;
        uses += keep->uses;
    }
    return place > 0 || c->setting->is_list || uses >= rule->uses ? first : NULL;
}

// The reason to give if the rule fires, else NULL.
static char *match(const closure *c, const sp_op_rule *rule) {
    g_autoptr(GString) ops = g_string_new(NULL);
    for (guint place = 0; place < rule->when->len; place++) {
        const sp_keep *keep = match_condition(c, rule, place);
        if (!keep)
            return NULL;
        if (keep != &c->any_op)
            g_string_append_printf(ops, "%s%s", ops->len ? " + " : ", for ", keep->op);
    }
    return g_strdup_printf("needed by rule '%s'%s", rule->name, ops->str);
}

static sp_type_set types_to_add(const closure *c, const sp_op_rule *rule) {
    sp_type_set types = rule->types;
    for (guint i = 0; i < rule->types_of->len; i++) {
        const sp_keep *keep = find(c, rule->types_of->pdata[i]);
        types |= keep ? keep->types : 0;
    }
    return types ? types : SP_TYPES_UNKNOWN;
}

static bool apply(const closure *c, const sp_op_rule *rule) {
    g_autofree char *because = match(c, rule);
    if (!because)
        return false;
    sp_type_set types = types_to_add(c, rule);
    bool grew = false;
    for (guint i = 0; i < rule->adds->len; i++) {
        const sp_added_op *added = &g_array_index(rule->adds, sp_added_op, i);
        sp_keep keep = {
            .op = added->op,
            .because = because,
            .opsets = added->opset ? sp_opset_range(added->opset, added->opset) : c->setting->opsets,
            .types = types,
            .second_types = rule->second_types ? rule->second_types : types,
        };
        grew |= sp_keeps_add(c->keeps, &keep);
    }
    for (guint i = 0; i < rule->widens->len; i++)
        if (find(c, rule->widens->pdata[i]))
            grew |= sp_keeps_add(c->keeps, &(sp_keep){.op = rule->widens->pdata[i], .types = types});
    return grew;
}

void sp_close_over_rules(sp_keeps *keeps, const GPtrArray *rules, const sp_closure_setting *setting) {
    closure c = {.keeps = keeps,
                 .setting = setting,
                 .any_op = {.opsets = SP_ANY_OPSET, .types = setting->tensor_types}};
    for (bool grew = true; grew;) {
        grew = false;
        for (guint i = 0; i < rules->len; i++)
            grew |= apply(&c, rules->pdata[i]);
    }
}
