#include "support/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

struct sp_regex {
    pcre2_code *code;
};

struct sp_captures {
    pcre2_match_data *data;
};

sp_regex *sp_regex_new(const char *source, GError **error) {
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    pcre2_set_newline(context, PCRE2_NEWLINE_ANY);
    int fault = 0;
    size_t offset = 0;
    sp_regex regex = {.code =
                          pcre2_compile((PCRE2_SPTR)source, PCRE2_ZERO_TERMINATED,
                                        PCRE2_DOTALL | PCRE2_DUPNAMES | PCRE2_UCP, &fault, &offset, context)};
    pcre2_compile_context_free(context);
    if (!regex.code) {
        PCRE2_UCHAR cause[256];
        pcre2_get_error_message(fault, cause, sizeof cause);
        sp_set_error(error, "%s", (const char *)cause);
        return NULL;
    }
    pcre2_jit_compile(regex.code, PCRE2_JIT_COMPLETE);
    return g_memdup2(&regex, sizeof regex);
}

void sp_regex_free(sp_regex *regex) {
    if (regex)
        pcre2_code_free(regex->code);
    g_free(regex);
}

bool sp_regex_has_group(const sp_regex *regex, const char *name) {
    return pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)name) != PCRE2_ERROR_NOSUBSTRING;
}

sp_regex_outcome sp_regex_match(const sp_regex *regex, const char *text, unsigned steps,
                                sp_captures **captures) {
    pcre2_match_context *limits = pcre2_match_context_create(NULL);
    pcre2_set_match_limit(limits, steps);
    pcre2_match_data *data = pcre2_match_data_create_from_pattern(regex->code, NULL);
    int result = pcre2_match(regex->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0, data, limits);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT) // The interpreter uses the heap.
        result =
            pcre2_match(regex->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, PCRE2_NO_JIT, data, limits);
    pcre2_match_context_free(limits);
    if (result >= 0 && captures)
        *captures = g_memdup2(&(sp_captures){.data = data}, sizeof **captures);
    else
        pcre2_match_data_free(data);
    if (result >= 0)
        return SP_REGEX_MATCH;
    return result == PCRE2_ERROR_NOMATCH ? SP_REGEX_NO_MATCH : SP_REGEX_TOO_MANY_STEPS;
}

void sp_captures_free(sp_captures *captures) {
    if (captures)
        pcre2_match_data_free(captures->data);
    g_free(captures);
}

char *sp_captures_get(const sp_captures *captures, const char *name) {
    size_t length = 0;
    if (pcre2_substring_length_byname(captures->data, (PCRE2_SPTR)name, &length) != 0 || length == 0)
        return NULL;
    size_t size = length + 1;
    char *copy = g_malloc(size);
    pcre2_substring_copy_byname(captures->data, (PCRE2_SPTR)name, (PCRE2_UCHAR *)copy, &size);
    return copy;
}
