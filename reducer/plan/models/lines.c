#include "reducer/plan/models/lines.h"

#include <string.h>

void sp_lines_clear(sp_lines *lines) {
    g_clear_pointer(&lines->line, g_free);
}

// Copies a line without its comment. Web pages and word processors put no-break spaces into what is pasted.
static char *clean_line(const char *start, const char *end) {
    GString *line = g_string_sized_new((gsize)(end - start));
    for (const char *at = start; at < end; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter == '#' && (!line->len || g_ascii_isspace(line->str[line->len - 1])))
            break;
        g_string_append_unichar(line, letter != '\t' && g_unichar_isspace(letter) ? ' ' : letter);
    }
    return g_strstrip(g_string_free(line, false));
}

bool sp_lines_next(sp_lines *lines) {
    while (*lines->rest && sp_builder_spend(lines->builder, 4)) {
        const char *end = lines->rest + strcspn(lines->rest, "\r\n");
        g_free(lines->line);
        lines->line = clean_line(lines->rest, end);
        lines->number++;
        lines->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        if (*lines->line && !g_str_has_prefix(lines->line, "```"))
            return true;
    }
    return false;
}

void sp_lines_fail(sp_lines *lines, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *whole_letters = g_utf8_make_valid(message, -1); // "%.60s" may have cut one.
    sp_builder_fail(lines->builder, "line %u: %s", lines->number, whole_letters);
}

char *sp_line_skip_bullet(char *line) {
    static const char *const bullets[] = {"-", "*", "•", "·", "–"};
    for (size_t i = 0; i < G_N_ELEMENTS(bullets); i++)
        if (g_str_has_prefix(line, bullets[i]))
            return g_strchug(line + strlen(bullets[i]));
    return line;
}

bool sp_line_is_heading(const char *line) {
    return g_str_has_suffix(line, ":") || strpbrk(line, "/\\") || g_str_has_suffix(line, ".onnx") ||
           g_str_has_suffix(line, ".ort");
}

bool sp_is_op_name(const char *text) {
    for (const char *at = text; *at; at++)
        if (!g_ascii_isalnum(*at) && !strchr("_.:-", *at))
            return false;
    return g_ascii_isalpha(*text) || *text == '_';
}
