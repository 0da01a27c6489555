// The graphs of a survey's binaries, laid end to end, for graph.js to walk. With them the page can say of any
// row what `sizeprof why` would, even of one that only a zoom or a search makes.
#include "analyzer/profile/chains.h"
#include "reports/page/html.h"

// As in graph.js.
enum { NODE_REPLACEABLE = 1, NODE_NAMED = 2, NODE_HOLDS_OBJECT = 4, NODE_ITEM = 8 };

typedef struct {
    sp_page_column flags, objects, first_edge;   // For each node.
    sp_page_column edges;                        // Twice the target, and one more if it is a tie.
    sp_page_column roots, root_kinds;            // For each root that counts.
    sp_page_column held_by, held_in, held_bytes; // Shipped bytes, by their node and their cell.
    sp_page_column row_nodes;                    // For each registration.
    sp_page_lines row_names;                     // Three for each: its op, its type and its binary.
    int64_t base;                                // The first node of the binary in hand.
} graph_columns;

static int64_t flags_of(const sp_profile *profile, sp_id id) {
    const sp_item *item = sp_facts_item(profile->facts, id);
    bool holds_object = item->object != SP_NONE && item->name && !(item->flags & SP_ITEM_WEAK) &&
                        !sp_profile_is_row(profile, id);
    return NODE_ITEM | (sp_item_is_replaceable(item) ? NODE_REPLACEABLE : 0) | (item->name ? NODE_NAMED : 0) |
           (holds_object ? NODE_HOLDS_OBJECT : 0);
}

static bool is_tie(const sp_edge *edge) {
    return edge && !sp_edge_is_in(edge, SP_FOLLOW_REFERENCES);
}

static void add_nodes(graph_columns *out, const sp_profile *profile) {
    const sp_graph *graph = sp_profile_graph(profile);
    for (sp_id node = 0; node < graph->node_count; node++) {
        bool is_item = node < graph->first_object;
        sp_id object = is_item ? sp_facts_item(profile->facts, node)->object : SP_NONE, next;
        sp_page_column_add(&out->flags, is_item ? flags_of(profile, node) : 0);
        sp_page_column_add(&out->objects, object == SP_NONE ? -1 : out->base + graph->first_object + object);
        sp_page_column_add(&out->first_edge, out->edges.count);
        for (sp_successors rest = sp_graph_successors(graph, node);
             (next = sp_successors_next(&rest)) != SP_NONE;)
            if (next != node)
                sp_page_column_add(&out->edges, 2 * (out->base + next) + is_tie(rest.taken));
    }
}

static int64_t index_of_text(cJSON *texts, const char *text) {
    int64_t index = 0;
    for (const cJSON *each = texts->child; each; each = each->next, index++)
        if (g_str_equal(each->valuestring, text))
            return index;
    cJSON_AddItemToArray(texts, cJSON_CreateString(text));
    return index;
}

static void add_roots(graph_columns *out, const sp_profile *profile, cJSON *kinds) {
    for (sp_id root = 0; root < profile->facts->roots->len; root++) {
        if (!sp_profile_root_counts(profile, root))
            continue;
        sp_page_column_add(&out->roots, out->base + sp_facts_root(profile->facts, root)->item);
        sp_page_column_add(&out->root_kinds, index_of_text(kinds, sp_root_role(profile->facts, root)));
    }
}

static void add_holdings(graph_columns *out, const sp_facts *facts, const sp_id *cell_of_piece) {
    for (sp_id item = 0; item < facts->items->len; item++) {
        for (sp_id piece = facts->first_piece[item]; piece < facts->first_piece[item + 1];) {
            sp_id cell = cell_of_piece[piece];
            sp_sizes sizes = {0};
            for (; piece < facts->first_piece[item + 1] && cell_of_piece[piece] == cell; piece++)
                sp_sizes_add_piece(&sizes, sp_facts_piece(facts, piece));
            sp_page_column_add(&out->held_by, out->base + item);
            sp_page_column_add(&out->held_in, cell == SP_NONE ? -1 : (int64_t)cell);
            sp_page_column_add(&out->held_bytes, sizes.ship);
        }
    }
}

static void add_registrations(graph_columns *out, const sp_profile *profile) {
    for (sp_id i = 0; i < profile->registration_count; i++) {
        const sp_registration *registration = &profile->registrations[i];
        sp_page_column_add(&out->row_nodes, out->base + registration->row);
        sp_page_lines_add(&out->row_names, profile->ops[registration->op]);
        sp_page_lines_add(&out->row_names, registration->type ? sp_type_name(registration->type) : "");
        sp_page_lines_add(&out->row_names, profile->file.path ? profile->file.path : "");
    }
}

static void add_obstacle(cJSON *graph, const char *key, const sp_survey *survey, sp_claim claim) {
    const char *obstacle = sp_survey_claim_obstacle(survey, claim);
    if (obstacle)
        cJSON_AddItemToObject(graph, key, sp_page_text(obstacle));
}

cJSON *sp_page_graph(const sp_survey *survey, const sp_id *cell_of_piece) {
    cJSON *graph = cJSON_CreateObject();
    cJSON *starts = cJSON_AddArrayToObject(graph, "starts");
    cJSON *kinds = cJSON_AddArrayToObject(graph, "rootKinds");
    graph_columns out = {.edges.is_scattered = true, .held_bytes.is_scattered = true};
    for (unsigned i = 0; i < survey->binary_count; i++) {
        const sp_profile *profile = survey->profiles[i];
        out.base = out.flags.count;
        add_nodes(&out, profile);
        add_roots(&out, profile, kinds);
        add_holdings(&out, profile->facts, cell_of_piece + survey->first_piece[i]);
        add_registrations(&out, profile);
        cJSON_AddItemToArray(starts,
                             cJSON_CreateNumber((double)(out.base + sp_profile_graph(profile)->start)));
    }
    sp_page_column_add(&out.first_edge, out.edges.count);

    cJSON *columns = cJSON_AddObjectToObject(graph, "columns");
    sp_page_column_finish(&out.flags, columns, "flags");
    sp_page_column_finish(&out.objects, columns, "objects");
    sp_page_column_finish(&out.first_edge, columns, "firstEdge");
    sp_page_column_finish(&out.edges, columns, "edges");
    sp_page_column_finish(&out.roots, columns, "roots");
    sp_page_column_finish(&out.root_kinds, columns, "rootKinds");
    sp_page_column_finish(&out.held_by, columns, "heldBy");
    sp_page_column_finish(&out.held_in, columns, "heldIn");
    sp_page_column_finish(&out.row_nodes, columns, "rowNodes");
    sp_page_lines_finish(&out.row_names, graph, "rowNames");
    sp_page_column_finish(&out.held_bytes, graph, "heldBytes");
    add_obstacle(graph, "untraced", survey, SP_CLAIM_UNREACHABLE);
    add_obstacle(graph, "savingDoubt", survey, SP_CLAIM_SAVING);
    return graph;
}
