#include "analyzer/profile/names/signatures.h"

#include <stdbool.h>

// The length of the first of these words that `text` starts with, or zero.
static size_t match_any(const char *const *words, const char *text) {
    for (; *words; words++)
        if (g_str_has_prefix(text, *words))
            return strlen(*words);
    return 0;
}

static const char *skip_qualifiers(const char *at) {
    static const char *const qualifiers[] = {" const", " volatile", " restrict", " &&", " &", NULL};
    for (size_t length; (length = match_any(qualifiers, at)) > 0;)
        at += length;
    return at;
}

size_t sp_signature_role_length(const char *name) {
    static const char *const roles[] = {"non-virtual thunk to ", "virtual thunk to ",
                                        "covariant return thunk to ", "invocation function for block in ",
                                        NULL};
    return match_any(roles, name);
}

// LLVM spells a clone "f(int) (.llvm.7)", and Binaryen a namesake "f(int).1" or "f(int)_7".
size_t sp_signature_length(const char *name) {
    const char *open = strchr(name, '(');
    // Go has dots before its brackets, and a PDB has no parameters.
    if (!open || name[0] == '?' || memchr(name, '.', (size_t)(open - name)) || strchr(name, '`'))
        return 0;
    const char *clone = strstr(name, " (.");
    const char *close = memrchr(name, ')', clone ? (size_t)(clone - name) : strlen(name));
    if (!close || g_str_has_suffix(name, "operator()"))
        return 0;
    if (g_str_has_prefix(close, ") [") && g_ascii_isdigit(close[3])) // It returns an array's address.
        return strlen(name);
    const char *end = skip_qualifiers(close + 1);
    return end == clone || end[strspn(end, "._0123456789")] == '\0' ? (size_t)(end - name) : 0;
}

// Steps over the brackets that open at `at`. Within round ones, '<' and '>' may be operators.
static const char *skip_brackets(const char *at, const char *end) {
    int round = 0, others = 0;
    do {
        round += (*at == '(') - (*at == ')');
        if (round == 0 && *at != ')')
            others += (strchr("<[{", *at) != NULL) - (strchr(">]}", *at) != NULL);
        at++;
    } while (at < end && (round > 0 || others > 0));
    return at;
}

// A conversion's name runs to its empty parameters: "operator void (*)()() const". In a PDB it has none.
static size_t conversion_length(const char *name) {
    for (const char *at = name; (at = strstr(at, "()")); at++) {
        const char *next = skip_qualifiers(at + 2);
        if (at[-1] != ' ' && (*next == '\0' || *next == ':' || *next == '.' || g_str_has_prefix(next, " (.")))
            return (size_t)(at - name);
    }
    return strlen(name);
}

// A sign is the longest that leaves a possible rest: in "operator<<char>" it is "<", in "operator<<<char>"
// "<<".
size_t sp_operator_length(const char *name) {
    static const char *const words[] = {"()",   "[]",      " new[]",    " delete[]",
                                        " new", " delete", " co_await", NULL};
    enum { LONGEST_SIGN = 3 };
    if (!g_str_has_prefix(name, "operator"))
        return 0;
    size_t start = strlen("operator"), length = match_any(words, name + start);
    if (length > 0 && !g_ascii_isalnum(name[start + length]) && name[start + length] != '_')
        return start + length;
    if (name[start] == ' ')
        return conversion_length(name);
    if (name[start] == '"')
        return strcspn(name, "(<:");
    // Only "<<" has a '<' after its first character.
    length = MIN(strspn(name + start, "+-*/%^&|~!=<>,"), LONGEST_SIGN);
    for (size_t i = 1; i < length; i++)
        if (name[start + i] == '<' && (i > 1 || name[start] != '<'))
            length = i;
    while (length > 0 && !strchr("<([: ", name[start + length]))
        length--;
    return length > 0 ? start + length : 0;
}

void sp_signature_print_plain(const char *name, GString *out) {
    static const char *const anonymous[] = {"(anonymous namespace)", NULL};
    const char *end = name + sp_signature_length(name), *at = name + sp_signature_role_length(name);
    size_t start = g_string_append_len(out, name, at - name)->len;
    while (at < end && *at != ')') {
        bool starts_word = at == name || strchr(": *&", at[-1]);
        size_t length = MAX(match_any(anonymous, at), starts_word ? sp_operator_length(at) : 0);
        if (length == 0 && *at == '(' && starts_word && (at[1] == '*' || at[1] == '&')) {
            at +=
                strspn(at, "(*&"); // The return type lies around the name: "int (*pick<float>(float))(int)".
        } else if (length == 0 && *at == '(') {
            at = skip_qualifiers(skip_brackets(at, end));
        } else if (length == 0 && *at == ' ') { // All so far was the return type.
            g_string_truncate(out, start);
            at++;
        } else {
            if (length == 0)
                length = strchr("<[{", *at) ? (size_t)(skip_brackets(at, end) - at) : 1;
            g_string_append_len(out, at, MIN((gssize)length, end - at));
            at += length;
        }
    }
}
