// Spells out the set of registrations that needs each group. Equal sets are stored once, as one share.
#include "analyzer/profile/groups.h"

#include <stdlib.h>

// On the entries read while forming sets, which bounds their memory too. A library of 300 ops takes 2
// million.
#define MAX_WORK (UINT64_C(1) << 27)

typedef struct {
    GArray *shares;     // sp_share
    GHashTable *by_set; // GBytes of two or more ids -> share
    sp_id *of_group;    // Its share.
    sp_id *share_seen;  // For each share, the last group that read it.
    sp_id *member_seen; // For each registration, the last group that listed it.
    GArray *members;    // The set being formed.
    uint64_t work;
} share_table;

static sp_id add_share(share_table *table, const sp_id *members, uint32_t count) {
    sp_share share = {.registrations = g_memdup2(members, count * sizeof *members), .count = count};
    g_array_append_val(table->shares, share);
    return table->shares->len - 1;
}

static sp_id intern_members(share_table *table) {
    size_t size = table->members->len * sizeof(sp_id);
    g_autoptr(GBytes) key = g_bytes_new_static(table->members->data, size);
    void *known = NULL;
    if (g_hash_table_lookup_extended(table->by_set, key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    sp_id share = add_share(table, (const sp_id *)table->members->data, table->members->len);
    g_hash_table_insert(table->by_set,
                        g_bytes_new_static(g_array_index(table->shares, sp_share, share).registrations, size),
                        GUINT_TO_POINTER(share));
    return share;
}

static sp_id unite_users(share_table *table, const sp_adjacency *users, sp_id group) {
    sp_id largest = table->of_group[users->next[users->first[group]]];
    const sp_share *shares = (const sp_share *)table->shares->data;
    for (uint32_t i = users->first[group]; i < users->first[group + 1]; i++) {
        sp_id share = table->of_group[users->next[i]];
        if (table->share_seen[share] == group)
            continue;
        table->share_seen[share] = group;
        table->work += shares[share].count;
        largest = shares[share].count > shares[largest].count ? share : largest;
        for (uint32_t k = 0; k < shares[share].count; k++) {
            sp_id member = shares[share].registrations[k];
            if (table->member_seen[member] != group)
                g_array_append_val(table->members, member);
            table->member_seen[member] = group;
        }
    }
    if (table->members->len == shares[largest].count)
        return largest;
    qsort(table->members->data, table->members->len, sizeof(sp_id), sp_ids_compare);
    return intern_members(table);
}

static void clear_share(void *share) {
    g_free((void *)((sp_share *)share)->registrations);
}

bool sp_groups_visit_shares(const sp_groups *groups, uint32_t registration_count, sp_share_visitor *visit,
                            void *context) {
    g_autoptr(GArray) shares = g_array_new(false, false, sizeof(sp_share));
    g_array_set_clear_func(shares, clear_share);
    g_autoptr(GArray) members = g_array_new(false, false, sizeof(sp_id));
    g_autoptr(GHashTable) by_set =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autofree sp_id *of_group = sp_ids_new(groups->count), *share_seen = sp_ids_new(groups->count);
    g_autofree sp_id *member_seen = sp_ids_new(registration_count);
    share_table table = {.shares = shares,
                         .by_set = by_set,
                         .of_group = of_group,
                         .share_seen = share_seen,
                         .member_seen = member_seen,
                         .members = members};
    for (sp_id group = 0; group < groups->count; group++) {
        g_array_set_size(members, 0);
        of_group[group] = group < registration_count ? add_share(&table, &group, 1)
                                                     : unite_users(&table, &groups->predecessors, group);
        if (table.work > MAX_WORK)
            return false;
        sp_sizes_add_sizes(&g_array_index(shares, sp_share, of_group[group]).sizes, groups->all[group].sizes);
    }
    for (guint i = 0; i < shares->len; i++)
        visit(context, &g_array_index(shares, sp_share, i));
    return true;
}
