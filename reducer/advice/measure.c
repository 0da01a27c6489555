#include "analyzer/profile/confidence.h"
#include "reducer/advice/adviser.h"
#include "support/glob.h"

sp_sizes sp_kind_sizes(const sp_facts *facts, sp_kind kind) {
    sp_sizes sizes = {0};
    for (sp_id i = 0; i < facts->pieces->len; i++)
        if (sp_facts_piece(facts, i)->kind == kind)
            sp_sizes_add_piece(&sizes, sp_facts_piece(facts, i));
    return sizes;
}

int64_t sp_section_bytes(const sp_facts *facts, const char *glob) {
    g_autofree bool *matches = g_new(bool, facts->sections->len);
    for (sp_id i = 0; i < facts->sections->len; i++)
        matches[i] = sp_glob_matches(glob, sp_facts_section(facts, i)->name);
    sp_sizes sizes = {0};
    for (sp_id i = 0; i < facts->pieces->len; i++)
        if (matches[sp_facts_piece(facts, i)->section])
            sp_sizes_add_piece(&sizes, sp_facts_piece(facts, i));
    return sizes.file;
}

int64_t sp_item_bytes(const sp_facts *facts, sp_id item, unsigned kinds, unsigned measure) {
    int64_t bytes = 0;
    for (sp_id i = facts->first_piece[item]; i < facts->first_piece[item + 1]; i++) {
        const sp_piece *piece = sp_facts_piece(facts, i);
        bytes += kinds >> piece->kind & 1 && piece->measures & measure ? (int64_t)piece->bytes : 0;
    }
    return bytes;
}

void sp_spread_reach(const sp_facts *facts, bool *reached, const bool *barred) {
    g_autofree sp_id *pending = g_new(sp_id, facts->items->len);
    sp_id count = 0;
    for (sp_id i = 0; i < facts->items->len; i++)
        if (reached[i])
            pending[count++] = i;
    while (count > 0) {
        sp_id from = pending[--count];
        for (sp_id i = facts->first_edge[from]; i < facts->first_edge[from + 1]; i++) {
            sp_id to = sp_facts_edge(facts, i)->to;
            if (!reached[to] && !(barred && barred[to])) {
                reached[to] = true;
                pending[count++] = to;
            }
        }
    }
}

bool *sp_unused_items(const sp_advisee *subject, bool api_only) {
    const sp_facts *facts = subject->facts;
    bool *items = g_new0(bool, facts->items->len + 1);
    for (sp_id i = 0; i < facts->roots->len; i++) {
        const sp_root *root = sp_facts_root(facts, i);
        items[root->item] |=
            !api_only || root->kind != SP_ROOT_EXPORT || sp_profile_root_counts(subject->profile, i);
    }
    sp_spread_reach(facts, items, NULL);
    for (sp_id i = 0; i < facts->items->len; i++)
        items[i] = !items[i];
    return items;
}

bool sp_api_is_known(const sp_advisee *subject) {
    for (sp_id i = 0; sp_may_claim(subject->profile, SP_CLAIM_SAVING) && i < subject->facts->roots->len; i++)
        if (sp_facts_root(subject->facts, i)->kind == SP_ROOT_EXPORT &&
            !sp_profile_root_counts(subject->profile, i))
            return true;
    return false;
}

sp_id sp_find_item(const sp_facts *facts, const char *name) {
    size_t length = strlen(name);
    for (sp_id i = 0; i < facts->items->len; i++) {
        const char *found = sp_facts_item(facts, i)->name;
        if (found && strncmp(found, name, length) == 0 && (found[length] == '\0' || found[length] == '@'))
            return i;
    }
    return SP_NONE;
}
