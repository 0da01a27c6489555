#include "analyzer/profile/finders/nearby.h"

enum { MAX_HELPER_SIZE = 512, MAX_EDGES = 256 };

static uint32_t end_of_edges(const sp_facts *facts, sp_id item) {
    return MIN(facts->first_edge[item + 1], facts->first_edge[item] + MAX_EDGES);
}

// Backwards, since a kernel's arguments, such as the names of type constraints, come before its name.
static void add_texts(sp_nearby *near, const sp_facts *facts, sp_id item) {
    for (uint32_t i = end_of_edges(facts, item);
         i-- > facts->first_edge[item] && near->count < SP_MAX_NEARBY;) {
        const sp_item *string = sp_facts_item(facts, sp_facts_edge(facts, i)->to);
        bool names_class =
            string->name && g_str_has_prefix(string->name, "_ZTS"); // Such as one that is thrown.
        if (string->text && !names_class)
            near->texts[near->count++] = string->text;
    }
}

static void add_helpers(sp_nearby *near, const sp_facts *facts, sp_id item, bool functions) {
    for (uint32_t i = facts->first_edge[item]; i < end_of_edges(facts, item); i++) {
        sp_id id = sp_facts_edge(facts, i)->to;
        const sp_item *helper = sp_facts_item(facts, id);
        bool is_function = helper->flags & SP_ITEM_FUNCTION;
        if (helper->size <= MAX_HELPER_SIZE && is_function == functions)
            add_texts(near, facts, id);
    }
}

void sp_nearby_start(sp_nearby *near, const sp_facts *facts, sp_id item) {
    near->count = 0;
    add_texts(near, facts, item);
    add_helpers(near, facts, item, false);
}

bool sp_nearby_start_from_clues(sp_nearby *near, const sp_facts *facts, sp_id item, sp_pattern *last) {
    sp_clues clues = sp_facts_clues_of(facts, item);
    sp_subject text = {0};
    near->count = 0;
    for (const sp_clue *clue = clues.end; clue > clues.first;) {
        if (!(--clue)->text || clue->aside)
            continue;
        bool is_last = last && sp_pattern_match(last, sp_subject_set(&text, clue->text), NULL);
        near->count = is_last ? 0 : near->count;
        if ((is_last || !last || near->count > 0) && near->count < SP_MAX_NEARBY)
            near->texts[near->count++] = clue->text;
    }
    return near->count > 0;
}

void sp_nearby_add_callees(sp_nearby *near, const sp_facts *facts, sp_id item) {
    add_helpers(near, facts, item, true);
}

const char *sp_nearby_match(const sp_nearby *near, sp_pattern *pattern, sp_captures **groups) {
    sp_subject text = {0};
    for (unsigned i = 0; pattern && i < near->count; i++)
        if (sp_pattern_match(pattern, sp_subject_set(&text, near->texts[i]), groups))
            return near->texts[i];
    return NULL;
}
