#include "support/json.h"

#include "support/spelling.h"

cJSON *sp_json_parse(const char *text, GError **error) {
    const char *stop = text;
    cJSON *value = cJSON_ParseWithOpts(text, &stop, true);
    if (value)
        return value;
    const char *cause = sp_json_find_fault(text, &stop);
    unsigned line = 1, column = 1;
    for (const char *at = text; at < stop && *at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xc0) != 0x80);
    }
    sp_set_error(error, "line %u, column %u: %s", line, column, cause);
    return NULL;
}

bool sp_json_check_keys(const cJSON *object, const char *const *known, GError **error) {
    if (!cJSON_IsObject(object))
        return sp_fail(error, "expected an object, {...}");
    const cJSON *member = NULL;
    cJSON_ArrayForEach(member, object) {
        if (!g_strv_contains(known, member->string)) {
            g_autofree char *hint = sp_spelling_hint(member->string, known);
            return sp_fail(error, "unknown key \"%s\"%s", member->string, hint);
        }
        if (cJSON_GetObjectItemCaseSensitive(object, member->string) != member)
            return sp_fail(error, "the key \"%s\" is given twice", member->string);
    }
    return true;
}
