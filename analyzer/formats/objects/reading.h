// Goes through the members of a link, as often as needed. While some are being worked on, the next few are
// read and split into atoms on other cores.
#pragma once
#include "analyzer/formats/objects/link.h"

typedef struct sp_reading sp_reading;

// The names that readers make up are kept alive by `facts`.
sp_reading *sp_reading_new(sp_facts *facts, GArray *members);
void sp_reading_free(sp_reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_reading, sp_reading_free)

// Makes each readable member in turn the link's current one, and calls `pass`. The first run also gives the
// members their addresses, finds out which are readable, and adds their readers' findings to the binary.
void sp_reading_run(sp_reading *reading, sp_linker *link, bool with_overheads, void (*pass)(sp_linker *link));

// Why the first unreadable member was, or NULL.
const GError *sp_reading_first_error(const sp_reading *reading);
