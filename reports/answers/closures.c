#include "reports/answers/closures.h"

#include <string.h>

typedef struct {
    sp_id *key; // Its label's entry in the pairing.
    uint64_t bytes;
    int side;
    bool is_paired;
} member;

static void *compile_numbers(G_GNUC_UNUSED void *unused) {
    return g_regex_new("(?<=\\$_)\\d+"                // Clang: f()::$_3
                       "|(?<=#)\\d+(?=\\})"           // {lambda(int)#2}, {closure#0}
                       "|(?<='lambda)\\d*(?=')"       // LLVM's demangler: 'lambda', 'lambda0'
                       "|(?<=<lambda_)[0-9a-f]+(?=>)" // MSVC: <lambda_1>, or a hash
                       "|(?<=`)\\d+(?=')"             // MSVC's scopes: `f'::`2'::
                       "|(?<=\\.func|\\.gowrap|\\.deferwrap|-range)\\d+" // Go: main.f.func1
                       "|\\G\\.\\d+|(?<=\\.init\\.)\\d+"                 // Go: main.f.func1.2, main.init.0
                       "|(?<=_block_invoke)(_\\d+|)",                    // Apple's blocks
                       G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

#define INITIALIZERS "_GLOBAL__sub_I_"

// NULL for the many names that surely have no such number. The caller frees it.
static char *family_of(const char *name) {
    static const char *const signs[] = {"$_",   "#",      "<lambda_", "'lambda",      ".func",
                                        "wrap", "-range", ".init.",   "_block_invoke"};
    static GOnce numbers = G_ONCE_INIT;
    if (g_str_has_prefix(name, INITIALIZERS) && !strchr(name, '.')) // Clang's are named after their source.
        return g_strdup(INITIALIZERS);
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (strstr(name, signs[i]))
            return g_regex_replace_literal(g_once(&numbers, compile_numbers, NULL), name, -1, 0, "#", 0,
                                           NULL);
    return NULL;
}

// Symbols and padding are left out, since a longer number or another place changes them.
static uint64_t *measure_keys(const sp_selection *side, sp_dimension dimension, const sp_id *keys,
                              uint32_t count) {
    uint64_t *bytes = g_new0(uint64_t, count + 1);
    for (size_t i = 0; i < side->count; i++) {
        const sp_piece *piece = sp_survey_piece(side->survey, side->pieces[i]);
        if (piece->kind <= SP_KIND_DATA)
            bytes[keys[sp_survey_label(side->survey, dimension, side->pieces[i])]] += piece->bytes;
    }
    return bytes;
}

// What two members must have in common to be paired. Each is tried on those that the one before has left.
typedef enum { SAME_NAME_AND_SIZE, SAME_SIZE, SAME_NAME, LIKENESS_COUNT } likeness;

static int compare_members(const void *left, const void *right, void *context) {
    const member *a = left, *b = right;
    likeness wanted = *(const likeness *)context;
    if (wanted != SAME_NAME && a->bytes != b->bytes)
        return a->bytes < b->bytes ? -1 : 1;
    return wanted == SAME_SIZE ? 0 : (*a->key > *b->key) - (*a->key < *b->key);
}

static void pair(member *old, member *new) {
    *old->key = *new->key;
    old->is_paired = new->is_paired = true;
}

static int compare_sides(const void *left, const void *right) {
    return ((const member *)left)->side - ((const member *)right)->side;
}

// Takes the pairs out of the family. The sorts are stable, so each run of alike members starts with the old.
static void pair_alike(GArray *family, likeness wanted) {
    g_array_sort(family, compare_sides);
    g_array_sort_with_data(family, compare_members, &wanted);
    member *all = (member *)family->data;
    for (guint old = 0, new = 0; new < family->len; new ++) {
        if (compare_members(&all[old], &all[new], &wanted) != 0)
            old = new;
        if (all[new].side == 1 && all[old].side == 0)
            pair(&all[old++], &all[new]);
    }
    guint left = 0;
    for (guint i = 0; i < family->len; i++)
        if (!all[i].is_paired)
            all[left++] = all[i];
    g_array_set_size(family, left);
}

// GCC names a source's static initializer after its first global symbol. That does not pass to another's.
static void pair_initializers(GArray *family) {
    pair_alike(family, SAME_NAME);
    pair_alike(family, SAME_SIZE);
}

static void pair_family(sp_pairing *pairing, GArray *family) {
    for (likeness wanted = 0; wanted < LIKENESS_COUNT; wanted++)
        pair_alike(family, wanted);
    g_array_sort(family, compare_sides);
    member *left = (member *)family->data;
    if (family->len == 2 && left[0].side != left[1].side) {
        pair(&left[0], &left[1]);
        return;
    }
    // The name of one that was removed may be another's now.
    for (guint i = 0; i < family->len && left[i].side == 0; i++) {
        g_ptr_array_add(pairing->names, pairing->names->pdata[*left[i].key]);
        *left[i].key = pairing->names->len - 1;
    }
}

void sp_pair_closures(sp_pairing *pairing, const sp_selection sides[2], sp_dimension dimension) {
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) families = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (int side = 0; side < 2; side++) {
        g_autofree uint64_t *bytes =
            measure_keys(&sides[side], dimension, pairing->keys[side], pairing->names->len);
        for (guint i = 0; i < pairing->used[side]->len; i++) {
            sp_id *key = pairing->used[side]->pdata[i];
            member own = {.key = key, .bytes = bytes[*key], .side = side};
            g_autofree char *name = family_of(pairing->names->pdata[*key]);
            if (!name)
                continue;
            GArray *family = g_hash_table_lookup(by_name, name);
            if (!family) {
                family = g_array_new(false, false, sizeof(member));
                g_ptr_array_add(families, family);
                g_hash_table_insert(by_name, g_steal_pointer(&name), family);
            }
            g_array_append_val(family, own);
        }
    }
    for (guint i = 0; i < families->len; i++) {
        if (families->pdata[i] == g_hash_table_lookup(by_name, INITIALIZERS))
            pair_initializers(families->pdata[i]);
        else
            pair_family(pairing, families->pdata[i]);
    }
}
