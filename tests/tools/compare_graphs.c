// Usage: compare_graphs ORIGINAL STRIPPED < RELOCATIONS
// Measures the graph of a stripped copy against the original's symbols and relocations, which come as for
// compare_edges; the name "+field" adds the word at the place. Prints five numbers: live items, those of them
// that the copy does not reach, true edges, missed edges and false edges. Lists what is wrong on stderr.
#include "analyzer/analyzer.h"

#include <inttypes.h>
#include <stdio.h>

enum { LARGEST_THUNK = 32, MOST_HOPS = 3 };

typedef struct {
    uint64_t place;
    sp_id from, to; // In the original.
} relocation;

// The last item that starts at or before an address.
static sp_id item_at(const sp_facts *facts, uint64_t address) {
    sp_id low = 0;
    for (sp_id high = facts->items->len; low < high;) {
        sp_id middle = low + (high - low) / 2;
        const sp_item *item = sp_facts_item(facts, middle);
        if (!(item->flags & SP_ITEM_IMPORT) && item->address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? low - 1 : 0;
}

static bool overlap(const sp_item *a, const sp_item *b) {
    return a->address - b->address < MAX(b->size, 1) || b->address - a->address < a->size;
}

static uint32_t field_at(const sp_facts *facts, uint64_t address) {
    sp_id id = item_at(facts, address);
    uint32_t field;
    memcpy(&field, sp_facts_contents(facts, id) + (address - sp_facts_item(facts, id)->address),
           sizeof field);
    return GUINT32_FROM_LE(field);
}

// Imports are left out: no bytes are lost with them.
static GArray *read_relocations(const sp_facts *original) {
    GArray *all = g_array_new(false, false, sizeof(relocation));
    for (char line[8192]; fgets(line, sizeof line, stdin);) {
        char *rest;
        uint64_t place = strtoull(line, &rest, 16), value = strtoull(rest, &rest, 16);
        uint64_t target = value + strtoull(rest, &rest, 16);
        target += strtoull(rest, &rest, 16);
        if (strstr(rest, "+field"))
            target = (uint32_t)(target + field_at(original, place));
        relocation next = {.place = place, .from = item_at(original, place), .to = item_at(original, target)};
        const sp_item *to = sp_facts_item(original, next.to);
        if (value != 0 && next.from != next.to && target - to->address < to->size)
            g_array_append_val(all, next);
    }
    return all;
}

static void reach(const sp_facts *facts, sp_id start, bool *reached) {
    g_autoptr(GArray) stack = g_array_new(false, false, sizeof(sp_id));
    for (g_array_append_val(stack, start); stack->len > 0;) {
        sp_id id = g_array_index(stack, sp_id, stack->len - 1);
        g_array_set_size(stack, stack->len - 1);
        for (sp_id i = facts->first_edge[id]; !reached[id] && i < facts->first_edge[id + 1]; i++)
            g_array_append_vals(stack, &sp_facts_edge(facts, i)->to, 1);
        reached[id] = true;
    }
}

static bool *reach_from_roots(const sp_facts *facts) {
    bool *reached = g_new0(bool, facts->items->len);
    for (sp_id i = 0; i < facts->roots->len; i++)
        reach(facts, sp_facts_root(facts, i)->item, reached);
    return reached;
}

// The relocations add whatever the decoder missed in the original too.
static bool *find_live(const sp_facts *original, const GArray *relocations) {
    bool *live = reach_from_roots(original);
    for (bool grew = true; grew;) {
        grew = false;
        for (guint i = 0; i < relocations->len; i++) {
            relocation next = g_array_index(relocations, relocation, i);
            if (live[next.from] && !live[next.to]) {
                reach(original, next.to, live);
                grew = true;
            }
        }
    }
    return live;
}

// All of a function must be reached. Of a variable, code may use just one field.
static bool is_reached(const sp_facts *stripped, const bool *reached, const sp_item *item) {
    unsigned parts = 0, reached_parts = 0;
    for (sp_id id = item_at(stripped, item->address); id <= item_at(stripped, item->address + item->size - 1);
         id++) {
        parts++;
        reached_parts += reached[id];
    }
    return item->flags & SP_ITEM_FUNCTION ? reached_parts == parts : reached_parts > 0;
}

// A linker may have put a thunk in between.
static bool leads_to(const sp_facts *stripped, sp_id from, const sp_item *target, unsigned hops) {
    if (overlap(sp_facts_item(stripped, from), target))
        return true;
    for (sp_id i = stripped->first_edge[from]; i < stripped->first_edge[from + 1]; i++) {
        const sp_edge *edge = sp_facts_edge(stripped, i);
        const sp_item *to = sp_facts_item(stripped, edge->to);
        bool may_be_thunk = edge->kind == SP_EDGE_CALL && to->size <= LARGEST_THUNK && hops < MOST_HOPS;
        if (overlap(to, target) || (may_be_thunk && leads_to(stripped, edge->to, target, hops + 1)))
            return true;
    }
    return false;
}

static gint64 *pair(sp_id from, sp_id to) {
    gint64 key = (gint64)((uint64_t)from << 32 | to);
    return g_memdup2(&key, sizeof key);
}

// Those that instructions spell between two items of the original that no relocation links.
static unsigned count_false_edges(const sp_facts *original, const sp_facts *stripped,
                                  GHashTable *true_pairs) {
    unsigned count = 0;
    for (sp_id i = 0; i < stripped->edges->len; i++) {
        const sp_edge *edge = sp_facts_edge(stripped, i);
        const sp_item *from = sp_facts_item(stripped, edge->from), *to = sp_facts_item(stripped, edge->to);
        if (!(from->flags & SP_ITEM_FUNCTION) || to->flags & SP_ITEM_IMPORT || edge->offset == SP_NO_OFFSET)
            continue;
        sp_id source = item_at(original, from->address + edge->offset);
        bool is_true = false;
        for (sp_id target = item_at(original, to->address);
             !is_true && target <= item_at(original, to->address + MAX(to->size, 1) - 1); target++) {
            g_autofree gint64 *key = pair(source, target);
            is_true = source == target || g_hash_table_contains(true_pairs, key);
        }
        if (!is_true)
            fprintf(stderr, "false %" PRIx64 " -> %" PRIx64 "\n", from->address + edge->offset, to->address);
        count += !is_true;
    }
    return count;
}

static void compare(const sp_facts *original, const sp_facts *stripped) {
    g_autoptr(GArray) relocations = read_relocations(original);
    g_autofree bool *live = find_live(original, relocations);
    g_autofree bool *reached = reach_from_roots(stripped);
    unsigned live_count = 0, lost = 0, missed = 0;
    for (sp_id id = 0; id < original->items->len; id++) {
        const sp_item *item = sp_facts_item(original, id);
        if (!live[id] || item->size == 0)
            continue;
        live_count++;
        if (!is_reached(stripped, reached, item)) {
            fprintf(stderr, "lost %" PRIx64 " %.60s\n", item->address, item->name ? item->name : "");
            lost++;
        }
    }
    g_autoptr(GHashTable) true_pairs = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (guint i = 0; i < relocations->len; i++) {
        relocation next = g_array_index(relocations, relocation, i);
        const sp_item *target = sp_facts_item(original, next.to);
        if (g_hash_table_add(true_pairs, pair(next.from, next.to)) &&
            !leads_to(stripped, item_at(stripped, next.place), target, 0)) {
            fprintf(stderr, "missed %" PRIx64 " -> %" PRIx64 " %.60s\n", next.place, target->address,
                    target->name ? target->name : "");
            missed++;
        }
    }
    printf("%u %u %u %u %u\n", live_count, lost, g_hash_table_size(true_pairs), missed,
           count_false_edges(original, stripped, true_pairs));
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: compare_graphs ORIGINAL STRIPPED < RELOCATIONS\n", stderr);
        return 2;
    }
    g_autoptr(GError) error = NULL;
    sp_request request = {.needs = SP_NEED_ITEMS | SP_NEED_CONTENTS};
    g_autoptr(sp_parts) original = sp_read_parts((const char *[]){argv[1], NULL}, &request, &error);
    g_autoptr(sp_parts) stripped =
        original ? sp_read_parts((const char *[]){argv[2], NULL}, &request, &error) : NULL;
    if (!stripped) {
        fprintf(stderr, "%s\n", error->message);
        return 2;
    }
    compare(sp_parts_at(original, 0)->facts, sp_parts_at(stripped, 0)->facts);
    return 0;
}
