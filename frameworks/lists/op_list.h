// Bare names of ops, for any framework: on lines, between commas, or as a YAML list.
#pragma once
#include "reducer/plan/models/format.h"
#include "reducer/plan/models/lines.h"

extern const sp_model_format sp_op_list_format;

// What lists of ops have above them: words that end in a colon, and the path of a model.
bool sp_line_is_heading(const char *line);
bool sp_line_is_path(const char *line);

// Fails if what would be skipped as a title is nothing but the names of ops: "Relu:", "Conv Relu".
void sp_lines_check_title(sp_lines *lines, const char *title);

// Whether the text could be an op's name in some framework.
bool sp_is_op_name(const char *text);
