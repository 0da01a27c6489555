#include "analyzer/profile/names/spellings.h"

#include "analyzer/profile/names/names.h"
#include "support/glob.h"

#include <string.h>

static void spell(sp_speller *speller, const char *text, sp_fit fit) {
    speller->take(speller, text, strlen(text), fit);
}

// Takes `text` over.
static const char *store(const sp_speller *speller, char *text) {
    const char *copy = g_string_chunk_insert(speller->storage, text);
    g_free(text);
    return copy;
}

static const char *print_name(const sp_speller *speller, const char *raw, sp_name_form form) {
    GString *text = g_string_new(NULL);
    sp_name_print(raw, form, text);
    return store(speller, g_string_free(text, false));
}

void sp_spell_row(sp_speller *speller, const char *text) {
    spell(speller, text, SP_FIT_EXACT);
}

// ---- Functions and variables

// "a::b<int>::c[abi:cxx11]" becomes "a::b::c". An operator is left as it is.
static char *without_arguments(const char *name, size_t length) {
    GString *bare = g_string_new(NULL);
    int depth = 0;
    for (const char *at = name; at < name + length; at++) {
        if (depth == 0 && g_str_has_prefix(at, "operator") && !g_ascii_isalnum(at[strlen("operator")]))
            return g_string_free(g_string_append_len(bare, at, name + length - at), false);
        if (*at == '<' || (depth == 0 && g_str_has_prefix(at, "[abi:")))
            depth++;
        else if ((*at == '>' && depth > 0) || (*at == ']' && depth == 1))
            depth--;
        else if (depth == 0)
            g_string_append_c(bare, *at);
    }
    return g_string_free(bare, false);
}

// The scopes that source code never spells: "std::__1::vector" is written "std::vector".
static char *without_unwritten_scopes(const char *name, size_t length) {
    static const char *const scopes[] = {"(anonymous namespace)::", "__1::", "__ndk1::", "__cxx11::"};
    GString *written = g_string_new_len(name, (gssize)length);
    for (size_t i = 0; i < G_N_ELEMENTS(scopes); i++)
        g_string_replace(written, scopes[i], "", 0);
    return g_string_free(written, false);
}

// Spells a name that has no return type or parameters, less its template arguments and less its scopes.
static void spell_shorter(sp_speller *speller, const char *name, size_t length) {
    if (memchr(name, '<', length) || memchr(name, '[', length)) {
        name = store(speller, without_arguments(name, length));
        length = strlen(name);
        spell(speller, name, SP_FIT_EXACT);
    }
    g_autofree char *written = without_unwritten_scopes(name, length);
    if (strlen(written) < length)
        spell(speller, g_string_chunk_insert(speller->storage, written), SP_FIT_EXACT);
    for (size_t at = 2; at < length; at++)
        if (name[at - 2] == ':' && name[at - 1] == ':')
            speller->take(speller, name + at, length - at, SP_FIT_NEAR);
}

void sp_spell_symbol(sp_speller *speller, const char *raw, const char *full) {
    if (!full)
        full = print_name(speller, raw, SP_NAME_FULL);
    spell(speller, full, SP_FIT_EXACT);
    if (!g_str_equal(raw, full))
        spell(speller, raw, SP_FIT_SHORT);
    if (!sp_name_is_mangled(raw))
        return;
    if (raw[sp_name_base_length(raw)])
        speller->take(speller, raw, sp_name_base_length(raw), SP_FIT_SHORT);
    g_autoptr(GString) printed = g_string_new(NULL);
    sp_name_print(raw, SP_NAME_PLAIN, printed);
    const char *plain = strstr(full, printed->str);
    if (plain && plain != full)
        spell(speller, plain, SP_FIT_EXACT);
    if (!plain)
        plain = g_string_chunk_insert(speller->storage, printed->str);
    speller->take(speller, plain, printed->len, SP_FIT_EXACT);
    spell_shorter(speller, plain, printed->len);
}

void sp_spell_template(sp_speller *speller, const char *text) {
    spell(speller, text, SP_FIT_EXACT);
    spell_shorter(speller, text, strlen(text));
}

void sp_spell_namespace(sp_speller *speller, const char *text) {
    spell(speller, text, SP_FIT_EXACT);
    for (const char *at = strstr(text, "::"); at; at = strstr(at + 2, "::")) {
        speller->take(speller, text, (size_t)(at - text), SP_FIT_LOOSE);
        spell(speller, at + 2, SP_FIT_NEAR);
    }
}

// ---- Other rows

// "com.microsoft:Gelu" and "aten::add.Tensor" have a domain. "Conv" is in the default one, if there is one.
void sp_spell_op(sp_speller *speller, const char *text) {
    static const char *const separators[] = {":", "::", ".", ";"};
    spell(speller, text, SP_FIT_EXACT);
    const char *colon = strrchr(text, ':'), *name = colon ? colon + 1 : text;
    g_autofree char *domain = colon ? g_strndup(text, strcspn(text, ":")) : g_strdup(speller->default_domain);
    if (colon)
        spell(speller, name, SP_FIT_SHORT);
    for (size_t i = 0; domain && i < G_N_ELEMENTS(separators); i++)
        if (colon || *separators[i] != '.') // "DEFAULT.*" is for the domains below that one.
            spell(speller, store(speller, g_strconcat(domain, separators[i], name, NULL)), SP_FIT_LOOSE);
    const char *overload = strchr(name, '.');
    if (overload) {
        speller->take(speller, text, (size_t)(overload - text), SP_FIT_SHORT);
        speller->take(speller, name, (size_t)(overload - name), SP_FIT_SHORT);
    }
}

// "libtrainer.a" is also "libtrainer", "trainer" and "-ltrainer".
static void spell_library(sp_speller *speller, const char *name, size_t length) {
    const char *dot = memrchr(name, '.', length);
    if (!dot)
        return;
    size_t stem = (size_t)(dot - name), prefix = stem > 3 && g_str_has_prefix(name, "lib") ? 3 : 0;
    speller->take(speller, name, stem, SP_FIT_LOOSE);
    speller->take(speller, name + prefix, stem - prefix, SP_FIT_SHORT);
    spell(speller, store(speller, g_strdup_printf("-l%.*s", (int)(stem - prefix), name + prefix)),
          SP_FIT_LOOSE);
}

void sp_spell_module(sp_speller *speller, const char *text) {
    spell(speller, text, SP_FIT_EXACT);
    spell_library(speller, text, strlen(text));
}

// Any end of a path, and its file without extensions: "src/io.c.o" is also "io.c.o", "io.c", "io.o" and "io".
static void spell_path(sp_speller *speller, const char *path, size_t length) {
    const char *end = path + length, *file = path;
    for (const char *at = path; at < end; at++) {
        if (*at != '/' && *at != '\\')
            continue;
        if (file != path)
            speller->take(speller, file, (size_t)(end - file), SP_FIT_LOOSE);
        file = at + 1;
    }
    if (file != path)
        speller->take(speller, file, (size_t)(end - file), SP_FIT_SHORT);
    const char *first_dot = memchr(file, '.', (size_t)(end - file));
    const char *last_dot = memrchr(file, '.', (size_t)(end - file));
    if (first_dot)
        speller->take(speller, file, (size_t)(first_dot - file), SP_FIT_NEAR);
    if (first_dot != last_dot) {
        speller->take(speller, file, (size_t)(last_dot - file), SP_FIT_LOOSE);
        char *short_name =
            g_strdup_printf("%.*s%.*s", (int)(first_dot - file), file, (int)(end - last_dot), last_dot);
        spell(speller, store(speller, short_name), SP_FIT_LOOSE);
    }
}

// "libtrainer.a(adam.o)" is also its member, and its archive.
void sp_spell_object(sp_speller *speller, const char *text) {
    spell(speller, text, SP_FIT_EXACT);
    const char *open = strchr(text, '('), *close = strrchr(text, ')');
    if (!open || !close || close < open) {
        spell_path(speller, text, strlen(text));
        return;
    }
    speller->take(speller, open + 1, (size_t)(close - open - 1), SP_FIT_SHORT);
    spell_path(speller, open + 1, (size_t)(close - open - 1));
    speller->take(speller, text, (size_t)(open - text), SP_FIT_LOOSE);
    spell_library(speller, text, (size_t)(open - text));
}

void sp_spell_source(sp_speller *speller, const char *text) {
    spell(speller, text, SP_FIT_EXACT);
    spell_path(speller, text, strlen(text));
}

// ".text" is also "text", and "__TEXT,__text" is also "__text".
void sp_spell_section(sp_speller *speller, const char *text) {
    spell(speller, text, SP_FIT_EXACT);
    const char *mark = text[0] == '.' ? text : strchr(text, ',');
    if (mark)
        spell(speller, mark + 1, SP_FIT_SHORT);
}

// ---- Matching

bool sp_spelling_matches(const char *typed, const char *text, size_t length) {
    if (!sp_glob_is_plain(typed))
        return sp_glob_matches_part(typed, text, length);
    for (const char *at = text; at < text + length; at++) {
        typed += strspn(typed, " ");
        if (*at != ' ' && *at != *typed++)
            return false;
    }
    return typed[strspn(typed, " ")] == '\0';
}

typedef struct {
    const char *typed;
    bool matches;
} trial;

static void try_spelling(sp_speller *speller, const char *text, size_t length, sp_fit fit) {
    trial *self = speller->context;
    self->matches |= fit > SP_FIT_NEAR && sp_spelling_matches(self->typed, text, length);
}

bool sp_symbol_is_named(const char *raw, const char *typed) {
    g_autoptr(GStringChunk) storage = g_string_chunk_new(256);
    trial self = {.typed = typed};
    sp_spell_symbol(&(sp_speller){.take = try_spelling, .context = &self, .storage = storage}, raw, NULL);
    return self.matches;
}
