#include "reducer/plan/data.h"

#include "support/embedded.h"
#include "support/glob.h"

extern const sp_embedded sp_target_data[];

const char *sp_data_text(const char *name) {
    const sp_embedded *file = sp_embedded_find(sp_target_data, name);
    if (!file)
        g_error("%s is not built in", name);
    return file->text;
}

bool sp_data_exists(const char *name) {
    return sp_embedded_find(sp_target_data, name) != NULL;
}

cJSON *sp_data_table(const char *name) {
    GError *error = NULL;
    cJSON *table = sp_json_parse(sp_data_text(name), &error);
    if (!table)
        g_error("%s: %s", name, error->message);
    return table;
}

const cJSON *sp_data_resolve(const cJSON *table, const cJSON *value) {
    if (!cJSON_IsString(value) || value->valuestring[0] != '$')
        return value;
    const cJSON *set = cJSON_GetObjectItem(cJSON_GetObjectItem(table, "sets"), value->valuestring + 1);
    if (!set)
        g_error("the table has no set %s", value->valuestring);
    return set;
}

const cJSON *sp_data_get(const cJSON *table, const cJSON *row, const char *key) {
    return sp_data_resolve(table, cJSON_GetObjectItemCaseSensitive(row, key));
}

const char *sp_data_string(const cJSON *row, const char *key) {
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(row, key));
}

int sp_data_number(const cJSON *row, const char *key) {
    const cJSON *number = cJSON_GetObjectItemCaseSensitive(row, key);
    return number ? number->valueint : 0;
}

bool sp_data_contains(const cJSON *strings, const char *text) {
    const cJSON *string;
    cJSON_ArrayForEach(string, strings) {
        if (strcmp(string->valuestring, text) == 0)
            return true;
    }
    return false;
}

bool sp_data_matches(const cJSON *globs, const char *text) {
    const cJSON *glob;
    cJSON_ArrayForEach(glob, globs) {
        if (sp_glob_matches(glob->valuestring, text))
            return true;
    }
    return false;
}

sp_type_set sp_data_types(const cJSON *names) {
    sp_type_set types = 0;
    const cJSON *name;
    cJSON_ArrayForEach(name, names) {
        types |= SP_TYPE_BIT(sp_type_from_name(name->valuestring));
    }
    return types;
}

static gboolean append_value(const GMatchInfo *match, GString *out, void *values) {
    g_autofree char *key = g_match_info_fetch(match, 1);
    for (const char *const *pair = values; *pair; pair += 2)
        if (strcmp(pair[0], key) == 0)
            g_string_append(out, pair[1]);
    return FALSE;
}

void sp_data_fill(GString *out, const char *name, const char *const *values) {
    g_autoptr(GRegex) key = g_regex_new("@([A-Z_]+)@", 0, 0, NULL);
    g_autofree char *text =
        g_regex_replace_eval(key, sp_data_text(name), -1, 0, 0, append_value, (void *)values, NULL);
    g_string_append(out, text);
}

bool sp_is_plain_name(const char *name) {
    for (const char *c = name; *c; c++)
        if (!g_ascii_isalnum(*c) && !strchr("_.:", *c))
            return false;
    return (g_ascii_isalpha(*name) || *name == '_') && !g_str_has_suffix(name, ":");
}
