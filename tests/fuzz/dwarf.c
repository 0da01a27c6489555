// The DWARF parsing that is ours: sections, unit headers, the skim, range lists, relocations, package
// indexes and the division of debug bytes. libdwarf is left out, since only a worker process may call it.
// Seeds: /(dwarf|objects)/.*: ELF
#include "analyzer/debug/dwarf/charges.h"
#include "analyzer/debug/dwarf/skim.h"
#include "analyzer/debug/dwarf/split.h"
#include "analyzer/formats/objects/debug_relocations.h"
#include "tests/fuzz/fuzz.h"

static void on_string(void *charges, sp_debug_id id, uint64_t offset) {
    sp_charges_add(charges, 0,
                   &(sp_finding){.kind = SP_FOUND_STRING, .id = id, .number = offset, .text = ""});
}

static void read_tables(sp_debug_sections *sections, const sp_unit_header *header, const sp_skim *skim) {
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(sp_code_range));
    sp_unit unit = {.sections = sections, .header = header, .cache = &(sp_unit_cache){0}};
    uint64_t offset = skim->starts[header->version < 5 ? SP_DEBUG_RANGES : SP_DEBUG_RNGLISTS];
    offset += sp_table_header_size(header, SP_DEBUG_RNGLISTS);
    sp_unit_ranges(&unit, &(sp_die){.ranges = {SP_VALUE_NUMBER, offset, NULL}}, ranges);
    sp_unit_ranges(&unit, &(sp_die){.ranges = {SP_VALUE_LIST_INDEX, 0, NULL}}, ranges);
    sp_unit_text(&unit,
                 (sp_die_value){.kind = SP_VALUE_TEXT_INDEX, .number = skim->picks->len, .data = NULL});
}

static void read_units(sp_debug_sections *sections) {
    g_autoptr(sp_facts) facts = sp_facts_new();
    g_autoptr(sp_charges) charges = sp_charges_new(sections);
    g_autoptr(GArray) picks = g_array_new(false, false, sizeof(sp_pick));
    sp_skim skim = {.picks = picks, .on_string = on_string, .context = charges};
    for (sp_id unit = 0; unit < sp_units_of(sections)->len; unit++) {
        if (sp_skim_unit(sections, sp_units_at(sections, unit), &skim))
            read_tables(sections, sp_units_at(sections, unit), &skim);
        for (sp_id i = 0; i < picks->len; i++)
            REQUIRE(g_array_index(picks, sp_pick, i).parent + 1 <= i);
        for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++)
            sp_charges_add(
                charges, unit,
                &(sp_finding){.kind = SP_FOUND_START, .id = id, .number = skim.starts[id], .text = ""});
        sp_charges_set_source(charges, unit, sp_facts_source(facts, "unit.c"));
    }
    for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++)
        sp_debug_section_place(&sections->of[id], 0, SP_IN_FILE, 0);
    g_autoptr(sp_ledger) ledger = sp_ledger_new(facts, sections->of[SP_DEBUG_INFO].file_size);
    sp_charges_claim(charges, facts, ledger, SP_NONE);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree uint8_t *copy = g_memdup2(data, size); // libelf may write to it.
    g_autoptr(sp_elf_file) file = size >= EI_NIDENT ? sp_elf_file_open(copy, size, NULL) : NULL;
    if (!file)
        return 0;
    g_autoptr(sp_debug_sections) sections = sp_elf_debug_sections(file, false);
    g_autofree uint64_t *addresses = g_new0(uint64_t, file->section_count);
    sp_relocate_debug_sections(sections, file, addresses);
    read_units(sections);

    g_autoptr(sp_debug_sections) package = sp_elf_debug_sections(file, true);
    sp_cursor ids = sp_debug_at(package, SP_DEBUG_CU_INDEX, 16);
    for (int slot = 0; slot < 8; slot++) {
        g_autoptr(sp_debug_sections) unit = sp_split_from_package(package, sp_cursor_u64(&ids));
        read_units(unit ? unit : package);
    }
    return 0;
}
