// Relocatable ELF objects, of any CPU. Sections and symbols keep their ELF indexes as their ids.
#include "analyzer/formats/elf/entries.h"
#include "analyzer/formats/elf/vocabulary.h"
#include "analyzer/formats/objects/elf_addends.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

enum { SHT_LLVM_CREL = 0x40000014 };

typedef struct {
    sp_object_file *file;
    Elf *elf;
    GElf_Ehdr header;
    GElf_Shdr *sections;
    const char **names;
    size_t count;
    sp_id symbol_table, extended_indexes; // Sections, or zero.
    uint64_t table_bytes;                 // Of the symbols, groups and relocations read so far.
} object;

static bool recognize(const uint8_t *data, uint64_t size) {
    if (size < sizeof(Elf32_Ehdr) || memcmp(data, ELFMAG, SELFMAG) != 0)
        return false;
    sp_cursor type = {.data = data + EI_NIDENT, .size = 2, .big_endian = data[EI_DATA] == ELFDATA2MSB};
    return sp_cursor_u16(&type) == ET_REL;
}

static sp_cursor contents_of(const object *o, uint64_t id) {
    if (id >= o->count || o->sections[id].sh_type == SHT_NOBITS)
        return (sp_cursor){.failed = true};
    return sp_cursor_slice(&o->file->bytes, o->sections[id].sh_offset, o->sections[id].sh_size);
}

// ---- Sections

static bool extends(const char *name, const char *stem) {
    return g_str_has_prefix(name, stem) && (name[strlen(stem)] == '\0' || name[strlen(stem)] == '.');
}

// Where the linkers' default scripts put an input section.
static const char *output_name(const char *name) {
    static const char *const stems[] = {
        ".text",      ".rodata",    ".data.rel.ro", ".data",
        ".bss",       ".tdata",     ".tbss",        ".gcc_except_table",
        ".ARM.exidx", ".ARM.extab", ".init_array",  ".fini_array",
        ".ctors",     ".dtors",     ".sdata",       ".sbss",
        ".srodata",   ".ltext",     ".ldata",       ".lrodata",
        ".lbss",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(stems); i++)
        if (name[0] == '.' && name[1] == stems[i][1] && extends(name, stems[i]))
            return stems[i];
    if (g_str_has_prefix(name, ".gnu.linkonce.t."))
        return ".text";
    if (g_str_has_prefix(name, ".gnu.lto_"))
        return ".gnu.lto_*";
    return *name ? name : "[unnamed]";
}

static sp_atom_cut split_of(const object *o, const GElf_Shdr *header, const char *name) {
    if (!(header->sh_flags & SHF_ALLOC))
        return SP_CUT_NOWHERE;
    if (header->sh_flags & SHF_MERGE && header->sh_entsize > 0)
        return header->sh_flags & SHF_STRINGS ? SP_CUT_STRINGS : SP_CUT_CONSTANTS;
    if (o->header.e_machine == EM_ARM && header->sh_type == SHT_ARM_EXIDX)
        return SP_CUT_RECORDS;
    if (g_str_equal(name, ".gcc_except_table") || g_str_equal(name, ".ARM.extab"))
        return SP_CUT_TABLES;
    return g_str_equal(name, ".eh_frame") ? SP_CUT_EH_FRAME : SP_CUT_NOWHERE;
}

static bool is_table(const GElf_Shdr *header) {
    return header->sh_type == SHT_SYMTAB || header->sh_type == SHT_STRTAB || header->sh_type == SHT_REL ||
           header->sh_type == SHT_RELA || header->sh_type == SHT_GROUP || header->sh_type == SHT_NULL;
}

static void add_section(object *o, sp_id id) {
    const GElf_Shdr *header = &o->sections[id];
    const char *name = output_name(o->names[id]);
    bool loaded = header->sh_flags & SHF_ALLOC && !(header->sh_flags & SHF_EXCLUDE);
    sp_object_section section = {
        .name = name,
        .offset = header->sh_offset,
        .size = is_table(header) ? 0 : header->sh_size, // Tables are listed as overheads, entry by entry.
        .alignment = (uint32_t)MIN(header->sh_addralign, UINT32_MAX),
        .parent = header->sh_flags & SHF_LINK_ORDER && header->sh_link ? header->sh_link : SP_NONE,
        .kind = sp_elf_section_kind(o->names[id], header->sh_type, header->sh_flags, o->header.e_machine),
        .measures =
            (loaded ? SP_IN_ALL : SP_IN_FILE) & (header->sh_type == SHT_NOBITS ? SP_IN_VM : SP_IN_ALL),
        .split = split_of(o, header, name),
        .initializers = header->sh_type == SHT_INIT_ARRAY || header->sh_type == SHT_FINI_ARRAY ||
                        header->sh_type == SHT_PREINIT_ARRAY || extends(name, ".ctors") ||
                        extends(name, ".dtors"),
        // A section named like a C variable is found through __start_NAME, which only the linker defines.
        .retained =
            loaded && (header->sh_flags & SHF_GNU_RETAIN || header->sh_type == SHT_NOTE || name[0] != '.'),
    };
    section.entry_size = section.split == SP_CUT_RECORDS ? 8 : (uint32_t)MIN(header->sh_entsize, UINT32_MAX);
    if (g_str_has_prefix(o->names[id], ".gnu.linkonce.") || g_str_equal(name, ".note.gnu.property"))
        section.comdat = o->names[id];
    sp_object_add_section(o->file, section);
    if (header->sh_type == SHT_SYMTAB && !o->symbol_table)
        o->symbol_table = id;
    if (header->sh_type == SHT_SYMTAB_SHNDX)
        o->extended_indexes = id;
}

static bool read_section_headers(object *o, GError **error) {
    size_t names_index = 0;
    if (!gelf_getehdr(o->elf, &o->header) || elf_getshdrnum(o->elf, &o->count) != 0 || o->count == 0 ||
        elf_getshdrstrndx(o->elf, &names_index) != 0)
        return sp_fail(error, "the ELF object has no readable section headers; was the copy cut short?");
    o->sections = g_new0(GElf_Shdr, o->count);
    o->names = g_new0(const char *, o->count);
    for (sp_id i = 1; i < o->count; i++)
        if (!gelf_getshdr(elf_getscn(o->elf, i), &o->sections[i]))
            return sp_fail(error, "section header %u: %s", i, elf_errmsg(-1));
    for (sp_id i = 0; i < o->count; i++) {
        o->names[i] = sp_object_string(o->file, contents_of(o, names_index), o->sections[i].sh_name);
        if (o->sections[i].sh_type == SHT_LLVM_CREL)
            return sp_fail(error, "its relocations are in LLVM's experimental CREL format, which sizeprof "
                                  "cannot read; compile without -Wa,--crel");
        if (is_table(&o->sections[i]) && o->sections[i].sh_type != SHT_NULL) {
            o->table_bytes += o->sections[i].sh_size;
            if (contents_of(o, i).failed || o->table_bytes > o->file->bytes.size)
                return sp_fail(error, "section %s does not fit in the object; was the copy cut short?",
                               o->names[i]);
        }
        add_section(o, i);
    }
    return true;
}

// ---- Symbols

static sp_id section_of_symbol(const object *o, const GElf_Sym *entry, uint32_t extended) {
    if (entry->st_shndx == SHN_UNDEF)
        return SP_SECTION_UNDEFINED;
    if (entry->st_shndx == SHN_COMMON)
        return SP_SECTION_COMMON;
    if (entry->st_shndx >= SHN_LORESERVE && entry->st_shndx != SHN_XINDEX)
        return SP_SECTION_ABSOLUTE;
    sp_id id = entry->st_shndx == SHN_XINDEX ? extended : entry->st_shndx;
    return id < o->count ? id : SP_SECTION_ABSOLUTE;
}

static sp_binding binding_of(const GElf_Sym *entry, const char *name) {
    unsigned binding = GELF_ST_BIND(entry->st_info), type = GELF_ST_TYPE(entry->st_info);
    if (binding != STB_LOCAL)
        return binding == STB_GLOBAL ? SP_BINDING_GLOBAL : SP_BINDING_WEAK;
    return type == STT_SECTION || sp_elf_is_marker(name) ? SP_BINDING_ANCHOR : SP_BINDING_LOCAL;
}

static void add_symbol(const object *o, const GElf_Sym *entry, uint32_t extended, const char *name) {
    unsigned type = GELF_ST_TYPE(entry->st_info);
    sp_object_symbol symbol = {
        .name = type == STT_SECTION ? NULL : name,
        .source = o->file->source,
        .value = entry->st_value & ~(uint64_t)(o->header.e_machine == EM_ARM && type == STT_FUNC),
        .size = entry->st_size,
        .section = section_of_symbol(o, entry, extended),
        .binding = binding_of(entry, name),
        .untyped = type == STT_NOTYPE,
    };
    if (type == STT_FILE)
        sp_object_name_source(o->file, name);
    bool marks_ir = symbol.section == SP_SECTION_COMMON && g_str_has_prefix(name, "__gnu_lto_");
    o->file->only_ir |= marks_ir && g_str_equal(name, "__gnu_lto_slim");
    if (marks_ir || g_str_equal(name, "_GLOBAL_OFFSET_TABLE_"))
        symbol.section = SP_SECTION_ABSOLUTE;
    sp_object_add_symbol(o->file, symbol);
}

static void read_symbols(const object *o) {
    const GElf_Shdr *table = &o->sections[o->symbol_table];
    sp_cursor entries = contents_of(o, o->symbol_table), indexes = contents_of(o, o->extended_indexes);
    uint64_t size = sp_elf_symbol_size(&o->header);
    sp_cursor strings = contents_of(o, table->sh_link);
    for (sp_id i = 0; sp_cursor_left(&entries) >= size; i++) {
        GElf_Sym entry = sp_elf_next_symbol(&o->header, &entries);
        uint32_t extended = sp_cursor_u32(&indexes);
        const char *name = sp_object_string(o->file, strings, entry.st_name);
        add_symbol(o, &entry, extended, name);
        sp_object_add_overhead(o->file, (sp_object_overhead){.name = ".symtab",
                                                             .offset = table->sh_offset + (uint64_t)i * size,
                                                             .size = size,
                                                             .section = SP_NONE,
                                                             .symbol = i,
                                                             .kind = SP_KIND_SYMBOLS});
        if (*name)
            sp_object_add_overhead(
                o->file, (sp_object_overhead){.name = ".strtab",
                                              .offset = o->sections[table->sh_link].sh_offset + entry.st_name,
                                              .size = strlen(name) + 1,
                                              .section = SP_NONE,
                                              .symbol = i,
                                              .kind = SP_KIND_SYMBOLS});
    }
}

// ---- Tables that describe other sections. Each reader returns the section that its table exists for.

static sp_id read_group(const object *o, sp_id id) {
    sp_cursor words = contents_of(o, id);
    sp_id signature = o->sections[id].sh_info, first = SP_NONE;
    if (!(sp_cursor_u32(&words) & GRP_COMDAT) || signature >= o->file->symbols->len)
        return SP_NONE;
    const sp_object_symbol *symbol = sp_object_file_symbol(o->file, signature);
    const char *key = symbol->name || symbol->section >= o->count ? symbol->name : o->names[symbol->section];
    for (sp_id member; (member = sp_cursor_u32(&words)) != 0 && member < o->count;) {
        sp_object_file_section(o->file, member)->comdat = key;
        o->file->name_bytes += key ? strlen(key) : 0;
        first = first == SP_NONE ? member : first;
    }
    return first;
}

static bool is_label(const sp_object_file *file, sp_id id) {
    const sp_object_symbol *symbol = id < file->symbols->len ? sp_object_file_symbol(file, id) : NULL;
    return symbol && symbol->name && (symbol->binding == SP_BINDING_ANCHOR || !*symbol->name);
}

static void read_relocations(const object *o, sp_id id, sp_id target) {
    const sp_object_section *section = sp_object_file_section(o->file, target);
    sp_elf_relocated relocated = {.header = &o->header,
                                  .contents = contents_of(o, target),
                                  .kind = section->kind,
                                  .in_place = o->sections[id].sh_type == SHT_REL};
    uint8_t size = (uint8_t)gelf_fsize(o->elf, relocated.in_place ? ELF_T_REL : ELF_T_RELA, 1, EV_CURRENT);
    sp_cursor entries = contents_of(o, id);
    for (uint64_t i = 0; section->measures & SP_IN_SHIP && sp_cursor_left(&entries) >= size; i++) {
        sp_elf_relocation entry = sp_elf_next_relocation(&o->header, &entries, !relocated.in_place);
        sp_object_relocation relocation = {
            .offset = entry.offset,
            .addend = (int64_t)entry.addend,
            .entry = o->sections[id].sh_offset + i * size,
            .section = target,
            .symbol = entry.symbol,
            .entry_size = size,
        };
        sp_elf_interpret_relocation(&relocated, entry.type, &relocation);
        if (is_label(o->file, relocation.symbol))
            relocation.addend = 0; // The assembler keeps a label exactly when the addend would mislead.
        sp_object_add_relocation(o->file, relocation);
    }
}

static const char *name_relocations(const object *o, sp_id id, sp_object_section *target) {
    char name[128];
    g_snprintf(name, sizeof name, "%s%s", o->sections[id].sh_type == SHT_REL ? ".rel" : ".rela",
               target->name);
    return target->relocation_table = sp_object_intern(o->file, name, sizeof name);
}

static void read_table(const object *o, sp_id id, uint64_t names_offset) {
    const GElf_Shdr *header = &o->sections[id];
    sp_object_overhead table = {.name = o->names[id],
                                .offset = header->sh_offset,
                                .size = header->sh_size,
                                .section = SP_NONE,
                                .symbol = SP_NONE,
                                .kind = SP_KIND_SYMBOLS};
    if (header->sh_type == SHT_GROUP) {
        table.section = read_group(o, id);
        table.kind = SP_KIND_HEADERS;
    } else if ((header->sh_type == SHT_REL || header->sh_type == SHT_RELA) && header->sh_info < o->count) {
        table.section = header->sh_info;
        table.name = name_relocations(o, id, sp_object_file_section(o->file, table.section));
        table.kind = SP_KIND_RELOCATIONS;
        read_relocations(o, id, table.section);
    }
    sp_id served = is_table(header) ? table.section : id;
    uint64_t size = gelf_fsize(o->elf, ELF_T_SHDR, 1, EV_CURRENT);
    if (table.section != SP_NONE)
        sp_object_add_overhead(o->file, table);
    sp_object_add_overhead(o->file, (sp_object_overhead){.name = "[ELF headers]",
                                                         .offset = o->header.e_shoff + id * size,
                                                         .size = size,
                                                         .section = served,
                                                         .symbol = SP_NONE,
                                                         .kind = SP_KIND_HEADERS});
    if (*o->names[id] && served != SP_NONE)
        sp_object_add_overhead(o->file, (sp_object_overhead){.name = ".shstrtab",
                                                             .offset = names_offset + header->sh_name,
                                                             .size = strlen(o->names[id]) + 1,
                                                             .section = served,
                                                             .symbol = SP_NONE,
                                                             .kind = SP_KIND_HEADERS});
}

static void read_tables(const object *o) {
    size_t names_index = 0;
    elf_getshdrstrndx(o->elf, &names_index);
    for (sp_id i = 0; i < o->count; i++)
        read_table(o, i, names_index < o->count ? o->sections[names_index].sh_offset : 0);
    for (sp_id i = 1; i < o->count; i++) {
        const GElf_Shdr *header = &o->sections[i];
        if (is_table(header) && header->sh_type != SHT_NULL)
            sp_object_add_table(o->file, output_name(o->names[i]), sp_object_file_section(o->file, i)->kind,
                                header->sh_offset, header->sh_size);
        if (g_str_equal(o->names[i], ".comment") || g_str_equal(o->names[i], ".GCC.command.line"))
            sp_elf_read_producers(&o->file->facts->binary, contents_of(o, i));
        if (g_str_equal(o->names[i], ".ARM.attributes"))
            sp_elf_read_arm_attributes(&o->file->facts->binary, contents_of(o, i));
    }
}

static bool read_object(sp_object_file *file, GError **error) {
    elf_version(EV_CURRENT);
    g_autoptr(Elf) elf = elf_memory((char *)file->bytes.data, file->bytes.size);
    object o = {.file = file, .elf = elf};
    file->bytes.big_endian = file->bytes.data[EI_DATA] == ELFDATA2MSB;
    bool readable = read_section_headers(&o, error);
    if (readable) {
        file->format = SP_BINARY_ELF;
        file->arch = sp_elf_arch(file->facts, o.header.e_machine, o.header.e_ident[EI_CLASS] == ELFCLASS64,
                                 file->bytes.big_endian);
        file->pointer_size = o.header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
        sp_object_add_table(file, "[ELF headers]", SP_KIND_HEADERS, 0,
                            gelf_fsize(elf, ELF_T_EHDR, 1, EV_CURRENT));
        read_symbols(&o);
        read_tables(&o);
    }
    g_free(o.sections);
    g_free(o.names);
    return readable;
}

const sp_object_reader sp_elf_object_reader = {.recognize = recognize, .read = read_object};
