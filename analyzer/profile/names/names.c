#include "analyzer/profile/names/names.h"

#include "analyzer/profile/names/itanium_names.h"
#include "analyzer/profile/names/msvc_names.h"

static bool is_itanium(const char *name) {
    return name[0] == '_' && name[1] == 'Z';
}

bool sp_name_is_mangled(const char *name) {
    return is_itanium(name) || name[0] == '?';
}

static bool starts_clone_suffix(const char *after_dot) {
    static const char *const words[] = {"cold",     "constprop",  "isra",        "part",  "llvm",
                                        "lto_priv", "localalias", "specialized", "clone", "__uniq"};
    size_t length = strcspn(after_dot, ".@");
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strlen(words[i]) == length && memcmp(words[i], after_dot, length) == 0)
            return true;
    // GCC numbers the static variables of functions, and Clang the local symbols that clash under LTO.
    return length > 0 && strspn(after_dot, "0123456789") == length;
}

size_t sp_name_base_length(const char *name) {
    if (name[0] == '?' || name[0] == '\0')
        return strlen(name);
    size_t length = 1 + strcspn(name + 1, ".@");
    while (name[length] == '.' && !is_itanium(name) && !starts_clone_suffix(name + length + 1))
        length += 1 + strcspn(name + length + 1, ".@");
    return length;
}

// The last '(' that is not inside other brackets starts the parameters.
static size_t length_without_parameters(const char *full) {
    const char *close = strrchr(full, ')');
    if (!close || strpbrk(close, ">:'"))
        return strlen(full);
    int depth = 0;
    for (const char *at = close; at > full; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0)
            return (size_t)(at - full);
    }
    return strlen(full);
}

static bool print_msvc(const char *name, sp_name_form form, GString *out) {
    g_auto(sp_msvc_name) parsed = {0};
    if (!sp_msvc_name_parse(name, &parsed))
        return false;
    g_string_assign(out, form == SP_NAME_TEMPLATE ? parsed.template_name : parsed.full);
    if (form == SP_NAME_PLAIN)
        g_string_truncate(out, length_without_parameters(out->str));
    return true;
}

void sp_name_print(const char *name, sp_name_form form, GString *out) {
    size_t length = sp_name_base_length(name);
    g_string_truncate(out, 0);
    if (form != SP_NAME_RAW && is_itanium(name) && sp_itanium_print(name, length, form, out))
        return;
    if (form != SP_NAME_RAW && name[0] == '?' && print_msvc(name, form, out))
        return;
    g_string_append_len(g_string_truncate(out, 0), name, (gssize)length);
}

static bool msvc_scope(const char *name, GString *scope) {
    g_auto(sp_msvc_name) parsed = {0};
    if (!sp_msvc_name_parse(name, &parsed))
        return false;
    for (char **part = parsed.scope; *part; part++) {
        if (strpbrk(*part, "`'(< "))
            return false;
        g_string_append_printf(scope, "%s%s", scope->len ? "::" : "", *part);
        if (g_str_has_prefix(parsed.template_name + MIN(scope->len, strlen(parsed.template_name)), "<"))
            return true;
    }
    return g_str_has_prefix(name, "??0") || g_str_has_prefix(name, "??1") || g_str_has_prefix(name, "??_7");
}

bool sp_name_scope(const char *name, GString *scope) {
    g_string_truncate(scope, 0);
    if (is_itanium(name))
        return sp_itanium_scope(name, sp_name_base_length(name), scope);
    return name[0] == '?' && msvc_scope(name, scope);
}

static void visit_msvc_arguments(const char *name, const sp_argument_visitor *visitor) {
    g_auto(sp_msvc_name) parsed = {0};
    if (!strstr(name, "?$") || !sp_msvc_name_parse(name, &parsed))
        return;
    if (parsed.scope[0] && !visitor->enter(visitor->context, parsed.scope[0], strlen(parsed.scope[0])))
        return;
    for (char **argument = parsed.arguments; *argument; argument++) {
        const char *end = *argument + strcspn(*argument, "<"), *start = end;
        while (start > *argument && start[-1] != ':')
            start--;
        if (visitor->visit(visitor->context, start, (size_t)(end - start)))
            return;
    }
}

void sp_name_visit_arguments(const char *name, const sp_argument_visitor *visitor, GString *own) {
    if (is_itanium(name)) {
        sp_itanium_visit_arguments(name, sp_name_base_length(name), visitor, own);
    } else if (name[0] == '?') {
        visit_msvc_arguments(name, visitor);
        g_string_append_len(own, name + 1, (gssize)strcspn(name + 1, "@"));
    }
}
