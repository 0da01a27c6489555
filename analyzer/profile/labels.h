// The rows of one dimension, and the row of each piece.
#pragma once
#include "analyzer/facts/facts.h"

// Ids in as few bytes each as the largest needs. Most dimensions have few rows, and there are millions of
// pieces.
typedef struct {
    void *data;
    size_t width;
} sp_packed_ids;

// Takes over `ids`, which are below `limit`.
sp_packed_ids sp_ids_pack(sp_id *ids, uint32_t count, uint32_t limit);

static inline sp_id sp_packed_id(sp_packed_ids ids, uint32_t index) {
    if (ids.width == 1)
        return ((const uint8_t *)ids.data)[index];
    return ids.width == 2 ? ((const uint16_t *)ids.data)[index] : ((const sp_id *)ids.data)[index];
}

typedef struct {
    sp_id *of_piece;      // For a labeller to fill in.
    sp_packed_ids packed; // The same, once they are finished.
    const char *caveat;   // See sp_profile_caveat. It must outlive the labels.
    GPtrArray *texts;     // NULL where a text has not been printed yet.
    GArray *items;        // For each label, the item whose name it is, or SP_NONE.
    GHashTable *by_text;
} sp_labels;

sp_labels *sp_labels_new(uint32_t piece_count);
void sp_labels_free(sp_labels *labels);

// The label with this text, which is copied if it is new.
sp_id sp_labels_intern(sp_labels *labels, const char *text);

// A new label whose text is an item's name, printed only if it is shown. No other may have that text.
sp_id sp_labels_add_item(sp_labels *labels, sp_id item);

// Renumbers the labels in the order of their first pieces, forgets those without any, and packs them.
void sp_labels_finish(sp_labels *labels, uint32_t piece_count);
