// list_items FILE: prints "start end live|dead code|data name" for each item that has bytes, with addresses
// in hex. An item is dead if no root reaches it.
#include "analyzer/facts/graph.h"
#include "analyzer/inputs/binary.h"
#include "support/file.h"

#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = argc == 2 ? sp_file_map(argv[1], &error) : NULL;
    sp_request request = {.needs = SP_NEED_ITEMS};
    sp_member_file file = {.bytes = bytes, .request = &request, .file.path = argv[argc - 1]};
    g_autoptr(sp_facts) facts = bytes ? sp_read_binary(&file, &error) : NULL;
    if (!facts) {
        fprintf(stderr, "%s\n", error ? error->message : "usage: list_items FILE");
        return 2;
    }
    g_autofree bool *all_roots = memset(g_new(bool, facts->roots->len + 1), true, facts->roots->len);
    g_autoptr(sp_graph) graph = sp_graph_new(facts, SP_FOLLOW_ALL, all_roots, facts->items->len);
    g_autofree bool *reached = sp_graph_reach(graph, NULL);
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        if (item->size > 0 && !(item->flags & SP_ITEM_IMPORT))
            printf("%" PRIx64 " %" PRIx64 " %s %s %s\n", item->address, item->address + item->size,
                   reached[id] ? "live" : "dead", item->flags & SP_ITEM_FUNCTION ? "code" : "data",
                   item->name ? item->name : "-");
    }
    return 0;
}
