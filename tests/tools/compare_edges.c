// Usage: compare_edges FILE < RELOCATIONS
// Compares the edges that sizeprof finds in FILE's code with the true ones. Each line of input is a
// relocation: "PLACE VALUE ADDEND BIAS NAME", in hexadecimal, where a VALUE of zero means the import NAME.
// Prints the numbers of true, missed and false edges, and lists the latter two on stderr.
#include "analyzer/analyzer.h"

#include <inttypes.h>
#include <stdio.h>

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
    const sp_item *item = low > 0 ? sp_facts_item(facts, low - 1) : NULL;
    return item && address - item->address < item->size ? low - 1 : SP_NONE;
}

static sp_id import_named(const sp_facts *facts, const char *name) {
    size_t length = strcspn(name, "@");
    for (sp_id i = facts->items->len; i-- > 0 && sp_facts_item(facts, i)->flags & SP_ITEM_IMPORT;) {
        const char *import = sp_facts_item(facts, i)->name;
        if (strcspn(import, "@") == length && strncmp(import, name, length) == 0)
            return i;
    }
    return SP_NONE;
}

static char *describe(const sp_facts *facts, sp_id from, sp_id to) {
    const sp_item *a = sp_facts_item(facts, from), *b = sp_facts_item(facts, to);
    return g_strdup_printf("%" PRIx64 " %.60s -> %" PRIx64 " %.60s #%u", a->address, a->name ? a->name : "",
                           b->address, b->name ? b->name : "", to);
}

// A target that is no item counts as missed.
static GHashTable *read_true_edges(const sp_facts *facts) {
    GHashTable *edges = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char line[8192]; fgets(line, sizeof line, stdin);) {
        char *rest;
        uint64_t place = strtoull(line, &rest, 16), value = strtoull(rest, &rest, 16);
        uint64_t addend = strtoull(rest, &rest, 16);
        addend += strtoull(rest, &rest, 16);
        sp_id from = item_at(facts, place);
        sp_id to = value ? item_at(facts, value + addend) : import_named(facts, g_strstrip(rest));
        if (from == SP_NONE || to == SP_NONE)
            g_hash_table_add(edges,
                             g_strdup_printf("%" PRIx64 " -> %" PRIx64 " (no item)", place, value + addend));
        else if (from != to)
            g_hash_table_add(edges, describe(facts, from, to));
    }
    return edges;
}

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(sp_parts) parts = argc == 2 ? sp_read_parts((const char *[]){argv[1], NULL},
                                                          &(sp_request){.needs = SP_NEED_ITEMS}, &error)
                                          : NULL;
    if (!parts) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: compare_edges FILE < RELOCATIONS");
        return 2;
    }
    const sp_facts *facts = sp_parts_at(parts, 0)->facts;
    g_autoptr(GHashTable) missed = read_true_edges(facts);
    unsigned true_count = g_hash_table_size(missed), false_count = 0;
    for (sp_id i = 0; i < facts->edges->len; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        if (!(sp_facts_item(facts, edge->from)->flags & SP_ITEM_FUNCTION) || edge->from == edge->to)
            continue;
        g_autofree char *text = describe(facts, edge->from, edge->to);
        if (!g_hash_table_remove(missed, text) && edge->offset != SP_NO_OFFSET) {
            fprintf(stderr, "false  %s at +%x\n", text, edge->offset);
            false_count++;
        }
    }
    GHashTableIter edges;
    g_hash_table_iter_init(&edges, missed);
    for (gpointer text; g_hash_table_iter_next(&edges, &text, NULL);)
        fprintf(stderr, "missed %s\n", (const char *)text);
    printf("%u %u %u\n", true_count, g_hash_table_size(missed), false_count);
    return 0;
}
