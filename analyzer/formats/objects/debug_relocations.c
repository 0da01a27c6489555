#include "analyzer/formats/objects/debug_relocations.h"

// The relocations that store a plain address. On all CPUs but RISC-V, DWARF needs no others.
typedef struct {
    uint16_t machine;
    uint32_t word, double_word;
} absolute_types;

static const absolute_types machines[] = {
    {EM_X86_64, R_X86_64_32, R_X86_64_64},
    {EM_386, R_386_32, UINT32_MAX},
    {EM_AARCH64, R_AARCH64_ABS32, R_AARCH64_ABS64},
    {EM_ARM, R_ARM_ABS32, UINT32_MAX},
    {EM_RISCV, R_RISCV_32, R_RISCV_64},
    {EM_PPC, R_PPC_ADDR32, UINT32_MAX},
    {EM_PPC64, R_PPC64_ADDR32, R_PPC64_ADDR64},
    {EM_S390, R_390_32, R_390_64},
    {EM_MIPS, R_MIPS_32, R_MIPS_64},
};

typedef struct {
    const sp_elf_file *file;
    const uint64_t *addresses;
    const absolute_types *types;
    const sp_elf_section *symbols, *large_indices;
} relocator;

// What a symbol and an addend come to: an address in the modelled link, an offset in a debug section, or
// zero for what the link discards.
static uint64_t resolve(const relocator *self, uint64_t index, uint64_t addend) {
    sp_elf_symbol symbol = sp_elf_symbol_at(self->file, self->symbols, index);
    uint32_t number = symbol.section < SHN_LORESERVE ? symbol.section : SHN_UNDEF;
    if (symbol.section == SHN_XINDEX && self->large_indices) {
        sp_cursor entry = sp_cursor_slice(&self->large_indices->bytes, 4 * index, 4);
        number = sp_cursor_u32(&entry);
    }
    const sp_elf_section *section = sp_elf_section_by_index(self->file, number);
    if (!section)
        return 0;
    if (!(section->header.sh_flags & SHF_ALLOC))
        return symbol.value + addend;
    uint64_t address = self->addresses[number];
    return address ? address + symbol.value + addend : 0;
}

static void store(uint8_t *place, unsigned width, uint64_t value, bool big_endian) {
    for (unsigned i = 0; i < width; i++, value >>= 8)
        place[big_endian ? width - 1 - i : i] = (uint8_t)value;
}

// What a relocation does to the bytes at its place.
typedef struct {
    unsigned width; // Zero if it is of no use here.
    enum { STORE, ADD, SUBTRACT } operation;
} effect;

// A RISC-V linker may shrink code, so even a function's length is left as one label less another.
static effect effect_of(const relocator *self, uint64_t type) {
    if (type == self->types->word)
        return (effect){.width = 4, .operation = STORE};
    if (type == self->types->double_word)
        return (effect){.width = 8, .operation = STORE};
    if (self->types->machine == EM_RISCV && type >= R_RISCV_ADD8 && type <= R_RISCV_ADD64)
        return (effect){.width = 1U << (type - R_RISCV_ADD8), .operation = ADD};
    if (self->types->machine == EM_RISCV && type >= R_RISCV_SUB8 && type <= R_RISCV_SUB64)
        return (effect){.width = 1U << (type - R_RISCV_SUB8), .operation = SUBTRACT};
    return (effect){0};
}

static void apply(const relocator *self, sp_elf_section table, sp_debug_sections *sections, sp_debug_id id) {
    sp_debug_section *section = &sections->of[id];
    if (sp_debug_at(sections, id, 0).failed)
        return;
    if (!section->owned)
        section->data = section->owned = g_memdup2(section->data, section->size);
    sp_cursor contents = sp_debug_at(sections, id, 0);
    bool has_addends = table.header.sh_type == SHT_RELA;
    while (sp_cursor_left(&table.bytes)) {
        sp_elf_relocation entry = sp_elf_next_relocation(&self->file->header, &table.bytes, has_addends);
        effect does = effect_of(self, entry.type);
        sp_cursor place = sp_cursor_slice(&contents, entry.offset, does.width);
        if (does.width == 0 || place.failed)
            continue;
        uint64_t stored = sp_cursor_uint(&place, does.width);
        uint64_t value = resolve(self, entry.symbol, has_addends ? entry.addend : stored);
        if (does.operation == ADD)
            value = stored + value;
        else if (does.operation == SUBTRACT)
            value = stored - value;
        else if (value == 0 && id == SP_DEBUG_RANGES)
            value = 1; // Two zeros would end an old-style range list, so linkers write ones there.
        store(section->owned + entry.offset, does.width, value, contents.big_endian);
    }
}

// A line table is read only for the name of a lost .dwo file's source.
static bool is_read(const sp_debug_sections *sections, sp_debug_id id) {
    if (id == SP_DEBUG_LINE)
        return sections->of[SP_DEBUG_ADDR].data != NULL;
    return id < SP_DEBUG_LINE || id >= SP_DEBUG_ARANGES;
}

bool sp_relocate_debug_sections(sp_debug_sections *sections, const sp_elf_file *file,
                                const uint64_t *addresses) {
    relocator self = {.file = file,
                      .addresses = addresses,
                      .symbols = sp_elf_section_by_type(file, SHT_SYMTAB),
                      .large_indices = sp_elf_section_by_type(file, SHT_SYMTAB_SHNDX)};
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++)
        if (machines[i].machine == file->header.e_machine)
            self.types = &machines[i];
    if (!self.types || !self.symbols)
        return false;
    for (size_t i = 1; i < file->section_count; i++) {
        sp_elf_section table = file->sections[i];
        if (table.header.sh_type != SHT_REL && table.header.sh_type != SHT_RELA)
            continue;
        for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++)
            if (sections->of[id].data && sections->of[id].index == table.header.sh_info &&
                is_read(sections, id))
                apply(&self, table, sections, id);
    }
    return true;
}
