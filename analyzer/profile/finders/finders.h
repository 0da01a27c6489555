// Finders look for kernels: the functions or objects through which ops enter a library. Each entry of the
// rules' "registrations" names the finder that it is for, and all add to one search. They only read the
// facts. Which references to a kernel register it is decided later, by attribution.
#pragma once
#include "analyzer/profile/profile.h"
#include "analyzer/profile/rules/rules.h"

typedef struct {
    sp_id item; // For an inlined kernel, its origin instead.
    const sp_registration_rule *rule;
    const char *op;
    sp_registration registration; // But for its op and row.
    const sp_argument *argument;  // By arguments: the one that hands it over.
    bool is_part; // It is no kernel, but helps to register one and goes with it, as an initializer does.
    sp_id whole;  // By factory: then that kernel's item.
    unsigned other_texts; // By table: its strings besides name, domain and marker, such as type variables.
} sp_kernel;

// A function that returns the descriptor of a type.
typedef struct {
    sp_id function;
    sp_type type; // May be unknown.
} sp_descriptor;

typedef struct {
    const sp_facts *facts;
    const sp_rules *rules;

    GArray *kernels;       // sp_kernel, by item
    GArray *inlined;       // sp_kernel
    sp_id *inlined_kernel; // For each origin, the innermost of those around it, or SP_NONE. May be NULL.
    GArray *descriptors;   // sp_descriptor, of those that no symbol names.

    // What the finders saw and could not read.
    uint32_t unnamed_kernels;
    GHashTable *suspected_ops; // Names, without a domain, in code that is like a kernel's but in no table.

    GHashTable *op_names; // Those that the rules' "op_names" finds among the strings.
    GPtrArray *strings;   // GStringChunk: the texts of kernels.
} sp_kernel_search;

// The facts and the rules must outlive the result.
sp_kernel_search *sp_find_kernels(const sp_facts *facts, const sp_rules *rules);
void sp_kernel_search_free(sp_kernel_search *search);

static inline const sp_kernel *sp_kernel_at(const GArray *kernels, sp_id index) {
    return &g_array_index(kernels, sp_kernel, index);
}

// ---- For the finders

// by_symbol.c: applies all the rules of its kind at once, since names are many and the first match wins.
void sp_find_by_symbol(sp_kernel_search *search);

// The others apply one rule. `settled` marks the items that they must not take for kernels.
typedef void sp_finder(sp_kernel_search *search, const sp_registration_rule *rule, const bool *settled);
sp_finder sp_find_by_table, sp_find_by_call, sp_find_by_arguments, sp_find_by_factory;

// helpers.c: adds the helpers that the rules name, as further kernels of the registrations that they serve.
void sp_find_helpers(sp_kernel_search *search);

// numbers.c: adds versions and types to the kernels from index `first` on, which it reorders.
void sp_read_stored_numbers(sp_kernel_search *search, const sp_registration_rule *rule, guint first);

// descriptors.c: `codes` has the sp_type for each code, and `offset` is that of the code in a descriptor.
void sp_find_descriptors(sp_kernel_search *search, const GArray *codes, uint32_t offset);

// describe.c: fills in a kernel from the groups of its rule's match, with texts kept in `strings`.
// `domain` is used if the groups have none. False if they give no op.
bool sp_kernel_describe(const sp_kernel_search *search, const sp_captures *groups, const char *domain,
                        GStringChunk *strings, sp_kernel *kernel);
void sp_list_op_names(sp_kernel_search *search);
