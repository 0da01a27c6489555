// Finds kernels without symbols of their own, as the arguments of a registrar:
//
//     register_op("Add", add);      init -> "Add", add, register_op, "Relu", relu
//     register_op("Relu", relu);
//
// The facts tell what a function refers to and in what order, but not which call takes what. So a caller is
// read only if its names and the functions whose address it takes come strictly in pairs. The functions of
// any other caller count against the reading.
#include "analyzer/profile/finders/finders.h"

typedef struct {
    sp_id item;
    bool is_name;
} argument;

static bool *find_registrars(const sp_facts *facts, sp_pattern *pattern) {
    bool *is_registrar = g_new0(bool, facts->items->len + 1);
    g_auto(sp_subject) name = {0};
    for (sp_id id = 0; id < facts->items->len; id++)
        is_registrar[id] =
            sp_pattern_match(pattern, sp_subject_set(&name, sp_facts_item(facts, id)->name), NULL);
    return is_registrar;
}

static bool calls_any(const sp_facts *facts, sp_id caller, const bool *callees) {
    for (sp_id id = facts->first_edge[caller]; id < facts->first_edge[caller + 1]; id++)
        if (callees[sp_facts_edge(facts, id)->to] && sp_facts_edge(facts, id)->offset != SP_NO_OFFSET)
            return true;
    return false;
}

static GArray *list_arguments(const sp_facts *facts, const sp_registration_rule *rule, sp_id caller,
                              const bool *is_registrar) {
    GArray *arguments = g_array_new(false, false, sizeof(argument));
    sp_subject text = {0};
    for (sp_id id = facts->first_edge[caller]; id < facts->first_edge[caller + 1]; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        const sp_item *item = sp_facts_item(facts, edge->to);
        if ((edge->kind != SP_EDGE_ADDRESS && edge->kind != SP_EDGE_REFERENCE) || is_registrar[edge->to])
            continue;
        argument next = {.item = edge->to,
                         .is_name = sp_pattern_match(rule->text, sp_subject_set(&text, item->text), NULL)};
        if (next.is_name || (item->flags & SP_ITEM_FUNCTION && !(item->flags & SP_ITEM_IMPORT)))
            g_array_append_val(arguments, next);
    }
    return arguments;
}

static bool are_pairs(const argument *arguments, guint count) {
    for (guint i = 0; i < count; i += 2)
        if (i + 1 == count || arguments[i].is_name == arguments[i + 1].is_name)
            return false;
    return true;
}

static void add_kernel(sp_kernel_search *search, const sp_registration_rule *rule, sp_id name,
                       sp_id function) {
    sp_subject text = {0};
    g_autoptr(sp_captures) groups = NULL;
    sp_kernel kernel = {.item = function, .rule = rule};
    sp_subject_set(&text, sp_facts_item(search->facts, name)->text);
    if (sp_pattern_match(rule->text, &text, &groups) &&
        sp_kernel_describe(search, groups, NULL, search->strings->pdata[0], &kernel))
        g_array_append_val(search->kernels, kernel);
    else
        search->unnamed_kernels++;
}

static void read_caller(sp_kernel_search *search, const sp_registration_rule *rule, const GArray *list,
                        const bool *settled) {
    const argument *arguments = (const argument *)list->data;
    bool paired = are_pairs(arguments, list->len);
    for (guint i = 0; i < list->len; i++) {
        if (arguments[i].is_name || settled[arguments[i].item])
            continue;
        guint partner = i % 2 == 0 ? i + 1 : i - 1;
        if (paired)
            add_kernel(search, rule, arguments[partner].item, arguments[i].item);
        else
            search->unnamed_kernels++;
    }
}

void sp_find_by_call(sp_kernel_search *search, const sp_registration_rule *rule, const bool *settled) {
    const sp_facts *facts = search->facts;
    g_autofree bool *is_registrar = find_registrars(facts, rule->registrar);
    for (sp_id caller = 0; caller < facts->items->len; caller++) {
        if (!(sp_facts_item(facts, caller)->flags & SP_ITEM_FUNCTION) ||
            !calls_any(facts, caller, is_registrar))
            continue;
        g_autoptr(GArray) arguments = list_arguments(facts, rule, caller, is_registrar);
        read_caller(search, rule, arguments, settled);
    }
}
