// An object file in the terms that all formats share. A reader lists what the file holds and decides
// nothing: what a link would keep, and who owns which bytes, is worked out from these lists (see link.h).
//
// A reader is one file, and one row in object.c. Offsets count from the object's first byte. Ids index the
// lists below. Whoever uses the lists checks ids and extents, so a reader may pass on what the file says.
#pragma once
#include "analyzer/facts/facts.h"
#include "support/cursor.h"
#include "support/error.h"

// The parts of a section that a link keeps or drops one by one.
typedef enum {
    SP_CUT_NOWHERE,
    SP_CUT_SYMBOLS,   // At each named symbol, as in Mach-O. A weak symbol's part is then a COMDAT.
    SP_CUT_STRINGS,   // Strings of `entry_size`-byte characters. A link keeps one of each.
    SP_CUT_CONSTANTS, // The same for constants of `entry_size` bytes.
    SP_CUT_RECORDS,   // Unwind records of `entry_size` bytes. Each starts with its function's address.
    SP_CUT_EH_FRAME,  // CIEs and FDEs. An FDE serves what the relocation of its first address names.
    SP_CUT_TABLES,    // Exception tables. Each serves the function of the record that points at it.
} sp_atom_cut;

typedef struct {
    const char *name;             // Of the output section that it goes to: ".text" for ".text.foo".
    const char *relocation_table; // What to call its relocations. NULL for "[relocations]".
    const char *comdat;           // Of the sections with one key, a link keeps one object's. Or NULL.
    uint64_t offset, size;
    uint32_t alignment; // In bytes. Zero counts as one.
    uint32_t entry_size;
    sp_id parent;      // The section that it exists for, and is dropped with; or SP_NONE.
    uint8_t kind;      // An sp_kind.
    uint8_t measures;  // SP_IN_ALL if loaded, SP_IN_VM if zero-filled, SP_IN_FILE if never loaded.
    uint8_t split;     // An sp_atom_cut.
    bool initializers; // Points at static initializers or finalizers.
    bool retained;     // A link keeps it though nothing refers to it.
    bool largest;      // The largest copy of this COMDAT wins, and not the first.
} sp_object_section;

typedef enum {
    SP_BINDING_ANCHOR, // Only gives relocations a place to count from: a section symbol, a `.L` label.
    SP_BINDING_LOCAL,
    SP_BINDING_WEAK,
    SP_BINDING_GLOBAL,
} sp_binding;

// What may stand in a symbol's `section`, besides an id.
#define SP_SECTION_UNDEFINED SP_NONE
#define SP_SECTION_ABSOLUTE (SP_NONE - 1) // Has no bytes. Also fills the ids of auxiliary entries.
#define SP_SECTION_COMMON (SP_NONE - 2)   // `size` zeros that the link allocates, aligned to `value`.
#define SP_SECTION_ALIAS (SP_NONE - 3)    // Unless defined elsewhere, it is the symbol whose id is `value`.

typedef struct {
    const char *name;   // Lives as long as the facts do: in the object's bytes, or from sp_object_intern.
    const char *source; // What the symbol table named last before it. That tells only of a local symbol.
    uint64_t value;     // Its offset in its section, without the Thumb bit.
    uint64_t size;      // Zero if unknown.
    sp_id section;
    uint8_t binding; // An sp_binding.
    bool untyped;    // A label that the format could have marked as a function or object, and did not.
} sp_object_symbol;

// A reference to `symbol` plus `addend`, which is the distance to what is meant: the reader fetches an
// addend that is stored in place, and takes out the bias of a PC-relative one.
typedef struct {
    uint64_t offset; // Of the bytes that it fills in, in `section`.
    int64_t addend;
    uint64_t entry; // Where its own table entry is.
    sp_id section;
    sp_id symbol; // SP_NONE if it refers to nothing.
    uint8_t width;
    uint8_t entry_size;
    uint8_t linked_size; // What it leaves in the linked file, as a PE base relocation does.
    uint8_t use; // In code: SP_EDGE_CALL or SP_EDGE_ADDRESS, or SP_EDGE_REFERENCE if that is not known.
} sp_object_relocation;

// Bytes outside the sections: a header, a symbol's entry or name, a whole table. Where these overlap, the
// first wins. Bytes that nothing lists count as padding.
typedef struct {
    const char *name; // Its row among the sections: ".symtab", "[COFF headers]".
    uint64_t offset, size;
    sp_id section, symbol; // What it exists for. At most one is not SP_NONE.
    uint8_t kind;          // An sp_kind.
} sp_object_overhead;

typedef struct {
    sp_cursor bytes; // The whole object. The reader sets the byte order.
    sp_facts *facts; // For what the object tells of the binary as a whole.

    sp_binary_format format;
    const char *arch;         // As in sp_section, or NULL.
    const char *source;       // The source file that the symbol table named last, or NULL.
    bool has_several_sources; // It named more than one, as after `ld -r`.
    unsigned pointer_size;
    bool only_ir; // Holds compiler IR in place of machine code.

    GArray *sections;    // sp_object_section
    GArray *symbols;     // sp_object_symbol
    GArray *relocations; // sp_object_relocation, in any order. Needed only for sections that ship.
    GArray *overheads;   // sp_object_overhead

    bool lists_overheads; // Only the last reading needs them.
    GHashTable *interned;
    uint64_t name_bytes; // How many bytes of names have been read.
} sp_object_file;

// sp_object_file_section(file, id) points at a section, and sp_object_add_section(file, section) appends
// one and returns its id. The same for each list.
#define SP_OBJECT_LIST(element, list)                                                                        \
    static inline sp_object_##element *sp_object_file_##element(const sp_object_file *file, sp_id id) {      \
        return &g_array_index(file->list, sp_object_##element, id);                                          \
    }                                                                                                        \
    static inline sp_id sp_object_add_##element(sp_object_file *file, sp_object_##element value) {           \
        return g_array_append_val(file->list, value)->len - 1;                                               \
    }
SP_OBJECT_LIST(section, sections)
SP_OBJECT_LIST(symbol, symbols)
SP_OBJECT_LIST(relocation, relocations)

static inline void sp_object_add_overhead(sp_object_file *file, sp_object_overhead overhead) {
    if (file->lists_overheads)
        g_array_append_val(file->overheads, overhead);
}

static inline sp_object_overhead *sp_object_file_overhead(const sp_object_file *file, sp_id id) {
    return &g_array_index(file->overheads, sp_object_overhead, id);
}

// The text up to a NUL or `limit` bytes, kept once for as long as the facts live.
const char *sp_object_intern(sp_object_file *file, const char *text, size_t limit);

// The name at `offset` in a string table, or "". Once names have overlapped beyond all reason, every further
// one is "" and the object is refused, so that reading stays linear.
const char *sp_object_string(sp_object_file *file, sp_cursor table, uint64_t offset);

// What the x86 instruction does whose 32-bit distance is at `field`, as the two bytes before that tell.
sp_edge_kind sp_x86_relative_use(const sp_cursor *code, uint64_t field);

// The symbol table names the source of the local symbols that follow.
void sp_object_name_source(sp_object_file *file, const char *name);

// Lists a header or table that exists for no section or symbol in particular.
void sp_object_add_table(sp_object_file *file, const char *name, sp_kind kind, uint64_t offset,
                         uint64_t size);

typedef struct {
    bool (*recognize)(const uint8_t *data, uint64_t size);
    // Fills the empty lists. An object is read several times, and must give the same lists each time.
    bool (*read)(sp_object_file *file, GError **error);
} sp_object_reader;

// The reader for these bytes, or NULL.
const sp_object_reader *sp_object_reader_for(const uint8_t *data, uint64_t size);

// One sp_object_file serves for one object after another.
sp_object_file *sp_object_file_new(sp_facts *facts);
void sp_object_file_free(sp_object_file *file);

// Replaces the lists with those of the object in these bytes, which some reader must recognize. Afterwards
// every id and extent is valid, and each common symbol has a section of its own.
bool sp_object_file_read(sp_object_file *file, const uint8_t *data, uint64_t size, GError **error);

extern const sp_object_reader sp_elf_object_reader, sp_coff_object_reader, sp_coff_import_reader,
    sp_ir_object_reader, sp_macho_object_reader, sp_wasm_object_reader;
