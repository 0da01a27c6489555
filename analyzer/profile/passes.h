// The passes of attribution, and what they share. Each is the file of its name.
#pragma once
#include "analyzer/facts/request.h"
#include "analyzer/profile/confidence.h"
#include "analyzer/profile/detail.h"
#include "analyzer/profile/finders/texts.h"
#include "analyzer/profile/rules/rules.h"

// A function or object that rules recognise as an op's way into the library.
typedef struct {
    sp_id item; // For an inlined kernel, its origin instead.
    const sp_registration_rule *rule;
    const char *op;
    sp_registration registration; // But for its op and row.
} sp_kernel;

// Lives as long as the profile, since rows are labelled on first use.
typedef struct {
    sp_profile *profile;
    sp_facts *facts;
    sp_rules *rules;
    sp_evidence *evidence;
    bool api_named;        // --api or the rules have narrowed the exports.
    sp_id *table_of_row;   // For each registration, the item that its row was cut from, or SP_NONE.
    GHashTable *op_names;  // Those that the rules' "op_names" finds among the strings.
    GPtrArray *strings;    // GStringChunk: the texts of kernels.
    GArray *inlined;       // sp_kernel
    sp_id *inlined_kernel; // For each origin, the innermost of those around it, or SP_NONE. May be NULL.

    // Worked out on first use, by the functions below.
    sp_id *owners;
    sp_texts *namespaces, *sources;
    sp_id *source_ids; // For each of the facts' sources, its id in `sources`.
} sp_attribution;

// ---- Building the profile

bool sp_narrow_roots(sp_attribution *work, const sp_request *request, GError **error); // roots.c
void sp_separate_unlinked_kernels(sp_attribution *work, const GArray *kernels);        // unlinked.c

GArray *sp_kernels_by_name(sp_attribution *work); // kernels.c
void sp_find_inlined_kernels(sp_attribution *work);
GArray *sp_kernels_by_text(sp_attribution *work); // kernel_texts.c

// kernel_groups.c: fills in a kernel from the groups of its rule's match, with texts kept in `strings`.
// `domain` is used if the groups have none. False if they give no op.
bool sp_kernel_describe(const sp_attribution *work, const GMatchInfo *groups, const char *domain,
                        GStringChunk *strings, sp_kernel *kernel);
void sp_list_op_names(sp_attribution *work);

void sp_register_kernels(sp_attribution *work, GArray *kernels); // registrations.c

// ---- What is known of each item

// spread.c: gives each item that is `open` and has no value that of its referrers, if they all agree. An
// item that is not open and has no value disagrees with all, and so does a root.
void sp_spread(const sp_facts *facts, sp_id *values, const bool *open);

// The item itself if it is named or a function; else the one such item that alone refers to it, or SP_NONE.
const sp_id *sp_owners(sp_attribution *work);

const sp_texts *sp_namespaces(sp_attribution *work); // namespaces.c
const sp_texts *sp_sources(sp_attribution *work);    // sources.c; paths as the facts or the strings have them
bool sp_sources_are_inferred(const sp_facts *facts);
sp_id sp_source_of_piece(sp_attribution *work, const sp_piece *piece);
char **sp_source_labels(sp_attribution *work); // For each of those, the path without the build's folders.
sp_id sp_object_of_piece(sp_attribution *work, const sp_piece *piece); // place_labels.c

// type_names.c: the first type in a text such as "int64_t_float", and all of them; and the type that a
// symbol's template arguments or last words give.
sp_type sp_types_in_suffix(const sp_rules *rules, const char *suffix, sp_type_set *all);
sp_type sp_type_in_name(const sp_rules *rules, const char *name, bool long_is_64);

// Whether pointers, and `long` outside Windows, have 64 bits in this item's section.
bool sp_item_is_64_bit(const sp_facts *facts, sp_id item);

// ---- Labels

typedef void sp_labeller(sp_attribution *work, sp_labels *labels);
sp_labeller sp_label_ops, sp_label_types, sp_label_modules, sp_label_sources;
sp_labeller sp_label_symbols, sp_label_templates, sp_label_namespaces, sp_label_inlines;
sp_labeller sp_label_kinds, sp_label_sections, sp_label_segments, sp_label_objects, sp_label_arches;

// op_labels.c: the op dimension's row for an item, and the inlined kernel that a piece counts for, or NULL.
const char *sp_op_row(const sp_attribution *work, sp_id item);
const sp_kernel *sp_inlined_kernel(const sp_attribution *work, const sp_piece *piece);
void sp_count_inlined_kernels(sp_attribution *work);

// place_labels.c: the row for bytes that nothing else explains: "[debug info]" and the like, or `otherwise`.
const char *sp_leftover_row(const sp_piece *piece, const char *otherwise);

char *sp_name_item(sp_attribution *work, sp_id id); // name_labels.c
