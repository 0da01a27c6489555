// A piece of advice is one function, and one row in advice.c. The function returns false if the advice does
// not apply, or the file follows it already.
#pragma once
#include "reports/table.h"

// Start-up files leave this much of most kinds in any file, whatever its flags. Less is not worth advice.
enum { SP_LEAST_SAVING = 512 };

// Texts are literals, or come from sp_table_printf. Any may be NULL but `found` and `cost`.
typedef struct {
    int64_t saves, adds;        // File bytes, or SP_NO_NUMBER where they cannot be computed.
    bool once_linked;           // They are bytes of what an archive is linked into, and not of the archive.
    bool is_estimate;           // Names or a model decided, where the file's structure could not.
    const char *found;          // What in this file calls for it.
    const char *compile, *link; // Flags to add.
    const char *other;          // What to do, where that is not adding flags.
    const char *cmake;          // Where it cannot be derived from the flags.
    const char *cost;           // What is given up, and what must hold.
    const char *const *names;   // The members, templates or the like that it is about.
} sp_advice;

typedef struct {
    const sp_profile *profile;
    const sp_facts *facts;
    sp_table *table; // Keeps the texts.
    const char *arch;
    unsigned word;  // The bytes of a pointer.
    bool is_linked; // A library or program; otherwise an archive or object.
    bool is_elf, is_macho, is_windows;
    bool is_msvc;   // Windows, and not MinGW: flags have MSVC's spelling.
    bool has_graph; // Every reference between items is known.
} sp_advisee;

typedef bool sp_adviser(const sp_advisee *subject, sp_advice *advice);

sp_adviser sp_advise_strip, sp_advise_page_padding, sp_advise_packed_relocations, sp_advise_unwind_tables;
sp_adviser sp_advise_hidden_exports, sp_advise_gc_sections, sp_advise_folding;
sp_adviser sp_advise_size_optimization, sp_advise_lto;
sp_adviser sp_advise_file_strings, sp_advise_function_strings;
sp_adviser sp_advise_shared_runtime, sp_advise_instruction_sets;
sp_adviser sp_advise_z7, sp_advise_zi, sp_advise_compiler_ir, sp_advise_opt_ref_icf, sp_advise_templates,
    sp_advise_whole_archive;

// ---- Measuring (measure.c). A set of items is an array with a bool for each, which the caller frees.

// The sizes of a kind; and the file bytes of the sections whose names match a glob.
sp_sizes sp_kind_sizes(const sp_facts *facts, sp_kind kind);
int64_t sp_section_bytes(const sp_facts *facts, const char *glob);

// The file bytes that an item owns of some kinds, given as bits.
int64_t sp_item_bytes(const sp_facts *facts, sp_id item, unsigned kinds, unsigned measure);

// Adds to `reached` all that it keeps alive, without entering `barred`, which may be NULL.
void sp_spread_reach(const sp_facts *facts, bool *reached, const bool *barred);

// The items that nothing keeps alive: with every export a root, or only those of the API.
bool *sp_unused_items(const sp_advisee *subject, bool api_only);

// Whether --api or the rules have said which exports are needed.
bool sp_api_is_known(const sp_advisee *subject);

// An item of the file with this name, whether defined or imported; or SP_NONE.
sp_id sp_find_item(const sp_facts *facts, const char *name);

// ---- compiler.c

bool sp_records_flags(const sp_advisee *subject);

// ---- folding.c

// The functions that a linker could replace by an identical one, or NULL if that is too much work to tell.
bool *sp_foldable_functions(const sp_advisee *subject, const bool *ignored);
