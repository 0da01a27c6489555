// The analyzer's front door: file -> the facts of each part -> a survey of their profiles. Errors name the
// file.
#pragma once
#include "analyzer/facts/part.h"
#include "analyzer/facts/request.h"
#include "analyzer/profile/survey.h"
#include "support/error.h"

// Reads binaries, packages, folders and saved reports, with their debug info and link map. `paths` ends in
// NULL.
sp_parts *sp_read_parts(const char *const *paths, const sp_request *request, GError **error);

// The same, attributed.
sp_survey *sp_read_survey_of(const char *const *paths, const sp_request *request, GError **error);
sp_survey *sp_read_survey(const char *path, const sp_request *request, GError **error);
