#include "analyzer/debug/dwarf/charges.h"

typedef struct {
    uint64_t offset;
    sp_id unit;
} start;

struct sp_charges {
    sp_debug_sections *sections;
    sp_id unit_count;
    sp_id *sources;                  // For each unit.
    GArray *starts[SP_DEBUG_COUNT];  // start
    uint64_t *bytes[SP_DEBUG_COUNT]; // For each unit.
    uint8_t *taken[SP_DEBUG_COUNT];  // A bit for each byte of a string section.
};

sp_charges *sp_charges_new(sp_debug_sections *sections) {
    sp_charges *charges = g_new0(sp_charges, 1);
    charges->sections = sections;
    charges->unit_count = sp_units_of(sections)->len;
    charges->sources = g_new(sp_id, charges->unit_count);
    for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++) {
        charges->starts[id] = g_array_new(false, false, sizeof(start));
        charges->bytes[id] = g_new0(uint64_t, charges->unit_count);
    }
    for (sp_id unit = 0; unit < charges->unit_count; unit++) { // Even a lost unit ends the one before it.
        const sp_unit_header *header = sp_units_at(sections, unit);
        g_array_append_vals(charges->starts[header->section],
                            &(start){.offset = header->offset, .unit = unit}, 1);
        charges->sources[unit] = SP_NONE;
    }
    return charges;
}

void sp_charges_free(sp_charges *charges) {
    if (!charges)
        return;
    for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++) {
        g_array_unref(charges->starts[id]);
        g_free(charges->bytes[id]);
        g_free(charges->taken[id]);
    }
    g_free(charges->sources);
    g_free(charges);
}

// A string may be the tail of another, so count only the bytes that are still free.
static void take_string(sp_charges *charges, sp_id unit, sp_debug_id id, uint64_t offset) {
    sp_cursor strings = sp_debug_at(charges->sections, id, 0);
    if (!charges->taken[id])
        charges->taken[id] = g_malloc0(strings.size / 8 + 1);
    uint8_t *taken = charges->taken[id];
    for (; offset < strings.size && !(taken[offset / 8] >> offset % 8 & 1); offset++) {
        taken[offset / 8] |= 1U << offset % 8;
        charges->bytes[id][unit]++;
        if (strings.data[offset] == '\0')
            break;
    }
}

void sp_charges_add(sp_charges *charges, sp_id unit, const sp_finding *finding) {
    if (finding->id >= SP_DEBUG_COUNT || finding->number >= charges->sections->of[finding->id].size)
        return;
    if (finding->kind == SP_FOUND_STRING)
        take_string(charges, unit, finding->id, finding->number);
    else
        g_array_append_vals(charges->starts[finding->id], &(start){.offset = finding->number, .unit = unit},
                            1);
}

void sp_charges_set_source(sp_charges *charges, sp_id unit, sp_id source) {
    charges->sources[unit] = source;
}

static void find_table_starts(sp_charges *charges, sp_debug_id id) {
    sp_cursor tables = sp_debug_at(charges->sections, id, 0);
    while (sp_cursor_left(&tables)) {
        uint64_t offset = tables.position;
        uint8_t width;
        uint64_t length = sp_debug_read_length(&tables, &width);
        sp_cursor table = tables;
        sp_cursor_u16(&table); // Its version.
        start found = {.offset = offset,
                       .unit = sp_units_find(charges->sections, sp_cursor_uint(&table, width))};
        if (sp_cursor_bytes(&tables, length) && length > 0)
            g_array_append_val(charges->starts[id], found);
    }
}

static int by_offset(const void *left, const void *right) {
    const start *a = left, *b = right;
    return a->offset < b->offset ? -1 : a->offset > b->offset;
}

// A type unit has no name, but shares the line table of the unit that it was compiled with.
static void name_type_units(sp_charges *charges) {
    const GArray *starts = charges->starts[SP_DEBUG_LINE];
    for (guint first = 0, end = 0; first < starts->len; first = end) {
        const start *all = (const start *)starts->data;
        sp_id source = SP_NONE;
        for (; end < starts->len && all[end].offset == all[first].offset; end++)
            source = MIN(source, charges->sources[all[end].unit]);
        for (guint i = first; i < end; i++)
            if (sp_units_at(charges->sections, all[i].unit)->is_type)
                charges->sources[all[i].unit] = source;
    }
}

// Leaves one start for each part. Of units that share a part, the first with a source gets it.
static void choose_owners(sp_charges *charges, sp_debug_id id) {
    start *starts = (start *)charges->starts[id]->data;
    guint kept = 0;
    for (guint i = 0; i < charges->starts[id]->len; i++) {
        start next = starts[i];
        if (next.unit != SP_NONE && charges->sources[next.unit] == SP_NONE)
            next.unit = SP_NONE;
        if (kept == 0 || starts[kept - 1].offset != next.offset)
            starts[kept++] = next;
        else if (starts[kept - 1].unit == SP_NONE)
            starts[kept - 1] = next;
    }
    g_array_set_size(charges->starts[id], kept);
}

static void measure_parts(sp_charges *charges, sp_debug_id id) {
    const start *starts = (const start *)charges->starts[id]->data;
    guint count = charges->starts[id]->len;
    for (guint i = 0; i < count; i++) {
        uint64_t end = i + 1 < count ? starts[i + 1].offset : charges->sections->of[id].size;
        if (starts[i].unit != SP_NONE)
            charges->bytes[id][starts[i].unit] += end - starts[i].offset;
    }
}

// The unit whose part of a section holds an offset, or SP_NONE.
static sp_id unit_at(const GArray *starts, uint64_t offset) {
    guint low = 0, high = starts->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(starts, start, middle).offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? g_array_index(starts, start, low - 1).unit : SP_NONE;
}

static void claim_relocations(const sp_charges *charges, sp_debug_id id, sp_ledger *ledger,
                              const sp_id *origins) {
    sp_debug_relocations table = charges->sections->of[id].relocations;
    for (uint64_t at = 0; table.entry_size && sp_fits(at, table.entry_size, table.entries.size);
         at += table.entry_size) {
        sp_cursor_seek(&table.entries, at);
        sp_id unit = unit_at(charges->starts[id], sp_cursor_uint(&table.entries, table.word));
        if (unit == SP_NONE)
            continue;
        table.claim.origin = origins[unit];
        sp_ledger_claim(ledger, table.claim, table.offset + at, table.entry_size);
    }
}

// Only the counts matter, so the units take their bytes one after another from the section's start.
static void claim(const sp_charges *charges, sp_debug_id id, sp_ledger *ledger, const sp_id *origins) {
    const sp_debug_section *section = &charges->sections->of[id];
    double scale = (double)section->file_size / (double)section->size;
    uint64_t total = 0, claimed = 0; // Rounding the running total loses no bytes.
    for (sp_id unit = 0; unit < charges->unit_count; unit++) {
        if (origins[unit] == SP_NONE || charges->bytes[id][unit] == 0)
            continue;
        total += charges->bytes[id][unit];
        uint64_t end = MIN((uint64_t)((double)total * scale + 0.5), section->file_size);
        sp_piece piece = section->claim;
        piece.origin = origins[unit];
        sp_ledger_claim(ledger, piece, section->offset + claimed, end - claimed);
        claimed = end;
    }
}

void sp_charges_claim(sp_charges *charges, sp_facts *facts, sp_ledger *ledger, sp_id object) {
    for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++) {
        if (id >= SP_DEBUG_ARANGES)
            find_table_starts(charges, id);
        g_array_sort(charges->starts[id], by_offset);
    }
    name_type_units(charges);
    g_autofree sp_id *origins = g_new(sp_id, charges->unit_count);
    for (sp_id unit = 0; unit < charges->unit_count; unit++) {
        sp_origin origin = {.caller = SP_NONE, .source = charges->sources[unit], .object = object};
        origins[unit] = origin.source == SP_NONE ? SP_NONE : sp_facts_add_origin(facts, origin);
    }
    for (sp_debug_id id = 0; id < SP_DEBUG_COUNT; id++) {
        const sp_debug_section *section = &charges->sections->of[id];
        if (section->claim.measures == 0 || section->size == 0 || section->problem)
            continue;
        choose_owners(charges, id);
        measure_parts(charges, id);
        claim(charges, id, ledger, origins);
        claim_relocations(charges, id, ledger, origins);
    }
}
