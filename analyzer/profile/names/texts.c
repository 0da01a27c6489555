#include "analyzer/profile/names/texts.h"

sp_texts *sp_texts_new(uint32_t item_count) {
    sp_texts texts = {.of_item = sp_ids_new(item_count),
                      .all = g_ptr_array_new(),
                      .ids = g_hash_table_new(g_str_hash, g_str_equal),
                      .storage = g_string_chunk_new(1 << 14)};
    return g_memdup2(&texts, sizeof texts);
}

void sp_texts_free(sp_texts *texts) {
    if (!texts)
        return;
    g_free(texts->of_item);
    g_ptr_array_unref(texts->all);
    g_hash_table_unref(texts->ids);
    g_string_chunk_free(texts->storage);
    g_free(texts);
}

sp_id sp_texts_intern(sp_texts *texts, const char *text) {
    void *known = NULL;
    if (g_hash_table_lookup_extended(texts->ids, text, NULL, &known))
        return GPOINTER_TO_UINT(known);
    char *copy = g_string_chunk_insert(texts->storage, text);
    g_ptr_array_add(texts->all, copy);
    g_hash_table_insert(texts->ids, copy, GUINT_TO_POINTER(texts->all->len - 1));
    return texts->all->len - 1;
}

typedef struct {
    const sp_facts *facts;
    void (*print)(const char *name, GString *out);
    char **printed; // For each run, its items' texts one after another, each with its NUL.
} printing;

static void print_run(void *context, sp_id start, sp_id end) {
    const printing *job = context;
    g_autoptr(GString) text = g_string_new(NULL);
    GString *all = g_string_new(NULL);
    for (sp_id id = start; id < end; id++) {
        const char *name = sp_name_in_turn(job->facts, id);
        g_string_truncate(text, 0);
        if (name)
            job->print(name, text);
        g_string_append_len(all, text->str, (gssize)text->len + 1);
    }
    job->printed[start / SP_RUN_LENGTH] = g_string_free(all, false);
}

sp_texts *sp_texts_of_names(const sp_facts *facts, void (*print)(const char *name, GString *out)) {
    uint32_t count = facts->items->len;
    g_auto(GStrv) printed = g_new0(char *, count / SP_RUN_LENGTH + 2);
    printing job = {.facts = facts, .print = print, .printed = printed};
    sp_parallel_runs(count, print_run, &job);
    sp_texts *texts = sp_texts_new(count);
    const char *text = "";
    for (sp_id id = 0; id < count; id++) {
        text = id % SP_RUN_LENGTH == 0 ? printed[id / SP_RUN_LENGTH] : text + strlen(text) + 1;
        if (*text)
            texts->of_item[id] = sp_texts_intern(texts, text);
    }
    return texts;
}
