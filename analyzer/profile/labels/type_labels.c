// The type dimension. A typed registration settles it. Inside untyped kernels, and in a file without ops,
// names do: an item's own, or else that of all its callers.
#include "analyzer/profile/labels/labelling.h"
#include "analyzer/profile/rules/type_names.h"

// Beside the types themselves, what an item may have.
enum { SHARED_BY_TYPES = SP_MAX_TYPES };

typedef struct {
    const sp_labelling *work;
    bool windows; // Where `long` has 32 bits.
    bool *by_name;
    sp_id *types;
    uint8_t *other_types; // For each item, what else its name may mean; or SP_TYPE_UNKNOWN.
} typing;

static sp_named_type type_in_name(const typing *job, const char *name, sp_id item) {
    return sp_type_in_name(job->work->rules, name,
                           !job->windows && sp_item_is_64_bit(job->work->facts, item));
}

static void read_names(void *context, sp_id start, sp_id end) {
    const typing *job = context;
    for (sp_id id = start; id < end; id++) {
        const sp_item *item = sp_facts_item(job->work->facts, id);
        if (!job->by_name[id] || !item->name || item->flags & SP_ITEM_IMPORT)
            continue;
        sp_named_type named = type_in_name(job, item->name, id);
        if (named.first)
            job->types[id] = named.first;
        job->other_types[id] = named.other;
    }
}

// Where a name may mean two types, its callers decide: gemv<long, float> is float32 if only float32 code
// calls it, while cast<long, float> stays int64 if int64 code does, or code of no one type.
static void ask_callers(const typing *job) {
    const sp_facts *facts = job->work->facts;
    g_autofree sp_id *of_callers = g_memdup2(job->types, facts->items->len * sizeof(sp_id));
    bool any = false;
    for (sp_id id = 0; id < facts->items->len; id++)
        if (job->other_types[id]) {
            of_callers[id] = SP_NONE;
            any = true;
        }
    if (!any)
        return;
    sp_spread(facts, of_callers, job->by_name);
    for (sp_id id = 0; id < facts->items->len; id++)
        if (job->other_types[id] && of_callers[id] == job->other_types[id])
            job->types[id] = of_callers[id];
}

static void read_registrations(const typing *job) {
    const sp_profile *profile = job->work->profile;
    bool is_traced = profile->facts->binary.traced == SP_TRACED_FULLY;
    const sp_groups *groups = profile->registration_count > 0 ? sp_profile_groups(profile) : NULL;
    for (sp_id item = 0; item < profile->facts->items->len; item++) {
        sp_id group = groups ? groups->of_node[item] : SP_GROUP_UNREACHED;
        if (!sp_is_group(group)) {
            job->by_name[item] = !groups || (group == SP_GROUP_UNREACHED && !is_traced);
            continue;
        }
        sp_type_set types = groups->all[group].types;
        job->by_name[item] = types & SP_TYPE_BIT(SP_TYPE_UNKNOWN);
        if (!job->by_name[item])
            job->types[item] = types & (types - 1) ? SHARED_BY_TYPES : (sp_id)__builtin_ctzll(types);
    }
}

// An inlined function's type, or that of the nearest one around it that has a type.
static sp_type inlined_type(const typing *job, const sp_piece *piece, uint8_t *of_origin) {
    const sp_facts *facts = job->work->facts;
    sp_id origin = piece->origin;
    for (; origin != SP_NONE && of_origin[origin] == SP_MAX_TYPES;
         origin = sp_facts_origin(facts, origin)->caller) {
        const char *name = sp_facts_origin(facts, origin)->inlined;
        sp_type type = name ? type_in_name(job, name, piece->item).first : SP_TYPE_UNKNOWN;
        if (type) {
            of_origin[origin] = type;
            break;
        }
    }
    sp_type type = origin == SP_NONE ? SP_TYPE_UNKNOWN : of_origin[origin];
    for (sp_id inner = piece->origin; inner != origin; inner = sp_facts_origin(facts, inner)->caller)
        of_origin[inner] = type;
    return type;
}

static sp_id type_of_piece(const typing *job, const sp_piece *piece, uint8_t *of_origin) {
    const sp_kernel *kernel = sp_inlined_kernel(job->work, piece);
    sp_id type = job->types[piece->item];
    if (type < SP_MAX_TYPES && !job->by_name[piece->item])
        return type;
    if (kernel && kernel->registration.type)
        return kernel->registration.type;
    if (type != SP_NONE)
        return type;
    return kernel || job->by_name[piece->item] ? inlined_type(job, piece, of_origin) : SP_TYPE_UNKNOWN;
}

// For each op, the types that its kernels take: every type, unless they all declare theirs.
static sp_type_set *find_taken_types(const sp_profile *profile) {
    sp_type_set *taken = g_new0(sp_type_set, profile->op_count + 1);
    for (sp_id i = 0; i < profile->registration_count; i++) {
        const sp_registration *kernel = &profile->registrations[i];
        taken[kernel->op] |= kernel->declared_types ? kernel->declared_types | kernel->types : SP_EVERY_TYPE;
    }
    return taken;
}

// A name may give the type of an intermediate result, or of a case that the registry never lets through.
static bool is_taken(const sp_profile *profile, const sp_type_set *taken, sp_id item, sp_id type) {
    if (profile->registration_count == 0 || type == SHARED_BY_TYPES)
        return true;
    const sp_groups *groups = sp_profile_groups(profile);
    sp_id op = sp_is_group(groups->of_node[item]) ? groups->all[groups->of_node[item]].op : SP_NONE;
    return op == SP_NONE || taken[op] & SP_TYPE_BIT(type);
}

void sp_label_types(sp_labelling *work, sp_labels *labels) {
    const sp_facts *facts = work->facts;
    g_autofree bool *by_name = g_new0(bool, facts->items->len + 1);
    g_autofree sp_id *types = sp_ids_new(facts->items->len);
    bool windows = sp_binary_is_windows(&facts->binary);
    g_autofree uint8_t *other_types = g_new0(uint8_t, facts->items->len + 1);
    typing job = {
        .work = work, .windows = windows, .by_name = by_name, .types = types, .other_types = other_types};
    read_registrations(&job);
    sp_parallel_runs(facts->items->len, read_names, &job);
    ask_callers(&job);
    sp_spread(facts, types, by_name);

    sp_id label_of_type[SHARED_BY_TYPES + 1];
    for (sp_type type = 0; type < SP_MAX_TYPES; type++)
        label_of_type[type] =
            sp_labels_intern(labels, sp_type_name(type) ? sp_type_name(type) : SP_ROW_NO_TYPE);
    label_of_type[SHARED_BY_TYPES] = sp_labels_intern(labels, "[shared by types]");
    g_autofree sp_type_set *taken = find_taken_types(work->profile);
    g_autofree uint8_t *of_origin = g_malloc(facts->origins->len + 1);
    memset(of_origin, SP_MAX_TYPES, facts->origins->len);
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(facts, id);
        if (piece->item == SP_NONE) {
            labels->of_piece[id] = sp_labels_intern(labels, sp_leftover_row(piece, SP_ROW_NO_TYPE));
            continue;
        }
        sp_id type = type_of_piece(&job, piece, of_origin);
        labels->of_piece[id] =
            label_of_type[is_taken(work->profile, taken, piece->item, type) ? type : SP_TYPE_UNKNOWN];
    }
}
