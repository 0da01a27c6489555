// Writes a zip again with some of its files replaced. The others keep their very bytes, order and dates.
#pragma once
#include "support/error.h"

// Fails unless it is a zip that may be changed: not a signed one, and no app. An error gives the cause alone.
bool sp_repack_check(GBytes *zip, GError **error);

// `replacements` maps paths in the zip to GBytes. A wheel's RECORD gets their new hashes and lengths.
GBytes *sp_repack(GBytes *zip, GHashTable *replacements, GError **error);
