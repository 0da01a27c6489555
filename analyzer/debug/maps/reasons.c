// Only GNU ld and gold say why they took a member. Otherwise the references tell: a member that a linked
// object refers to came on demand, and one that nothing refers to came with a whole archive.
#include "analyzer/debug/maps/passes.h"
#include "analyzer/facts/adjacency.h"

// In place of an object: several of them refer to the item.
#define MIXED (SP_NONE - 1)

// The references that lead to items without an object.
static sp_adjacency find_unplaced_targets(const sp_facts *facts) {
    g_autoptr(GArray) links = sp_links_new();
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (sp_facts_item(facts, edge->to)->object == SP_NONE)
            sp_links_add(links, edge->from, edge->to);
    }
    return sp_adjacency_new(links, facts->items->len, false);
}

// Objects only move from none to one to MIXED, so each item is visited at most three times.
void sp_spread_objects(sp_facts *facts) {
    sp_id count = facts->items->len;
    g_autofree sp_id *found = g_new(sp_id, count + 1);
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(sp_id));
    for (sp_id id = 0; id < count; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        bool is_placeable = !item->name && !(item->flags & SP_ITEM_FUNCTION); // Code is called from anywhere.
        found[id] = item->object == SP_NONE && !is_placeable ? MIXED : item->object;
        if (found[id] != SP_NONE)
            g_array_append_val(pending, id);
    }
    g_auto(sp_adjacency) targets = find_unplaced_targets(facts);
    for (guint next = 0; next < pending->len; next++) {
        sp_id from = g_array_index(pending, sp_id, next);
        for (uint32_t i = targets.first[from]; i < targets.first[from + 1]; i++) {
            sp_id to = targets.next[i];
            if (found[to] == MIXED || found[to] == found[from])
                continue;
            found[to] = found[to] == SP_NONE ? found[from] : MIXED;
            g_array_append_val(pending, to);
        }
    }
    for (sp_id id = 0; id < count; id++)
        sp_facts_edit_item(facts, id)->object = found[id] == MIXED ? SP_NONE : found[id];
}

// Nobody links these whole. A member without references was wanted by code that was then discarded.
static bool is_from_toolchain(const sp_object *object) {
    static const char *const prefixes[] = {
        "libstdc++", "libsupc++", "libc++",  "libgcc",       "libunwind",  "libclang_rt", "libc.a",
        "libc_",     "libm.a",    "libm-",   "libgomp.",     "libatomic.", "libcmt",      "libcpmt",
        "msvcrt",    "msvcprt",   "libucrt", "libvcruntime", "libmingw",
    };
    for (size_t i = 0; object->archive && i < G_N_ELEMENTS(prefixes); i++)
        if (g_ascii_strncasecmp(object->archive, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

typedef struct {
    sp_facts *facts;
    GArray **wants; // For each object, and then for the items without one: the objects that it refers to.
    bool *is_wanted;
} object_graph;

// Any object may supply a template's copy, so using it says nothing of why that object is there.
static void list_wants(const object_graph *graph) {
    const sp_facts *facts = graph->facts;
    for (sp_id i = 0; i < facts->edges->len; i++) {
        const sp_item *to = sp_facts_item(facts, sp_facts_edge(facts, i)->to);
        sp_id from = MIN(sp_facts_item(facts, sp_facts_edge(facts, i)->from)->object, facts->objects->len);
        if (to->object == SP_NONE || to->object == from ||
            (to->flags & SP_ITEM_WEAK && !is_from_toolchain(sp_facts_object(facts, to->object))))
            continue;
        if (!graph->wants[from])
            graph->wants[from] = g_array_new(false, false, sizeof(sp_id));
        g_array_append_val(graph->wants[from], to->object);
        graph->is_wanted[to->object] = true;
    }
}

// Takes all that a linked object wants, directly or not.
static void follow(const object_graph *graph, sp_id linked) {
    g_autoptr(GArray) pending = g_array_new(false, false, sizeof(sp_id));
    g_array_append_val(pending, linked);
    for (guint next = 0; next < pending->len; next++) {
        sp_id from = g_array_index(pending, sp_id, next);
        for (guint i = 0; graph->wants[from] && i < graph->wants[from]->len; i++) {
            sp_id to = g_array_index(graph->wants[from], sp_id, i);
            sp_object *object = sp_facts_edit_object(graph->facts, to);
            if (object->linked != SP_LINKED_UNKNOWN)
                continue;
            object->linked = SP_LINKED_ON_DEMAND;
            object->wanted_by = from < graph->facts->objects->len ? from : SP_NONE;
            g_array_append_val(pending, to);
        }
    }
}

static void take_whole(const object_graph *graph, bool even_if_wanted) {
    for (sp_id id = 0; id < graph->facts->objects->len; id++) {
        sp_object *object = sp_facts_edit_object(graph->facts, id);
        if (object->linked == SP_LINKED_UNKNOWN && !is_from_toolchain(object) &&
            (even_if_wanted || !graph->is_wanted[id])) {
            object->linked = SP_LINKED_WHOLE;
            follow(graph, id);
        }
    }
}

// Such members are taken to come and go with the first member that was wanted from outside the archive.
static void attach_strays(sp_facts *facts) {
    g_autoptr(GHashTable) entries = g_hash_table_new(g_str_hash, g_str_equal); // archive -> id
    for (sp_id id = facts->objects->len; id-- > 0;) {
        const sp_object *object = sp_facts_object(facts, id);
        if (object->archive && object->linked == SP_LINKED_ON_DEMAND &&
            (object->wanted_by == SP_NONE ||
             g_strcmp0(sp_facts_object(facts, object->wanted_by)->archive, object->archive) != 0))
            g_hash_table_insert(entries, (char *)object->archive, GUINT_TO_POINTER(id));
    }
    for (sp_id id = 0; id < facts->objects->len; id++) {
        sp_object *object = sp_facts_edit_object(facts, id);
        gpointer entry;
        if (object->linked == SP_LINKED_UNKNOWN && object->archive &&
            g_hash_table_lookup_extended(entries, object->archive, NULL, &entry)) {
            object->linked = SP_LINKED_ON_DEMAND;
            object->wanted_by = GPOINTER_TO_UINT(entry);
        }
    }
}

void sp_infer_link_reasons(sp_facts *facts) {
    sp_id count = facts->objects->len;
    g_autofree GArray **wants = g_new0(GArray *, count + 1);
    g_autofree bool *is_wanted = g_new0(bool, count + 1);
    object_graph graph = {.facts = facts, .wants = wants, .is_wanted = is_wanted};
    list_wants(&graph);
    for (sp_id id = 0; id <= count; id++)
        if (id == count || sp_facts_object(facts, id)->linked != SP_LINKED_UNKNOWN)
            follow(&graph, id);
    take_whole(&graph, false);
    take_whole(&graph, true); // Members that only refer to each other.
    attach_strays(facts);
    for (sp_id id = 0; id <= count; id++)
        g_clear_pointer(&wants[id], g_array_unref);
}
