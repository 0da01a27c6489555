// Without a map, names tell where items came from. A global function has one definition, but a template
// or a static `helper` may have many, or come from an object that is in no archive. What decides between
// them is that a linker lays out one object after another: of all ways to give each item a member that
// defines it, the one with the fewest changes of member is taken. That is a shortest path, as in Viterbi's
// algorithm.
#include "analyzer/formats/link_inputs/libs.h"

#include "analyzer/facts/adjacency.h"
#include "analyzer/facts/builder.h"
#include "analyzer/formats/link_inputs/definitions.h"

enum {
    COST_OF_NO_PROOF = 1, // That the member was linked at all.
    COST_OF_NO_MEMBER = 2,
    COST_OF_OTHER_SIZE = 3,
    COST_OF_CHANGE = 16,
    COST_OF_IGNORING_PROOF = 8 * COST_OF_CHANGE,
};

// The cheapest path that gives this item this member.
typedef struct {
    sp_id item;
    sp_id member; // Or SP_NONE.
    sp_id before; // The choice for the item before, or SP_NONE.
    uint64_t cost;
} choice;

typedef struct {
    sp_facts *facts;
    sp_definitions *definitions;
    bool *is_linked; // For each member.
    GArray *choices;
    sp_id *latest;     // For each member, and then for none: its latest choice, or SP_NONE.
    sp_id row;         // Where the choices for the item before start.
    sp_id best_in_row; // Or SP_NONE.
} matcher;

typedef enum { IMPOSSIBLE, DOUBTFUL, POSSIBLE, PROVEN } fit;

static fit fit_of(const matcher *self, const sp_item *item, const char *source,
                  const sp_definition *definition) {
    const char *own = g_array_index(self->definitions->members, sp_member, definition->member).source;
    bool has_sources = definition->is_local && source && own;
    if (has_sources && source != own)
        return IMPOSSIBLE;
    if (definition->size && definition->size != item->size && !(item->flags & SP_ITEM_SIZE_INFERRED))
        return DOUBTFUL;
    return has_sources || !definition->is_copy ? PROVEN : POSSIBLE;
}

static const GArray *definitions_of(const matcher *self, const sp_item *item, const char **source) {
    const GArray *list = g_hash_table_lookup(self->definitions->by_name, item->name);
    if (list && item->source != SP_NONE)
        *source = sp_definitions_source(self->definitions, self->facts->sources->pdata[item->source]);
    return list;
}

// A name proves that a member was linked if no other member fits it as well.
static void find_linked_members(matcher *self, const sp_item *item) {
    const char *source = NULL;
    const GArray *list = definitions_of(self, item, &source);
    sp_id member = SP_NONE, count = 0;
    for (guint i = 0; list && i < list->len; i++) {
        const sp_definition *definition = &g_array_index(list, sp_definition, i);
        if (fit_of(self, item, source, definition) == PROVEN && count++ == 0)
            member = definition->member;
    }
    if (count == 1)
        self->is_linked[member] = true;
}

static choice *choice_at(const matcher *self, sp_id id) {
    return &g_array_index(self->choices, choice, id);
}

static void add_choice(matcher *self, choice added, uint64_t cost_of_change) {
    sp_id *same = &self->latest[MIN(added.member, self->definitions->members->len)];
    if (*same != SP_NONE && choice_at(self, *same)->item == added.item)
        return;
    added.before = self->best_in_row;
    uint64_t cost = added.before == SP_NONE ? 0 : choice_at(self, added.before)->cost + cost_of_change;
    if (*same != SP_NONE && *same >= self->row && choice_at(self, *same)->cost <= cost) {
        added.before = *same;
        cost = choice_at(self, *same)->cost;
    }
    added.cost += cost;
    *same = g_array_append_val(self->choices, added)->len - 1;
}

static void add_choices(matcher *self, sp_id id) {
    const sp_item *item = sp_facts_item(self->facts, id);
    const char *source = NULL;
    const GArray *list = definitions_of(self, item, &source);
    sp_id row = self->choices->len;
    fit best = IMPOSSIBLE;
    for (guint i = 0; list && i < list->len; i++) {
        const sp_definition *definition = &g_array_index(list, sp_definition, i);
        fit found = fit_of(self, item, source, definition);
        uint64_t doubts = (found == DOUBTFUL ? COST_OF_OTHER_SIZE : 0) +
                          (self->is_linked[definition->member] ? 0 : COST_OF_NO_PROOF);
        if (found != IMPOSSIBLE)
            add_choice(self, (choice){.item = id, .member = definition->member, .cost = doubts},
                       COST_OF_CHANGE);
        best = MAX(best, found);
    }
    // A run of items from no archive is unlikely to start with one that an archive has.
    add_choice(self,
               (choice){.item = id,
                        .member = SP_NONE,
                        .cost = best == PROVEN ? COST_OF_IGNORING_PROOF : COST_OF_NO_MEMBER},
               best >= POSSIBLE ? 2 * COST_OF_CHANGE : COST_OF_CHANGE);
    self->row = self->best_in_row = row;
    for (sp_id i = row; i < self->choices->len; i++)
        if (choice_at(self, i)->cost < choice_at(self, self->best_in_row)->cost)
            self->best_in_row = i;
}

// Only the members that were chosen become objects.
static void take_best_path(const matcher *self) {
    sp_facts *facts = self->facts;
    const GArray *members = self->definitions->members;
    g_autofree sp_id *objects = g_new0(sp_id, members->len + 1);
    for (sp_id id = self->best_in_row; id != SP_NONE; id = choice_at(self, id)->before)
        objects[MIN(choice_at(self, id)->member, members->len)] = true;
    for (sp_id id = 0; id < members->len; id++) {
        const sp_member *member = &g_array_index(members, sp_member, id);
        if (!objects[id])
            continue;
        sp_object object = {.name = sp_facts_copy(facts, member->name, -1),
                            .linked = member->archive ? SP_LINKED_UNKNOWN : SP_LINKED_DIRECTLY,
                            .wanted_by = SP_NONE};
        if (member->archive)
            object.archive = sp_facts_copy(facts, member->archive, -1);
        objects[id] = sp_facts_add_object(facts, object);
    }
    objects[members->len] = SP_NONE;
    for (sp_id id = self->best_in_row; id != SP_NONE; id = choice_at(self, id)->before)
        sp_facts_edit_item(facts, choice_at(self, id)->item)->object =
            objects[MIN(choice_at(self, id)->member, members->len)];
}

static bool has_symbol(const sp_item *item) {
    return item->name && item->section != SP_NONE;
}

// Anonymous code between two of a member's functions is that member's too.
static void fill_gaps(sp_facts *facts) {
    for (sp_id id = 0, last = SP_NONE; id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        if (!has_symbol(item))
            continue;
        const sp_item *before = last == SP_NONE ? NULL : sp_facts_item(facts, last);
        if (before && before->object == item->object && before->section == item->section &&
            item->flags & SP_ITEM_FUNCTION)
            while (++last < id)
                sp_facts_edit_item(facts, last)->object = item->object;
        last = id;
    }
}

static void match(sp_facts *facts, sp_definitions *definitions) {
    size_t count = (size_t)definitions->members->len + 1;
    g_autofree bool *is_linked = g_new0(bool, count);
    g_autofree sp_id *latest = sp_ids_new(count);
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(choice));
    matcher self = {.facts = facts,
                    .definitions = definitions,
                    .is_linked = is_linked,
                    .choices = choices,
                    .latest = latest,
                    .best_in_row = SP_NONE};
    for (sp_id id = 0; id < facts->items->len; id++)
        if (has_symbol(sp_facts_item(facts, id)))
            find_linked_members(&self, sp_facts_item(facts, id));
    for (sp_id id = 0; id < facts->items->len; id++)
        if (has_symbol(sp_facts_item(facts, id)))
            add_choices(&self, id);
    take_best_path(&self);
    fill_gaps(facts);
}

// A static C++ library is often the largest part, and is in no build folder.
static bool lacks_cxx_library(const sp_facts *facts) {
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        if (has_symbol(item) && item->object == SP_NONE && g_str_equal(item->name, "__gxx_personality_v0"))
            return true;
    }
    return false;
}

bool sp_libs_apply(const char *const *paths, sp_facts *facts, GError **error) {
    g_autoptr(sp_definitions) definitions = sp_definitions_new(facts);
    for (; *paths; paths++)
        if (!sp_definitions_add(definitions, *paths, error))
            return false;
    match(facts, definitions);
    if (facts->objects->len == 0)
        return sp_fail(error, "no member of what --libs named was linked into it");
    if (facts->binary.stripped)
        sp_facts_warn(facts, "the file is stripped, so --libs can place little besides its exports; give "
                             "--map or --debug-file");
    else if (lacks_cxx_library(facts))
        sp_facts_warn(facts,
                      "the C++ library is linked in, but is not among --libs, so what a module retains "
                      "comes out too small; add the libstdc++.a or libc++.a that the link used");
    return true;
}
