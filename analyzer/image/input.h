// What a reader is given, and where it puts what it finds.
#pragma once
#include "analyzer/facts/request.h"
#include "analyzer/image/ledger.h"
#include "support/error.h"

// One binary: a whole file, or one slice of a fat one.
typedef struct {
    const char *path; // For finding the files beside it. NULL when fuzzing: then look for none.
    const char *name; // Of the file, for one that has no path.
    const uint8_t *data;
    uint64_t size;
    const sp_request *request; // Its `needs` are complete: the dimensions have been taken into account.
    const struct sp_map *map;  // The request's link map, parsed. Or NULL.
    sp_facts *facts;           // They retain `data`.
    sp_ledger *ledger;
} sp_input;
