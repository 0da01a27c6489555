// What the tables leave of each section becomes the image's regions.
#include "analyzer/formats/pe/pe.h"

enum { LARGEST_TRAILER = 16 };

// Part of a section that holds no items.
typedef struct {
    uint64_t offset, length; // In the file.
    uint64_t owner;
    sp_kind kind;
    bool is_slots;
} table;

// In file order, which need not be that of the sections.
static GArray *list_tables(const sp_pe *pe) {
    GArray *tables = g_array_new(false, false, sizeof(table));
    for (guint i = 0; i < pe->slots->len; i++) {
        sp_pe_range range = g_array_index(pe->slots, sp_pe_range, i);
        sp_cursor bytes = sp_pe_at(pe, range.rva);
        if (bytes.failed)
            continue;
        table slots = {.offset = (uint64_t)(bytes.data - pe->file.data),
                       .length = range.size,
                       .owner = SP_NO_OWNER,
                       .kind = SP_KIND_DATA,
                       .is_slots = true};
        g_array_append_val(tables, slots);
    }
    sp_charge_place place = {0};
    for (sp_charge charge; sp_deferred_next_charge(&pe->deferred, &place, &charge);) {
        table charged = {.offset = charge.offset,
                         .length = charge.length,
                         .owner = charge.owner,
                         .kind = charge.kind,
                         .is_slots = false};
        g_array_append_val(tables, charged);
    }
    sp_sort_by_address(tables);
    return tables;
}

static void add_region(sp_pe *pe, const sp_pe_section *section, uint64_t start, uint64_t end,
                       sp_region_role role) {
    bool in_file = start < section->size;
    if (section->kind <= SP_KIND_DATA)
        sp_image_add_region(pe->image,
                            (sp_region){.address = pe->base + section->rva + start,
                                        .size = end - start,
                                        .offset = section->offset + start,
                                        .data = in_file ? pe->file.data + section->offset + start : NULL,
                                        .section = section->id,
                                        .object = SP_NONE,
                                        .kind = section->kind,
                                        .measures = in_file ? section->measures : SP_IN_VM,
                                        .role = role});
}

// Whether the bytes after a table belong to it: its alignment, or handler data of a layout that is not read.
static bool is_trailer(const sp_pe *pe, const sp_pe_section *section, const table *before, uint64_t start,
                       uint64_t end) {
    static const uint8_t zeros[LARGEST_TRAILER];
    if (before->kind == SP_KIND_UNWIND)
        return end - start <= LARGEST_TRAILER || section->kind == SP_KIND_UNWIND;
    return end - start <= LARGEST_TRAILER &&
           memcmp(pe->file.data + section->offset + start, zeros, end - start) == 0;
}

static void add_gap(sp_pe *pe, const sp_pe_section *section, const table *before, uint64_t start,
                    uint64_t end) {
    if (start >= end)
        return;
    if (before && is_trailer(pe, section, before, start, end))
        sp_pe_charge(pe, before->owner, before->kind, section->rva + start, end - start);
    else
        add_region(pe, section, start, end, SP_REGION_ITEMS);
}

static guint first_table_from(const GArray *tables, uint64_t offset) {
    guint low = 0;
    for (guint high = tables->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(tables, table, middle).offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_section(sp_pe *pe, const sp_pe_section *section, const GArray *tables) {
    const table *before = NULL;
    uint64_t done = 0;
    for (guint i = first_table_from(tables, section->offset); i < tables->len; i++) {
        const table *next = &g_array_index(tables, table, i);
        uint64_t start = next->offset - section->offset, end = MIN(start + next->length, section->size);
        if (start >= section->size || !sp_deferred_spend(&pe->deferred, end <= done))
            break;
        if (end <= done)
            continue;
        add_gap(pe, section, before, done, start);
        if (next->is_slots)
            add_region(pe, section, MAX(start, done), end, SP_REGION_SLOTS);
        before = next;
        done = end;
    }
    add_gap(pe, section, before, done, section->size);
    add_region(pe, section, section->size, section->memory_size, SP_REGION_ITEMS);
}

void sp_pe_add_regions(sp_pe *pe) {
    g_autoptr(GArray) tables = list_tables(pe);
    for (guint i = 0; i < pe->sections->len; i++)
        add_section(pe, &g_array_index(pe->sections, sp_pe_section, i), tables);
}
