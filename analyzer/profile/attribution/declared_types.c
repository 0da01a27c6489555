// A kernel whose name gives no type still says which it takes, when it describes itself to the registry:
//
//     BuildKernelCreateInfo<Gather> -> AllTensorTypes -> TensorType<float>::Type, TensorType<int8_t>::Type,
//     ...
//
// So its types are those of the type objects that it reaches by calls. The code that computes is only
// pointed at, and the walk does not enter it. Where no type object has a name, as in a stripped build
// without RTTI, the functions that the finders saw make them stand in.
#include "analyzer/profile/attribution/passes.h"
#include "analyzer/profile/rules/type_names.h"

enum { UNREAD = SP_MAX_TYPES, NO_TYPE_OBJECT, TYPE_NOT_SEEN };

typedef struct {
    const sp_facts *facts;
    const sp_rules *rules;
    uint8_t *type_of_item; // A type, or one of the three above.
    sp_id *visited_for;    // For each item, the last registration whose walk entered it.
    GArray *stack;
} walk;

static unsigned read_type(const walk *job, sp_id id) {
    g_auto(sp_subject) name = {0};
    g_autoptr(sp_captures) groups = NULL;
    if (!sp_pattern_match(job->rules->type_objects,
                          sp_subject_set(&name, sp_facts_item(job->facts, id)->name), &groups))
        return NO_TYPE_OBJECT;
    g_autofree char *spelling = sp_captures_get(groups, "type");
    sp_type_set all = 0;
    if (spelling)
        return sp_types_in_suffix(job->rules, spelling, &all);
    bool long_is_64 = !sp_binary_is_windows(&job->facts->binary) && sp_item_is_64_bit(job->facts, id);
    return sp_type_in_name(job->rules, name.text, long_is_64).first;
}

static unsigned type_of(const walk *job, sp_id id) {
    if (job->type_of_item[id] == UNREAD)
        job->type_of_item[id] = read_type(job, id);
    return job->type_of_item[id];
}

// Zero if a type is not seen: a part of the list would deny the rest.
static sp_type_set collect_types(const walk *job, sp_id registration, sp_id kernel) {
    const sp_facts *facts = job->facts;
    sp_type_set types = 0;
    bool is_whole = type_of(job, kernel) == NO_TYPE_OBJECT;
    g_array_append_val(job->stack, kernel);
    while (job->stack->len > 0) {
        sp_id from = g_array_index(job->stack, sp_id, job->stack->len - 1);
        g_array_set_size(job->stack, job->stack->len - 1);
        for (uint32_t i = facts->first_edge[from]; i < facts->first_edge[from + 1]; i++) {
            const sp_edge *edge = sp_facts_edge(facts, i);
            if (!sp_edge_is_in(edge, SP_FOLLOW_REFERENCES))
                continue;
            if (type_of(job, edge->to) == TYPE_NOT_SEEN) {
                is_whole = false;
            } else if (type_of(job, edge->to) != NO_TYPE_OBJECT) {
                types |= SP_TYPE_BIT(type_of(job, edge->to));
            } else if (edge->kind == SP_EDGE_CALL && job->visited_for[edge->to] != registration) {
                job->visited_for[edge->to] = registration;
                g_array_append_val(job->stack, edge->to);
            }
        }
    }
    return is_whole ? types : 0;
}

// Returns whether any kernel declares a type.
static bool declare_types(const walk *job, sp_profile *profile, const GArray *entrances) {
    bool any = false;
    for (sp_id item = 0; item < job->facts->items->len; item++)
        job->visited_for[item] = SP_NONE;
    for (guint i = 0; i < entrances->len; i++) {
        const sp_entrance *entrance = &g_array_index(entrances, sp_entrance, i);
        sp_type_set types = collect_types(job, entrance->registration, entrance->kernel->item);
        profile->registrations[entrance->registration].declared_types |= types;
        any |= types != 0;
    }
    return any;
}

void sp_read_declared_types(sp_profile *profile, const sp_kernel_search *search, const GArray *entrances) {
    if (!search->rules->type_objects)
        return;
    const sp_facts *facts = profile->facts;
    g_autofree uint8_t *type_of_item = memset(g_malloc(facts->items->len + 1), UNREAD, facts->items->len);
    g_autofree sp_id *visited_for = g_new(sp_id, facts->items->len + 1);
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(sp_id));
    walk job = {.facts = facts,
                .rules = search->rules,
                .type_of_item = type_of_item,
                .visited_for = visited_for,
                .stack = stack};
    if (declare_types(&job, profile, entrances) || search->descriptors->len == 0)
        return;
    for (guint i = 0; i < search->descriptors->len; i++) {
        const sp_descriptor *found = &g_array_index(search->descriptors, sp_descriptor, i);
        type_of_item[found->function] = found->type != SP_TYPE_UNKNOWN ? found->type : TYPE_NOT_SEEN;
    }
    declare_types(&job, profile, entrances);
}
