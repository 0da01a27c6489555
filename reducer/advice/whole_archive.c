// A linker takes a member from an archive only for a symbol that is still undefined. A member that just
// registers something from a static initializer offers none, so the link succeeds without it.
//
// Without a named API, a program is taken to ask for every global symbol but those that the member's own
// initializers reach. In relu.o, `enrol` hands `relu_kernel` to a table: nobody asks for either.
#include "analyzer/facts/graph.h"
#include "reducer/advice/measure.h"

static sp_id object_of_root(const sp_facts *facts, sp_id root) {
    return sp_facts_item(facts, sp_facts_root(facts, root)->item)->object;
}

// What the last of some nodes reaches. A graph with no items is just its links.
static bool *reach(const sp_facts *facts, GArray *links, sp_id last) {
    sp_graph graph = {.facts = facts,
                      .start = last,
                      .node_count = last + 1,
                      .links = sp_adjacency_new(links, last + 1, false)};
    bool *reached = sp_graph_reach(&graph, NULL);
    sp_adjacency_clear(&graph.links);
    return reached;
}

// What the initializers of each member reach, without leaving that member.
static bool *reached_at_start_up(const sp_facts *facts) {
    g_autoptr(GArray) links = sp_links_new();
    sp_id start = facts->items->len;
    for (sp_id i = 0; i < facts->roots->len; i++)
        if (sp_facts_root(facts, i)->kind == SP_ROOT_INITIALIZER)
            sp_links_add(links, start, sp_facts_root(facts, i)->item);
    for (sp_id i = 0; i < facts->edges->len; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        if (sp_edge_is_in(edge, SP_FOLLOW_REFERENCES) &&
            sp_facts_item(facts, edge->from)->object == sp_facts_item(facts, edge->to)->object)
            sp_links_add(links, edge->from, edge->to);
    }
    return reach(facts, links, start);
}

// For each object: whether its start-up code takes the address of one of its functions, as a registration
// does. One that only calls them is setting itself up.
static bool *members_that_hand_out_code(const sp_facts *facts, const bool *at_start_up) {
    bool *members = g_new0(bool, facts->objects->len + 1);
    for (sp_id i = 0; i < facts->edges->len; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        const sp_item *from = sp_facts_item(facts, edge->from), *to = sp_facts_item(facts, edge->to);
        bool is_address =
            edge->kind == SP_EDGE_ADDRESS || edge->kind == SP_EDGE_POINTER || edge->kind == SP_EDGE_REFERENCE;
        if (is_address && at_start_up[edge->from] && to->flags & SP_ITEM_FUNCTION && to->object != SP_NONE &&
            from->object == to->object)
            members[to->object] = true;
    }
    return members;
}

// Apple's frameworks are often one member, made by `ld -r`. Whatever functions it exports are the API.
static bool is_one_member(const sp_facts *facts) {
    sp_id only = SP_NONE;
    for (sp_id i = 0; i < facts->roots->len; i++) {
        if (only != SP_NONE && object_of_root(facts, i) != only)
            return false;
        only = object_of_root(facts, i);
    }
    return true;
}

// For each object: whether a program has a reason to ask for it.
static bool *wanted_members(const sp_advisee *subject) {
    const sp_facts *facts = subject->facts;
    bool api_is_known = sp_api_is_known(subject), is_prelinked = is_one_member(facts);
    g_autofree bool *at_start_up = reached_at_start_up(facts);
    g_autofree bool *hands_out_code = members_that_hand_out_code(facts, at_start_up);
    bool *wanted = g_new0(bool, facts->objects->len + 1);
    for (sp_id i = 0; i < facts->roots->len; i++) {
        const sp_root *root = sp_facts_root(facts, i);
        const sp_item *item = sp_facts_item(facts, root->item);
        if (root->kind != SP_ROOT_EXPORT || item->object == SP_NONE || item->flags & SP_ITEM_WEAK)
            continue;
        bool is_function = item->flags & SP_ITEM_FUNCTION;
        bool is_registered =
            !api_is_known && at_start_up[root->item] && (!is_function || hands_out_code[item->object]);
        if ((is_prelinked && is_function) || (sp_profile_root_counts(subject->profile, i) && !is_registered))
            wanted[item->object] = true;
    }
    return wanted;
}

// For each item and then each member, whether a plain link has it. A member needs no other for a weak item,
// since it has a copy of its own; but it does need what that copy refers to.
static bool *link_plainly(const sp_advisee *subject) {
    const sp_facts *facts = subject->facts;
    sp_id first_member = facts->items->len, start = first_member + facts->objects->len;
    g_autofree bool *wanted = wanted_members(subject);
    g_autoptr(GArray) links = sp_links_new();
    for (sp_id i = 0; i < facts->objects->len; i++)
        if (wanted[i])
            sp_links_add(links, start, first_member + i);
    for (sp_id i = 0; i < facts->items->len; i++) {
        const sp_item *item = sp_facts_item(facts, i);
        if (item->object == SP_NONE)
            continue;
        sp_links_add(links, first_member + item->object, i);
        if (item->flags & SP_ITEM_GLOBAL && !(item->flags & SP_ITEM_WEAK))
            sp_links_add(links, i, first_member + item->object);
    }
    for (sp_id i = 0; i < facts->edges->len; i++)
        sp_links_add(links, sp_facts_edge(facts, i)->from, sp_facts_edge(facts, i)->to);
    return reach(facts, links, start);
}

static const char *whole_archive_flags(sp_driver driver) {
    if (driver == SP_DRIVER_MSVC)
        return "/WHOLEARCHIVE:FILE";
    return driver == SP_DRIVER_APPLE ? "-Wl,-force_load,FILE"
                                     : "-Wl,--whole-archive FILE -Wl,--no-whole-archive";
}

bool sp_advise_whole_archive(const sp_advisee *subject, sp_advice *advice) {
    const sp_facts *facts = subject->facts;
    if (subject->binary->type != SP_BINARY_ARCHIVE)
        return false;
    g_autofree bool *linked = link_plainly(subject);
    bool *accounted_for = linked + facts->items->len;
    g_autoptr(GPtrArray) lost = g_ptr_array_new();
    for (sp_id i = 0; i < facts->roots->len; i++) {
        const sp_root *root = sp_facts_root(facts, i);
        sp_id object = object_of_root(facts, i);
        if (root->kind == SP_ROOT_INITIALIZER && object != SP_NONE && !accounted_for[object] &&
            !linked[root->item]) {
            accounted_for[object] = true;
            g_ptr_array_add(lost, (char *)sp_facts_object(facts, object)->name);
        }
    }
    if (lost->len == 0)
        return false;
    advice->adds = 0;
    for (sp_id i = 0; i < facts->items->len; i++)
        advice->adds += linked[i] ? 0 : sp_linked_bytes(subject, i, SP_ALL_KINDS);
    advice->once_linked = true;
    advice->names = sp_table_list(subject->table, (const char *const *)lost->pdata, lost->len);
    advice->found = sp_table_printf(
        subject->table,
        "%u member%s that only a static initializer makes useful, which a plain link silently drops",
        lost->len, lost->len == 1 ? "" : "s");
    advice->link = whole_archive_flags(subject->tools.driver);
    advice->cmake = "target_link_libraries(PROGRAM PRIVATE \"$<LINK_LIBRARY:WHOLE_ARCHIVE,TARGET>\")";
    advice->cost =
        sp_table_printf(subject->table,
                        "The program grows by %s over a link that uses %s. Without it, what they register is "
                        "missing at run time.",
                        sp_table_bytes(subject->table, advice->adds),
                        sp_api_is_known(subject) ? "the API" : "every other member; --api narrows that");
    return true;
}
