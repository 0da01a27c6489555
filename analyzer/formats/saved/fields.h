// A typed binary as a JSON object. A field that is zero, false or empty has no key.
#pragma once
#include "analyzer/facts/part.h"
#include "support/json.h"

cJSON *sp_binary_to_json(const sp_binary *binary);

// Passes over a key or a name that this release does not know. Accepts NULL for `json`.
void sp_binary_from_json(const cJSON *json, sp_binary *binary);

// The same for the file of a part, but for its path. The keys are those of the part's heading.
void sp_part_file_to_json(const sp_part_file *file, cJSON *heading);
void sp_part_file_from_json(const cJSON *heading, sp_part_file *file);

// JSON cannot hold bytes that are not UTF-8, so such a text is {"base64": ...}. The value borrows `text`.
cJSON *sp_text_to_json(const char *text);

// NULL if the value is no text. The caller frees it.
char *sp_text_from_json(const cJSON *json);
