// The saved report: the facts of each part of an input, whole, as JSON Lines. docs/report-format.md
// describes it.
#pragma once
#include "analyzer/facts/part.h"
#include "support/error.h"

bool sp_report_recognize(const uint8_t *data, uint64_t size);

// Reads any released format into facts that the caller then seals. An error gives the cause, without the
// file's name.
sp_parts *sp_report_read(const uint8_t *data, uint64_t size, GError **error);

// The same parts always give the same text.
GString *sp_report_write(const sp_parts *parts);
