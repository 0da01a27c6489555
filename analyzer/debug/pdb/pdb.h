// What a PDB knows of a Windows program or DLL: its symbols with their sizes, which object put which bytes
// where, and each object's library and source. It adds no bytes of its own.
//
//     find and read:    sp_pdb_find
//     before the cut:   sp_pdb_describe      names and bounds
//     after the cut:    sp_pdb_apply         objects, sources and inlined functions
#pragma once
#include "analyzer/debug/maps/map.h"
#include "analyzer/image/image.h"

// One link's identity, which the linker writes to both files. An incremental link keeps the GUID.
typedef struct {
    uint8_t guid[16];
    uint32_t age;
} sp_pdb_id;

// In hexadecimal, as a build ID. The caller frees it.
char *sp_pdb_guid_text(const sp_pdb_id *id);

// What a linked file tells of itself and its PDB.
typedef struct {
    sp_pdb_id id;
    const char *path;     // Where the linker wrote the PDB. NULL if it wrote none.
    GArray *sections;     // uint64_t: the address of each. A PDB counts from those.
    bool has_underscores; // 32-bit x86 puts one before each name from C.
} sp_pdb_subject;

// Each of these starts with its address.

typedef struct {
    uint64_t address, size;
    sp_id module;
    bool is_comdat; // It was a section for one function or variable.
} sp_pdb_contribution;

typedef enum {
    SP_PDB_PUBLIC,   // The linker's: a mangled name, and no size.
    SP_PDB_FUNCTION, // These two are the compiler's, and have their scopes spelled out:
                     // "ops::Add<float>::run".
    SP_PDB_VARIABLE,
    SP_PDB_COLD_PART, // Code that was moved out of a function. It has no name.
} sp_pdb_symbol_kind;

typedef struct {
    uint64_t address, size; // The size is zero if unknown.
    const char *name;
    uint64_t function; // Of a cold part.
    sp_id module;      // Or SP_NONE.
    sp_pdb_symbol_kind kind;
    bool is_local;
    bool may_be_larger; // A structure may end in an array of any length.
} sp_pdb_symbol;

// Bytes that came from one source file.
typedef struct {
    uint64_t address, size;
    const char *path;
} sp_pdb_source;

// The input sections of one name, such as ".CRT$XCU".
typedef struct {
    uint64_t address, size;
    const char *name;
} sp_pdb_group;

// A call that was inlined.
typedef struct {
    const char *name;
    sp_id caller; // An earlier call, or SP_NONE.
} sp_pdb_call;

typedef struct {
    GArray *calls, *call_spans; // sp_pdb_call and sp_call_span. Only for SP_NEED_INLINES.
    GArray *contributions, *symbols, *sources, *groups; // Of the types above. The first three are in order.
    sp_map *map;                                        // The contributions again, with their objects.
    sp_text_set producers, build_folders;
    bool has_functions; // Otherwise it was stripped to its public symbols.
    GStringChunk *strings;
} sp_pdb;

// A path of Windows or Unix without its folders.
const char *sp_pdb_base_name(const char *path);

// Refuses the PDB of another link. An error gives the cause alone.
sp_pdb *sp_pdb_read(GBytes *bytes, const sp_pdb_subject *subject, bool needs_calls, GError **error);
void sp_pdb_free(sp_pdb *pdb);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_pdb, sp_pdb_free)

// Takes the request's debug file, or else looks in the package, beside the file, and where the linker wrote
// it. `found` may be left NULL. Fails only for a file that the user named; one that was merely found is
// passed over with a warning.
bool sp_pdb_find(const sp_input *input, const sp_pdb_subject *subject, sp_pdb **found, GError **error);

// `ends_in_file` has the address, for each section, from which on it is only in memory.
void sp_pdb_describe(const sp_pdb *pdb, const sp_input *input, GArray *ends_in_file, sp_image *image);

void sp_pdb_apply(const sp_pdb *pdb, sp_facts *facts);
