#include "reports/answers/why.h"

#include "analyzer/profile/chains.h"
#include "analyzer/profile/confidence.h"
#include "reports/answers/breakdown.h"
#include "reports/answers/why_retained.h"

enum { STEP, CHAIN, ROLE, SHIP, MODULE, SYMBOL, COLUMN_COUNT };

// The ways in which a chain can hold the subject, most telling first.
enum { CALLED, EXPORTED, CALLED_BY_INITIALIZER, OWN_INITIALIZER, HOLD_COUNT };
static const struct {
    const char *key, *sentence;
} holds[HOLD_COUNT] = {
    [CALLED] = {"call", "It is called: code that an export or the entry point reaches refers to it."},
    [EXPORTED] = {"export", "It is exported, and nothing else that is exported uses it."},
    [CALLED_BY_INITIALIZER] = {"other-initializer", "A static initializer elsewhere uses it."},
    [OWN_INITIALIZER] = {"initializer",
                         "It has a static initializer, which runs as long as its object is linked."},
};

unsigned sp_why_dimensions(const sp_filter *subject) {
    return SP_DIM_BIT(subject->dimension) | SP_DIM_BIT(SP_DIM_OP) | SP_DIM_BIT(SP_DIM_MODULE) |
           SP_DIM_BIT(SP_DIM_SYMBOL);
}

static int hold_of(const sp_facts *facts, const sp_chain *chain) {
    sp_root_kind kind = sp_facts_root(facts, chain->root)->kind;
    if (kind == SP_ROOT_INITIALIZER)
        return chain->items->len > 1 ? CALLED_BY_INITIALIZER : OWN_INITIALIZER;
    return chain->items->len > 1 || kind == SP_ROOT_ENTRY ? CALLED : EXPORTED;
}

// An object from a whole archive is linked whether or not anything needs it.
static bool is_from_whole_archive(const sp_facts *facts, const bool *items) {
    for (sp_id id = 0; id < facts->items->len; id++) {
        sp_id object = sp_facts_item(facts, id)->object;
        if (items[id] && object != SP_NONE && sp_facts_object(facts, object)->linked == SP_LINKED_WHOLE)
            return true;
    }
    return false;
}

static const sp_edge *edge_into(const sp_facts *facts, const sp_chain *chain, guint step) {
    const sp_id *items = (sp_id *)chain->items->data;
    return sp_facts_edge_between(facts, items[step - 1], items[step]);
}

// How a step is held by the one before, if that does not refer to it. Otherwise NULL.
static const char *tie_of(const sp_facts *facts, const sp_chain *chain, guint step) {
    switch (step > 0 ? edge_into(facts, chain, step)->kind : SP_EDGE_REFERENCE) {
    case SP_EDGE_ADJACENT:
        return "lies next to it";
    case SP_EDGE_SAME_LIST:
    case SP_EDGE_SAME_SECTION:
        return "shares its section";
    default:
        return NULL;
    }
}

static bool every_chain_has_a_tie(const sp_facts *facts, const GArray *chains) {
    for (guint i = 0; i < chains->len; i++) {
        const sp_chain *chain = &g_array_index(chains, sp_chain, i);
        guint step = 1;
        while (step < chain->items->len && !tie_of(facts, chain, step))
            step++;
        if (step == chain->items->len)
            return false;
    }
    return chains->len > 0;
}

static void give_verdict(sp_table *table, const sp_profile *profile, const sp_why_subject *subject,
                         const GArray *chains) {
    bool held[HOLD_COUNT] = {false};
    for (guint i = 0; i < chains->len; i++)
        held[hold_of(profile->facts, &g_array_index(chains, sp_chain, i))] = true;
    cJSON *keys = cJSON_AddArrayToObject(table->fields, "held_by");
    for (int hold = 0; hold < HOLD_COUNT; hold++)
        if (held[hold])
            cJSON_AddItemToArray(keys, cJSON_CreateString(holds[hold].key));
    const char *untraced = sp_claim_obstacle(profile, SP_CLAIM_UNREACHABLE);
    if (untraced && !held[CALLED] && !(subject->is_op && chains->len > 0)) {
        sp_table_summarize(table, "What uses it is not known: %s.", untraced);
        return;
    }
    if (subject->is_op && chains->len > 0)
        sp_table_summarize(table,
                           "It is registered in the op table, so it stays whether or not a model uses it.");
    else if (every_chain_has_a_tie(profile->facts, chains))
        sp_table_summarize(table, "No chain of references is known to reach it. It stays with a neighbour, "
                                  "at the step marked '..'.");
    else if (held[CALLED])
        sp_table_summarize(table, "%s", holds[CALLED].sentence);
    else if (held[OWN_INITIALIZER] && !held[EXPORTED] && !held[CALLED_BY_INITIALIZER])
        sp_table_summarize(table,
                           "It is held only by a static initializer: no export or entry point reaches it.");
    else if (held[EXPORTED] && !held[OWN_INITIALIZER] && !held[CALLED_BY_INITIALIZER])
        sp_table_summarize(table, "It is only exported: nothing else in the file uses it.");
    else
        for (int hold = 0; hold < HOLD_COUNT; hold++)
            if (held[hold])
                sp_table_summarize(table, "%s", holds[hold].sentence);
    if (chains->len == 0)
        sp_table_summarize(table, "No root reaches it. Linking with -ffunction-sections, -fdata-sections and "
                                  "--gc-sections drops such code, unless it is exported.");
    if (!held[CALLED] && is_from_whole_archive(profile->facts, subject->items)) {
        cJSON_AddItemToArray(keys, cJSON_CreateString("whole-archive"));
        sp_table_summarize(table, "It was linked by --whole-archive.");
    }
}

// Goes on from a registration's row to what it registers: the first function that it leads to.
static void extend_to_kernel(const sp_facts *facts, GArray *items) {
    enum { MOST_STEPS = 3 };
    for (int step = 0; step < MOST_STEPS; step++) {
        sp_id last = g_array_index(items, sp_id, items->len - 1), next = SP_NONE;
        if (step > 0 && sp_facts_item(facts, last)->flags & SP_ITEM_FUNCTION)
            return;
        for (uint32_t i = facts->first_edge[last + 1]; i-- > facts->first_edge[last];) {
            const sp_item *item = sp_facts_item(facts, sp_facts_edge(facts, i)->to);
            bool better = next == SP_NONE || item->flags & SP_ITEM_FUNCTION ||
                          !(sp_facts_item(facts, next)->flags & SP_ITEM_FUNCTION);
            if (!item->text && better && sp_edge_is_in(sp_facts_edge(facts, i), SP_FOLLOW_REFERENCES))
                next = sp_facts_edge(facts, i)->to;
        }
        if (next == SP_NONE)
            return;
        g_array_append_val(items, next);
    }
}

static const char *role_of(const sp_profile *profile, const sp_chain *chain, guint step) {
    const sp_id *items = (sp_id *)chain->items->data;
    if (step == 0)
        return sp_root_role(profile->facts, chain->root);
    if (tie_of(profile->facts, chain, step))
        return tie_of(profile->facts, chain, step);
    if (step + 1 < chain->items->len && sp_profile_is_row(profile, items[step + 1]))
        return "op table";
    return sp_profile_is_row(profile, items[step]) ? "registration" : NULL;
}

static void add_chain(sp_table *table, const sp_profile *profile, const sp_chain *chain) {
    const sp_facts *facts = profile->facts;
    cJSON *chains = cJSON_GetObjectItem(table->fields, "chains"), *names = cJSON_CreateArray();
    cJSON_AddItemToArray(chains, names);
    cJSON_AddItemToArray(cJSON_GetObjectItem(table->fields, "root_kinds"),
                         cJSON_CreateString(sp_root_role(facts, chain->root)));
    cJSON *kinds = cJSON_CreateArray();
    cJSON_AddItemToArray(cJSON_GetObjectItem(table->fields, "edge_kinds"), kinds);
    for (guint step = 1; step < chain->items->len; step++)
        cJSON_AddItemToArray(kinds,
                             cJSON_CreateString(sp_edge_kind_name(edge_into(facts, chain, step)->kind)));
    int number = cJSON_GetArraySize(chains);
    for (guint step = 0; step < chain->items->len; step++) {
        sp_id item = g_array_index(chain->items, sp_id, step), first = facts->first_piece[item];
        g_autofree char *name = sp_profile_item_name(profile, item);
        cJSON_AddItemToArray(names, cJSON_CreateString(name));
        sp_sizes sizes = {0};
        for (sp_id piece = first; piece < facts->first_piece[item + 1]; piece++)
            sp_sizes_add_piece(&sizes, sp_facts_piece(facts, piece));
        sp_cell *row = sp_table_add_row(table, 0);
        row[CHAIN].number = number;
        row[SYMBOL].text = sp_table_printf(table, "%s", name);
        const char *role = row[ROLE].text = role_of(profile, chain, step);
        bool is_told =
            role && (step == 0 || !sp_profile_is_row(profile, item)); // A row's name tells its role.
        const char *arrow = tie_of(facts, chain, step) ? "  .. " : "  -> ";
        row[STEP].text = sp_table_printf(table, "%s%s%s%s", step ? arrow : "", is_told ? role : "",
                                         is_told ? ": " : "", name);
        row[SHIP].number = sizes.ship;
        if (first < facts->first_piece[item + 1])
            row[MODULE].text = sp_profile_label_text(profile, SP_DIM_MODULE,
                                                     sp_profile_label(profile, SP_DIM_MODULE, first));
    }
}

// Takes the best chain of each sort in turn, so that a short list still shows every reason.
static void add_chains(sp_table *table, const sp_profile *profile, const GArray *chains, unsigned most) {
    cJSON_AddArrayToObject(table->fields, "chains");
    cJSON_AddArrayToObject(table->fields, "root_kinds");
    cJSON_AddArrayToObject(table->fields, "edge_kinds");
    guint next[HOLD_COUNT] = {0};
    for (unsigned shown = 0, hold = 0; shown < MIN(most, chains->len); hold = (hold + 1) % HOLD_COUNT) {
        while (next[hold] < chains->len &&
               hold_of(profile->facts, &g_array_index(chains, sp_chain, next[hold])) != (int)hold)
            next[hold]++;
        if (next[hold] == chains->len)
            continue;
        const sp_chain *chain = &g_array_index(chains, sp_chain, next[hold]++);
        if (sp_profile_is_row(profile, g_array_index(chain->items, sp_id, chain->items->len - 1)))
            extend_to_kernel(profile->facts, chain->items);
        add_chain(table, profile, chain);
        shown++;
    }
    if (chains->len > most)
        sp_table_note(table, "There are more chains; -n shows them.");
}

// Chains are shown for one binary: the main one, unless a root reaches the subject only in another.
static const sp_why_subject *choose_subject(const sp_survey *survey, const GArray *subjects) {
    const sp_why_subject *all = (const sp_why_subject *)subjects->data, *best = all;
    for (guint i = 0; subjects->len > 1 && i < subjects->len; i++) {
        g_autoptr(GArray) chains = sp_profile_chains(all[i].profile, all[i].items, 1);
        if (chains->len > 0 && all[i].profile == survey->main)
            return &all[i];
        best = chains->len > 0 ? &all[i] : best;
    }
    return best;
}

sp_table *sp_why(const sp_survey *survey, const sp_filter *filter, unsigned most, GError **error) {
    static const sp_column columns[COLUMN_COUNT] = {
        [STEP] = {.heading = "SHORTEST CHAINS", .type = SP_COLUMN_NAME},
        [CHAIN] = {.key = "chain", .type = SP_COLUMN_COUNT},
        [ROLE] = {.key = "role", .type = SP_COLUMN_NAME},
        [SHIP] = {.key = "ship_bytes", .heading = "SHIPPED", .type = SP_COLUMN_BYTES},
        [MODULE] = {.key = "module", .heading = "MODULE", .type = SP_COLUMN_NAME},
        [SYMBOL] = {.key = "symbol", .type = SP_COLUMN_NAME},
    };
    g_autoptr(GArray) subjects = sp_why_subjects(survey, filter, error);
    if (!subjects)
        return NULL;
    sp_table *table = sp_table_new(NULL, columns, COLUMN_COUNT);
    sp_table_set_survey(table, survey);
    table->title = sp_table_printf(table, "Why %s=%s is in %s", sp_dimension_names[filter->dimension],
                                   filter->glob, survey->path);
    cJSON_AddStringToObject(table->fields, "file", survey->path);
    sp_table_add_caveats(table, survey, SP_DIM_BIT(filter->dimension));

    const sp_why_subject *subject = choose_subject(survey, subjects);
    g_autoptr(GArray) chains = sp_profile_chains(subject->profile, subject->items, most + 1);
    give_verdict(table, subject->profile, subject, chains);
    sp_table_add_retained(table, subjects);
    add_chains(table, subject->profile, chains, most);
    g_autofree char *name = sp_survey_name(survey, subject->index);
    if (survey->binary_count > 1)
        sp_table_note(table,
                      "The chains are those of %s; the sizes add up the %u of %u binaries that have it.",
                      name, subjects->len, survey->binary_count);
    return table;
}
