// Gives each piece of a profile its row in a dimension. Each part is in the file of its name.
#pragma once
#include "analyzer/profile/detail.h"
#include "analyzer/profile/finders/finders.h"
#include "analyzer/profile/names/made_up_names.h"
#include "analyzer/profile/names/texts.h"

typedef struct {
    const sp_profile *profile;
    const sp_facts *facts;
    const sp_rules *rules;
    const sp_kernel_search *search;

    // Worked out on first use, by the functions below.
    uint8_t *name_traits;
    sp_id *owners;
    sp_texts *namespaces, *sources;
    sp_id *own_sources; // For each item, its id in `sources` if that is not merely its referrers'.
    sp_id *source_ids;  // For each of the facts' sources, its id in `sources`.
} sp_labelling;

// For a profile whose registrations are in place. Both must outlive the result.
sp_labelling *sp_labelling_new(const sp_profile *profile, const sp_kernel_search *search);
void sp_labelling_free(sp_labelling *work);
void sp_labelling_forget(sp_labelling *work); // Frees all that was worked out on first use.

void sp_label(sp_labelling *work, sp_dimension dimension, sp_labels *labels);
char *sp_name_item(sp_labelling *work, sp_id id);  // name_labels.c
void sp_count_inlined_kernels(sp_labelling *work); // op_labels.c

// ---- The dimensions

typedef void sp_labeller(sp_labelling *work, sp_labels *labels);
sp_labeller sp_label_ops, sp_label_types, sp_label_modules, sp_label_sources;
sp_labeller sp_label_symbols, sp_label_templates, sp_label_namespaces, sp_label_inlines;
sp_labeller sp_label_kinds, sp_label_sections, sp_label_segments, sp_label_objects, sp_label_arches;
sp_labeller sp_label_binaries;

// ---- What they share

// name_traits.c: for each item, what its name tells at a glance.
enum {
    SP_TRAIT_NAMELESS = 1 << 0, // It has no name, or only one that a compiler made up.
    SP_TRAIT_DOTTED = 1 << 1,   // It may have a suffix, such as ".cold".
    SP_TRAIT_RUST = 1 << 2,
    SP_TRAIT_MANGLED = 1 << 3,
};
const uint8_t *sp_name_traits(sp_labelling *work);

static inline bool sp_is_nameless(sp_labelling *work, sp_id item) {
    return sp_name_traits(work)[item] & SP_TRAIT_NAMELESS;
}

// spread.c: gives each item that is `open` and has no value that of its referrers, if they all agree. An
// item that is not open and has no value disagrees with all, and so does a root.
void sp_spread(const sp_facts *facts, sp_id *values, const bool *open);

// The item itself if it is named, or a function that was not outlined; else the one such item that alone
// refers to it, or SP_NONE.
const sp_id *sp_owners(sp_labelling *work);

const sp_texts *sp_namespaces(sp_labelling *work); // namespaces.c

// sources.c
const sp_texts *sp_sources(sp_labelling *work); // Paths as the facts or the strings have them.
char **sp_source_labels(sp_labelling *work);    // For each of those, the path without the build's folders.
sp_id sp_source_of_piece(sp_labelling *work, const sp_piece *piece);

// For each function that a source's assertions are in, that source's path. It needs no debug info.
sp_texts *sp_asserted_sources(const sp_facts *facts);

// module_rules.c: the first rule that each item and each source meets, or SP_NONE.
typedef struct {
    sp_id *of_item, *of_source;
    sp_id *apart_from_ops; // For each item, if no op needed it.
} sp_module_matches;

sp_module_matches sp_match_module_rules(sp_labelling *work);
void sp_module_matches_clear(sp_module_matches *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_module_matches, sp_module_matches_clear)

// neighbours.c: gives a function without a value that of the functions on both sides of it, if they agree.
void sp_fill_between_neighbours(const sp_facts *facts, sp_id *values);
// Gives values to the unnamed functions that belong to a named class.
void sp_learn_from_classes(const sp_facts *facts, sp_id *values, const bool *unnamed);

// optional_modules.c: for each item, the index of the optional module that holds it, or SP_NONE. Sets
// `guessed` for those that would outlive their module.
sp_id *sp_find_optional_holders(sp_labelling *work, const sp_id *rule_of_item, bool *guessed);

// op_labels.c: the inlined kernel that a piece counts for, or NULL.
const sp_kernel *sp_inlined_kernel(const sp_labelling *work, const sp_piece *piece);

// place_labels.c
void sp_label_all(sp_labelling *work, sp_labels *labels, const char *text);
sp_id sp_object_of_piece(sp_labelling *work, const sp_piece *piece);

// The row for bytes that nothing else explains: "[debug info]" and the like, or `otherwise`.
const char *sp_leftover_row(const sp_piece *piece, const char *otherwise);
