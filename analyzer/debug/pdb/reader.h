// What the parts of sp_pdb_read share.
#pragma once
#include "analyzer/debug/pdb/msf.h"
#include "analyzer/debug/pdb/pdb.h"

// Symbols and types are records: a length of 16 bits, a kind of 16 bits, and a body.
typedef struct {
    uint16_t kind;
    sp_cursor body;
} sp_pdb_record;

static inline sp_pdb_record sp_pdb_next_record(sp_cursor *records) {
    uint16_t length = sp_cursor_u16(records);
    sp_pdb_record record = {.body = sp_cursor_slice(records, records->position, length)};
    sp_cursor_bytes(records, length);
    record.kind = sp_cursor_u16(&record.body);
    return record;
}

// ---- types.c: a stream of numbered records. One holds the types, and another such things as build commands.

typedef struct sp_pdb_types sp_pdb_types;

sp_pdb_types *sp_pdb_types_read(sp_msf *msf, uint32_t stream);
void sp_pdb_types_free(sp_pdb_types *types);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_pdb_types, sp_pdb_types_free)

sp_pdb_record sp_pdb_type(const sp_pdb_types *types, uint32_t index); // Of kind zero if there is none.

// These two give "" for a record of another kind.
const char *sp_pdb_string(const sp_pdb_types *ids, uint32_t id);
const char *sp_pdb_class_name(const sp_pdb_types *types, uint32_t type);

// Sets the size of a variable from its type, if that tells.
void sp_pdb_size_variable(const sp_pdb_types *types, uint32_t type, sp_pdb_symbol *variable);

// ---- The rest

// An object file, or what the linker made itself.
typedef struct {
    const char *name, *library; // As the linker was given them. For a loose object these are alike.
    uint16_t stream;
    uint32_t symbol_bytes, old_line_bytes, line_bytes; // The parts of its stream.
    uint32_t build_info;                               // An index into `ids`, or zero.
    const char *source;                                // Or NULL.
    sp_id object;                                      // In the map, or SP_NONE.
    bool is_merged;                                    // The linker made it, from no source or from many.
} sp_pdb_module;

// What the current record is nested in.
typedef struct {
    uint64_t address, size; // Of the function. The size is zero if its calls are not read.
    sp_id call;             // Or SP_NONE.
} sp_pdb_scopes;

typedef struct {
    sp_pdb *pdb;
    const sp_pdb_subject *subject;
    sp_msf *msf;
    GArray *modules; // sp_pdb_module
    sp_pdb_types *types, *ids;
    sp_cursor file_names; // The text of the stream "/names".
    uint64_t text_budget; // How many more bytes of names may be kept.

    bool needs_calls;
    sp_pdb_scopes scopes;
    GHashTable *entered;       // uint64_t: the addresses of the functions so far.
    GHashTable *inlined_names; // An index into `ids` -> its name
} sp_pdb_reader;

// Zero for a section that the file lacks, as that of an absolute symbol is.
uint64_t sp_pdb_address(const sp_pdb_reader *reader, uint16_t section, uint32_t offset);

// A copy that lives as long as the PDB. Past the budget, it is "".
const char *sp_pdb_keep(sp_pdb_reader *reader, const char *text);

// symbols.c. These are false if a stream is damaged.
bool sp_pdb_read_module_symbols(sp_pdb_reader *reader, sp_id module, sp_cursor records);
bool sp_pdb_read_global_symbols(sp_pdb_reader *reader, uint16_t records, uint16_t globals, uint16_t publics);

// inlines.c
void sp_pdb_enter_function(sp_pdb_reader *reader, uint64_t address, uint64_t size);
void sp_pdb_enter_call(sp_pdb_reader *reader, uint32_t function_id, sp_cursor annotations);
void sp_pdb_leave_call(sp_pdb_reader *reader);

// sources.c: sets the module's source or, if it has several, adds those of its functions.
void sp_pdb_read_sources(sp_pdb_reader *reader, sp_pdb_module *module, sp_cursor lines);
