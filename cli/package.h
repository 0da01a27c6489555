// For commands that work on one library, and may be given a package.
#pragma once
#include "cli/command.h"

// One binary of each file that has kernels or, if none has, of each file.
GPtrArray *sp_package_libraries(const sp_survey *survey);

// The survey of the only such file, which borrows from `survey`. If there are several, the error says how to
// pick one, and ends in `otherwise`.
sp_survey *sp_package_library(const sp_survey *survey, const char *otherwise, GError **error);

// For the overview: a line on the models among a package's files, or NULL. The caller frees it.
char *sp_package_mention_models(const sp_survey *survey);

// The bytes of a library that was read from `input`, which is that file or a package around it.
GBytes *sp_package_read_file(const char *input, const sp_part_file *file, GError **error);
