// A piece of advice is one function, and one row in advice.c. The function returns false if the advice does
// not apply, the file follows it already, or the tools that built the file cannot follow it.
#pragma once
#include "analyzer/profile/confidence.h"
#include "reducer/advice/toolchain.h"
#include "reports/table.h"

// Start-up files leave this much of most kinds in any file, whatever its flags. Less is not worth advice.
enum { SP_LEAST_SAVING = 512 };

// Texts are literals, or come from sp_table_printf. Any may be NULL but `found` and `cost`.
typedef struct {
    const char *id;
    int64_t saves, adds;        // File bytes, or SP_NO_NUMBER where they cannot be computed.
    sp_sizes like;              // Bytes that deflate as those do that go. Zero if none are known to.
    int64_t saves_download;     // Worked out from that, or SP_NO_NUMBER.
    bool once_linked;           // They are bytes of what an archive is linked into, and not of the archive.
    bool is_estimate;           // Names or a model decided, where the file's structure could not.
    bool loses_devices;         // Some device that loads the file today would refuse it.
    bool is_blocker;            // A store refuses the package until it is followed.
    const char *found;          // What in this file calls for it.
    const char *command;        // Does the whole job on FILE. Any flags are another way to the same end.
    const char *compile, *link; // Flags to add, for a compiler of C.
    const char *other;          // What else to do.
    const char *how;            // All of those in one phrase. See wording.h.
    const char *cmake;          // Where it cannot be derived from the flags.
    const char *cost;           // What is given up, and what must hold.
    const char *const *names;   // The members, templates or the like that it is about.
} sp_advice;

typedef struct {
    const sp_profile *profile;
    const sp_facts *facts;
    const sp_binary *binary;
    sp_toolchain tools;
    sp_table *table; // Keeps the texts.
    const char *cpu;
    unsigned word;  // The bytes of a pointer.
    bool is_linked; // A library or program; otherwise an archive or object.
} sp_advisee;

static inline bool sp_advisee_is_x86(const sp_advisee *subject) {
    return g_str_has_prefix(subject->cpu, "x86");
}

typedef bool sp_adviser(const sp_advisee *subject, sp_advice *advice);

sp_adviser sp_advise_strip, sp_advise_z7, sp_advise_zi, sp_advise_compiler_ir;  // stripping.c
sp_adviser sp_advise_hidden_exports;                                            // exports.c
sp_adviser sp_advise_gc_sections, sp_advise_folding, sp_advise_opt_ref_icf;     // linking.c
sp_adviser sp_advise_packed_relocations;                                        // relocations.c
sp_adviser sp_advise_page_padding, sp_advise_relro_padding;                     // padding.c
sp_adviser sp_advise_size_optimization, sp_advise_lto, sp_advise_unwind_tables; // compiler.c
sp_adviser sp_advise_file_strings, sp_advise_function_strings;                  // strings.c
sp_adviser sp_advise_shared_runtime;                                            // cpp_runtime.c
sp_adviser sp_advise_instruction_sets;                                          // instruction_sets.c
sp_adviser sp_advise_gpu_architectures;                                         // gpu.c
sp_adviser sp_advise_templates;                                                 // templates.c
sp_adviser sp_advise_whole_archive;                                             // whole_archive.c

// ---- compiler.c

bool sp_records_flags(const sp_advisee *subject);

// ---- cpp_runtime.c

// Whether a C++ runtime is linked into the file.
bool sp_has_own_cpp_runtime(const sp_facts *facts);
