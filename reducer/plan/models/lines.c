#include "reducer/plan/models/lines.h"

#include <string.h>

void sp_lines_clear(sp_lines *lines) {
    g_clear_pointer(&lines->line, g_free);
}

static bool is_blank_or_end(char letter) {
    return !letter || g_ascii_isspace(letter);
}

// "```" or "```yaml", but not "```Add, Conv```".
static bool is_fence(const char *line) {
    return g_str_has_prefix(line, "```") && !strpbrk(line + strspn(line, "`"), "`,; ");
}

// Copies a line without its comment. Web pages and word processors put no-break spaces into what is pasted.
static char *clean_line(const char *start, const char *end) {
    GString *line = g_string_sized_new((gsize)(end - start));
    for (const char *at = start; at < end; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool starts_word = !line->len || g_ascii_isspace(line->str[line->len - 1]);
        if (starts_word && (letter == '#' || (letter == '/' && at[1] == '/' && is_blank_or_end(at[2]))))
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
        if (*lines->line && !is_fence(lines->line))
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
