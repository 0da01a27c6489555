// The one place that calls libdwarf, in either its 20210528 or its 2.x form. It may crash on damaged
// input, so call this only in a worker.
//
// libdwarf is shown one unit at a time, as if that were the whole file. Values that point outside the
// unit come back as they are stored: the two releases disagree on split and supplementary files.
#pragma once
#include "analyzer/debug/dwarf/headers.h"

typedef enum {
    SP_VALUE_ABSENT,
    SP_VALUE_NUMBER, // A constant, or an offset into another section.
    SP_VALUE_ADDRESS,
    SP_VALUE_ADDRESS_INDEX,
    SP_VALUE_LIST_INDEX,
    SP_VALUE_TEXT, // In `data`.
    SP_VALUE_TEXT_INDEX,
    SP_VALUE_SHARED_TEXT,  // An offset into the supplementary file's strings.
    SP_VALUE_UNIT_ENTRY,   // The offset of an entry in this unit,
    SP_VALUE_FILE_ENTRY,   // in .debug_info,
    SP_VALUE_SHARED_ENTRY, // or in the supplementary file's.
    SP_VALUE_BLOCK,        // `number` bytes at `data`.
} sp_die_value_kind;

typedef struct {
    sp_die_value_kind kind;
    uint64_t number;
    const void *data; // Points into the sections.
} sp_die_value;

// The attributes that sizeprof uses. Vendors' spellings count as the standard's.
typedef struct {
    sp_die_value name, linkage_name, low_pc, high_pc, ranges, location;
    sp_die_value
        origin; // The abstract instance or the declaration, which has the attributes that this lacks.
    sp_die_value directory, producer, split_name, split_id, addr_base, str_offsets_base, rnglists_base,
        ranges_base;
} sp_die;

typedef struct sp_adapter sp_adapter;

// NULL if libdwarf refuses the unit.
sp_adapter *sp_adapter_new(sp_debug_sections *sections, const sp_unit_header *header);
void sp_adapter_free(sp_adapter *adapter);

bool sp_adapter_read(sp_adapter *adapter, uint64_t offset, sp_die *entry);

// The paths in a unit's line table, or NULL. The caller frees them.
GStrv sp_adapter_list_files(sp_debug_sections *sections, const sp_unit_header *header);
