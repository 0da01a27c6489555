// The analyzer's front door: file -> the facts of each part -> a survey of their profiles. Errors name the
// file.
#pragma once
#include "analyzer/facts/part.h"
#include "analyzer/facts/request.h"
#include "analyzer/profile/survey.h"
#include "support/error.h"

// Reads a binary, a container or a saved report, with its debug info and link map.
sp_parts *sp_read_parts(const char *path, const sp_request *request, GError **error);

// The same, attributed.
sp_survey *sp_read_survey(const char *path, const sp_request *request, GError **error);
