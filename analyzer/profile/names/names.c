#include "analyzer/profile/names/names.h"

#include "analyzer/profile/names/itanium_names.h"
#include "analyzer/profile/names/made_up_names.h"
#include "analyzer/profile/names/msvc_names.h"
#include "analyzer/profile/names/rust_names.h"
#include "analyzer/profile/names/signatures.h"
#include "analyzer/profile/names/spelled_names.h"

static bool is_itanium(const char *name) {
    return name[0] == '_' && name[1] == 'Z';
}

static bool has_signature(const char *name) {
    return !is_itanium(name) && sp_signature_length(name) > 0;
}

// Go's names may have "<-" in them.
static bool is_spelled_out(const char *name) {
    const char *mark = name[0] == '?' || is_itanium(name) ? NULL : strpbrk(name, ":<[");
    if (mark && (g_str_has_prefix(mark, "::") || (mark[0] == '<' && mark[1] != '-')))
        return true;
    return has_signature(name);
}

// Of a name that is spelled out. The caller frees it.
static char *plain_form(const char *name) {
    if (!has_signature(name))
        return g_strdup(name);
    GString *plain = g_string_new(NULL);
    sp_signature_print_plain(name, plain);
    return g_string_free(plain, false);
}

bool sp_name_is_rust(const char *name) {
    return sp_rust_name_length(name) > 0;
}

bool sp_name_is_mangled(const char *name) {
    return is_itanium(name) || name[0] == '?' || sp_name_is_rust(name) || is_spelled_out(name);
}

size_t sp_name_base_length(const char *name) {
    size_t rust_length = sp_rust_name_length(name);
    if (rust_length > 0)
        return rust_length;
    if (name[0] == '?' || is_spelled_out(name))
        return has_signature(name) ? sp_signature_length(name) : strlen(name);
    return is_itanium(name) ? strcspn(name, ".@") : sp_length_without_suffixes(name);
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
    if (!sp_msvc_name_parse(name, form == SP_NAME_TEMPLATE ? 0 : SP_MSVC_FULL, &parsed))
        return false;
    g_string_assign(out, form == SP_NAME_TEMPLATE ? parsed.template_name : parsed.full);
    if (form == SP_NAME_PLAIN)
        g_string_truncate(out, length_without_parameters(out->str));
    return true;
}

void sp_name_print(const char *name, sp_name_form form, GString *out) {
    size_t length = sp_name_base_length(name);
    if (form != SP_NAME_RAW && sp_name_is_rust(name) && sp_rust_print(name, form, out))
        return;
    g_string_truncate(out, 0);
    if (form != SP_NAME_RAW && is_itanium(name) && sp_itanium_print(name, length, form, out))
        return;
    if (form != SP_NAME_RAW && name[0] == '?' && print_msvc(name, form, out))
        return;
    g_string_truncate(out, 0);
    if (form == SP_NAME_TEMPLATE && is_spelled_out(name)) {
        g_autofree char *plain = plain_form(name);
        sp_spelled_print_template(plain, out);
    } else if (form == SP_NAME_PLAIN && has_signature(name)) {
        sp_signature_print_plain(name, out);
    } else {
        g_string_append_len(out, name, (gssize)length);
    }
}

static bool msvc_scope(const char *name, GString *scope) {
    g_auto(sp_msvc_name) parsed = {0};
    if (!sp_msvc_name_parse(name, 0, &parsed))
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
    if (sp_name_is_rust(name) && sp_rust_scope(name, scope))
        return false;
    if (is_itanium(name))
        return sp_itanium_scope(name, sp_name_base_length(name), scope);
    if (is_spelled_out(name)) {
        g_autofree char *plain = plain_form(name + sp_signature_role_length(name));
        return sp_spelled_scope(plain, scope);
    }
    return name[0] == '?' && msvc_scope(name, scope);
}

static void visit_msvc_arguments(const char *name, const sp_argument_visitor *visitor) {
    g_auto(sp_msvc_name) parsed = {0};
    if (!strstr(name, "?$") || !sp_msvc_name_parse(name, SP_MSVC_ARGUMENTS, &parsed))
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
    } else if (is_spelled_out(name) && !sp_name_is_rust(name)) {
        g_autofree char *plain = plain_form(name + sp_signature_role_length(name));
        sp_spelled_visit_arguments(plain, visitor, own);
    }
}
