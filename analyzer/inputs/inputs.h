// Turns a file's bytes into parts, whether it is a binary, a package or a saved report.
#pragma once
#include "analyzer/facts/part.h"
#include "analyzer/facts/request.h"
#include "support/error.h"

// `path` is for finding the files beside it, and may be NULL. An error gives the cause, without the name.
sp_parts *sp_read_input(GBytes *bytes, const char *path, const sp_request *request, GError **error);

// Whether the bytes start as a binary, a fat file or a saved report does. Nothing else can be mistaken for
// those.
bool sp_is_library(GBytes *bytes);
sp_parts *sp_read_folder(const char *path, const sp_request *request, GError **error);

// Whether it is a saved report, packed or not.
bool sp_is_report(GBytes *bytes);
