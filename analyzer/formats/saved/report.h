// The saved report: the facts, whole, as JSON Lines. docs/report-format.md describes it.
#pragma once
#include "analyzer/formats/format.h"

bool sp_report_recognize(const uint8_t *data, uint64_t size);

// Fills empty facts, which the caller then seals. An error gives the cause, without the file's name.
bool sp_report_read(const sp_input *input, GError **error);

// The same sealed facts always give the same text.
GString *sp_report_write(const sp_facts *facts);
