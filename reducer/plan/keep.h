// The ops that a build has to keep, each with its versions, its types and the reason.
#pragma once
#include "reducer/plan/models/model.h"

// One bit for each opset. Those past 63 select the same kernels as 63.
typedef uint64_t sp_opset_set;
#define SP_OPSET_MAX 63
#define SP_ANY_OPSET (~(sp_opset_set)1)

// The opsets from `first` to `last`; zero leaves that end open.
sp_opset_set sp_opset_range(int first, int last);

typedef struct {
    const char *op;
    const char *because;
    sp_opset_set opsets;
    sp_type_set types;        // Those that select its kernels. With SP_TYPES_UNKNOWN, all of them.
    sp_type_set second_types; // Of a second tensor that the framework tracks, such as Cast's output.
    unsigned uses;            // How many nodes of the models it is; zero if only a rule wants it.
    bool required;            // The models cannot run on a library without it.
} sp_keep;

typedef struct {
    GPtrArray *list; // Of sp_keep, in no order until sp_keeps_sort.
    GHashTable *by_name;
    GStringChunk *strings;
} sp_keeps;

sp_keeps *sp_keeps_new(void);
void sp_keeps_free(sp_keeps *keeps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_keeps, sp_keeps_free)

static inline sp_keep *sp_keeps_at(const sp_keeps *keeps, unsigned index) {
    return g_ptr_array_index(keeps->list, index);
}

sp_keep *sp_keeps_find(const sp_keeps *keeps, const char *op); // NULL if it is not kept.

// Unites `keep` with what is kept of its op, copying its strings, and tells whether that grew.
// The first reason stands, unless this is the first use by a model.
bool sp_keeps_add(sp_keeps *keeps, const sp_keep *keep);

// What one use in a model needs, as far as any framework can tell.
sp_keep sp_keep_of_use(const sp_use *use);

void sp_keeps_sort(sp_keeps *keeps); // Bytewise, by op.

// "float32,int64". The caller frees it.
char *sp_types_text(sp_type_set types, const char *separator);
