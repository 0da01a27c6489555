#include "reports/render/abbreviate.h"

#include "reports/text.h"

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

#define ELLIPSIS "..."

static bool is_in_word(char character) {
    return g_ascii_isalnum(character) || character == '_';
}

// Only a function template has one: it ends at the last outermost space before "name<...>(". What goes
// before the name, such as "-> " or "export: ", stays.
static void drop_return_type(GString *name) {
    const char *start = name->str, *end = NULL, *at = name->str;
    for (unsigned depth = 0; *at && (*at != '(' || depth > 0); at++) {
        depth += *at == '<';
        depth -= *at == '>' && depth > 0;
        if (*at == ' ' && depth == 0)
            end = at + 1;
        if (*at == ' ' && depth == 0 && at > name->str &&
            (at[-1] == ':' || (at - name->str > 1 && at[-2] == '-')))
            start = end;
    }
    bool is_function = g_str_has_suffix(at, ")") || g_str_has_suffix(at, ") const");
    if (end && is_function && at[-1] == '>')
        g_string_erase(name, start - name->str, end - start);
}

static void drop_parameters(GString *name) {
    g_autofree char *old = g_strdup(name->str);
    g_string_truncate(name, 0);
    for (const char *at = old; *at;) {
        bool opens = *at == '(' && at > old && (is_in_word(at[-1]) || strchr(">)]", at[-1]));
        g_string_append_c(name, *at++);
        const char *first = at;
        for (unsigned depth = 1; opens && *at && (*at != ')' || depth > 1); at++)
            depth += (*at == '(') - (*at == ')');
        if (at - first > (ptrdiff_t)strlen(ELLIPSIS))
            g_string_append(name, ELLIPSIS);
        else
            g_string_append_len(name, first, at - first);
    }
}

// Text does not tell a namespace from a class, so scopes that start in lower case count as one.
static size_t length_of_namespaces(const char *text) {
    const char *end = text;
    for (const char *at = text; g_ascii_islower(*at) || *at == '_'; end = at += strlen("::")) {
        while (is_in_word(*at))
            at++;
        if (at[0] != ':' || at[1] != ':')
            break;
    }
    return (size_t)(end - text);
}

static void drop_namespaces(GString *name) {
    g_autofree char *old = g_strdup(name->str);
    g_string_truncate(name, 0);
    const char *mark = ELLIPSIS "::"; // Once is enough.
    for (const char *at = old; *at;) {
        size_t length = at > old && (is_in_word(at[-1]) || at[-1] == ':') ? 0 : length_of_namespaces(at);
        if (length > strlen(ELLIPSIS "::")) {
            g_string_append(name, mark);
            mark = "";
            at += length;
        } else {
            g_string_append_c(name, *at++);
        }
    }
}

char *sp_abbreviate(const char *printable, unsigned width) {
    static void (*const steps[])(GString *) = {drop_return_type, drop_parameters, drop_namespaces};
    bool is_cpp = strstr(printable, "::") || strstr(printable, ", "); // Unlike "libc.a(puts.o)".
    g_autoptr(GString) name = g_string_new(printable);
    for (size_t i = 0; i < G_N_ELEMENTS(steps) && is_cpp && sp_text_width(name->str) > width; i++)
        steps[i](name);
    return sp_text_shorten(name->str, width);
}
