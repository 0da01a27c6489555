// What a worker tells the parent about some units: a stream of small records, in which some set the scene
// for those that follow. The parent checks them, since a worker's memory may have been damaged.
#pragma once
#include "analyzer/facts/facts.h"
#include "support/cursor.h"

typedef enum {
    SP_FOUND_UNIT,         // A unit starts. `id`: whether it is a type unit.
    SP_FOUND_DIRECTORY,    // `text` is the compiler's working directory for the next source.
    SP_FOUND_SOURCE,       // `text` is the source that the following items come from.
    SP_FOUND_OWNER,        // The last source is that of the whole unit.
    SP_FOUND_ITEM,         // Item `id` comes from the last source.
    SP_FOUND_PRODUCER,     // `text`
    SP_FOUND_START,        // The unit's part of section `id` starts at `number`.
    SP_FOUND_STRING,       // The unit uses the string at `number` in section `id`.
    SP_FOUND_NAME,         // `text` is the next of the unit's inlined functions, which count from zero.
    SP_FOUND_FUNCTION,     // The calls inlined into another function follow, and count from zero.
    SP_FOUND_CALL,         // Function `number` was inlined into call `id`, or directly if that is SP_NONE.
    SP_FOUND_BYTES,        // `number` bytes of item `id` are the last call's own.
    SP_FOUND_DAMAGE,       // Some of the unit could not be read.
    SP_FOUND_NO_DWO,       // The split file `text` is missing.
    SP_FOUND_PARTIAL_LINK, // The object has several sources, and was left for the parent to read.
} sp_finding_kind;

typedef struct {
    sp_finding_kind kind;
    sp_id id;
    uint64_t number;
    const char *text; // "" where there is none.
} sp_finding;

void sp_findings_add(GByteArray *out, sp_finding_kind kind, sp_id id, uint64_t number);
void sp_findings_add_text(GByteArray *out, sp_finding_kind kind, const char *text);

// A cursor over a task's result, which may be NULL.
sp_cursor sp_findings_open(GBytes *result);

// False at the end.
bool sp_findings_next(sp_cursor *stream, sp_finding *finding);
