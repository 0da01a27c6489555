// Finds kernels without symbols that register themselves, each with a function that makes it:
//
//     static Registrar conv("conv", [] { return new Conv("conv", "int8"); });
//
//     initializer -> "conv", factory          factory -> "conv", "int8", Conv's vtable
//
// A factory is sure if it names what its initializer names. A short name may have become instructions in the
// initializer; such a factory is known by calling what the sure ones call.
#include "analyzer/facts/factories.h"
#include "analyzer/profile/finders/finders.h"
#include "analyzer/profile/finders/nearby.h"

enum { FEWEST_OPS = 3, MOST_BASES = 6 };

typedef struct {
    sp_factory factory;
    const char *name, *variant; // Either may be NULL.
    bool is_sure;
} candidate;

static bool mentions(const sp_facts *facts, sp_id item, const char *text) {
    for (sp_id id = facts->first_edge[item]; id < facts->first_edge[item + 1]; id++)
        if (g_strcmp0(sp_facts_item(facts, sp_facts_edge(facts, id)->to)->text, text) == 0)
            return true;
    return false;
}

// The name is the first string that fits, unless the initializer confirms another. The variant is the next.
static void read_texts(const sp_facts *facts, const sp_registration_rule *rule, candidate *found) {
    sp_nearby near;
    if (!sp_nearby_start_from_clues(&near, facts, found->factory.function, NULL))
        sp_nearby_start(&near, facts, found->factory.function);
    sp_subject subject = {0};
    for (unsigned i = near.count; i-- > 0 && !found->is_sure;) { // The list runs backwards.
        const char *text = near.texts[i];
        if (!sp_pattern_match(rule->text, sp_subject_set(&subject, text), NULL))
            continue;
        found->is_sure = mentions(facts, found->factory.initializer, text);
        if (found->is_sure || !found->name) {
            found->name = text;
            found->variant = i > 0 ? near.texts[i - 1] : NULL;
        }
    }
}

static GArray *list_candidates(const sp_facts *facts, const sp_registration_rule *rule, const bool *settled) {
    GArray *candidates = g_array_new(false, false, sizeof(candidate));
    g_autoptr(GArray) factories = sp_list_factories(facts);
    for (guint i = 0; i < factories->len; i++) {
        candidate found = {.factory = g_array_index(factories, sp_factory, i)};
        if (settled[found.factory.function])
            continue;
        read_texts(facts, rule, &found);
        g_array_append_val(candidates, found);
    }
    return candidates;
}

// For each function, whether a sure factory calls it.
static bool *find_usual_callees(const sp_facts *facts, const GArray *candidates) {
    bool *callees = g_new0(bool, facts->items->len + 1);
    for (guint i = 0; i < candidates->len; i++) {
        const candidate *found = &g_array_index(candidates, candidate, i);
        sp_id function = found->factory.function;
        for (sp_id id = facts->first_edge[function]; found->is_sure && id < facts->first_edge[function + 1];
             id++) {
            const sp_edge *edge = sp_facts_edge(facts, id);
            callees[edge->to] |=
                edge->kind == SP_EDGE_CALL && !(sp_facts_item(facts, edge->to)->flags & SP_ITEM_IMPORT);
        }
    }
    return callees;
}

// The type that the rule finds in the name of a class or of its bases. `item` is a vtable or a typeinfo.
static sp_type type_of_class(const sp_facts *facts, const sp_registration_rule *rule, sp_id item,
                             unsigned depth) {
    g_auto(sp_subject) name = {0};
    g_autoptr(GMatchInfo) groups = NULL;
    if (sp_pattern_match(rule->typed_class, sp_subject_set(&name, sp_facts_item(facts, item)->name),
                         &groups)) {
        g_autofree char *digits = g_match_info_fetch_named(groups, "type");
        guint64 code;
        bool is_known = digits && rule->type_codes &&
                        g_ascii_string_to_unsigned(digits, 10, 0, rule->type_codes->len - 1, &code, NULL);
        return is_known ? g_array_index(rule->type_codes, sp_type, code) : SP_TYPE_UNKNOWN;
    }
    sp_type type = SP_TYPE_UNKNOWN;
    for (sp_id id = facts->first_edge[item];
         depth > 0 && type == SP_TYPE_UNKNOWN && id < facts->first_edge[item + 1]; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        const char *next = sp_facts_item(facts, edge->to)->name;
        if (edge->kind == SP_EDGE_POINTER && next && g_str_has_prefix(next, "_ZTI"))
            type = type_of_class(facts, rule, edge->to, depth - 1);
    }
    return type;
}

// A constructor installs its bases' vtables first, so the last one is the kernel's.
static sp_type type_made_by(const sp_facts *facts, const sp_registration_rule *rule, sp_id factory) {
    for (sp_id id = facts->first_edge[factory + 1]; rule->typed_class && id-- > facts->first_edge[factory];) {
        sp_id to = sp_facts_edge(facts, id)->to;
        const char *name = sp_facts_item(facts, to)->name;
        sp_type type = name && g_str_has_prefix(name, "_ZTV") ? type_of_class(facts, rule, to, MOST_BASES)
                                                              : SP_TYPE_UNKNOWN;
        if (type != SP_TYPE_UNKNOWN)
            return type;
    }
    return SP_TYPE_UNKNOWN;
}

static bool describe(const sp_kernel_search *search, const candidate *found, sp_kernel *kernel) {
    GStringChunk *strings = search->strings->pdata[0];
    sp_subject name = {0};
    g_autoptr(GMatchInfo) groups = NULL;
    if (!sp_pattern_match(kernel->rule->text, sp_subject_set(&name, found->name), &groups) ||
        !sp_kernel_describe(search, groups, NULL, strings, kernel))
        return false;
    if (found->variant)
        kernel->registration.variant = g_string_chunk_insert_const(strings, found->variant);
    sp_type type = type_made_by(search->facts, kernel->rule, found->factory.function);
    if (type != SP_TYPE_UNKNOWN) {
        kernel->registration.type = type;
        kernel->registration.types = SP_TYPE_BIT(type);
    }
    return true;
}

static bool calls_any(const sp_facts *facts, sp_id caller, const bool *callees) {
    for (sp_id id = facts->first_edge[caller]; id < facts->first_edge[caller + 1]; id++)
        if (callees[sp_facts_edge(facts, id)->to])
            return true;
    return false;
}

// A source file's initializer goes when all of its kernels do. One that runs others is the whole library's.
static void add_initializers(sp_kernel_search *search, guint first, const GArray *initializers) {
    g_autofree bool *is_initializer = g_new0(bool, search->facts->items->len + 1);
    for (guint i = 0; i < initializers->len; i++)
        is_initializer[g_array_index(initializers, sp_id, i)] = true;
    for (guint i = 0; i < initializers->len; i++) {
        sp_kernel part = *sp_kernel_at(search->kernels, first + i);
        part.is_initializer = true;
        part.registers = part.item;
        part.item = g_array_index(initializers, sp_id, i);
        if (!calls_any(search->facts, part.item, is_initializer))
            g_array_append_val(search->kernels, part);
    }
}

// Any initializer may hand over a function that shares a string with it.
static bool are_enough(const GArray *kernels, guint first) {
    g_autoptr(GHashTable) ops = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = first; i < kernels->len; i++)
        g_hash_table_add(ops, (char *)sp_kernel_at(kernels, i)->op);
    return g_hash_table_size(ops) >= FEWEST_OPS;
}

void sp_find_by_factory(sp_kernel_search *search, const sp_registration_rule *rule, const bool *settled) {
    g_autoptr(GArray) candidates = list_candidates(search->facts, rule, settled);
    g_autofree bool *usual = find_usual_callees(search->facts, candidates);
    g_autoptr(GArray) initializers = g_array_new(false, false, sizeof(sp_id));
    guint first = search->kernels->len, unnamed = 0;
    for (guint i = 0; i < candidates->len; i++) {
        const candidate *found = &g_array_index(candidates, candidate, i);
        if (!found->is_sure && !calls_any(search->facts, found->factory.function, usual))
            continue;
        sp_kernel kernel = {.item = found->factory.handed, .rule = rule};
        if (!describe(search, found, &kernel)) {
            unnamed++;
            continue;
        }
        g_array_append_val(search->kernels, kernel);
        g_array_append_val(initializers, found->factory.initializer);
    }
    if (!are_enough(search->kernels, first)) {
        g_array_set_size(search->kernels, first);
        return;
    }
    search->unnamed_kernels += unnamed;
    add_initializers(search, first, initializers);
}
