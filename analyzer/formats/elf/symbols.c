// Symbol tables name the items, and each entry, with its name, is charged to the item it names.
#include "analyzer/formats/elf/file.h"

static uint64_t entry_size(const sp_elf_file *file) {
    return sp_elf_symbol_size(&file->header);
}

static uint64_t symbol_count(const sp_elf_file *file, const sp_elf_section *table) {
    return table ? table->bytes.size / entry_size(file) : 0;
}

static bool is_function(const sp_elf_symbol *symbol) {
    return symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
}

// Dynamic symbols keep their old section numbers when llvm-strip removes sections, so those tell nothing.
static uint64_t address_of(const sp_elf_file *file, const sp_elf_section *table,
                           const sp_elf_symbol *symbol) {
    if (symbol->section == SHN_UNDEF || symbol->section == SHN_ABS || symbol->section == SHN_COMMON)
        return SP_ELF_NOWHERE;
    const sp_elf_section *section = sp_elf_section_by_index(file, symbol->section);
    if (table->header.sh_type == SHT_SYMTAB && symbol->section != SHN_XINDEX && section &&
        !(section->header.sh_flags & SHF_ALLOC))
        return SP_ELF_NOWHERE;
    if (symbol->type == STT_TLS) { // Its value is an offset into the template for threads.
        const GElf_Phdr *template = sp_elf_segment_by_type(file, PT_TLS);
        return template && symbol->value < template->p_filesz ? template->p_vaddr + symbol->value
                                                              : SP_ELF_NOWHERE;
    }
    bool thumb_bit = file->header.e_machine == EM_ARM && is_function(symbol);
    uint64_t shift = section && table->header.sh_type == SHT_SYMTAB ? section->shift : 0;
    return shift + (thumb_bit ? symbol->value & ~UINT64_C(1) : symbol->value);
}

sp_elf_symbol sp_elf_symbol_at(const sp_elf_file *file, const sp_elf_section *table, uint64_t index) {
    sp_cursor bytes = sp_cursor_slice(&table->bytes, index * entry_size(file), entry_size(file));
    GElf_Sym entry = sp_elf_next_symbol(&file->header, &bytes);
    sp_elf_symbol symbol = {.name_offset = entry.st_name,
                            .value = entry.st_value,
                            .size = entry.st_size,
                            .section = entry.st_shndx,
                            .type = GELF_ST_TYPE(entry.st_info),
                            .binding = GELF_ST_BIND(entry.st_info),
                            .visibility = GELF_ST_VISIBILITY(entry.st_other)};
    symbol.name = sp_elf_string(sp_elf_section_by_index(file, table->header.sh_link), symbol.name_offset);
    symbol.address = address_of(file, table, &symbol);
    return symbol;
}

// The linker's names for the ends of sections would give whatever happens to lie there a false name.
static bool is_boundary(const sp_elf_symbol *symbol) {
    static const char *const names[] = {"_edata",      "edata",         "_end",        "end",
                                        "_etext",      "etext",         "__etext",     "__end__",
                                        "__bss_start", "__bss_start__", "__bss_end__", "_bss_end__",
                                        "__TMC_END__", "__TMC_LIST__",  NULL};
    return symbol->size == 0 && !is_function(symbol) &&
           (g_strv_contains(names, symbol->name) || g_str_has_prefix(symbol->name, "__stop_"));
}

static void add_mapping_symbol(const sp_elf_reader *reader, const sp_elf_symbol *symbol) {
    static const sp_code_mode modes[] = {
        ['a'] = SP_MODE_ARM, ['d'] = SP_MODE_DATA, ['t'] = SP_MODE_THUMB, ['x'] = SP_MODE_A64};
    unsigned machine = reader->file->header.e_machine;
    if (symbol->name[0] == '$' && (machine == EM_ARM || machine == EM_AARCH64))
        sp_image_add_mode(reader->image, symbol->address, modes[(int)symbol->name[1]]);
}

// Every C++ object has its copy of DW.ref.NAME, which is hidden, and so loses its binding in the link.
static bool is_weak(const sp_elf_symbol *symbol) {
    return symbol->binding == STB_WEAK || symbol->binding == STB_GNU_UNIQUE ||
           g_str_has_prefix(symbol->name, "DW.ref.");
}

// What a file symbol says of the local symbols that follow it.
typedef struct {
    sp_id source;
    uint8_t flags;
} heading;

static const heading no_heading = {.source = SP_NONE};
static const heading stripped_heading = {.source = SP_NONE, .flags = SP_ITEM_NO_SOURCE_FILE};

static void describe_symbol(const sp_elf_reader *reader, const sp_elf_symbol *symbol, heading under) {
    if (symbol->address == SP_ELF_NOWHERE || symbol->type == STT_SECTION || symbol->name_offset == 0)
        return;
    if (symbol->size == 0 && sp_elf_is_marker(symbol->name)) {
        add_mapping_symbol(reader, symbol);
        return;
    }
    if (is_boundary(symbol))
        return;
    // A linker makes hidden symbols local, but other objects could still refer to them.
    bool global = symbol->binding != STB_LOCAL || symbol->visibility != STV_DEFAULT;
    if (global)
        under = no_heading;
    sp_symbol entry = {
        .address = symbol->address,
        .name = symbol->name,
        .size = symbol->size,
        .source = under.source,
        .rank = global ? SP_SYMBOL_GLOBAL : SP_SYMBOL_LOCAL,
        .flags = under.flags | (is_weak(symbol) ? SP_ITEM_WEAK : 0),
    };
    if (symbol->size == 0 && !is_function(symbol))
        entry.rank = SP_SYMBOL_LABEL;
    if (symbol->type == STT_OBJECT)
        entry.mode = SP_MODE_DATA;
    else if (reader->machine.thumb && is_function(symbol))
        entry.mode = symbol->value & 1 ? SP_MODE_THUMB : SP_MODE_ARM;
    sp_image_add_symbol(reader->image, entry);
}

// lld writes no file symbol for a stripped object, so its locals seem to be the previous file's. One source
// cannot define a name twice: if `main.c` heads two functions `init`, it heads other objects too.
static bool heads_several_objects(const sp_elf_file *file, const sp_elf_section *table, uint64_t index) {
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint64_t i = index + 1; i < symbol_count(file, table); i++) {
        sp_elf_symbol symbol = sp_elf_symbol_at(file, table, i);
        if (symbol.type == STT_FILE || symbol.binding != STB_LOCAL)
            break;
        // The linker's own thunks repeat their names.
        if (symbol.size > 0 && *symbol.name && !g_str_has_prefix(symbol.name, "__") &&
            !g_hash_table_add(seen, (char *)symbol.name))
            return true;
    }
    return false;
}

// For an object that has no file symbol, GNU ld writes the object's name. Link-time optimization makes up
// names of both sorts.
static heading heading_at(sp_facts *facts, const sp_elf_file *file, const sp_elf_section *table,
                          uint64_t index) {
    const char *name = sp_elf_symbol_at(file, table, index).name;
    if (!strchr(name, '.') || g_str_has_suffix(name, "ld-temp.o") || strstr(name, ".ltrans"))
        return no_heading;
    bool is_from_lld = sp_text_set_mentions(&facts->binary.producers, "LLD ");
    if (g_str_has_suffix(name, ".o") || (is_from_lld && heads_several_objects(file, table, index)))
        return stripped_heading;
    return (heading){.source = sp_facts_source(facts, name)};
}

// gold lists the symbols that it made local after the last file's own, with nothing between them. So does
// lld for objects that name no source, and there the last file is the compiler's crtend.
static uint64_t misleading_file_symbol(const sp_binary *binary, const sp_elf_file *file,
                                       const sp_elf_section *table) {
    bool is_from_gold = sp_elf_section_by_name(file, ".note.gnu.gold-version") != NULL;
    if (!is_from_gold && !sp_text_set_mentions(&binary->producers, "LLD "))
        return 0;
    for (uint64_t i = symbol_count(file, table); i-- > 0;) {
        sp_elf_symbol symbol = sp_elf_symbol_at(file, table, i);
        if (symbol.type == STT_FILE)
            return is_from_gold || g_str_has_prefix(symbol.name, "crt") ? i : 0;
    }
    return 0;
}

static void charge_entry(const sp_elf_reader *reader, const sp_elf_section *table, uint64_t index,
                         const sp_elf_symbol *symbol, uint64_t owner) {
    sp_elf_charge(reader, table, owner, index * entry_size(reader->file), entry_size(reader->file));
    const sp_elf_section *strings = sp_elf_section_by_index(reader->file, table->header.sh_link);
    if (strings && symbol->name_offset != 0 && owner != SP_ELF_NOWHERE)
        sp_elf_charge(reader, strings, owner, symbol->name_offset,
                      strnlen(symbol->name, SP_LONGEST_NAME) + 1);
}

static bool has_owner(const sp_elf_symbol *symbol) {
    return symbol->type != STT_SECTION && !is_boundary(symbol);
}

// ---- The dynamic symbols

// Both kinds of hash table end in one 32-bit word for each symbol that they hold, up to the last.
static void charge_hash_chain(const sp_elf_reader *reader, const sp_elf_section *hash, uint64_t index,
                              uint64_t owner) {
    if (!hash)
        return;
    sp_cursor header = hash->bytes;
    sp_cursor_seek(&header, 4);
    if (hash->header.sh_type == SHT_HASH || index >= sp_cursor_u32(&header))
        sp_elf_charge(reader, hash, owner, hash->bytes.size - 4 * (reader->dynamic_addresses->len - index),
                      4);
}

static bool is_exported(const sp_elf_symbol *symbol) {
    return symbol->section != SHN_UNDEF && symbol->binding != STB_LOCAL &&
           (symbol->visibility == STV_DEFAULT || symbol->visibility == STV_PROTECTED);
}

static void read_dynamic_symbols(const sp_elf_reader *reader) {
    const sp_elf_file *file = reader->file;
    const sp_elf_section *table = sp_elf_section_by_type(file, SHT_DYNSYM);
    const sp_elf_section *versions = sp_elf_section_by_type(file, SHT_GNU_versym);
    const sp_elf_section *hash = sp_elf_section_by_type(file, SHT_HASH);
    const sp_elf_section *gnu_hash = sp_elf_section_by_type(file, SHT_GNU_HASH);
    g_array_set_size(reader->dynamic_addresses, (guint)symbol_count(file, table));
    for (guint i = 0; i < reader->dynamic_addresses->len; i++) {
        sp_elf_symbol symbol = sp_elf_symbol_at(file, table, i);
        uint64_t *address = &g_array_index(reader->dynamic_addresses, uint64_t, i);
        *address = symbol.address;
        describe_symbol(reader, &symbol, no_heading);
        if (symbol.section == SHN_UNDEF && *symbol.name) {
            *address = sp_image_add_import(reader->image, symbol.name);
            g_hash_table_insert(reader->imports, (char *)symbol.name, address);
        }
        if (i == 0 || !has_owner(&symbol))
            continue;
        charge_entry(reader, table, i, &symbol, *address);
        if (versions)
            sp_elf_charge(reader, versions, *address, 2 * (uint64_t)i, 2);
        charge_hash_chain(reader, hash, i, *address);
        if (symbol.section != SHN_UNDEF)
            charge_hash_chain(reader, gnu_hash, i, *address);
        if (is_exported(&symbol))
            sp_defer_root(reader->deferred, symbol.address, SP_ROOT_EXPORT, symbol.name);
    }
}

// ---- The symbol table

static uint64_t owner_of_static_symbol(const sp_elf_reader *reader, const sp_elf_symbol *symbol) {
    if (symbol->section != SHN_UNDEF)
        return symbol->address;
    g_autofree char *name = g_strndup(symbol->name, strnlen(symbol->name, SP_LONGEST_NAME));
    name[strcspn(name, "@")] = 0;
    const uint64_t *import = g_hash_table_lookup(reader->imports, name);
    return import ? *import : SP_ELF_NOWHERE;
}

// The table of a debug file gives names and is not charged. Beside one, the file's own is only charged.
static void read_symbol_table(const sp_elf_reader *reader, const sp_elf_file *file, bool gives_names) {
    const sp_elf_section *table = sp_elf_section_by_type(file, SHT_SYMTAB);
    uint64_t misleading = misleading_file_symbol(&reader->input->facts->binary, file, table);
    heading under = no_heading;
    for (uint64_t i = 1; i < symbol_count(file, table); i++) {
        sp_elf_symbol symbol = sp_elf_symbol_at(file, table, i);
        if (gives_names && symbol.type == STT_FILE)
            under = i == misleading ? no_heading : heading_at(reader->input->facts, file, table, i);
        else if (gives_names)
            describe_symbol(reader, &symbol, under);
        if (file == reader->file && has_owner(&symbol))
            charge_entry(reader, table, i, &symbol, owner_of_static_symbol(reader, &symbol));
    }
}

void sp_elf_read_symbols(const sp_elf_reader *reader, const sp_elf_file *names) {
    read_dynamic_symbols(reader); // First, since they make the imports.
    read_symbol_table(reader, names, true);
    if (names != reader->file)
        read_symbol_table(reader, reader->file, false);
}
