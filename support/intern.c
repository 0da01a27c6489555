#include "support/intern.h"

struct sp_interner {
    GPtrArray *texts;
    GHashTable *numbers;
    GStringChunk *storage;
};

sp_interner *sp_interner_new(void) {
    sp_interner *interner = g_new(sp_interner, 1);
    interner->texts = g_ptr_array_new();
    interner->numbers = g_hash_table_new(g_str_hash, g_str_equal);
    interner->storage = g_string_chunk_new(4096);
    return interner;
}

void sp_interner_free(sp_interner *interner) {
    if (!interner)
        return;
    g_ptr_array_unref(interner->texts);
    g_hash_table_unref(interner->numbers);
    g_string_chunk_free(interner->storage);
    g_free(interner);
}

bool sp_interner_find(const sp_interner *interner, const char *text, uint32_t *number) {
    void *found;
    if (!g_hash_table_lookup_extended(interner->numbers, text, NULL, &found))
        return false;
    *number = GPOINTER_TO_UINT(found);
    return true;
}

uint32_t sp_interner_add(sp_interner *interner, const char *text) {
    uint32_t number = interner->texts->len;
    if (sp_interner_find(interner, text, &number))
        return number;
    char *copy = g_string_chunk_insert(interner->storage, text);
    g_ptr_array_add(interner->texts, copy);
    g_hash_table_insert(interner->numbers, copy, GUINT_TO_POINTER(number));
    return number;
}

const char *sp_interner_text(const sp_interner *interner, uint32_t number) {
    return interner->texts->pdata[number];
}

uint32_t sp_interner_count(const sp_interner *interner) {
    return interner->texts->len;
}
