// A registration may hand over a helper beside its kernel, which then goes when the op does:
//
//     add(CONV_2D, Register_CONV_2D(), ParseConv2D);
//     add(MAX_POOL_2D, Register_MAX_POOL_2D(), ParsePool);
//
// A helper serves the op that its name spells, but for letter case and underscores, or else those that the
// rule lists for it. It never adds an op.
#include "analyzer/profile/finders/finders.h"

static bool spell_alike(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "_");
        b += strspn(b, "_");
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return *a == *b;
    }
}

static bool serves(const sp_registration_rule *rule, const char *helper, const char *op) {
    const cJSON *listed = NULL;
    cJSON_ArrayForEach(listed, cJSON_GetObjectItemCaseSensitive(rule->helper_of, helper)) {
        if (g_str_equal(listed->valuestring, op))
            return true;
    }
    return spell_alike(helper, op);
}

static void add_helper(sp_kernel_search *search, const sp_registration_rule *rule, guint kernel_count,
                       sp_id item, const char *symbol) {
    g_auto(sp_subject) name = {0};
    g_autoptr(sp_captures) groups = NULL;
    if (!sp_pattern_match(rule->name, sp_subject_set(&name, symbol), &groups))
        return;
    g_autofree char *helper = sp_captures_get(groups, "op");
    const char *last_op = NULL;
    for (guint i = 0; helper && i < kernel_count; i++) {
        sp_kernel kernel = *sp_kernel_at(search->kernels, i);
        // The arguments of a call tell its helpers by themselves.
        if (kernel.rule->finder != SP_FINDER_SYMBOL || kernel.rule->framework != rule->framework ||
            kernel.registration.variant || g_strcmp0(kernel.op, last_op) == 0 ||
            !serves(rule, helper, kernel.op))
            continue;
        last_op = kernel.op;
        kernel.item = item;
        kernel.rule = rule;
        g_array_append_val(search->kernels, kernel);
    }
}

void sp_find_helpers(sp_kernel_search *search) {
    const sp_facts *facts = search->facts;
    guint kernel_count = search->kernels->len;
    for (guint i = 0; i < search->rules->registrations->len; i++) {
        const sp_registration_rule *rule = sp_registration_rule_at(search->rules, i);
        for (sp_id id = 0; rule->helper_of && id < facts->items->len; id++)
            add_helper(search, rule, kernel_count, id, sp_facts_item(facts, id)->name);
        for (sp_id id = 0; rule->helper_of && id < facts->aliases->len; id++)
            add_helper(search, rule, kernel_count, sp_facts_alias(facts, id)->item,
                       sp_facts_alias(facts, id)->name);
    }
}
