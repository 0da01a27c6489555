#include "analyzer/profile/rules/pattern.h"

#include "analyzer/profile/names/spellings.h"
#include "support/glob.h"

// PCRE counts steps of backtracking, but only tells whether they passed a limit. So a match gets a few at
// first; one that needs more is a slow one, and is run again with many.
enum { QUICK_STEPS = 1000, SLOW_STEPS = 100000, MAX_SLOW_MATCHES = 10000 };

struct sp_pattern {
    char *source;
    sp_regex *regex;           // NULL for a glob.
    atomic_uint *slow_matches; // NULL unless they are counted.
    sp_pattern_kind kind;
    char *literal; // Every match holds this text, which may be empty.
    size_t literal_length;
    bool at_start;               // Every match starts with it.
    uint64_t head, head_mask;    // What is known of the first 8 bytes of a subject that matches.
    GPtrArray *further_literals; // Every match holds these too.
    atomic_bool gave_up;
};

// Steps over the class, escape or single character at `at`.
static const char *skip_atom(const char *at) {
    if (*at == '\\')
        return at + (at[1] ? 2 : 1);
    if (*at != '[')
        return at + 1;
    at += 1 + (at[1] == '^');
    for (at += *at == ']'; *at && *at != ']';)
        at += *at == '\\' && at[1] ? 2 : 1;
    return at + (*at != '\0');
}

// Whether a regex keeps to the syntax that find_literal understands: no options, verbs or long escapes.
static bool is_plain(const char *regex) {
    for (const char *at = regex; *at; at = skip_atom(at)) {
        if (at[0] == '\\' && g_ascii_isalnum(at[1]) && !strchr("dDwWsSbB", at[1]))
            return false;
        if (at[0] == '(' && (at[1] == '*' || (at[1] == '?' && !strchr(":<=!>P", at[2]))))
            return false;
    }
    return !strstr(regex, "[:");
}

// The demangler writes these words itself, for what a mangled name spells in a letter or two.
static bool survives_mangling(const char *word, size_t length) {
    static const char invented[] =
        "std anonymous namespace operator new delete vtable vftable vbtable VTT construction typeinfo name "
        "for "
        "guard variable virtual thunk to non covariant return lambda unnamed type const volatile restrict "
        "void bool unsigned signed char16_t char32_t char8_t wchar_t short int long float double __int128 "
        "__int64 __float128 _Float16 decltype nullptr true false auto allocator basic_string basic_istream "
        "basic_ostream basic_iostream char_traits TLS init wrapper function reference temporary class struct "
        "enum union abi RTTI Type Descriptor dynamic initializer atexit destructor scalar vector deleting "
        "dtor";
    return !g_ascii_isdigit(word[0]) && !memmem(invented, sizeof invented, word, length);
}

static void add_further_literal(sp_pattern *pattern, const char *word, size_t length) {
    enum { SHORTEST = 3, MOST = 4 };
    if (length >= SHORTEST && pattern->further_literals->len < MOST)
        g_ptr_array_add(pattern->further_literals, g_strndup(word, length));
}

// Picks the best run of word characters outside all groups: the longest, but for a prefix that is long
// enough to rule most names out at a glance.
static void find_literal(sp_pattern *pattern, const char *regex) {
    const char *best = regex;
    size_t best_length = 0, best_score = 0;
    int depth = 0;
    for (const char *at = is_plain(regex) ? regex : ""; *at;) {
        size_t length = 0;
        while (g_ascii_isalnum(at[length]) || at[length] == '_')
            length++;
        if (length == 0 && *at == '|' && depth == 0) {
            best_length = 0;
            g_ptr_array_set_size(pattern->further_literals, 0);
            break;
        }
        if (length == 0) {
            depth += (*at == '(') - (*at == ')');
            at = *at == '{' ? at + 1 + strspn(at + 1, "0123456789,") : skip_atom(at);
            continue;
        }
        size_t needed = length - (at[length] && strchr("?*{", at[length]));
        bool prefix = at == regex + 1 && regex[0] == '^' && pattern->kind != SP_PATTERN_SYMBOL;
        bool usable = pattern->kind != SP_PATTERN_SYMBOL || survives_mangling(at, needed);
        size_t score = needed + (prefix && needed >= 8 ? SP_MAX_PATTERN_LENGTH : 0);
        if (depth == 0 && pattern->kind != SP_PATTERN_SYMBOL)
            add_further_literal(pattern, at, needed);
        if (depth == 0 && usable && score > best_score) {
            best = at;
            best_length = needed;
            best_score = score;
        }
        at += length;
    }
    pattern->literal = g_strndup(best, best_length);
    pattern->literal_length = best_length;
    pattern->at_start = best == regex + 1 && regex[0] == '^';
}

static uint64_t head_of(const char *text) {
    uint64_t head = 0;
    for (unsigned i = 0; i < sizeof head && text[i]; i++)
        head |= (uint64_t)(uint8_t)text[i] << 8 * i;
    return head;
}

// Reads the plain characters with which an anchored regex starts.
static void find_head(sp_pattern *pattern, const char *at) {
    for (unsigned i = 0; i < sizeof pattern->head; i++) {
        bool is_escaped = at[0] == '\\' && g_ascii_ispunct(at[1]);
        at += is_escaped;
        if ((!is_escaped && !g_ascii_isalnum(*at) && *at != '_' && *at != ' ') ||
            (at[1] && strchr("?*{", at[1])))
            return;
        pattern->head |= (uint64_t)(uint8_t)*at++ << 8 * i;
        pattern->head_mask |= (uint64_t)UINT8_MAX << 8 * i;
    }
}

static sp_pattern *new_pattern(const char *source, sp_pattern_kind kind) {
    sp_pattern *pattern = g_new0(sp_pattern, 1);
    pattern->source = g_strdup(source);
    pattern->kind = kind;
    pattern->further_literals = g_ptr_array_new_with_free_func(g_free);
    return pattern;
}

sp_pattern *sp_pattern_new(const char *regex, sp_pattern_kind kind, GError **error) {
    g_autoptr(GError) cause = NULL;
    sp_regex *compiled = sp_regex_new(regex, &cause);
    if (!compiled) {
        sp_set_error(error, "\"%s\" is not a regular expression: %s", regex, cause->message);
        return NULL;
    }
    sp_pattern *pattern = new_pattern(regex, kind);
    pattern->regex = compiled;
    find_literal(pattern, regex);
    if (kind != SP_PATTERN_SYMBOL && regex[0] == '^' &&
        pattern->literal_length > 0) // So it has no outer `|`.
        find_head(pattern, regex + 1);
    return pattern;
}

sp_pattern *sp_pattern_new_glob(const char *glob, sp_pattern_kind kind) {
    sp_pattern *pattern = new_pattern(glob, kind);
    const char *best = glob;
    size_t best_length = 0;
    for (const char *at = glob; *at;) {
        size_t length = strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_");
        if (length > best_length && (kind != SP_PATTERN_SYMBOL || survives_mangling(at, length))) {
            best = at;
            best_length = length;
        }
        if (g_str_has_prefix(at + length, "::") && survives_mangling(at, length)) // A scope.
            add_further_literal(pattern, at, length);
        at += MAX(length, 1);
    }
    pattern->literal = g_strndup(best, best_length);
    pattern->literal_length = best_length;
    return pattern;
}

void sp_pattern_free(sp_pattern *pattern) {
    if (!pattern)
        return;
    sp_regex_free(pattern->regex);
    g_free(pattern->literal);
    g_ptr_array_unref(pattern->further_literals);
    g_free(pattern->source);
    g_free(pattern);
}

void sp_pattern_count_slow_matches(sp_pattern *pattern, atomic_uint *count) {
    pattern->slow_matches = count;
}

const char *sp_pattern_source(const sp_pattern *pattern) {
    return pattern->source;
}

bool sp_pattern_has_group(const sp_pattern *pattern, const char *name) {
    return sp_regex_has_group(pattern->regex, name);
}

bool sp_pattern_check(const sp_pattern *pattern, GError **error) {
    return !pattern->gave_up ||
           sp_fail(error, "the pattern \"%s\" backtracks too much; avoid repeats inside repeats",
                   pattern->source);
}

sp_subject *sp_subject_set(sp_subject *subject, const char *text) {
    subject->text = text;
    subject->printed = 0;
    subject->head = text ? head_of(text) : 0;
    return subject;
}

void sp_subject_clear(sp_subject *subject) {
    for (sp_name_form form = 0; form < SP_NAME_FORM_COUNT; form++)
        if (subject->forms[form])
            g_string_free(subject->forms[form], true);
}

static const char *form_of(sp_subject *subject, sp_name_form form) {
    if (!subject->forms[form])
        subject->forms[form] = g_string_new(NULL);
    if (!(subject->printed & 1U << form))
        sp_name_print(subject->text, form, subject->forms[form]);
    subject->printed |= 1U << form;
    return subject->forms[form]->str;
}

static bool has_literal(const sp_pattern *pattern, const char *text, bool at_start) {
    return at_start ? strncmp(text, pattern->literal, pattern->literal_length) == 0
                    : strstr(text, pattern->literal) != NULL;
}

static bool run(sp_pattern *pattern, const char *text, sp_captures **groups) {
    if (pattern->gave_up || (pattern->at_start && !has_literal(pattern, text, true)))
        return false;
    atomic_uint *slow_matches = pattern->slow_matches;
    sp_regex_outcome result =
        sp_regex_match(pattern->regex, text, slow_matches ? QUICK_STEPS : SLOW_STEPS, groups);
    if (result == SP_REGEX_TOO_MANY_STEPS && slow_matches && ++*slow_matches <= MAX_SLOW_MATCHES)
        result = sp_regex_match(pattern->regex, text, SLOW_STEPS, groups);
    if (result == SP_REGEX_TOO_MANY_STEPS)
        pattern->gave_up = true;
    return result == SP_REGEX_MATCH;
}

static bool match(sp_pattern *pattern, sp_subject *subject, sp_captures **groups) {
    bool demangle = pattern->kind == SP_PATTERN_SYMBOL && sp_name_is_mangled(subject->text);
    if (!has_literal(pattern, subject->text, pattern->at_start && !demangle))
        return false;
    for (guint i = 0; i < pattern->further_literals->len; i++)
        if (!strstr(subject->text, pattern->further_literals->pdata[i]))
            return false;
    if (!pattern->regex && pattern->kind == SP_PATTERN_SYMBOL)
        return sp_symbol_is_named(subject->text, pattern->source);
    if (!pattern->regex)
        return sp_glob_matches(pattern->source, subject->text);
    if (pattern->kind == SP_PATTERN_TEXT)
        return run(pattern, subject->text, groups);
    if (demangle && (run(pattern, form_of(subject, SP_NAME_PLAIN), groups) ||
                     run(pattern, form_of(subject, SP_NAME_FULL), groups)))
        return true;
    return run(pattern, form_of(subject, SP_NAME_RAW), groups);
}

// Each name meets each pattern, and most differ within a few letters: too few to pay for a call.
static inline bool may_match(const sp_pattern *pattern, const sp_subject *subject) {
    return (subject->head & pattern->head_mask) == pattern->head;
}

bool sp_pattern_match(sp_pattern *pattern, sp_subject *subject, sp_captures **groups) {
    return subject->text && may_match(pattern, subject) && match(pattern, subject, groups);
}

bool sp_patterns_match(const GPtrArray *patterns, sp_subject *subject) {
    for (guint i = 0; subject->text && i < patterns->len; i++)
        if (may_match(patterns->pdata[i], subject) && match(patterns->pdata[i], subject, NULL))
            return true;
    return false;
}
