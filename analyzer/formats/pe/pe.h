// Windows programs and DLLs. Unlike ELF, PE keeps most of its tables inside ordinary sections: unwind data,
// imports and exports lie among the constants in .rdata. So each table is parsed first and charged to its
// owner, and only what is left of a section is cut into items.
//
// Addresses here are RVAs, which count from the image base. Those of the facts include the base.
#pragma once
#include "analyzer/debug/pdb/pdb.h"
#include "analyzer/formats/format.h"
#include "analyzer/image/deferred.h"
#include "analyzer/image/unwind/unwind.h"

enum {
    SP_PE_EXPORTS = 0,
    SP_PE_IMPORTS = 1,
    SP_PE_RESOURCES = 2,
    SP_PE_FUNCTIONS = 3,
    SP_PE_CERTIFICATES = 4, // The one directory that is placed by file offset.
    SP_PE_RELOCATIONS = 5,
    SP_PE_DEBUG = 6,
    SP_PE_TLS = 9,
    SP_PE_LOAD_CONFIG = 10,
    SP_PE_DELAY_IMPORTS = 13,
    SP_PE_MANAGED = 14,
    SP_PE_DIRECTORY_COUNT = 16
};

enum { SP_PE_SYMBOL_SIZE = 18 };

typedef struct {
    uint64_t rva, size;
} sp_pe_range;

typedef struct {
    const char *name;
    uint64_t rva, memory_size;
    uint64_t offset, file_size;
    uint64_t size; // Of its contents in the file. The rest of the file size is padding, and of memory zeros.
    sp_id id;
    uint8_t kind, measures;
} sp_pe_section;

typedef struct {
    uint64_t at, to;
} sp_pe_pointer;

typedef struct {
    const sp_input *input;
    sp_cursor file;
    const char *arch;
    unsigned pointer_size;
    bool is_dll, fixed;
    uint64_t base, entry, header_size;
    uint32_t timestamp, section_alignment;
    uint16_t subsystem_major, subsystem_minor; // The oldest Windows that loads it.
    bool by_gnu_ld;
    sp_pe_range directories[SP_PE_DIRECTORY_COUNT];
    GArray *sections;           // sp_pe_section, in address order
    sp_cursor symbols, strings; // The COFF symbol table, which only MinGW leaves in an image.
    sp_pdb_id pdb_id;
    const char *pdb_path; // Where the linker wrote its PDB, or NULL.
    const sp_pdb *pdb;    // NULL unless that was found.

    sp_image *image;
    sp_deferred deferred;
    GArray *pointers; // sp_pe_pointer: what base relocations tell of, in address order
    GArray *slots;    // sp_pe_range: the import address tables
} sp_pe;

extern const sp_format sp_format_pe;

sp_unwind_table sp_pe_unwind_table(const sp_pe *pe, const sp_pe_section *section);

// ---- headers.c

bool sp_pe_recognize(const uint8_t *data, uint64_t size);
bool sp_pe_read_headers(sp_pe *pe, GError **error);

// The section that holds an address, or NULL.
const sp_pe_section *sp_pe_section_at(const sp_pe *pe, uint64_t rva);
bool sp_pe_is_code(const sp_pe *pe, uint64_t rva);

// The bytes from an address to the end of its section; and those of a directory. Either may have failed.
sp_cursor sp_pe_at(const sp_pe *pe, uint64_t rva);
sp_cursor sp_pe_directory(const sp_pe *pe, unsigned directory);

// Whether a loop over a table may go on. See sp_deferred_spend.
bool sp_pe_more(sp_pe *pe, const sp_cursor *table);
const char *sp_pe_string(sp_pe *pe, sp_cursor cursor);

// Gives `length` bytes of a table to the item at `owner`, which is a whole address or SP_NO_OWNER.
void sp_pe_charge(sp_pe *pe, uint64_t owner, sp_kind kind, uint64_t rva, uint64_t length);

// The item at `from` keeps alive the one at `to`, unless that is zero.
void sp_pe_refer(sp_pe *pe, uint64_t from, uint64_t to, unsigned width);

// Starts an item. Its name is NULL or one that sizeprof made up.
void sp_pe_hint(sp_pe *pe, uint64_t rva, uint64_t size, const char *name);
void sp_pe_hint_at_least(sp_pe *pe, uint64_t rva, uint64_t size, const char *name);

// startup.c: finds what the file says of its PDB, and so its build ID.
void sp_pe_read_pdb_link(sp_pe *pe);

// ---- The tables. Each describes the image, and defers its charges and roots.

void sp_pe_read_relocations(sp_pe *pe);
void sp_pe_read_exports(sp_pe *pe);
void sp_pe_read_imports(sp_pe *pe);
void sp_pe_read_resources(sp_pe *pe);
void sp_pe_read_unwind(sp_pe *pe);
void sp_pe_read_startup(sp_pe *pe); // Needs the pointers, as the next two do.
void sp_pe_read_rtti(sp_pe *pe);
void sp_pe_read_symbols(sp_pe *pe, sp_id section);

// The data at `rva` that follows the name of the exception handler of the function at `function`.
void sp_pe_read_handler_data(sp_pe *pe, uint64_t function, uint64_t rva);

// Makes roots of the functions in a table of pointers. A size of UINT64_MAX means up to the first NULL.
void sp_pe_add_initializers(sp_pe *pe, uint64_t rva, uint64_t size);

// Adds what the tables leave of each section to the image.
void sp_pe_add_regions(sp_pe *pe);
