// Makes a smaller copy of a linked ELF file, without its source. No address of code or data changes.
//
//     rows.c      empties the rows of the kernels that a plan cuts, in the framework's own way
//     calls.c     does that where a row is a call of a registrar
//     reach.c     finds what then cannot be reached, and seams.c what only seems to be apart from the rest
//     rewrite.c   takes that out of the file
#pragma once
#include "reducer/plan/plan.h"

typedef struct {
    bool keep_layout;        // Fill what is gone, and leave its pages in the file.
    uint64_t page_size;      // The largest that the copy must load with. Zero for what the file allows.
    const char *const *drop; // Ops and modules to take out although the plan keeps them. May be NULL.
    bool wants_download; // The tables also give deflated sizes. The library must have been read with its own.
} sp_trim_options;

typedef struct {
    GBytes *bytes;
    uint64_t original_size;
    uint64_t cleared_bytes; // Of the original's memory image: filled, or left out.
    uint64_t page_size;     // Zero if the layout was kept.
    uint32_t emptied_kernels;
    GPtrArray *kept_ops, *dropped_ops; // Names, which the profile owns.
    GPtrArray *notes;                  // Sentences for the user.
} sp_trimmed;

// What to read a library with, besides SP_PLAN_DIMENSIONS.
#define SP_TRIM_NEEDS (SP_NEED_ITEMS | SP_NEED_SITES | SP_NEED_CONTENTS)

// Fails unless the binary is of a kind that can be trimmed, and its ops are trusted.
bool sp_trim_check(const sp_profile *library, GError **error);

// `original` is the file that the plan's library was read from. Errors name it.
sp_trimmed *sp_trim(const sp_plan *plan, GBytes *original, const sp_trim_options *options, GError **error);
void sp_trimmed_free(sp_trimmed *trimmed); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_trimmed, sp_trimmed_free)

// The outcome for people and programs, once it is written to `output`. It borrows from its arguments.
sp_table *sp_trim_table(const sp_plan *plan, const sp_trimmed *trimmed, const sp_trim_options *options,
                        const char *output);

// The outcome for a package: an empty table, and then a row for each library that was trimmed.
sp_table *sp_trim_package_table(const sp_survey *package, const sp_models *models,
                                const sp_trim_options *options);
void sp_trim_table_add_library(sp_table *table, const sp_profile *library, const sp_trimmed *trimmed,
                               const sp_trim_options *options);
