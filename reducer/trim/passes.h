// The passes that decide what goes. They see the facts as they were read, and no bytes of the file's headers.
#pragma once
#include "reducer/trim/rewrite.h"
#include "reducer/trim/trim.h"

// drop.c: adds the registrations that --drop names to `cut`. Once it is known what is `gone`, the second
// call fails if a module of --drop is still there.
bool sp_trim_add_drops(const sp_plan *plan, const char *const *names, bool *cut, GError **error);
bool sp_trim_check_drops(const sp_plan *plan, const char *const *names, const bool *gone, GError **error);

// rows.c: the sp_repointing for each row that can be emptied. Takes the other registrations out of `cut`.
GArray *sp_trim_empty_rows(const sp_profile *library, bool *cut);

// calls.c: the sp_patches that leave out the rows which are calls. Adds their registrations to `emptied`.
GArray *sp_trim_leave_out_calls(const sp_profile *library, const bool *wanted, bool *emptied);

// seams.c: adds the sp_links that the facts' edges may lack. `is_kernel` is for each item.
void sp_trim_tie_seams(const sp_facts *facts, const bool *is_kernel, GArray *links);

// reach.c: for each item, whether the changes put it out of reach. `pinned` lists addresses that stay.
// The caller frees the result.
bool *sp_trim_find_gone(const sp_profile *library, const GArray *repointings, const GArray *patches,
                        const GArray *pinned);

// How many sites of one item lead to another.
guint sp_trim_count_mentions(const sp_facts *facts, sp_id from, sp_id to);

// Whether data holds a pointer in [start, end).
bool sp_trim_has_pointer(const sp_facts *facts, uint64_t start, uint64_t end);

// The site at an address, or NULL.
const sp_site *sp_trim_site_at(const sp_facts *facts, uint64_t address);

static inline unsigned sp_trim_word_size(const sp_facts *facts) {
    return g_str_equal(facts->binary.cpu, "arm") ? 4 : 8;
}
