// A profile is facts after attribution: it knows the ops, and can name each piece in each dimension.
// It is frozen once built. Reports and the reducer see a binary through this folder alone.
#pragma once
#include "analyzer/facts/part.h"
#include "analyzer/profile/types.h"

typedef enum {
    SP_DIM_OP,
    SP_DIM_TYPE,
    SP_DIM_MODULE,
    SP_DIM_KIND,
    SP_DIM_SECTION,
    SP_DIM_SEGMENT,
    SP_DIM_SYMBOL,
    SP_DIM_TEMPLATE,
    SP_DIM_NAMESPACE,
    SP_DIM_SOURCE,
    SP_DIM_INLINE,
    SP_DIM_OBJECT,
    SP_DIM_ARCH,
    SP_DIM_BINARY,
    SP_DIM_COUNT
} sp_dimension;

// A set of dimensions: those that a profile is built to answer.
#define SP_DIM_BIT(dimension) (1U << (dimension))
#define SP_ALL_DIMENSIONS (SP_DIM_BIT(SP_DIM_COUNT) - 1)

// "op", "type", ..., then NULL.
extern const char *const sp_dimension_names[SP_DIM_COUNT + 1];

// The rows of the op dimension that are not ops.
#define SP_ROW_CORE "[core]"
#define SP_ROW_SHARED "[shared by ops]"
#define SP_ROW_UNREACHABLE "[unreachable]"
#define SP_ROW_UNTRACED "[not traced]"
#define SP_ROW_OPS_UNKNOWN "[ops unknown]"

#define SP_ROW_NO_TYPE "[no type]"

// In each dimension but kind and binary: the files of a package that are no binaries.
#define SP_ROW_OTHER_FILES "[other files]"

// The edge by which one op, for some types and versions, enters the library.
typedef struct {
    sp_id op;          // An index into the profile's ops.
    sp_type_set types; // Zero if it is untyped, or its types could not be recovered.
    sp_type type;      // The first of them, which its bytes count for.
    // Those that its code names to the registry, for any input or output; or zero. One that has no name here
    // sets the bit of SP_TYPE_UNKNOWN.
    sp_type_set declared_types;
    const char *type_suffix;         // The types as the framework spells them here, or NULL.
    int first_version, last_version; // Zero where unknown, and for no upper end.
    const char *variant;   // What else tells it from its op's others (an overload, an alias), or NULL.
    const char *framework; // One of the profile's, or NULL if the rules have no name.
    sp_id row;             // The item that stands for its row of the table, and holds the edge.
} sp_registration;

// All that exactly one set of registrations needs. It goes when all of them go.
typedef struct {
    const sp_id *registrations; // Ascending.
    uint32_t count;
    sp_sizes sizes;
} sp_share;

typedef struct {
    const char *path;      // For messages: as the user gave it, or as its package has it.
    sp_part_file file;     // Its path is NULL unless the profile is of an input's part.
    const sp_facts *base;  // As they were read. May be NULL without SP_NEED_SITES or SP_NEED_CONTENTS.
    const sp_facts *facts; // Those, seen through an overlay that adds an item for each registration's row.
    sp_sizes total;
    const char *warning; // For the user, besides the binary's; or NULL.

    const char *const *frameworks; // The names of the rules in use, then NULL.
    const char *framework;         // Of those, the one with the most registrations; or NULL.

    const char **ops; // Sorted, in the framework's spelling: "Conv", "com.microsoft:FusedConv".
    uint32_t op_count;
    const char *default_domain;     // Of the ops that are spelled without one, or NULL.
    sp_registration *registrations; // Sorted by op.
    uint32_t registration_count;
    GArray *row_pointers; // See row_pointers.h.

    struct sp_profile_detail *detail;
} sp_profile;

void sp_profile_free(sp_profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_profile, sp_profile_free)

// ---- Rows

// Labels are small dense numbers, equal exactly when their texts are. Texts that start with '[' are
// sizeprof's own rows. A dimension is worked out on first use, so call these from one thread.
uint32_t sp_profile_label_count(const sp_profile *profile, sp_dimension dimension);
sp_id sp_profile_label(const sp_profile *profile, sp_dimension dimension, sp_id piece);
const char *sp_profile_label_text(const sp_profile *profile, sp_dimension dimension, sp_id label);

// Why a dimension's rows are an estimate or are missing in this file, as a sentence for the user; or NULL.
const char *sp_profile_caveat(const sp_profile *profile, sp_dimension dimension);

// What to call an item: its demangled name, or a description if it has none. The caller frees it.
char *sp_profile_item_name(const sp_profile *profile, sp_id item);

// The index of an op, or SP_NONE.
sp_id sp_profile_find_op(const sp_profile *profile, const char *name);

// How many registrations one of the profile's frameworks has; zero for any other name.
uint32_t sp_profile_registrations_of(const sp_profile *profile, const char *framework);

// All that an op needs outside the core, shared code included.
sp_sizes sp_profile_op_needs(const sp_profile *profile, sp_id op);

// ---- Walks

// What a reduced build leaves out. A NULL array cuts nothing.
typedef struct {
    const bool *registrations; // For each registration: whether its edge is cut.
    const bool *items;         // For each item: whether it is gone, whoever refers to it.
    const bool *roots;         // For each of the facts' roots: whether it no longer is one.
    const GArray *holds;       // sp_link from items to roots, which count only while such an item stays.
    bool unreachable_too;      // Also drop unreachable items that are cut, or whose object leaves the link.
    bool relinks;              // These very objects are linked again, and are not rebuilt from source.
} sp_cut;

// For each item, whether it would go: the roots reach it today and would not after the cut. What is
// unreachable today is no saving. An initializer is a root only while its object is linked.
// The caller frees the result.
bool *sp_profile_dropped(const sp_profile *profile, const sp_cut *cut);

// Visits the shares that the profile would have after the cut. False if they would take too much memory.
typedef void sp_share_visitor(void *context, const sp_share *share);
bool sp_profile_shares_after(const sp_profile *profile, const sp_cut *cut, sp_share_visitor *visit,
                             void *context);

// The sizes of all that those items own.
sp_sizes sp_profile_sizes_of(const sp_profile *profile, const bool *items);

// Whether one of the facts' roots counts, once --api and the rules have narrowed the exports.
bool sp_profile_root_counts(const sp_profile *profile, sp_id root);

// Whether the roots reach an item, with all registrations in place.
bool sp_profile_reachable(const sp_profile *profile, sp_id item);
