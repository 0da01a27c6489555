#include "analyzer/profile/names/spelled_names.h"

#include "analyzer/profile/names/signatures.h"

// A part of a name: "Add<float>". One in brackets, as "<lambda_1>" is, has no arguments.
typedef struct {
    const char *start, *arguments, *end; // Without arguments, the last two are equal.
} part;

static part part_at(const char *start) {
    part found = {.start = start};
    int depth = 0;
    found.end = start + sp_operator_length(start);
    for (; *found.end && (depth > 0 || !g_str_has_prefix(found.end, "::")); found.end++) {
        if (*found.end == '<' && depth == 0 && found.end > start && !found.arguments)
            found.arguments = found.end;
        depth += (*found.end == '<') - (*found.end == '>');
    }
    if (!found.arguments)
        found.arguments = found.end;
    return found;
}

static bool is_last(part at) {
    return *at.end == '\0';
}

static part part_after(part at) {
    return part_at(at.end + strlen("::"));
}

void sp_spelled_print_template(const char *name, GString *out) {
    for (part at = part_at(name);; at = part_after(at)) {
        g_string_append_len(out, at.start, at.arguments - at.start);
        g_string_append(out, at.arguments < at.end ? "<>" : "");
        if (is_last(at))
            return;
        g_string_append(out, "::");
    }
}

bool sp_spelled_scope(const char *name, GString *scope) {
    for (part at = part_at(name); !is_last(at); at = part_after(at)) {
        if (!g_ascii_isalpha(*at.start) && *at.start != '_') // The anonymous namespace, or a function.
            return false;
        g_string_append_len(g_string_append(scope, scope->len ? "::" : ""), at.start,
                            at.arguments - at.start);
        if (at.arguments < at.end)
            return true;
    }
    return false;
}

// Types that are arguments of arguments are visited too.
static bool visit_list(part at, const sp_argument_visitor *visitor) {
    for (const char *type = at.arguments; type < at.end;) {
        size_t length = strcspn(type, "<>,:"), trimmed = length;
        while (trimmed > 0 && type[trimmed - 1] == ' ')
            trimmed--;
        if (trimmed > 0 && type[length] != ':' && visitor->visit(visitor->context, type, trimmed))
            return true;
        type += length;
        type += strspn(type, "<>,: ");
    }
    return false;
}

void sp_spelled_visit_arguments(const char *name, const sp_argument_visitor *visitor, GString *own) {
    part at = part_at(name);
    bool goes_on =
        is_last(at) || visitor->enter(visitor->context, at.start, (size_t)(at.arguments - at.start));
    for (;; at = part_after(at)) {
        goes_on = goes_on && !visit_list(at, visitor);
        if (is_last(at))
            break;
    }
    g_string_append_len(own, at.start, at.arguments - at.start);
}
