// Symbol tables name the items. Afterwards each entry, with its name, is charged to the item it names.
#include "analyzer/formats/elf/file.h"

static uint64_t entry_size(const sp_elf_file *file) {
    return file->word == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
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
    sp_cursor entry = sp_cursor_slice(&table->bytes, index * entry_size(file), entry_size(file));
    sp_elf_symbol symbol = {.name_offset = sp_cursor_u32(&entry)};
    if (file->word == 4) {
        symbol.value = sp_cursor_u32(&entry);
        symbol.size = sp_cursor_u32(&entry);
    }
    uint8_t info = sp_cursor_u8(&entry);
    symbol.type = GELF_ST_TYPE(info);
    symbol.binding = GELF_ST_BIND(info);
    symbol.visibility = GELF_ST_VISIBILITY(sp_cursor_u8(&entry));
    symbol.section = sp_cursor_u16(&entry);
    if (file->word == 8) {
        symbol.value = sp_cursor_u64(&entry);
        symbol.size = sp_cursor_u64(&entry);
    }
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

static void describe_symbol(const sp_elf_reader *reader, const sp_elf_symbol *symbol, sp_id source) {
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
    sp_symbol entry = {
        .address = symbol->address,
        .name = symbol->name,
        .size = symbol->size,
        .source = global ? SP_NONE : source,
        .rank = global ? SP_SYMBOL_GLOBAL : SP_SYMBOL_LOCAL,
        .flags = is_weak(symbol) ? SP_ITEM_WEAK : 0,
    };
    if (symbol->size == 0 && !is_function(symbol))
        entry.rank = SP_SYMBOL_LABEL;
    if (symbol->type == STT_OBJECT)
        entry.mode = SP_MODE_DATA;
    else if (reader->machine.thumb && is_function(symbol))
        entry.mode = symbol->value & 1 ? SP_MODE_THUMB : SP_MODE_ARM;
    sp_image_add_symbol(reader->image, entry);
}

// A file symbol heads the local symbols of its source. Link-time optimization writes made-up ones.
static sp_id source_of(sp_facts *facts, const sp_elf_symbol *file) {
    bool real = strchr(file->name, '.') && !g_str_has_suffix(file->name, ".o");
    return real ? sp_facts_source(facts, file->name) : SP_NONE;
}

// gold lists the symbols that it made local after the last file's own, with nothing between them.
static uint64_t misleading_file_symbol(const sp_elf_file *file, const sp_elf_section *table) {
    if (sp_elf_section_by_name(file, ".note.gnu.gold-version"))
        for (uint64_t i = symbol_count(file, table); i-- > 0;)
            if (sp_elf_symbol_at(file, table, i).type == STT_FILE)
                return i;
    return 0;
}

void sp_elf_describe_symbols(sp_elf_reader *reader, const sp_elf_file *names) {
    const sp_elf_section *table = sp_elf_section_by_type(names, SHT_SYMTAB);
    uint64_t misleading = misleading_file_symbol(names, table);
    sp_id source = SP_NONE;
    for (uint64_t i = 1; i < symbol_count(names, table); i++) {
        sp_elf_symbol symbol = sp_elf_symbol_at(names, table, i);
        if (symbol.type == STT_FILE)
            source = i == misleading ? SP_NONE : source_of(reader->input->facts, &symbol);
        else
            describe_symbol(reader, &symbol, source);
    }
    table = sp_elf_section_by_type(reader->file, SHT_DYNSYM);
    g_array_set_size(reader->dynamic_addresses, (guint)symbol_count(reader->file, table));
    for (guint i = 0; i < reader->dynamic_addresses->len; i++) {
        sp_elf_symbol symbol = sp_elf_symbol_at(reader->file, table, i);
        uint64_t *address = &g_array_index(reader->dynamic_addresses, uint64_t, i);
        *address = symbol.address;
        describe_symbol(reader, &symbol, SP_NONE);
        if (symbol.section == SHN_UNDEF && *symbol.name) {
            *address = sp_image_add_import(reader->image, symbol.name);
            g_hash_table_insert(reader->imports, (char *)symbol.name, address);
        }
    }
}

static void charge_entry(const sp_elf_reader *reader, const sp_elf_section *table, uint64_t index,
                         const sp_elf_symbol *symbol, sp_id item) {
    sp_elf_charge(reader, table, item, index * entry_size(reader->file), entry_size(reader->file));
    const sp_elf_section *strings = sp_elf_section_by_index(reader->file, table->header.sh_link);
    if (strings && symbol->name_offset != 0 && item != SP_NONE)
        sp_elf_charge(reader, strings, item, symbol->name_offset, strnlen(symbol->name, SP_LONGEST_NAME) + 1);
}

static void charge_static_symbols(const sp_elf_reader *reader) {
    const sp_elf_section *table = sp_elf_section_by_type(reader->file, SHT_SYMTAB);
    for (uint64_t i = 1; i < symbol_count(reader->file, table); i++) {
        sp_elf_symbol symbol = sp_elf_symbol_at(reader->file, table, i);
        if (symbol.type == STT_SECTION || is_boundary(&symbol))
            continue;
        if (symbol.section == SHN_UNDEF) {
            g_autofree char *name = g_strndup(symbol.name, strnlen(symbol.name, SP_LONGEST_NAME));
            name[strcspn(name, "@")] = 0;
            const uint64_t *import = g_hash_table_lookup(reader->imports, name);
            symbol.address = import ? *import : SP_ELF_NOWHERE;
        }
        charge_entry(reader, table, i, &symbol, sp_image_item_at(reader->image, symbol.address));
    }
}

// Both kinds of hash table end in one 32-bit word for each symbol that they hold, up to the last.
static void charge_hash_chain(const sp_elf_reader *reader, const sp_elf_section *hash, uint64_t index,
                              sp_id item) {
    if (!hash)
        return;
    sp_cursor header = hash->bytes;
    sp_cursor_seek(&header, 4);
    if (hash->header.sh_type == SHT_HASH || index >= sp_cursor_u32(&header))
        sp_elf_charge(reader, hash, item, hash->bytes.size - 4 * (reader->dynamic_addresses->len - index), 4);
}

static void charge_dynamic_symbols(const sp_elf_reader *reader) {
    const sp_elf_file *file = reader->file;
    const sp_elf_section *table = sp_elf_section_by_type(file, SHT_DYNSYM);
    const sp_elf_section *versions = sp_elf_section_by_type(file, SHT_GNU_versym);
    const sp_elf_section *hash = sp_elf_section_by_type(file, SHT_HASH);
    const sp_elf_section *gnu_hash = sp_elf_section_by_type(file, SHT_GNU_HASH);
    for (guint i = 1; i < reader->dynamic_addresses->len; i++) {
        sp_elf_symbol symbol = sp_elf_symbol_at(file, table, i);
        if (symbol.type == STT_SECTION || is_boundary(&symbol))
            continue;
        sp_id item = sp_image_item_at(reader->image, g_array_index(reader->dynamic_addresses, uint64_t, i));
        charge_entry(reader, table, i, &symbol, item);
        if (versions)
            sp_elf_charge(reader, versions, item, 2 * (uint64_t)i, 2);
        charge_hash_chain(reader, hash, i, item);
        if (symbol.section == SHN_UNDEF)
            continue;
        charge_hash_chain(reader, gnu_hash, i, item);
        if (symbol.binding != STB_LOCAL &&
            (symbol.visibility == STV_DEFAULT || symbol.visibility == STV_PROTECTED))
            sp_image_add_root(reader->image, symbol.address, SP_ROOT_EXPORT, symbol.name);
    }
}

void sp_elf_charge_symbols(const sp_elf_reader *reader) {
    charge_static_symbols(reader);
    charge_dynamic_symbols(reader);
}
