// Lines of text as people type and paste them, for the readers of text formats.
#pragma once
#include "reducer/plan/models/builder.h"

typedef struct {
    sp_builder *builder;
    const char *rest;
    char *line; // Trimmed and without its `#` or `//` comment. The reader may change it.
    unsigned number;
} sp_lines;

static inline sp_lines sp_lines_open(sp_builder *builder, const char *text) {
    return (sp_lines){.builder = builder, .rest = text};
}

void sp_lines_clear(sp_lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_lines, sp_lines_clear)

// Moves to the next line that is neither empty nor a Markdown fence. Returns false at the end, and once the
// builder has failed.
bool sp_lines_next(sp_lines *lines);

// Fails the builder with "PATH: line N: message".
void sp_lines_fail(sp_lines *lines, const char *format, ...) G_GNUC_PRINTF(2, 3);

// The line without the bullet or dash that starts it, if one does.
char *sp_line_skip_bullet(char *line);
