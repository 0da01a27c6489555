// From a linked file back to its inputs: gives each item the archive and member that it came from.
#pragma once
#include "analyzer/facts/facts.h"
#include "analyzer/facts/request.h"
#include "support/error.h"

// Applies the request's link map or, without one, its libraries to the sealed facts of `path`, and seals
// them again. Does nothing if it has neither. Errors name the file at fault.
bool sp_apply_link_inputs(sp_facts *facts, const char *path, const sp_request *request, GError **error);
