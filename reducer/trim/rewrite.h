// Takes items out of an ELF file, with all that serves only them. It does not ask whether that is safe.
#pragma once
#include "analyzer/facts/facts.h"
#include "support/error.h"

// A pointer in data that gets another value. It has a relative relocation, or none.
typedef struct {
    uint64_t address;
    uint64_t target; // Zero for a null pointer.
} sp_repointing;

// An instruction that another takes the place of.
typedef struct {
    uint64_t address, bytes;
    unsigned width;
    sp_id from, to; // The edge that goes with it. `to` is SP_NONE if none does.
} sp_patch;

typedef struct {
    const bool *gone;          // For each item.
    const GArray *repointings; // sp_repointing, by address.
    const GArray *patches;     // sp_patch
    uint64_t page_size;        // Zero to keep the layout.
    const char *record;        // The text of the note.
} sp_rewrite;

typedef struct sp_draft sp_draft;

// `facts` are those of `bytes`, with sites, and both must outlive the draft. Errors give the cause alone.
sp_draft *sp_draft_new(GBytes *bytes, const sp_facts *facts, GError **error);
void sp_draft_free(sp_draft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_draft, sp_draft_free)

// The addresses (uint64_t) that the loader and the unwinder may use whatever else is gone.
GArray *sp_draft_pinned(sp_draft *draft);

typedef struct {
    uint64_t smallest; // That keeps every section aligned.
    uint64_t largest;  // That the segments allow.
    uint64_t usual;    // The largest of those that the CPU has.
} sp_page_sizes;

sp_page_sizes sp_draft_page_sizes(const sp_draft *draft);

// Returns the new file. A draft serves once.
GBytes *sp_draft_rewrite(sp_draft *draft, const sp_rewrite *rewrite, uint64_t *cleared_bytes, GError **error);
