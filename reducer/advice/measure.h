// What the advisers measure with. A set of items is an array with a bool for each, which the caller frees.
#pragma once
#include "reducer/advice/adviser.h"

#define SP_KIND_BIT(kind) (1U << (kind))
#define SP_ALL_KINDS (~0U)

// The sizes of a kind; and the file bytes of the sections whose names match a glob.
sp_sizes sp_kind_sizes(const sp_facts *facts, sp_kind kind);
int64_t sp_section_bytes(const sp_facts *facts, const char *glob);

// What a link would write for an item, or a set of them, of some kinds. Debug info never counts: it stays
// behind when a linker drops what it describes.
int64_t sp_linked_bytes(const sp_advisee *subject, sp_id item, unsigned kinds);
int64_t sp_linked_bytes_of_set(const sp_advisee *subject, const bool *items, unsigned kinds);

// All sizes of those bytes.
sp_sizes sp_sizes_of_set(const sp_advisee *subject, const bool *items, unsigned kinds);

// The sizes of some kinds of bytes that are in the file and do not ship.
sp_sizes sp_unshipped_sizes(const sp_facts *facts, unsigned kinds);

// The items that nothing keeps alive: with every export a root, or only those of the API. The C runtime
// stays whole, with all that it refers to.
bool *sp_unused_items(const sp_advisee *subject, bool api_only);

// Whether the unused items are sure to be dead, and not reached in a way that was missed.
bool sp_unreached_is_dead(const sp_advisee *subject);

// The bytes of a set of items and of all that only they keep alive.
int64_t sp_bytes_leaving_with(const sp_advisee *subject, const bool *items);

// Whether --api or the rules have said which exports are needed.
bool sp_api_is_known(const sp_advisee *subject);

// Whether an ELF file loads the section into memory that can be written, if only until it is relocated.
bool sp_section_is_writable(const sp_section *section);

// An item of the file with this name, whether defined or imported; or SP_NONE.
sp_id sp_find_item(const sp_facts *facts, const char *name);

// ---- prebuilt.c

// The items of a linked file that came compiled, as the C runtime or in a stripped archive. No flag reaches
// them.
bool *sp_prebuilt_items(const sp_advisee *subject);

// Whether the file is a static program whose libraries cannot be told from its own code.
bool sp_hides_prebuilt_code(const sp_advisee *subject);

// Whether the link is known to have had --gc-sections. Only a program for glibc shows it.
bool sp_was_collected(const sp_advisee *subject);

// ---- folding.c

// The functions that a linker could replace by an identical one, or NULL if that is too much work to tell.
bool *sp_foldable_functions(const sp_advisee *subject, const bool *ignored);
