// What a target knows of its framework is data in its folder: JSON tables, and templates of the files to
// write. A file is named by its path in the repository.
#pragma once
#include "reducer/plan/keep.h"
#include "support/json.h"

// The text of a built-in file, and the same parsed. These are the program's own, so a fault aborts.
const char *sp_data_text(const char *name);
cJSON *sp_data_table(const char *name);
bool sp_data_exists(const char *name);

// A member of `row`, or NULL. One whose value is "$name" stands for that list among the table's "sets".
const cJSON *sp_data_get(const cJSON *table, const cJSON *row, const char *key);
const cJSON *sp_data_resolve(const cJSON *table, const cJSON *value);

const char *sp_data_string(const cJSON *row, const char *key); // NULL if it is absent.
int sp_data_number(const cJSON *row, const char *key);         // Zero if it is absent.
bool sp_data_contains(const cJSON *strings, const char *text); // Accepts NULL for none.
bool sp_data_matches(const cJSON *globs, const char *text);    // Likewise.
sp_type_set sp_data_types(const cJSON *names);                 // Likewise.

// Appends a template, with each @KEY@ replaced. `values` holds keys and values in turn, and ends in NULL.
// Quoting a value is up to the caller; it is not searched for further keys.
void sp_data_fill(GString *out, const char *name, const char *const *values);

// Whether a name from a model means nothing special to a config, CMake, YAML or a shell.
bool sp_is_plain_name(const char *name);
