// Strict JSON input on top of cJSON.
#pragma once
#include "support/error.h"

#include <cJSON.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(cJSON, cJSON_Delete)

// Parses one value with nothing after it. An error gives the line, the column and the cause.
cJSON *sp_json_parse(const char *text, GError **error);

// Why a text that cJSON refused is not JSON. Moves `*place` to the fault, if it finds one.
const char *sp_json_find_fault(const char *text, const char **place);

// Fails on a key that is repeated or is not in `known` (which ends in NULL), and suggests the nearest.
bool sp_json_check_keys(const cJSON *object, const char *const *known, GError **error);
