// A linker takes a member from an archive only for a symbol that is still undefined. A member that just
// registers something from a static initializer offers none, so the link succeeds without it.
#include "reducer/advice/adviser.h"

// For each item: whether an initializer of its own object reaches it. Such a symbol is what gets
// registered, or the object that does it, and no reason for a program to ask for the member.
static bool *registered_items(const sp_facts *facts) {
    bool *reached = g_new0(bool, facts->items->len + 1);
    g_autofree sp_id *pending = g_new(sp_id, facts->items->len + facts->roots->len);
    sp_id count = 0;
    for (sp_id i = 0; i < facts->roots->len; i++)
        if (sp_facts_root(facts, i)->kind == SP_ROOT_INITIALIZER)
            pending[count++] = sp_facts_root(facts, i)->item;
    while (count > 0) {
        sp_id from = pending[--count];
        reached[from] = true;
        for (sp_id i = facts->first_edge[from]; i < facts->first_edge[from + 1]; i++) {
            const sp_edge *edge = sp_facts_edge(facts, i);
            bool is_local = sp_facts_item(facts, edge->to)->object == sp_facts_item(facts, from)->object;
            // An edge without an offset only says that two items share a section.
            if (is_local && edge->offset != SP_NO_OFFSET && !reached[edge->to]) {
                reached[edge->to] = true;
                pending[count++] = edge->to;
            }
        }
    }
    return reached;
}

// Adds to `linked` (for each object) the members that those refer to. A member needs no other for a weak
// item, since it has a copy of its own; but it does need what that copy refers to.
static bool *link_on_demand(const sp_facts *facts, bool *linked) {
    sp_id count = facts->items->len, pending_count = 0;
    bool *kept = g_new0(bool, count + 1);
    g_autofree sp_id *pending = g_new(sp_id, count), *first = g_new(sp_id, facts->objects->len);
    for (sp_id i = count; i-- > 0;) {
        sp_id object = sp_facts_item(facts, i)->object;
        if (object != SP_NONE)
            first[object] = i;
        if (object != SP_NONE && linked[object])
            kept[pending[pending_count++] = i] = true;
    }
    while (pending_count > 0) {
        sp_id from = pending[--pending_count];
        for (sp_id i = facts->first_edge[from]; i < facts->first_edge[from + 1]; i++) {
            sp_id to = sp_facts_edge(facts, i)->to, object = sp_facts_item(facts, to)->object;
            if (!kept[to])
                kept[pending[pending_count++] = to] = true;
            unsigned flags = sp_facts_item(facts, to)->flags & (SP_ITEM_GLOBAL | SP_ITEM_WEAK);
            if (object == SP_NONE || linked[object] || flags != SP_ITEM_GLOBAL)
                continue;
            linked[object] = true;
            for (sp_id item = first[object]; item < count && sp_facts_item(facts, item)->object == object;
                 item++)
                if (!kept[item])
                    kept[pending[pending_count++] = item] = true;
        }
    }
    return kept;
}

// For each object: whether a program has a reason to ask for it.
static bool *wanted_members(const sp_advisee *subject) {
    const sp_facts *facts = subject->facts;
    g_autofree bool *registered =
        sp_api_is_known(subject) ? g_new0(bool, facts->items->len) : registered_items(facts);
    bool *wanted = g_new0(bool, facts->objects->len + 1);
    for (sp_id i = 0; i < facts->roots->len; i++) {
        const sp_root *root = sp_facts_root(facts, i);
        const sp_item *item = sp_facts_item(facts, root->item);
        if (root->kind == SP_ROOT_EXPORT && item->object != SP_NONE && !(item->flags & SP_ITEM_WEAK) &&
            !registered[root->item] && sp_profile_root_counts(subject->profile, i))
            wanted[item->object] = true;
    }
    return wanted;
}

bool sp_advise_whole_archive(const sp_advisee *subject, sp_advice *advice) {
    const sp_facts *facts = subject->facts;
    if (facts->binary.type != SP_BINARY_ARCHIVE)
        return false;
    g_autofree bool *linked = wanted_members(subject), *added = link_on_demand(facts, linked);
    g_autoptr(GPtrArray) lost = g_ptr_array_new();
    for (sp_id i = 0; i < facts->roots->len; i++) {
        const sp_root *root = sp_facts_root(facts, i);
        sp_id object = sp_facts_item(facts, root->item)->object;
        if (root->kind == SP_ROOT_INITIALIZER && object != SP_NONE && !linked[object] && !added[root->item]) {
            linked[object] = true;
            g_ptr_array_add(lost, (char *)sp_facts_object(facts, object)->name);
        }
    }
    if (lost->len == 0)
        return false;
    for (sp_id i = 0; i < facts->items->len; i++)
        added[i] = !added[i];
    advice->adds = sp_profile_sizes_of(subject->profile, added).ship;
    advice->once_linked = true;
    advice->names = sp_table_list(subject->table, (const char *const *)lost->pdata, lost->len);
    advice->found = sp_table_printf(
        subject->table,
        "%u member%s that only a static initializer makes useful, which a plain link silently drops",
        lost->len, lost->len == 1 ? "" : "s");
    advice->link = subject->is_msvc    ? "/WHOLEARCHIVE:FILE"
                   : subject->is_macho ? "-Wl,-force_load,FILE"
                                       : "-Wl,--whole-archive FILE -Wl,--no-whole-archive";
    advice->cmake = "target_link_libraries(PROGRAM PRIVATE \"$<LINK_LIBRARY:WHOLE_ARCHIVE,TARGET>\")";
    advice->cost =
        sp_table_printf(subject->table,
                        "The program grows by %s over a link that uses %s. Without it, what they register is "
                        "missing at run time.",
                        sp_table_bytes(subject->table, advice->adds),
                        sp_api_is_known(subject) ? "the API" : "every other member; --api narrows that");
    return true;
}
