#include "analyzer/profile/rules/type_names.h"

enum { MAX_SPELLING = 48 };

typedef struct {
    const char *spelling;
    sp_type type;
} spelling;

static const spelling common[] = {
    {"float", SP_TYPE_FLOAT32},
    {"f32", SP_TYPE_FLOAT32},
    {"fp32", SP_TYPE_FLOAT32},
    {"double", SP_TYPE_FLOAT64},
    {"f64", SP_TYPE_FLOAT64},
    {"fp64", SP_TYPE_FLOAT64},
    {"half", SP_TYPE_FLOAT16},
    {"f16", SP_TYPE_FLOAT16},
    {"fp16", SP_TYPE_FLOAT16},
    {"bf16", SP_TYPE_BFLOAT16},
    {"i8", SP_TYPE_INT8},
    {"s8", SP_TYPE_INT8},
    {"i16", SP_TYPE_INT16},
    {"s16", SP_TYPE_INT16},
    {"i32", SP_TYPE_INT32},
    {"s32", SP_TYPE_INT32},
    {"i64", SP_TYPE_INT64},
    {"s64", SP_TYPE_INT64},
    {"u8", SP_TYPE_UINT8},
    {"u16", SP_TYPE_UINT16},
    {"u32", SP_TYPE_UINT32},
    {"u64", SP_TYPE_UINT64},
    {"int", SP_TYPE_INT32},
    {"unsigned int", SP_TYPE_UINT32},
    {"signed char", SP_TYPE_INT8},
    {"unsigned char", SP_TYPE_UINT8},
    {"short", SP_TYPE_INT16},
    {"unsigned short", SP_TYPE_UINT16},
    {"long long", SP_TYPE_INT64},
    {"unsigned long long", SP_TYPE_UINT64},
    {"__int64", SP_TYPE_INT64},
    {"unsigned __int64", SP_TYPE_UINT64},
    {"_Float16", SP_TYPE_FLOAT16},
    {"__bf16", SP_TYPE_BFLOAT16},
    {"basic_string", SP_TYPE_STRING},
};

static sp_type type_spelled(const sp_rules *rules, const char *text, size_t length) {
    char word[MAX_SPELLING];
    if (length == 0 || length >= sizeof word)
        return SP_TYPE_UNKNOWN;
    memcpy(word, text, length);
    word[length] = '\0';
    sp_type type = GPOINTER_TO_UINT(g_hash_table_lookup(rules->types, word));
    for (size_t i = 0; !type && i < G_N_ELEMENTS(common); i++)
        if (common[i].spelling[0] == word[0] && strcmp(common[i].spelling, word) == 0)
            type = common[i].type;
    if (length > 2 && g_str_has_suffix(word, "_t"))
        word[length - 2] = '\0';
    return type ? type : sp_type_from_name(word);
}

sp_type sp_types_in_suffix(const sp_rules *rules, const char *suffix, sp_type_set *all) {
    sp_type first = SP_TYPE_UNKNOWN;
    *all = 0;
    for (const char *at = suffix; *at; at += *at == '_') {
        // Spellings hold underscores too, so the longest run of words that is one wins.
        size_t length = strnlen(at, MAX_SPELLING);
        sp_type type = SP_TYPE_UNKNOWN;
        while (length > 0 &&
               !((!at[length] || at[length] == '_') && (type = type_spelled(rules, at, length))))
            length--;
        first = first ? first : type;
        *all |= type ? SP_TYPE_BIT(type) : 0;
        at += type ? length : strcspn(at, "_");
    }
    return first;
}

typedef struct {
    const sp_rules *rules;
    bool long_is_64;
    bool counts_with_integers; // A template has been entered whose integers are surely indices.
    sp_named_type found;
} search;

static bool is_word(const char *text, size_t length, const char *word) {
    return strlen(word) == length && memcmp(text, word, length) == 0;
}

// A vector of `long` is more likely a shape than an int64 tensor. Eigen's matrices hold elements, but
// most of its templates take an index type too, and some take no other.
static bool holds_elements(void *context, const char *name, size_t length) {
    search *job = context;
    const GPtrArray *containers = job->rules->containers;
    job->counts_with_integers |= is_word(name, length, "Eigen");
    for (guint i = 0; i < containers->len; i++)
        if (is_word(name, length, containers->pdata[i]))
            return false;
    return !is_word(name, length, "std") && !is_word(name, length, "__gnu_cxx");
}

static bool may_be_index(const char *text, size_t length) {
    static const char *const spellings[] = {"int", "long", "unsigned long", "__int64", "unsigned __int64"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
        if (is_word(text, length, spellings[i]))
            return true;
    return false;
}

static sp_type type_of_argument(const search *job, const char *text, size_t length) {
    if (is_word(text, length, "long"))
        return job->long_is_64 ? SP_TYPE_INT64 : SP_TYPE_INT32;
    if (is_word(text, length, "unsigned long"))
        return job->long_is_64 ? SP_TYPE_UINT64 : SP_TYPE_UINT32;
    return type_spelled(job->rules, text, length);
}

static bool take_argument(void *context, const char *text, size_t length) {
    search *job = context;
    sp_type type = type_of_argument(job, text, length);
    if (may_be_index(text, length)) {
        if (!job->found.first && !job->counts_with_integers)
            job->found.first = type;
        return false;
    }
    if (job->found.first)
        job->found.other = type;
    else
        job->found.first = type;
    return type != SP_TYPE_UNKNOWN;
}

// In "to_string" or "parse_int", the word is no element type. One with a width in it, as in "gemm_f32_avx",
// is.
static sp_type type_in_words(const sp_rules *rules, const char *name, size_t length) {
    for (size_t start = 0, end = 0; start < length; start = end + 1) {
        bool has_width = false;
        for (end = start; end < length && name[end] != '_'; end++)
            has_width |= g_ascii_isdigit(name[end]);
        size_t size = end - start;
        bool last_float = start > 0 && end == length &&
                          (is_word(name + start, size, "float") || is_word(name + start, size, "double"));
        sp_type type = has_width || last_float ? type_spelled(rules, name + start, size) : SP_TYPE_UNKNOWN;
        if (type)
            return type;
    }
    return SP_TYPE_UNKNOWN;
}

sp_named_type sp_type_in_name(const sp_rules *rules, const char *name, bool long_is_64) {
    if (!sp_name_is_mangled(name))
        return (sp_named_type){.first = type_in_words(rules, name, sp_name_base_length(name))};
    search job = {.rules = rules, .long_is_64 = long_is_64};
    g_autoptr(GString) own = g_string_new(NULL);
    sp_argument_visitor visitor = {.enter = holds_elements, .visit = take_argument, .context = &job};
    sp_name_visit_arguments(name, &visitor, own);
    if (!job.found.first)
        job.found.first = type_in_words(rules, own->str, own->len);
    return job.found;
}
