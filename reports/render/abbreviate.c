// A name loses its least telling parts first, and only as many as it must:
//
//     void at::native::loop<c10::Half, at::native::add(at::Tensor&)::{lambda(long)#2}>(char**, long)
//     at::native::loop<c10::Half, at::native::add(...)::{lambda}>(...)
//     ...::loop<c10::Half, add(...)::{lambda}>(...)
//     loop<add>
//
// A path loses its first folders. Only then is anything cut from the middle of a word.
#include "reports/render/abbreviate.h"

#include "reports/text.h"

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

#define ELLIPSIS "..."
#define LAMBDA "::{lambda}"

enum { MIN_SCOPE_WIDTH = 9 };

// Compiles the pattern into `regex` on first use.
static void replace_all(GString *name, GRegex **regex, const char *pattern, const char *replacement) {
    if (!*regex)
        *regex = g_regex_new(pattern, 0, 0, NULL);
    g_autofree char *result = g_regex_replace_literal(*regex, name->str, -1, 0, replacement, 0, NULL);
    if (result)
        g_string_assign(name, result);
}

static void drop_tags(GString *name) {
    g_string_replace(name, "(anonymous namespace)::", "", 0);
    g_string_replace(name, "[abi:cxx11]", "", 0);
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
        bool opens = *at == '(' && at > old && (sp_is_in_word(at[-1]) || strchr(">)]", at[-1]));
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
        while (sp_is_in_word(*at))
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
        size_t length = at > old && (sp_is_in_word(at[-1]) || at[-1] == ':') ? 0 : length_of_namespaces(at);
        if (length > strlen(ELLIPSIS "::")) {
            g_string_append(name, mark);
            mark = "";
            at += length;
        } else {
            g_string_append_c(name, *at++);
        }
    }
}

// Lambdas within lambdas, as GCC and Clang name them, become one.
static void fold_lambdas(GString *name) {
    static GRegex *regex;
    replace_all(
        name, &regex,
        "( const)?(::(\\{lambda\\([^()]*\\)#\\d+\\}|\\$_\\d+)(::operator\\(\\)(<[^<>]*>)?\\([^()]*\\)( "
        "const)?)?)++",
        LAMBDA);
}

// Empties the template arguments that lie within `depth` others.
static void drop_arguments_at(GString *name, unsigned depth) {
    g_autofree char *old = g_strdup(name->str);
    g_string_truncate(name, 0);
    unsigned level = 0;
    for (const char *at = old; *at; at++) {
        level -= *at == '>' && level > 0;
        if (level > depth) {
            level += *at == '<';
            continue;
        }
        bool is_operator =
            g_str_has_suffix(name->str, "operator") || g_str_has_suffix(name->str, "operator<");
        g_string_append_c(name, *at);
        if (*at == '<' && !is_operator && level++ == depth)
            g_string_append(name, ELLIPSIS);
    }
}

static void drop_inner_arguments(GString *name) {
    drop_arguments_at(name, 1);
}

// The function that the first lambda was written in, or NULL.
static char *lambda_owner(const char *name) {
    const char *end = strstr(name, LAMBDA);
    for (unsigned depth = 0; end && end > name && (depth > 0 || strchr(")>", end[-1])); end--)
        depth += (end[-1] == ')' || end[-1] == '>') - (end[-1] == '(' || end[-1] == '<');
    const char *start = end;
    while (start && start > name && sp_is_in_word(start[-1]))
        start--;
    return start != end ? g_strndup(start, end - start) : NULL;
}

// A template that was made for a lambda is known by where that was written.
static void drop_arguments(GString *name) {
    g_autofree char *owner = lambda_owner(name->str);
    drop_arguments_at(name, 0);
    g_autofree char *argument = owner && !strstr(name->str, owner) ? g_strdup_printf("<%s>", owner) : NULL;
    if (argument)
        g_string_replace(name, "<" ELLIPSIS ">", argument, 1);
}

static void drop_marks(GString *name) {
    static GRegex *regex;
    replace_all(name, &regex, "\\.\\.\\.::|\\(\\.\\.\\.\\)|<\\.\\.\\.>|(?<!operator)\\(\\)| const\\b", "");
}

static void drop_lambdas(GString *name) {
    g_string_replace(name, LAMBDA, "", 0);
}

// "lib.a(src/zlib/deflate.o)" becomes "lib.a(.../zlib/deflate.o)". Returns whether it had a folder left.
static bool drop_first_folder(GString *name) {
    const char *start = name->str;
    for (const char *at = start; *at; at++) {
        if (*at == '(')
            start = at + 1;
        if ((*at == '/' || *at == '\\') && at - start > (ptrdiff_t)strlen(ELLIPSIS)) {
            gssize position = start - name->str;
            g_string_insert(g_string_erase(name, position, at - start), position, ELLIPSIS);
            return true;
        }
    }
    return false;
}

// A file's last folder may be all that tells it from its namesakes, so where "lib/arm64-v8a/libnn.so" has no
// room, "...v8a/libnn.so" is better than ".../libnn.so".
static void restore_end_of_folder(GString *name, const char *whole, unsigned width) {
    if (!g_str_has_prefix(name->str, ELLIPSIS "/"))
        return;
    const char *file = name->str + strlen(ELLIPSIS);
    if (strchr(file + 1, '/') || !g_str_has_suffix(whole, file))
        return;
    const char *start = whole + strlen(whole) - strlen(file);
    for (const char *at = start; at > whole && at[-1] != '/'; at--)
        if (at[-1] == '-' && strlen(ELLIPSIS) + sp_text_width(at) <= width)
            start = at;
    g_string_printf(name, ELLIPSIS "%s", start);
}

char *sp_condense(const char *printable, unsigned width) {
    static void (*const steps[])(GString *) = {drop_tags,      drop_return_type, drop_parameters,
                                               fold_lambdas,   drop_namespaces,  drop_inner_arguments,
                                               drop_arguments, drop_marks,       drop_lambdas};
    bool is_cpp = strstr(printable, "::") || strstr(printable, ", "); // Unlike "libc.a(puts.o)".
    GString *name = g_string_new(printable);
    for (size_t i = 0; i < G_N_ELEMENTS(steps) && is_cpp && sp_text_width(name->str) > width; i++)
        steps[i](name);
    while (!is_cpp && *printable != '[' && sp_text_width(name->str) > width && drop_first_folder(name))
        continue;
    restore_end_of_folder(name, printable, width);
    return g_string_free(name, false);
}

char *sp_abbreviate(const char *printable, unsigned width) {
    g_autofree char *condensed = sp_condense(printable, width);
    // A function's own name says more than its class.
    char *member = g_strrstr(condensed, "::");
    if (sp_text_width(condensed) <= width || !member || sp_text_width(member) + strlen(ELLIPSIS) > width)
        return sp_text_shorten(condensed, width);
    if (sp_text_width(member) + MIN_SCOPE_WIDTH > width)
        return g_strconcat(ELLIPSIS, member, NULL);
    g_autofree char *scope = g_strndup(condensed, member - condensed);
    g_autofree char *shortened = sp_text_shorten(scope, width - sp_text_width(member));
    return g_strconcat(shortened, member, NULL);
}
