#include "analyzer/profile/labels.h"

#include "analyzer/facts/adjacency.h"

sp_packed_ids sp_ids_pack(sp_id *ids, uint32_t count, uint32_t limit) {
    if (limit > UINT16_MAX)
        return (sp_packed_ids){.data = ids, .width = sizeof *ids};
    size_t width = limit > UINT8_MAX ? 2 : 1;
    void *data = g_malloc_n(count, width);
    for (uint32_t i = 0; width == 1 && i < count; i++)
        ((uint8_t *)data)[i] = (uint8_t)ids[i];
    for (uint32_t i = 0; width == 2 && i < count; i++)
        ((uint16_t *)data)[i] = (uint16_t)ids[i];
    g_free(ids);
    return (sp_packed_ids){.data = data, .width = width};
}

sp_labels *sp_labels_new(uint32_t piece_count) {
    sp_labels labels = {
        .of_piece = g_new(sp_id, piece_count),
        .texts = g_ptr_array_new_with_free_func(g_free),
        .items = g_array_new(false, false, sizeof(sp_id)),
        .by_text = g_hash_table_new(g_str_hash, g_str_equal),
    };
    return g_memdup2(&labels, sizeof labels);
}

void sp_labels_free(sp_labels *labels) {
    if (!labels)
        return;
    g_clear_pointer(&labels->by_text, g_hash_table_unref);
    g_ptr_array_unref(labels->texts);
    g_array_unref(labels->items);
    g_free(labels->of_piece);
    g_free(labels->packed.data);
    g_free(labels);
}

static sp_id append(sp_labels *labels, char *text, sp_id item) {
    g_ptr_array_add(labels->texts, text);
    g_array_append_val(labels->items, item);
    return labels->texts->len - 1;
}

sp_id sp_labels_intern(sp_labels *labels, const char *text) {
    void *known = NULL;
    if (g_hash_table_lookup_extended(labels->by_text, text, NULL, &known))
        return GPOINTER_TO_UINT(known);
    char *copy = g_strdup(text);
    g_hash_table_insert(labels->by_text, copy, GUINT_TO_POINTER(labels->texts->len));
    return append(labels, copy, SP_NONE);
}

sp_id sp_labels_add_item(sp_labels *labels, sp_id item) {
    return append(labels, NULL, item);
}

void sp_labels_finish(sp_labels *labels, uint32_t piece_count) {
    g_clear_pointer(&labels->by_text, g_hash_table_unref);
    g_autoptr(GPtrArray) texts = labels->texts;
    g_autoptr(GArray) items = labels->items;
    labels->texts = g_ptr_array_new_with_free_func(g_free);
    labels->items = g_array_new(false, false, sizeof(sp_id));
    g_autofree sp_id *renumbered = sp_ids_new(texts->len);
    for (sp_id piece = 0; piece < piece_count; piece++) {
        sp_id old = labels->of_piece[piece];
        if (renumbered[old] == SP_NONE)
            renumbered[old] =
                append(labels, g_steal_pointer(&texts->pdata[old]), g_array_index(items, sp_id, old));
        labels->of_piece[piece] = renumbered[old];
    }
    labels->packed = sp_ids_pack(g_steal_pointer(&labels->of_piece), piece_count, labels->texts->len);
}
