// The analyzer's front door: file -> facts -> profile. Errors name the file.
#pragma once
#include "analyzer/facts/request.h"
#include "analyzer/profile/profile.h"
#include "support/error.h"

// Reads a binary or a saved report, with its debug info and link map. The facts are sealed.
sp_facts *sp_read_facts(const char *path, const sp_request *request, GError **error);

// The same, attributed.
sp_profile *sp_read_profile(const char *path, const sp_request *request, GError **error);
