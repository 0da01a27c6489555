// What is true of one binary as a whole: what it is, where it runs, and how much of it could be read.
// A field that the file does not tell of stays zero or NULL. The binary owns every string in it.
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
    SP_BINARY_UNKNOWN_FORMAT,
    SP_BINARY_ELF,
    SP_BINARY_COFF,
    SP_BINARY_PE,
    SP_BINARY_MACHO,
    SP_BINARY_WASM,
    SP_BINARY_FORMAT_COUNT
} sp_binary_format;

typedef enum {
    SP_BINARY_UNKNOWN_TYPE,
    SP_BINARY_LIBRARY,
    SP_BINARY_PROGRAM,
    SP_BINARY_OBJECT,
    SP_BINARY_ARCHIVE,
    SP_BINARY_TYPE_COUNT
} sp_binary_type;

typedef enum {
    SP_PLATFORM_UNKNOWN, // Most ELF objects do not tell.
    SP_PLATFORM_LINUX,
    SP_PLATFORM_ANDROID,
    SP_PLATFORM_BARE_METAL,
    SP_PLATFORM_WINDOWS,
    SP_PLATFORM_MACOS,
    SP_PLATFORM_IOS, // Each of Apple's platforms includes its simulator.
    SP_PLATFORM_TVOS,
    SP_PLATFORM_WATCHOS,
    SP_PLATFORM_VISIONOS,
    SP_PLATFORM_COUNT
} sp_platform;

// How far references were traced. What is not traced is not known to be dead.
typedef enum {
    SP_TRACED_NOTHING,
    SP_TRACED_RELOCATIONS, // Code was not decoded: there is no decoder for the CPU, or it is encrypted.
    SP_TRACED_FULLY,
    SP_TRACED_COUNT
} sp_traced;

// How many objects hold compiler IR in place of machine code. Their ship bytes are unknown.
typedef enum { SP_ONLY_IR_NONE, SP_ONLY_IR_SOME, SP_ONLY_IR_ALL, SP_ONLY_IR_COUNT } sp_only_ir;

// The names under which these are saved and shown in JSON, such as "macho". NULL for unknown and none.
extern const char *const sp_binary_format_names[SP_BINARY_FORMAT_COUNT];
extern const char *const sp_binary_type_names[SP_BINARY_TYPE_COUNT];
extern const char *const sp_platform_names[SP_PLATFORM_COUNT];
extern const char *const sp_traced_names[SP_TRACED_COUNT];
extern const char *const sp_only_ir_names[SP_ONLY_IR_COUNT];

// Distinct strings, in the order in which they were first added. All zeros is the empty set.
typedef struct {
    char **texts;
    unsigned count;
    GHashTable *index;
} sp_text_set;

void sp_text_set_add(sp_text_set *set, const char *text);
void sp_text_set_add_all(sp_text_set *set, const sp_text_set *more);
bool sp_text_set_has(const sp_text_set *set, const char *text);
bool sp_text_set_mentions(const sp_text_set *set, const char *part); // Whether any string contains `part`.
void sp_text_set_clear(sp_text_set *set);

// A symbol version that an ELF library defines.
typedef struct {
    char *name;
    GStrv exports;
} sp_symbol_version;

typedef struct {
    sp_binary_format format;
    sp_binary_type type;
    char *cpu;       // As the arch dimension spells it: "x86-64", "aarch64", "arm", ...
    char *float_abi; // 32-bit Arm: "hard" or "soft".
    sp_platform platform;
    bool for_simulator, for_catalyst; // Apple: it runs on a Mac, as a test or as an iOS app built for one.
    // The oldest release of the platform that loads it. For Android, `major` is the API level; for Linux
    // it is the kernel's.
    struct {
        unsigned major, minor;
    } minimum_version;
    char *build_id;         // In hexadecimal.
    unsigned glibc_release; // The newest that it needs a symbol of: 34 for GLIBC_2.34.
    bool stripped;          // No symbol table was found, here or in a debug file.
    bool has_download;      // Its pieces have download sizes.

    sp_traced traced;
    uint64_t undecoded_bytes; // Of code that the decoder met and did not understand.
    sp_text_set warnings;     // For the user: what could not be read, and what follows from that.

    sp_text_set producers;     // Compilers and linkers, with their flags where those were recorded.
    sp_text_set build_folders; // Where the compiler ran, from debug info.
    sp_text_set needs;         // The shared libraries that it loads.

    // Linked files.
    uint64_t page_size;                 // The alignment of segments.
    uint64_t relative_relocation_bytes; // ELF: of those that are not packed.
    GArray *symbol_versions;            // ELF: sp_symbol_version
    uint32_t timestamp;                 // PE: when it was linked, which its map repeats.

    // Objects and archives.
    uint64_t strippable_bytes; // Debug info, with its tables. For linked ELF too: all that `strip` takes.
    uint64_t ir_bytes;         // Sections of compiler IR, with their tables.
    sp_only_ir only_ir;
    bool shared_sections;   // Functions lack sections of their own.
    bool has_debug_types;   // CodeView: some object holds its own types (/Z7).
    bool needs_type_server; // CodeView: some object leaves its types to a PDB (/Zi).
} sp_binary;

void sp_binary_init(sp_binary *binary);
void sp_binary_clear(sp_binary *binary);

// Sets one of the binary's strings to a copy of `text`, unless it is set already.
void sp_binary_set_once(char **field, const char *text);

void sp_binary_warn(sp_binary *binary, const char *format, ...) G_GNUC_PRINTF(2, 3);

// Records a platform that the file names. Of several members, the first platform and its latest minimum
// version count.
void sp_binary_require(sp_binary *binary, sp_platform platform, unsigned major, unsigned minor);

// Copies the name, and takes the list.
void sp_binary_add_symbol_version(sp_binary *binary, const char *name, GStrv exports);

static inline bool sp_binary_is_linked(const sp_binary *binary) {
    return binary->type != SP_BINARY_OBJECT && binary->type != SP_BINARY_ARCHIVE;
}

static inline bool sp_binary_is_windows(const sp_binary *binary) {
    return binary->format == SP_BINARY_COFF || binary->format == SP_BINARY_PE;
}

static inline bool sp_binary_has_codeview(const sp_binary *binary) {
    return binary->has_debug_types || binary->needs_type_server;
}
