// The passes that turn kernels into registrations. Each is in the file of its name.
#pragma once
#include "analyzer/facts/request.h"
#include "analyzer/profile/attribution/overlay.h"
#include "analyzer/profile/detail.h"
#include "analyzer/profile/finders/finders.h"

// roots.c: sets the profile's counting roots, and whether they are a named API.
bool sp_narrow_roots(sp_profile *profile, const sp_rules *rules, const sp_request *request, GError **error);

// optional_kernels.c: lists the profile's optional modules, and moves their kernels out of the search.
void sp_set_optional_kernels_aside(sp_profile *profile, sp_kernel_search *search);

// unlinked.c: does nothing to a linked file.
void sp_separate_unlinked_kernels(sp_profile *profile, sp_overlay *overlay, const GArray *kernels);

// One way from the core into a kernel: an edge, or else a root.
typedef struct {
    sp_id edge, root;
    const sp_kernel *kernel;
    sp_id registration;
    bool shared; // Another entrance takes over the edge or root: this one's kernel is an alias of that one's.
} sp_entrance;

// entrances.c: `core` is what the roots reach without entering a kernel, for each node of the graph.
bool *sp_find_core(const sp_profile *profile, const GArray *kernels);
GArray *sp_find_entrances(const sp_profile *profile, const GArray *kernels, const bool *core);

// misreadings.c: why these cannot be the file's ops, as a clause for the user that the caller frees; or NULL.
char *sp_find_misreading(const sp_profile *profile, const sp_kernel_search *search, const GArray *entrances,
                         const bool *core);

// registrations.c: lists the profile's ops and registrations. Leaves the entrances numbered, in the order of
// their edges, with roots last.
void sp_list_registrations(sp_profile *profile, const sp_kernel_search *search, GArray *entrances);

// declared_types.c: for numbered entrances.
void sp_read_declared_types(sp_profile *profile, const sp_kernel_search *search, const GArray *entrances);

// rows.c
void sp_add_rows(sp_profile *profile, sp_overlay *overlay, const GArray *found);
