// A worker's job: turns one unit into findings about the items.
#pragma once
#include "analyzer/debug/dwarf/unit.h"
#include "analyzer/facts/request.h"

typedef struct {
    const sp_facts *facts;
    unsigned needs;
    bool has_overlays;
    bool reports_bytes; // Of the debug sections: which of them each unit uses.
    sp_debug_sections *sections;
    sp_debug_sections *package; // Or NULL.
    const sp_split_files *split_files;

    // The rest is each worker's own.
    sp_unit_cache cache;
    uint8_t *reported[SP_DEBUG_COUNT]; // A bit for each string's offset.
} sp_scanner;

void sp_scan_unit(sp_scanner *scanner, sp_id index, GByteArray *out);
