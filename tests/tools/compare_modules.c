// compare_modules WITH_SYMBOLS STRIPPED: prints "bytes<TAB>module with symbols<TAB>module when stripped" for
// each pair of modules, over the functions that start at the same address in both.
#include "analyzer/analyzer.h"

#include <stdio.h>

static const char *module_of(const sp_profile *profile, sp_id item) {
    sp_id label = sp_profile_label(profile, SP_DIM_MODULE, profile->facts->first_piece[item]);
    return sp_profile_label_text(profile, SP_DIM_MODULE, label);
}

static bool is_function(const sp_facts *facts, sp_id id) {
    const sp_item *item = sp_facts_item(facts, id);
    return item->flags & SP_ITEM_FUNCTION && item->size > 0 &&
           facts->first_piece[id] < facts->first_piece[id + 1];
}

static void print_pair(void *pair, void *bytes, void *context) {
    (void)context;
    printf("%zu\t%s\n", GPOINTER_TO_SIZE(bytes), (const char *)pair);
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    g_autoptr(GError) error = NULL;
    sp_request request = {.dimensions = SP_DIM_BIT(SP_DIM_MODULE)};
    g_autoptr(sp_survey) whole = sp_read_survey(argv[1], &request, &error);
    g_autoptr(sp_survey) stripped = whole ? sp_read_survey(argv[2], &request, &error) : NULL;
    if (!stripped) {
        g_printerr("%s\n", error->message);
        return 2;
    }
    const sp_facts *named = whole->main->facts, *bare = stripped->main->facts;
    g_autoptr(GHashTable) module_at = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (sp_id id = 0; id < bare->items->len; id++)
        if (is_function(bare, id))
            g_hash_table_insert(module_at, (void *)&sp_facts_item(bare, id)->address,
                                (char *)module_of(stripped->main, id));
    g_autoptr(GHashTable) bytes_of_pair = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (sp_id id = 0; id < named->items->len; id++) {
        const sp_item *item = sp_facts_item(named, id);
        const char *guess = is_function(named, id) ? g_hash_table_lookup(module_at, &item->address) : NULL;
        if (!guess)
            continue;
        char *pair = g_strdup_printf("%s\t%s", module_of(whole->main, id), guess);
        size_t bytes = GPOINTER_TO_SIZE(g_hash_table_lookup(bytes_of_pair, pair)) + item->size;
        g_hash_table_insert(bytes_of_pair, pair, GSIZE_TO_POINTER(bytes));
    }
    g_hash_table_foreach(bytes_of_pair, print_pair, NULL);
    return 0;
}
