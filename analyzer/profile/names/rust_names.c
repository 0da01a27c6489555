#include "analyzer/profile/names/rust_names.h"

#include <libiberty/demangle.h>
#include <setjmp.h>

// Back references let a short name stand for an exponentially long one.
enum { MAX_MANGLED = 16384, MAX_PRINTED = 65536 };

static bool is_hash(const char *part, size_t length) {
    enum { DIGITS = 16 };
    return length == 1 + DIGITS && part[0] == 'h' && strspn(part + 1, "0123456789abcdef") >= DIGITS;
}

// Its parts may hold dots, which spell "::", so only their lengths tell where it ends.
static size_t legacy_length(const char *name) {
    const char *at = name + strlen("_ZN");
    bool ends_in_hash = false;
    while (g_ascii_isdigit(*at)) {
        size_t length = 0;
        while (g_ascii_isdigit(*at) && length < MAX_MANGLED)
            length = length * 10 + (size_t)(*at++ - '0');
        if (strnlen(at, length) < length)
            return 0;
        ends_in_hash = is_hash(at, length);
        at += length;
    }
    return ends_in_hash && *at == 'E' ? (size_t)(at + 1 - name) : 0;
}

// In WebAssembly, tools demangle a legacy name and leave its hash: "core::fmt::write::h0123456789abcdef".
static size_t demangled_length(const char *name) {
    const char *colon = strrchr(name, ':');
    if (!colon || colon - name < 2 || colon[-1] != ':')
        return 0;
    size_t length = strcspn(colon + 1, "._");
    return is_hash(colon + 1, length) ? (size_t)(colon + 1 - name) + length : 0;
}

size_t sp_rust_name_length(const char *name) {
    if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
        return demangled_length(name);
    if (name[1] == 'Z' && name[2] == 'N')
        return legacy_length(name);
    // A function or variable is nested in something, and may have generic arguments.
    bool is_v0 = g_str_has_prefix(name, "_RN") || g_str_has_prefix(name, "_RIN");
    return is_v0 && strchr(name, 'C') ? strcspn(name, ".@$") : 0;
}

// ---- Printing

typedef struct {
    GString *out;
    jmp_buf too_long;
} printer;

static void append_text(const char *text, size_t length, void *context) {
    printer *to = context;
    // The demangler cannot be stopped otherwise. It holds heap memory only while it prints a word.
    if (to->out->len > MAX_PRINTED && length > 0 && g_ascii_ispunct(text[0]) && text[0] != '_')
        longjmp(to->too_long, 1);
    g_string_append_len(to->out, text, (gssize)length);
}

static bool run_demangler(const char *mangled, GString *out) {
    printer to = {.out = g_string_truncate(out, 0)};
    if (setjmp(to.too_long))
        return false;
    return rust_demangle_callback(mangled, 0, append_text, &to);
}

// In v0, "FG" or "DG" and a number declare that many lifetimes, and libiberty counts through them even where
// it prints nothing. No real count has three digits, but a word may look like one, as CFGFILE_NAME does. With
// another letter for the G, a word is still a word, and a count is an error.
static bool spoil_large_counts(char *mangled) {
    bool found = false;
    size_t digits = 0; // The letters and digits after `at`, if an underscore ends them.
    bool is_number = false;
    for (char *at = mangled + strlen(mangled) - 1; at > mangled; at--) {
        if (is_number && digits >= 3 && *at == 'G' && (at[-1] == 'F' || at[-1] == 'D')) {
            *at = 'H';
            found = true;
        }
        is_number |= *at == '_';
        digits = *at == '_' ? 0 : digits + 1;
    }
    return found;
}

// wasm-bindgen leaves only the hash to drop. wasm-ld takes the name for C++ and keeps escapes such as "$LT$",
// so that one is mangled again.
static bool finish_demangling(const char *name, GString *out) {
    if (!strchr(name, '$')) {
        g_string_append_len(g_string_truncate(out, 0), name, strrchr(name, ':') - 1 - name);
        return true;
    }
    g_auto(GStrv) parts = g_strsplit(name, "::", -1);
    g_autoptr(GString) mangled = g_string_new("_ZN");
    for (char **part = parts; *part; part++)
        g_string_append_printf(mangled, "%zu%s", strlen(*part), *part);
    return run_demangler(g_string_append_c(mangled, 'E')->str, out);
}

static bool demangle(const char *name, GString *out) {
    size_t length = sp_rust_name_length(name);
    if (length > MAX_MANGLED)
        return false;
    g_autofree char *mangled = g_strndup(name, length), *trial = g_strndup(name, length);
    if (demangled_length(mangled) > 0)
        return finish_demangling(mangled, out);
    if (name[1] == 'R' && spoil_large_counts(trial) && !run_demangler(trial, out))
        return false;
    return run_demangler(mangled, out);
}

// Steps over the brackets that open at `at`. The arrow of a function's type closes none.
static const char *skip_brackets(const char *at) {
    int depth = 0;
    do {
        if (g_str_has_prefix(at, "->"))
            at++;
        else
            depth += (*at == '<') - (*at == '>');
        at++;
    } while (*at && depth > 0);
    return at;
}

// "<a::Vec<u8> as b::Run>::go::<f32>" becomes "<a::Vec<> as b::Run>::go::<>".
static void drop_arguments(GString *name) {
    g_autofree char *full = g_strdup(name->str);
    g_string_truncate(name, 0);
    for (const char *at = full; *at;) {
        bool follows_name = at > full && (g_ascii_isalnum(at[-1]) || at[-1] == '_' || at[-1] == ':');
        if (*at == '<' && follows_name && !g_str_has_prefix(at, "<impl ")) {
            g_string_append(name, "<>");
            at = skip_brackets(at);
        } else {
            g_string_append_c(name, *at++);
        }
    }
}

bool sp_rust_print(const char *name, sp_name_form form, GString *out) {
    if (!demangle(name, out))
        return false;
    if (form == SP_NAME_TEMPLATE)
        drop_arguments(out);
    return true;
}

// ---- Scopes

// The scopes of the path that `text` starts with: "a::b" for "a::b::c<T>" and for "a::b::c::{closure#0}".
static size_t scope_length(const char *text) {
    size_t scope = 0;
    for (size_t at = 0;; at += strlen("::")) {
        at += strcspn(text + at, ":<>{}[]();,+ ");
        if (!g_str_has_prefix(text + at, "::"))
            return scope;
        if (g_str_has_prefix(text + at, "::<impl "))
            return at;
        if (text[at + 2] == '<' || text[at + 2] == '{')
            return scope;
        scope = at;
    }
}

static const char *skip_to_path(const char *type) {
    static const char *const marks[] = {"<", "&", "[", "(", "*const ", "*mut ", "mut ", "dyn "};
    for (size_t i = 0; i < G_N_ELEMENTS(marks);) {
        bool found = g_str_has_prefix(type, marks[i]);
        type += found ? strlen(marks[i]) : 0;
        i = found ? 0 : i + 1;
    }
    return type;
}

// The trait of "<TYPE as TRAIT>::method", or NULL.
static const char *trait_of(const char *name) {
    for (const char *at = name + 1; *at && *at != '>';) {
        if (g_str_has_prefix(at, " as "))
            return at + strlen(" as ");
        at = *at == '<' || g_str_has_prefix(at, "->") ? skip_brackets(at) : at + 1;
    }
    return NULL;
}

// Crates can only build on those of a lower rank: the language's own types, the standard library, all others.
static int rank_of(const char *path) {
    static const char *const standard[] = {"core::", "alloc::", "std::"};
    if (scope_length(path) == 0)
        return 0;
    int rank = 0;
    while (rank < (int)G_N_ELEMENTS(standard) && !g_str_has_prefix(path, standard[rank]))
        rank++;
    return 1 + rank;
}

// A trait is implemented in its own crate or in the type's, whichever builds on the other. So
// `<app::Grid as core::fmt::Debug>::fmt` is in app, and `<alloc::vec::Vec<T> as serde::Serialize>::serialize`
// is in serde.
bool sp_rust_scope(const char *name, GString *scope) {
    g_autoptr(GString) full = g_string_new(NULL);
    if (!demangle(name, full))
        return false;
    const char *path = skip_to_path(full->str);
    const char *trait = full->str[0] == '<' ? trait_of(full->str) : NULL;
    if (trait && rank_of(trait) > rank_of(path))
        path = trait;
    if (full->str[0] == '<' && rank_of(path) == 0) // A method of u64, str or the like.
        g_string_assign(scope, "core");
    else
        g_string_append_len(g_string_truncate(scope, 0), path, (gssize)scope_length(path));
    return true;
}
