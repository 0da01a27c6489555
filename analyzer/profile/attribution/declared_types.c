// A kernel whose name gives no type still says which it takes, when it describes itself to the registry:
//
//     BuildKernelCreateInfo<Gather> -> AllTensorTypes -> TensorType<float>::Type, TensorType<int8_t>::Type,
//     ...
//
// So its types are those of the type objects that it reaches by calls. The code that computes is only
// pointed at, and the walk does not enter it.
#include "analyzer/profile/attribution/passes.h"
#include "analyzer/profile/rules/type_names.h"

enum { UNREAD = SP_MAX_TYPES, NO_TYPE_OBJECT };

typedef struct {
    const sp_facts *facts;
    const sp_rules *rules;
    uint8_t *type_of_item; // A type, or one of the two above.
    sp_id *visited_for;    // For each item, the last registration whose walk entered it.
    GArray *stack;
} walk;

static unsigned read_type(const walk *job, sp_id id) {
    g_auto(sp_subject) name = {0};
    g_autoptr(GMatchInfo) groups = NULL;
    if (!sp_pattern_match(job->rules->type_objects,
                          sp_subject_set(&name, sp_facts_item(job->facts, id)->name), &groups))
        return NO_TYPE_OBJECT;
    g_autofree char *spelling = g_match_info_fetch_named(groups, "type");
    sp_type_set all = 0;
    if (spelling && *spelling)
        return sp_types_in_suffix(job->rules, spelling, &all);
    bool long_is_64 = !sp_binary_is_windows(&job->facts->binary) && sp_item_is_64_bit(job->facts, id);
    return sp_type_in_name(job->rules, name.text, long_is_64).first;
}

static unsigned type_of(const walk *job, sp_id id) {
    if (job->type_of_item[id] == UNREAD)
        job->type_of_item[id] = read_type(job, id);
    return job->type_of_item[id];
}

static sp_type_set collect_types(const walk *job, sp_id registration, sp_id kernel) {
    const sp_facts *facts = job->facts;
    sp_type_set types = 0;
    g_array_append_val(job->stack, kernel);
    while (job->stack->len > 0) {
        sp_id from = g_array_index(job->stack, sp_id, job->stack->len - 1);
        g_array_set_size(job->stack, job->stack->len - 1);
        for (uint32_t i = facts->first_edge[from]; i < facts->first_edge[from + 1]; i++) {
            const sp_edge *edge = sp_facts_edge(facts, i);
            if (!sp_edge_is_in(edge, SP_FOLLOW_REFERENCES))
                continue;
            if (type_of(job, edge->to) != NO_TYPE_OBJECT) {
                types |= SP_TYPE_BIT(type_of(job, edge->to));
            } else if (edge->kind == SP_EDGE_CALL && job->visited_for[edge->to] != registration) {
                job->visited_for[edge->to] = registration;
                g_array_append_val(job->stack, edge->to);
            }
        }
    }
    return types;
}

void sp_read_declared_types(sp_profile *profile, const sp_rules *rules, const GArray *entrances) {
    if (!rules->type_objects)
        return;
    const sp_facts *facts = profile->facts;
    g_autofree uint8_t *type_of_item = memset(g_malloc(facts->items->len + 1), UNREAD, facts->items->len);
    g_autofree sp_id *visited_for = sp_ids_new(facts->items->len);
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(sp_id));
    walk job = {.facts = facts,
                .rules = rules,
                .type_of_item = type_of_item,
                .visited_for = visited_for,
                .stack = stack};
    for (guint i = 0; i < entrances->len; i++) {
        const sp_entrance *entrance = &g_array_index(entrances, sp_entrance, i);
        profile->registrations[entrance->registration].declared_types |=
            collect_types(&job, entrance->registration, entrance->kernel->item);
    }
}
