#include "analyzer/formats/macho/commands.h"

#include <inttypes.h>

#define MAGIC_32 0xfeedfaceU
#define MAGIC_64 0xfeedfacfU
#define REQUIRED_BY_LOADER 0x80000000U // A flag in a command's number.
#define ONLY_INSTRUCTIONS 0x80000000U
enum { SOME_INSTRUCTIONS = 0x400, DEBUG_ONLY = 0x02000000, NO_DEAD_STRIP = 0x10000000 };

enum {
    LC_SEGMENT = 0x1,
    LC_SYMTAB = 0x2,
    LC_UNIXTHREAD = 0x5,
    LC_DYSYMTAB = 0xb,
    LC_LOAD_DYLIB = 0xc,
    LC_ROUTINES = 0x11,
    LC_LOAD_WEAK_DYLIB = 0x18,
    LC_SEGMENT_64 = 0x19,
    LC_ROUTINES_64 = 0x1a,
    LC_UUID = 0x1b,
    LC_REEXPORT_DYLIB = 0x1f,
    LC_ENCRYPTION_INFO = 0x21,
    LC_DYLD_INFO = 0x22,
    LC_LOAD_UPWARD_DYLIB = 0x23,
    LC_VERSION_MIN_MACOSX = 0x24,
    LC_VERSION_MIN_IPHONEOS = 0x25,
    LC_MAIN = 0x28,
    LC_ENCRYPTION_INFO_64 = 0x2c,
    LC_VERSION_MIN_TVOS = 0x2f,
    LC_VERSION_MIN_WATCHOS = 0x30,
    LC_BUILD_VERSION = 0x32,
};

const sp_macho_table_info sp_macho_tables[SP_MACHO_TABLE_COUNT] = {
    [SP_MACHO_REBASES] = {"[rebase opcodes]", SP_KIND_RELOCATIONS},
    [SP_MACHO_BINDS] = {"[bind opcodes]", SP_KIND_RELOCATIONS},
    [SP_MACHO_WEAK_BINDS] = {"[weak bind opcodes]", SP_KIND_RELOCATIONS},
    [SP_MACHO_LAZY_BINDS] = {"[lazy bind opcodes]", SP_KIND_RELOCATIONS},
    [SP_MACHO_EXPORTS] = {"[export trie]", SP_KIND_SYMBOLS},
    [SP_MACHO_CHAINED_FIXUPS] = {"[chained fixups]", SP_KIND_RELOCATIONS},
    [SP_MACHO_FUNCTION_STARTS] = {"[function starts]", SP_KIND_UNWIND},
    [SP_MACHO_DATA_IN_CODE] = {"[data in code]", SP_KIND_OTHER},
    [SP_MACHO_SYMBOLS] = {"[symbol table]", SP_KIND_SYMBOLS},
    [SP_MACHO_STRINGS] = {"[string table]", SP_KIND_SYMBOLS},
    [SP_MACHO_INDIRECT_SYMBOLS] = {"[indirect symbols]", SP_KIND_SYMBOLS},
    [SP_MACHO_EXTERNAL_RELOCATIONS] = {"[external relocations]", SP_KIND_RELOCATIONS},
    [SP_MACHO_LOCAL_RELOCATIONS] = {"[local relocations]", SP_KIND_RELOCATIONS},
    [SP_MACHO_SPLIT_INFO] = {"[segment split info]", SP_KIND_RELOCATIONS},
    [SP_MACHO_LINKER_HINTS] = {"[linker hints]", SP_KIND_RELOCATIONS},
    [SP_MACHO_SIGNATURE] = {"[code signature]", SP_KIND_OTHER},
};

// Commands that hold the offset and size of one table.
static const struct {
    uint32_t command;
    sp_macho_table table;
} table_commands[] = {
    {0x1d, SP_MACHO_SIGNATURE},      {0x1e, SP_MACHO_SPLIT_INFO},   {0x26, SP_MACHO_FUNCTION_STARTS},
    {0x29, SP_MACHO_DATA_IN_CODE},   {0x2e, SP_MACHO_LINKER_HINTS}, {0x33, SP_MACHO_EXPORTS},
    {0x34, SP_MACHO_CHAINED_FIXUPS},
};

// The first row that matches counts. A subtype of zero matches all.
static const struct {
    uint32_t type, subtype;
    const char *cpu, *arch;
} cpus[] = {
    {0x01000007, 8, "x86-64", "x86-64h"},
    {0x01000007, 0, "x86-64", "x86-64"},
    {0x0100000c, 2, "aarch64", "arm64e"},
    {0x0100000c, 0, "aarch64", "aarch64"},
    {0x0200000c, 0, "aarch64", "arm64_32"},
    {12, 6, "arm", "armv6"},
    {12, 11, "arm", "armv7s"},
    {12, 12, "arm", "armv7k"},
    {12, 0, "arm", "arm"},
    {7, 0, "x86", "x86"},
    {18, 0, "ppc", "ppc"},
    {0x01000012, 0, "ppc64", "ppc64"},
};

// A cursor after the magic number, in the file's byte order. Sets the pointer size, or zero.
static sp_cursor after_magic(const uint8_t *data, uint64_t size, unsigned *pointer_size) {
    sp_cursor header = sp_cursor_new(data, size);
    header.big_endian = size > 0 && data[0] == MAGIC_32 >> 24;
    uint32_t magic = sp_cursor_u32(&header);
    *pointer_size = 0;
    if (magic == MAGIC_32 || magic == MAGIC_64)
        *pointer_size = magic == MAGIC_64 ? 8 : 4;
    return header;
}

uint32_t sp_macho_type(const uint8_t *data, uint64_t size) {
    unsigned pointer_size;
    sp_cursor header = after_magic(data, size, &pointer_size);
    sp_cursor_bytes(&header, 8);
    return pointer_size ? sp_cursor_u32(&header) : 0;
}

static void read_name(char name[static 17], sp_cursor *command) {
    const uint8_t *field = sp_cursor_bytes(command, 16);
    if (field)
        memcpy(name, field, 16);
}

static bool fail_past_end(const sp_macho_file *file, const char *what, GError **error) {
    return sp_fail(error, "%s ends beyond the file's %" PRIu64 " bytes; was the copy cut short?", what,
                   file->bytes.size);
}

static sp_kind section_kind(const sp_macho_section *section, uint32_t flags) {
    static const char *const unwind[] = {"__unwind_info", "__compact_unwind", "__eh_frame",
                                         "__gcc_except_tab", NULL};
    if (g_strv_contains(unwind, section->name))
        return SP_KIND_UNWIND;
    if (flags & DEBUG_ONLY || g_str_equal(section->segment, "__DWARF"))
        return SP_KIND_DEBUG;
    if (g_str_equal(section->segment, "__LLVM"))
        return SP_KIND_COMPILER_IR;
    if (flags & (ONLY_INSTRUCTIONS | SOME_INSTRUCTIONS))
        return SP_KIND_CODE;
    bool constant = g_str_equal(section->segment, "__TEXT") || g_str_equal(section->name, "__const");
    return constant ? SP_KIND_CONSTANTS : SP_KIND_DATA;
}

static bool read_section(sp_macho_file *file, sp_cursor *command, GError **error) {
    sp_macho_section section = {0};
    read_name(section.name, command);
    read_name(section.segment, command);
    section.address = sp_cursor_uint(command, file->pointer_size);
    section.size = sp_cursor_uint(command, file->pointer_size);
    section.offset = sp_cursor_u32(command);
    section.alignment = sp_cursor_u32(command);
    section.relocations = sp_cursor_u32(command);
    section.relocation_count = sp_cursor_u32(command);
    uint32_t flags = sp_cursor_u32(command);
    section.first_indirect = sp_cursor_u32(command);
    section.stub_size = sp_cursor_u32(command);
    sp_cursor_bytes(command, file->pointer_size - 4);
    section.type = flags & 0xff;
    section.retained = flags & NO_DEAD_STRIP;
    section.kind = section_kind(&section, flags);
    // A dSYM lists the sections of its image too, and holds the contents of few.
    bool is_zeros = section.type == SP_MACHO_ZEROS || section.type == SP_MACHO_LARGE_ZEROS ||
                    section.type == SP_MACHO_THREAD_ZEROS ||
                    (section.offset == 0 && file->type == SP_MACHO_DSYM);
    bool for_tools =
        flags & DEBUG_ONLY || section.kind == SP_KIND_DEBUG || section.kind == SP_KIND_COMPILER_IR;
    if (is_zeros)
        section.measures = SP_IN_VM;
    else
        section.measures = for_tools ? SP_IN_FILE : SP_IN_ALL;
    if (!is_zeros && section.size > 0 && !sp_fits(section.offset, section.size, file->bytes.size))
        return fail_past_end(file, section.name, error);
    if (section.size > UINT64_C(1) << 40 || section.address + section.size < section.address)
        return sp_fail(error, "section %s has an impossible address or size", section.name);
    g_array_append_val(file->sections, section);
    return true;
}

static bool read_segment(sp_macho_file *file, sp_cursor *command, GError **error) {
    sp_macho_segment segment = {0};
    read_name(segment.name, command);
    segment.address = sp_cursor_uint(command, file->pointer_size);
    segment.memory_size = sp_cursor_uint(command, file->pointer_size);
    segment.offset = sp_cursor_uint(command, file->pointer_size);
    segment.file_size = sp_cursor_uint(command, file->pointer_size);
    sp_cursor_u32(command);
    segment.accessible = sp_cursor_u32(command) != 0;
    uint32_t count = sp_cursor_u32(command);
    sp_cursor_u32(command);
    if (segment.offset == 0 && segment.file_size > 0)
        file->base = segment.address;
    g_array_append_val(file->segments, segment);
    for (uint32_t i = 0; i < count && !command->failed; i++)
        if (!read_section(file, command, error))
            return false;
    return true;
}

// Reads an offset and a count. A table that does not fit is left failed.
static void read_table(sp_macho_file *file, sp_cursor *command, sp_macho_table table, uint64_t entry_size) {
    uint32_t offset = sp_cursor_u32(command), count = sp_cursor_u32(command);
    if (count > 0)
        file->tables[table] = sp_cursor_slice(&file->bytes, offset, count * entry_size);
}

// Programs from before LC_MAIN give the registers of their first thread.
static void read_thread(sp_macho_file *file, sp_cursor *command) {
    static const struct {
        const char *cpu;
        unsigned pc;
    } layouts[] = {{"x86-64", 16}, {"x86", 10}, {"aarch64", 32}, {"arm", 15}};
    for (size_t i = 0; i < G_N_ELEMENTS(layouts); i++)
        if (g_str_equal(layouts[i].cpu, file->cpu)) {
            sp_cursor_bytes(command, 8 + layouts[i].pc * file->pointer_size);
            file->entry = sp_cursor_uint(command, file->pointer_size);
        }
}

static sp_platform platform_numbered(uint32_t number) {
    static const sp_platform platforms[] = {
        [1] = SP_PLATFORM_MACOS,     [2] = SP_PLATFORM_IOS,       [3] = SP_PLATFORM_TVOS,
        [4] = SP_PLATFORM_WATCHOS,
        [6] = SP_PLATFORM_IOS, // Mac Catalyst, whose versions are those of iOS.
        [7] = SP_PLATFORM_IOS,       [8] = SP_PLATFORM_TVOS,      [9] = SP_PLATFORM_WATCHOS,
        [11] = SP_PLATFORM_VISIONOS, [12] = SP_PLATFORM_VISIONOS,
    };
    return number < G_N_ELEMENTS(platforms) ? platforms[number] : SP_PLATFORM_UNKNOWN;
}

// A library for both macOS and Mac Catalyst has two such commands. The first counts.
static void read_minimum_version(sp_macho_file *file, sp_platform platform, sp_cursor *command) {
    if (file->platform != SP_PLATFORM_UNKNOWN)
        return;
    file->platform = platform;
    file->minimum_version = sp_cursor_u32(command);
}

static void read_build_version(sp_macho_file *file, sp_cursor *command) {
    uint32_t number = sp_cursor_u32(command);
    if (file->platform == SP_PLATFORM_UNKNOWN) {
        file->for_catalyst = number == 6;
        file->for_simulator = (number >= 7 && number <= 9) || number == 12;
    }
    read_minimum_version(file, platform_numbered(number), command);
}

static void read_command(sp_macho_file *file, uint32_t number, sp_cursor *command) {
    switch (number) {
    case LC_SYMTAB:
        read_table(file, command, SP_MACHO_SYMBOLS, 8 + file->pointer_size);
        read_table(file, command, SP_MACHO_STRINGS, 1);
        break;
    case LC_DYSYMTAB:
        sp_cursor_seek(command, 56);
        read_table(file, command, SP_MACHO_INDIRECT_SYMBOLS, 4);
        read_table(file, command, SP_MACHO_EXTERNAL_RELOCATIONS, 8);
        read_table(file, command, SP_MACHO_LOCAL_RELOCATIONS, 8);
        break;
    case LC_DYLD_INFO:
        for (sp_macho_table table = SP_MACHO_REBASES; table <= SP_MACHO_EXPORTS; table++)
            read_table(file, command, table, 1);
        break;
    case LC_LOAD_DYLIB:
    case LC_LOAD_WEAK_DYLIB:
    case LC_REEXPORT_DYLIB:
    case LC_LOAD_UPWARD_DYLIB:
        sp_cursor_seek(command, sp_cursor_u32(command));
        g_ptr_array_add(file->libraries, (gpointer)sp_cursor_string(command));
        break;
    case LC_BUILD_VERSION:
        read_build_version(file, command);
        break;
    case LC_VERSION_MIN_MACOSX:
        read_minimum_version(file, SP_PLATFORM_MACOS, command);
        break;
    case LC_VERSION_MIN_IPHONEOS:
        read_minimum_version(file, SP_PLATFORM_IOS, command);
        break;
    case LC_VERSION_MIN_TVOS:
        read_minimum_version(file, SP_PLATFORM_TVOS, command);
        break;
    case LC_VERSION_MIN_WATCHOS:
        read_minimum_version(file, SP_PLATFORM_WATCHOS, command);
        break;
    case LC_UUID:
        file->uuid = sp_cursor_bytes(command, 16);
        break;
    case LC_MAIN:
        file->entry = file->base + sp_cursor_u64(command);
        break;
    case LC_ROUTINES:
    case LC_ROUTINES_64:
        file->routine = sp_cursor_uint(command, file->pointer_size);
        break;
    case LC_UNIXTHREAD:
        read_thread(file, command);
        break;
    case LC_ENCRYPTION_INFO:
    case LC_ENCRYPTION_INFO_64:
        sp_cursor_bytes(command, 8);
        file->encrypted = sp_cursor_u32(command) != 0;
        break;
    default:
        for (size_t i = 0; i < G_N_ELEMENTS(table_commands); i++)
            if (table_commands[i].command == number)
                read_table(file, command, table_commands[i].table, 1);
    }
}

static bool read_commands(sp_macho_file *file, sp_cursor commands, uint32_t count, GError **error) {
    for (uint32_t i = 0; i < count; i++) {
        uint64_t start = commands.position;
        uint32_t number = sp_cursor_u32(&commands) & ~REQUIRED_BY_LOADER, size = sp_cursor_u32(&commands);
        sp_cursor command = sp_cursor_slice(&commands, start, size);
        sp_cursor_seek(&command, 8);
        sp_cursor_seek(&commands, start + size);
        if (number != (file->pointer_size == 8 ? LC_SEGMENT_64 : LC_SEGMENT))
            read_command(file, number, &command);
        else if (!read_segment(file, &command, error))
            return false;
        if (command.failed)
            return sp_fail(error, "Mach-O load command %u is damaged", i);
    }
    for (sp_macho_table table = 0; table < SP_MACHO_TABLE_COUNT; table++)
        if (file->tables[table].failed)
            return fail_past_end(file, sp_macho_tables[table].name, error);
    return true;
}

bool sp_macho_file_read(sp_macho_file *file, const uint8_t *data, uint64_t size, GError **error) {
    file->segments = g_array_new(false, false, sizeof(sp_macho_segment));
    file->sections = g_array_new(false, false, sizeof(sp_macho_section));
    file->libraries = g_ptr_array_new();
    sp_cursor header = after_magic(data, size, &file->pointer_size);
    if (file->pointer_size == 0)
        return sp_fail(error, "not a Mach-O file");
    file->bytes = sp_cursor_slice(&header, 0, size);
    uint32_t type = sp_cursor_u32(&header), subtype = sp_cursor_u32(&header) & 0xffffff;
    file->cpu = file->arch = "unknown";
    for (size_t i = G_N_ELEMENTS(cpus); i-- > 0;)
        if (cpus[i].type == type && (cpus[i].subtype == 0 || cpus[i].subtype == subtype)) {
            file->cpu = cpus[i].cpu;
            file->arch = cpus[i].arch;
        }
    file->type = sp_cursor_u32(&header);
    uint32_t count = sp_cursor_u32(&header), commands_size = sp_cursor_u32(&header);
    file->flags = sp_cursor_u32(&header);
    sp_cursor_bytes(&header, file->pointer_size - 4);
    sp_cursor commands = sp_cursor_slice(&header, header.position, commands_size);
    file->header_size = header.position + commands_size;
    if (header.failed || commands.failed)
        return fail_past_end(file, "the list of load commands", error);
    return read_commands(file, commands, count, error);
}

void sp_macho_file_clear(sp_macho_file *file) {
    g_clear_pointer(&file->segments, g_array_unref);
    g_clear_pointer(&file->sections, g_array_unref);
    g_clear_pointer(&file->libraries, g_ptr_array_unref);
}

const sp_macho_section *sp_macho_section_named(const sp_macho_file *file, const char *name) {
    for (guint i = 0; i < file->sections->len; i++)
        if (g_str_equal(sp_macho_section_of(file, i)->name, name))
            return sp_macho_section_of(file, i);
    return NULL;
}

sp_macho_symbol sp_macho_next_symbol(const sp_macho_file *file, sp_cursor *table) {
    enum { EXTERNAL = 0x1, TYPE_BITS = 0xe, PRIVATE_EXTERNAL = 0x10, STAB_BITS = 0xe0 };
    enum { THUMB = 0x8, WEAK_DEFINITION = 0x80 };
    sp_macho_symbol symbol = {.name = sp_cursor_u32(table)};
    uint8_t type = sp_cursor_u8(table);
    symbol.section = sp_cursor_u8(table);
    symbol.description = sp_cursor_u16(table);
    symbol.value = sp_cursor_uint(table, file->pointer_size);
    if (type & STAB_BITS) {
        symbol.stab = type;
        return symbol;
    }
    symbol.type = type & TYPE_BITS;
    symbol.external = type & EXTERNAL;
    symbol.private_external = type & PRIVATE_EXTERNAL;
    symbol.weak = symbol.type == SP_MACHO_DEFINED && symbol.description & WEAK_DEFINITION;
    symbol.thumb = symbol.description & THUMB;
    return symbol;
}
