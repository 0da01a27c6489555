// The header and load commands of a thin Mach-O file: a linked image, an object or a dSYM.
#pragma once
#include "analyzer/facts/facts.h"
#include "support/cursor.h"
#include "support/error.h"

enum { SP_MACHO_OBJECT = 1, SP_MACHO_PROGRAM = 2, SP_MACHO_DSYM = 10 };           // File types.
enum { SP_MACHO_SUBSECTIONS = 0x2000, SP_MACHO_POSITION_INDEPENDENT = 0x200000 }; // Header flags.

// Section types.
enum {
    SP_MACHO_ZEROS = 0x1,
    SP_MACHO_C_STRINGS = 0x2,
    SP_MACHO_LITERALS_4 = 0x3,
    SP_MACHO_LITERALS_8 = 0x4,
    SP_MACHO_SLOTS = 0x6,
    SP_MACHO_LAZY_SLOTS = 0x7,
    SP_MACHO_STUBS = 0x8,
    SP_MACHO_INITIALIZERS = 0x9,
    SP_MACHO_FINALIZERS = 0xa,
    SP_MACHO_LARGE_ZEROS = 0xc,
    SP_MACHO_INTERPOSING = 0xd,
    SP_MACHO_LITERALS_16 = 0xe,
    SP_MACHO_THREAD_DATA = 0x11,
    SP_MACHO_THREAD_ZEROS = 0x12,
    SP_MACHO_THREAD_VARIABLES = 0x13,
    SP_MACHO_THREAD_SLOTS = 0x14,
    SP_MACHO_INITIALIZER_OFFSETS = 0x16,
};

// The tables that follow the sections. In a linked file they make up the __LINKEDIT segment.
typedef enum {
    SP_MACHO_REBASES,
    SP_MACHO_BINDS,
    SP_MACHO_WEAK_BINDS,
    SP_MACHO_LAZY_BINDS,
    SP_MACHO_EXPORTS,
    SP_MACHO_CHAINED_FIXUPS,
    SP_MACHO_FUNCTION_STARTS,
    SP_MACHO_DATA_IN_CODE,
    SP_MACHO_SYMBOLS,
    SP_MACHO_STRINGS,
    SP_MACHO_INDIRECT_SYMBOLS,
    SP_MACHO_EXTERNAL_RELOCATIONS,
    SP_MACHO_LOCAL_RELOCATIONS,
    SP_MACHO_SPLIT_INFO,
    SP_MACHO_LINKER_HINTS,
    SP_MACHO_SIGNATURE,
    SP_MACHO_TABLE_COUNT
} sp_macho_table;

typedef struct {
    const char *name;
    sp_kind kind;
} sp_macho_table_info;
extern const sp_macho_table_info sp_macho_tables[SP_MACHO_TABLE_COUNT];

#define SP_MACHO_HEADERS "[Mach-O headers]"

typedef struct {
    char name[17];
    uint64_t address, memory_size, offset, file_size;
    bool accessible; // __PAGEZERO is not.
} sp_macho_segment;

typedef struct {
    char segment[17], name[17];
    uint64_t address, size, offset;
    uint32_t alignment; // As a power of two.
    uint32_t relocations, relocation_count;
    uint32_t first_indirect, stub_size;
    uint8_t type, kind, measures;
    bool retained; // A link keeps it even if nothing refers to it.
} sp_macho_section;

typedef struct {
    sp_cursor bytes;
    const char *cpu;  // What selects a decoder: "x86-64", "aarch64", "arm", ...
    const char *arch; // The same, but telling apart the variants that may share a fat file.
    unsigned pointer_size;
    uint32_t type, flags;
    uint64_t header_size;
    uint64_t base;       // The address of the header.
    uint64_t entry;      // An address, or zero.
    uint64_t routine;    // The same for the function that the linker's -init names.
    const uint8_t *uuid; // 16 bytes, or NULL.
    bool encrypted;
    sp_platform platform;
    bool for_simulator, for_catalyst;
    uint32_t minimum_version; // 0x000d0400 is 13.4.
    GArray *segments;         // sp_macho_segment
    GArray *sections;         // sp_macho_section. The file numbers them from one.
    GPtrArray *libraries;     // The paths of those that it loads.
    sp_cursor tables[SP_MACHO_TABLE_COUNT];
} sp_macho_file;

// The file type, or zero if these bytes are not a thin Mach-O file.
uint32_t sp_macho_type(const uint8_t *data, uint64_t size);

// `file` must start out zeroed, and be cleared whatever the result. All extents are checked.
bool sp_macho_file_read(sp_macho_file *file, const uint8_t *data, uint64_t size, GError **error);
void sp_macho_file_clear(sp_macho_file *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_macho_file, sp_macho_file_clear)

static inline const sp_macho_section *sp_macho_section_of(const sp_macho_file *file, guint index) {
    return &g_array_index(file->sections, sp_macho_section, index);
}

static inline bool sp_macho_holds_slots(const sp_macho_section *section) {
    return section->type == SP_MACHO_SLOTS || section->type == SP_MACHO_LAZY_SLOTS ||
           section->type == SP_MACHO_THREAD_SLOTS;
}

static inline bool sp_macho_holds_initializers(const sp_macho_section *section) {
    return section->type == SP_MACHO_INITIALIZERS || section->type == SP_MACHO_FINALIZERS;
}

// Has failed for a section of zeros.
static inline sp_cursor sp_macho_contents(const sp_macho_file *file, const sp_macho_section *section) {
    return section->measures & SP_IN_FILE ? sp_cursor_slice(&file->bytes, section->offset, section->size)
                                          : (sp_cursor){.failed = true};
}

static inline uint64_t sp_macho_table_offset(const sp_macho_file *file, sp_macho_table table) {
    return file->tables[table].data ? (uint64_t)(file->tables[table].data - file->bytes.data) : 0;
}

// Whether an encoding of compact unwind info only points into __eh_frame.
static inline bool sp_macho_needs_frame(const sp_macho_file *file, uint32_t encoding) {
    return (encoding >> 24 & 0xf) == (g_str_equal(file->cpu, "aarch64") ? 3 : 4);
}

static inline void sp_macho_require_platform(const sp_macho_file *file, sp_binary *binary) {
    sp_binary_require(binary, file->platform, file->minimum_version >> 16, file->minimum_version >> 8 & 0xff);
    binary->for_simulator |= file->for_simulator;
    binary->for_catalyst |= file->for_catalyst;
    binary->for_catalyst |= file->for_catalyst;
}

// The first section with this name, or NULL.
const sp_macho_section *sp_macho_section_named(const sp_macho_file *file, const char *name);

// ---- Symbols

enum { SP_MACHO_UNDEFINED = 0x0, SP_MACHO_DEFINED = 0xe };

typedef struct {
    uint64_t value;
    uint32_t name; // An offset in the string table.
    uint8_t stab;  // The type of a debugger's entry, or zero. Then `type` and the flags below hold.
    uint8_t type, section;
    uint16_t description;
    bool external, private_external, weak, thumb;
} sp_macho_symbol;

sp_macho_symbol sp_macho_next_symbol(const sp_macho_file *file, sp_cursor *table);

// Compilers put an underscore in front of every name that the source gave.
static inline const char *sp_macho_plain_name(const char *name) {
    return name[0] == '_' && name[1] ? name + 1 : name;
}
