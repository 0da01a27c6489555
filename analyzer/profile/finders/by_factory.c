// Finds kernels without symbols that register themselves, each with a function that makes it:
//
//     static Registrar conv("conv", [] { return new Conv("conv", "int8"); });
//
//     initializer -> "conv", factory          factory -> "conv", "int8", Conv's vtable
//
// A factory is sure if it names what its initializer names. A short name may have become instructions in the
// initializer; such a factory is known by calling what the sure ones call.
#include "analyzer/facts/adjacency.h"
#include "analyzer/facts/factories.h"
#include "analyzer/profile/finders/finders.h"
#include "analyzer/profile/finders/nearby.h"

enum { FEWEST_OPS = 3, LARGEST_MANAGER = 96, MOST_BASES = 6, EDGES_TO_BASES = 4 };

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

static GArray *list_candidates(const sp_facts *facts, const sp_registration_rule *rule,
                               const GArray *factories, const bool *settled) {
    GArray *candidates = g_array_new(false, false, sizeof(candidate));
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

static bool is_named(const sp_facts *facts, const sp_edge *edge, const char *prefix) {
    const char *name = sp_facts_item(facts, edge->to)->name;
    return sp_edge_is_in(edge, SP_FOLLOW_REFERENCES) && name && g_str_has_prefix(name, prefix);
}

// Whether the rule finds a type's code in the name of a class or of its bases. `item` is a vtable or a
// typeinfo.
static bool find_code(const sp_facts *facts, const sp_registration_rule *rule, sp_id item, unsigned depth,
                      guint64 *code) {
    g_auto(sp_subject) name = {0};
    g_autoptr(sp_captures) groups = NULL;
    if (sp_pattern_match(rule->typed_class, sp_subject_set(&name, sp_facts_item(facts, item)->name),
                         &groups)) {
        g_autofree char *digits = sp_captures_get(groups, "type");
        return digits && g_ascii_string_to_unsigned(digits, 10, 0, G_MAXINT, code, NULL);
    }
    sp_id end = MIN(facts->first_edge[item + 1], facts->first_edge[item] + EDGES_TO_BASES);
    for (sp_id id = facts->first_edge[item]; depth > 0 && id < end; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (is_named(facts, edge, "_ZTI") && find_code(facts, rule, edge->to, depth - 1, code))
            return true;
    }
    return false;
}

// A constructor installs its bases' vtables first, so the last one is the kernel's.
static sp_type type_made_by(const sp_facts *facts, const sp_registration_rule *rule, sp_id factory) {
    if (!rule->typed_class || !rule->type_codes)
        return SP_TYPE_UNKNOWN;
    for (sp_id id = facts->first_edge[factory + 1]; id-- > facts->first_edge[factory];) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        guint64 code;
        if (is_named(facts, edge, "_ZTV") && find_code(facts, rule, edge->to, MOST_BASES, &code))
            return code < rule->type_codes->len ? g_array_index(rule->type_codes, sp_type, code)
                                                : SP_TYPE_UNKNOWN;
    }
    return SP_TYPE_UNKNOWN;
}

static bool describe(const sp_kernel_search *search, const candidate *found, sp_kernel *kernel) {
    GStringChunk *strings = search->strings->pdata[0];
    sp_subject name = {0};
    g_autoptr(sp_captures) groups = NULL;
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

static void add_part(sp_kernel_search *search, sp_id kernel, sp_id item) {
    sp_kernel part = *sp_kernel_at(search->kernels, kernel);
    part.whole = part.is_part ? part.whole : part.item;
    part.is_part = true;
    part.item = item;
    g_array_append_val(search->kernels, part);
}

// Without a vtable, a std::function takes a second function, which copies and destroys the first.
static bool is_manager(const sp_facts *facts, const candidate *found, const candidate *before) {
    return !found->name && found->factory.initializer == before->factory.initializer &&
           found->factory.handed == found->factory.function &&
           sp_facts_item(facts, found->factory.function)->size <= LARGEST_MANAGER;
}

// A source file's initializer goes when all of its kernels do, however those were found. One that runs others
// is the whole library's.
static void add_initializers(sp_kernel_search *search, const sp_registration_rule *rule,
                             const GArray *factories) {
    g_autofree sp_id *kernel_of = sp_ids_new(search->facts->items->len);
    g_autofree bool *is_initializer = g_new0(bool, search->facts->items->len + 1);
    for (guint i = 0; i < search->kernels->len; i++)
        if (sp_kernel_at(search->kernels, i)->rule->framework == rule->framework)
            kernel_of[sp_kernel_at(search->kernels, i)->item] = i;
    for (guint i = 0; i < factories->len; i++) {
        const sp_factory *factory = &g_array_index(factories, sp_factory, i);
        is_initializer[factory->initializer] |= kernel_of[factory->handed] != SP_NONE;
    }
    for (guint i = 0; i < factories->len; i++) {
        const sp_factory *factory = &g_array_index(factories, sp_factory, i);
        if (kernel_of[factory->handed] == SP_NONE || kernel_of[factory->initializer] != SP_NONE ||
            calls_any(search->facts, factory->initializer, is_initializer))
            continue;
        add_part(search, kernel_of[factory->handed], factory->initializer);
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
    g_autoptr(GArray) factories = sp_list_factories(search->facts);
    g_autoptr(GArray) candidates = list_candidates(search->facts, rule, factories, settled);
    g_autofree bool *usual = find_usual_callees(search->facts, candidates);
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
        if (i + 1 < candidates->len && is_manager(search->facts, found + 1, found))
            add_part(search, search->kernels->len - 1, found[1].factory.handed);
    }
    if (are_enough(search->kernels, first))
        search->unnamed_kernels += unnamed;
    else
        g_array_set_size(search->kernels, first);
    add_initializers(search, rule, factories);
}
