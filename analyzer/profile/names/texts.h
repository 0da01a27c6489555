// A short text for each item, with equal ones stored once.
#pragma once
#include "analyzer/facts/adjacency.h"

typedef struct {
    sp_id *of_item; // An index into `all`, or SP_NONE.
    GPtrArray *all;
    GHashTable *ids;
    GStringChunk *storage;
} sp_texts;

sp_texts *sp_texts_new(uint32_t item_count);
void sp_texts_free(sp_texts *texts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_texts, sp_texts_free)

sp_id sp_texts_intern(sp_texts *texts, const char *text);

// The text that `print` makes of each named item's name, on all cores. An empty one gives SP_NONE.
sp_texts *sp_texts_of_names(const sp_facts *facts, void (*print)(const char *name, GString *out));

// Calls task(context, start, end) for runs of ids that cover [0, count), on all cores.
enum { SP_RUN_LENGTH = 2048 };
void sp_parallel_runs(uint32_t count, void (*task)(void *context, sp_id start, sp_id end), void *context);
