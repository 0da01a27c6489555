// A worker's job: turns one unit into findings about the items.
#pragma once
#include "analyzer/debug/dwarf/unit.h"
#include "analyzer/debug/places.h"
#include "analyzer/facts/request.h"

typedef struct {
    const sp_facts *facts;
    const sp_item_places *places;
    unsigned needs;
    bool in_objects;            // Each file is one object, whose debug bytes have an owner already.
    const char *folder;         // Where else to look for .dwo files. With NULL, look for none.
    sp_debug_sections *package; // Or NULL.

    // The rest is each worker's own.
    sp_unit_cache cache;
    uint8_t *reported[SP_DEBUG_COUNT]; // A bit for each string's offset.
} sp_scanner;

void sp_scan_unit(sp_scanner *scanner, sp_debug_sections *sections, sp_id index, GByteArray *out);
