// Facts are what a reader found in a file, before any framework's rules have a say: a graph of items,
// and the pieces into which the file's bytes fall. Every format yields the same facts, and a saved report
// holds them whole.
//
// Invariant: each byte is in exactly one piece, so the pieces that count as SP_IN_FILE add up to the
// file's length, however they are grouped.
//
// Facts are made through builder.h, sealed once, and never change afterwards. Their strings are raw, and may
// hold any bytes but NUL.
#pragma once
#include "analyzer/facts/binary.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// An index into one of the arrays below.
typedef uint32_t sp_id;
#define SP_NONE UINT32_MAX

typedef enum {
    SP_KIND_CODE,
    SP_KIND_CONSTANTS,
    SP_KIND_DATA,
    SP_KIND_UNWIND,
    SP_KIND_RELOCATIONS,
    SP_KIND_SYMBOLS,
    SP_KIND_DEBUG,
    SP_KIND_HEADERS,
    SP_KIND_PADDING,
    SP_KIND_DUPLICATES,
    SP_KIND_COMPILER_IR,
    SP_KIND_OTHER,
    SP_KIND_COUNT
} sp_kind;

const char *sp_kind_name(sp_kind kind);

// Which sizes some bytes count towards. Those in the file also have a cost to download.
enum { SP_IN_FILE = 1, SP_IN_SHIP = 2, SP_IN_VM = 4, SP_IN_ALL = 7 };
enum { SP_IN_RAM = 8 }; // Only in the pieces of firmware, whose flash holds what ships.

typedef struct {
    int64_t file, ship, vm; // Signed, so that a change is a size too.
    int64_t download;       // Zero unless the binary has_download.
    int64_t ram;            // Zero unless it is firmware.
} sp_sizes;

static inline sp_sizes sp_sizes_plus(sp_sizes a, sp_sizes b) {
    return (sp_sizes){.file = a.file + b.file,
                      .ship = a.ship + b.ship,
                      .vm = a.vm + b.vm,
                      .download = a.download + b.download,
                      .ram = a.ram + b.ram};
}

// A section of a linked file, or an output section of the link that an archive stands for. Bytes outside
// every section get one with a bracketed name, such as "[ELF headers]".
typedef struct {
    const char *name;
    const char *segment; // NULL if it is in none.
    const char *arch;    // "x86-64", "aarch64", "arm", ...
    uint64_t address;    // With `size`, zero unless the section is loaded as part of a linked file.
    uint64_t size;
    uint64_t shift; // Not zero for an overlay: how far its items' addresses are from where they run.
} sp_section;

enum {
    SP_ITEM_FUNCTION = 1 << 0,
    SP_ITEM_IMPORT = 1 << 1,         // Defined elsewhere. Owns only satellites.
    SP_ITEM_GLOBAL = 1 << 2,         // Other objects could refer to it.
    SP_ITEM_WEAK = 1 << 3,           // Weak or COMDAT: any object may have supplied this copy.
    SP_ITEM_SIZE_INFERRED = 1 << 4,  // It is taken to end where the next item starts.
    SP_ITEM_NAME_INFERRED = 1 << 5,  // Named from RTTI or the like, not by a symbol.
    SP_ITEM_NO_SOURCE_FILE = 1 << 6, // Local to an object that names no source: stripped, or assembly.
    SP_ITEM_AVX512 = 1 << 7,         // Has instructions in the encoding that came with AVX-512.
};

// A function, an object, a string or an import. The items of one linked image are in address order,
// with its imports last.
typedef struct {
    const char *name; // As the symbol table spells it. NULL if anonymous.
    const char *text; // If the item starts with a printable C string: that string, up to its NUL.
    uint64_t address; // Zero for an import. Made up in an overlay, and in objects and archives.
    uint64_t size;    // Without trailing alignment and other satellites.
    uint64_t hash;    // Of the contents with references blanked; zero if unknown. See SP_NEED_HASHES.
    sp_id section;    // SP_NONE for an import.
    sp_id object;     // Or SP_NONE.
    sp_id source;     // Or SP_NONE.
    uint32_t flags;
} sp_item;

// A further name of an item.
typedef struct {
    const char *name;
    sp_id item;
} sp_alias;

typedef enum {
    // References: the one item uses the other.
    SP_EDGE_REFERENCE, // In a way that is not known: an unusual relocation in code, or a report of format 1.
    SP_EDGE_CALL,      // An instruction calls it or jumps to it.
    SP_EDGE_ADDRESS,   // Instructions form its address, or read it.
    SP_EDGE_POINTER,   // Data holds its address, or its distance from somewhere.
    SP_EDGE_CASE,      // The table of a switch leads to it.
    SP_EDGE_UNWIND, // Unwind data names it (a personality routine, a type caught), or it is attached as that
                    // is.

    // Ties: no use is known, but the one item cannot stay without the other.
    SP_EDGE_ADJACENT,     // It comes next and may be a part: the tail of a string, code that is run into.
    SP_EDGE_SAME_LIST,    // Both are in a section that is used as a whole, such as thread-local data.
    SP_EDGE_SAME_SECTION, // In one section, which a link keeps whole, or as the anchor of its contents.
    SP_EDGE_KIND_COUNT
} sp_edge_kind;

// `from` keeps `to` alive. Data has one edge for each pointer; code has one for each target, at its
// first mention. Two items have a tie only where they have no reference.
typedef struct {
    sp_id from, to;
    uint32_t offset; // Of the bytes in `from` that spell it, or SP_NO_OFFSET if none do.
    uint8_t kind;    // An sp_edge_kind.
    bool guessed;    // It rests on what the bytes look like, not on an instruction's meaning or a table.
} sp_edge;
#define SP_NO_OFFSET UINT32_MAX

// The kinds of edge that a walk follows, as bits.
typedef enum {
    // Who uses what.
    SP_FOLLOW_REFERENCES = (1 << SP_EDGE_ADJACENT) - 1,
    // What a build from source would still have. It composes its sections anew.
    SP_FOLLOW_REBUILD = SP_FOLLOW_REFERENCES | 1 << SP_EDGE_ADJACENT | 1 << SP_EDGE_SAME_LIST,
    // What these very bytes need, in a link of this file or in a copy with parts cut out.
    SP_FOLLOW_ALL = SP_FOLLOW_REBUILD | 1 << SP_EDGE_SAME_SECTION,
} sp_follow;

const char *sp_edge_kind_name(sp_edge_kind kind);

static inline bool sp_edge_is_in(const sp_edge *edge, sp_follow follow) {
    return follow >> edge->kind & 1;
}

// Bytes of a linked file that depend on where something lies. Unlike edges, sites are every mention, and
// include those within one item and those in slots and stubs. See SP_NEED_SITES.
typedef struct {
    uint64_t address; // Of the bytes.
    uint64_t target;  // The address that they spell, which may be that of a slot or stub. Zero for an import.
    sp_id from;       // The item that holds them. SP_NONE in a slot, a stub or a table of the loader's.
    sp_id to;         // The item that the target is in or stands for, or SP_NONE.
    uint8_t width;    // Zero if the instruction here only completes an address that partial sites spell.
    uint8_t kind;     // SP_EDGE_CALL, SP_EDGE_ADDRESS or SP_EDGE_POINTER.
    bool guessed;
    bool
        partial; // One step towards an address: an `adrp`, whose target is the page, or a literal, with none.
} sp_site;

// An entry of an ELF file's dynamic relocations. See SP_NEED_SITES.
typedef struct {
    uint64_t address;     // Of the word that it patches.
    int64_t addend;       // Zero if the word holds it.
    uint64_t file_offset; // With `size`, the bytes of its table that it is the first to need.
    uint32_t size;        // Zero if an earlier entry's bytes describe it too.
    uint32_t type;        // The CPU's own number, such as R_AARCH64_RELATIVE.
    uint32_t symbol;      // An index into the dynamic symbols, or zero.
    sp_id section;        // Of its table.
    bool packed;          // Its table is RELR or Android's, and can only be rewritten whole.
} sp_relocation;

// Something that the value pass saw a function do: pass on or spell out a string, or store a number. Only
// some functions of a stripped file have clues. See cpu/values/values.h and image/clues.c.
typedef struct {
    const char *text; // NULL for a number.
    sp_id item;
    uint32_t object; // Tells apart the objects that one function stores numbers in.
    uint32_t offset, number;
    bool aside; // It happens off the function's main way, as a static variable's initialization does.
} sp_clue;

// What is known of one argument of a call. Only functions that look as if they register things have these,
// for their calls that hand over functions. See image/arguments.c.
typedef struct {
    sp_id caller, callee;
    uint32_t call;     // The offset of the instruction in the caller.
    uint32_t position; // From 0.
    uint32_t number;   // Or SP_NOT_A_NUMBER.
    sp_id item;        // The string, function or table of functions that it points at. Or SP_NONE.
    uint32_t made_at;  // Unless SP_NO_OFFSET: it is rather what `item` returned, to the call at this offset.
} sp_argument;
#define SP_NOT_A_NUMBER UINT32_MAX

// A pointer in a table that a function fills in and hands on. See image/filled_tables.c.
typedef struct {
    sp_id filler;
    uint32_t index; // Among the table's pointers, so 0 starts a table.
    sp_id to;       // A string or a function; SP_NONE for anything else.
} sp_filled_pointer;

typedef enum {
    SP_ROOT_ENTRY,       // The entry point, or something else that the loader itself uses.
    SP_ROOT_INITIALIZER, // A static initializer or finalizer.
    SP_ROOT_EXPORT,
} sp_root_kind;

typedef struct {
    const char *name; // The exported name, which may be an alias. NULL for other roots.
    sp_id item;
    sp_root_kind kind;
} sp_root;

// Why the linker took an object.
typedef enum {
    SP_LINKED_UNKNOWN,
    SP_LINKED_DIRECTLY, // Named on the link line.
    SP_LINKED_WHOLE,    // A member of a whole archive.
    SP_LINKED_ON_DEMAND // An archive member that something referred to.
} sp_linked;

typedef struct {
    const char *archive; // Its base name, or NULL for a loose object.
    const char *name;
    sp_linked linked;
    sp_id wanted_by; // The object whose reference pulled this one in, where known, or SP_NONE.
} sp_object;

// Where a piece came from, when that is not simply where its item came from. Unknown ids are SP_NONE.
typedef struct {
    const char *inlined; // The raw name of the innermost inlined function, or NULL.
    sp_id caller;        // The origin of the inlined function around that one: always a lower id.
    sp_id source;
    sp_id object;
} sp_origin;

// Bytes that are alike in every dimension. A large file has millions of these, hence the bit-fields.
typedef struct {
    uint64_t bytes;
    sp_id item;        // SP_NONE for headers, page padding, debug info and whatever nothing explains.
    sp_id origin;      // Usually SP_NONE.
    uint32_t download; // What its bytes take of the deflated file. See download.h.
    sp_id section : 24;
    unsigned kind : 4;     // An sp_kind.
    unsigned measures : 4; // SP_IN_*
} sp_piece;

// Takes up to `bytes` out of a piece, with their share of its download, as a piece that is otherwise alike.
sp_piece sp_piece_split(sp_piece *whole, uint64_t bytes);

static inline int64_t sp_piece_bytes_in(const sp_piece *piece, unsigned measure) {
    return (int64_t)piece->bytes *
           ((piece->measures & measure) != 0); // A branch here would be hard to foresee.
}

static inline void sp_sizes_add_piece(sp_sizes *sizes, const sp_piece *piece) {
    sizes->file += sp_piece_bytes_in(piece, SP_IN_FILE);
    sizes->ship += sp_piece_bytes_in(piece, SP_IN_SHIP);
    sizes->vm += sp_piece_bytes_in(piece, SP_IN_VM);
    sizes->download += piece->download;
    sizes->ram += sp_piece_bytes_in(piece, SP_IN_RAM);
}

typedef struct {
    sp_binary binary;
    GArray *sections;        // sp_section
    GArray *items;           // sp_item
    GArray *aliases;         // sp_alias; by item
    GArray *edges;           // sp_edge; by `from`, then offset
    GArray *clues;           // sp_clue; by item, then in the order of events
    GArray *arguments;       // sp_argument; by caller, then call, then position
    GArray *filled_pointers; // sp_filled_pointer; by filler
    GArray *roots;           // sp_root
    GArray *objects;         // sp_object
    GArray *origins;         // sp_origin
    GArray *pieces;          // sp_piece; by item, with SP_NONE last, alike pieces merged and none empty
    GPtrArray *sources;      // Paths of source files.

    // Empty unless the request needs them. A saved report has none of these.
    GArray *sites;       // sp_site; by address
    GArray *relocations; // sp_relocation; by address
    GPtrArray *contents; // See sp_facts_contents.

    // Item i has edges [first_edge[i], first_edge[i + 1]), and its pieces likewise.
    uint32_t *first_edge, *first_piece;

    struct sp_facts_storage *storage;
} sp_facts;

void sp_facts_free(sp_facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_facts, sp_facts_free)

// Defines sp_facts_item(facts, id) and its like.
#define SP_FACTS_ARRAY(element, array)                                                                       \
    static inline const sp_##element *sp_facts_##element(const sp_facts *facts, sp_id id) {                  \
        return &g_array_index(facts->array, sp_##element, id);                                               \
    }
SP_FACTS_ARRAY(section, sections)
SP_FACTS_ARRAY(item, items)
SP_FACTS_ARRAY(alias, aliases)
SP_FACTS_ARRAY(edge, edges)
SP_FACTS_ARRAY(clue, clues)
SP_FACTS_ARRAY(argument, arguments)
SP_FACTS_ARRAY(filled_pointer, filled_pointers)
SP_FACTS_ARRAY(root, roots)
SP_FACTS_ARRAY(object, objects)
SP_FACTS_ARRAY(origin, origins)
SP_FACTS_ARRAY(piece, pieces)
SP_FACTS_ARRAY(site, sites)
SP_FACTS_ARRAY(relocation, relocations)

// The bytes of an item, as the file has them; or NULL for an import, for zero-filled memory, and without
// SP_NEED_CONTENTS.
static inline const uint8_t *sp_facts_contents(const sp_facts *facts, sp_id item) {
    return item < facts->contents->len ? g_ptr_array_index(facts->contents, item) : NULL;
}

// The relocation that patches a site's address, or NULL.
const sp_relocation *sp_facts_relocation_at(const sp_facts *facts, uint64_t address);

typedef struct {
    const sp_clue *first, *end;
} sp_clues;

sp_clues sp_facts_clues_of(const sp_facts *facts, sp_id item);

// The first edge between two items, or NULL.
const sp_edge *sp_facts_edge_between(const sp_facts *facts, sp_id from, sp_id to);

sp_sizes sp_facts_total(const sp_facts *facts);
