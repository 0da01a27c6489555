// The rows of one dimension, and the row of each piece.
#pragma once
#include "analyzer/facts/facts.h"

typedef struct {
    sp_id *of_piece;
    const char *caveat; // See sp_profile_caveat. It must outlive the labels.
    GPtrArray *texts;   // NULL where a text has not been printed yet.
    GArray *items;      // For each label, the item whose name it is, or SP_NONE.
    GHashTable *by_text;
} sp_labels;

sp_labels *sp_labels_new(uint32_t piece_count);
void sp_labels_free(sp_labels *labels);

// The label with this text, which is copied if it is new.
sp_id sp_labels_intern(sp_labels *labels, const char *text);

// A new label whose text is an item's name, printed only if it is shown. No other may have that text.
sp_id sp_labels_add_item(sp_labels *labels, sp_id item);

// Renumbers the labels in the order of their first pieces, and forgets those without any.
void sp_labels_finish(sp_labels *labels, uint32_t piece_count);
