// Reads a user's CMakeCache.txt for size options that have no effect, of which CMake says little or nothing.
#include "frameworks/onnxruntime/route.h"

#include <string.h>

#define PREFIX "onnxruntime_"

typedef struct {
    char *name; // In full.
    bool is_on;
    bool is_declared; // By the project. One that only the command line set has the type UNINITIALIZED.
} option;

static void free_option(void *entry) {
    g_free(((option *)entry)->name);
    g_free(entry);
}

static const char *short_name(const option *entry) {
    return entry->name + (g_ascii_strncasecmp(entry->name, PREFIX, strlen(PREFIX)) == 0 ? strlen(PREFIX) : 0);
}

static bool cmake_is_true(const char *value) {
    static const char *const false_values[] = {"",  "0",      "OFF",      "NO", "FALSE",
                                               "N", "IGNORE", "NOTFOUND", NULL};
    g_autofree char *upper = g_ascii_strup(value, -1);
    return !g_strv_contains(false_values, upper) && !g_str_has_suffix(upper, "-NOTFOUND");
}

// A line is NAME:TYPE=VALUE, or a comment. Keeps the project's options, and changes the line.
static void read_line(GPtrArray *options, char *line) {
    char *value = strchr(line, '=');
    if (!value)
        return;
    *value++ = '\0';
    char *type = strchr(line, ':');
    if (type)
        *type++ = '\0';
    g_strstrip(line);
    if (!sp_is_plain_name(line) ||
        (g_ascii_strncasecmp(line, PREFIX, strlen(PREFIX)) != 0 && !g_str_has_suffix(line, "_MINIMAL_BUILD")))
        return;
    option *entry = g_new(option, 1);
    *entry = (option){.name = g_strdup(line),
                      .is_on = cmake_is_true(g_strstrip(value)),
                      .is_declared = !type || g_ascii_strcasecmp(g_strstrip(type), "UNINITIALIZED") != 0};
    g_ptr_array_add(options, entry);
}

// The option if it is on, else NULL.
static const option *find_on(const GPtrArray *options, const char *name) {
    for (unsigned i = options->len; i-- > 0;) {
        const option *entry = options->pdata[i];
        if (g_str_equal(short_name(entry), name))
            return entry->is_on ? entry : NULL;
    }
    return NULL;
}

static bool all_are(const GPtrArray *options, const cJSON *names, bool on) {
    const cJSON *name;
    cJSON_ArrayForEach(name, names) {
        if ((find_on(options, name->valuestring) != NULL) != on)
            return false;
    }
    return true;
}

static void report(GPtrArray *findings, const option *entry, const cJSON *rule) {
    g_ptr_array_add(findings, g_strdup_printf("%s %s", entry->name, sp_data_string(rule, "says")));
}

static void check_undeclared(GPtrArray *findings, const cJSON *table, const option *entry) {
    g_autofree char *name = g_ascii_strup(short_name(entry), -1);
    const cJSON *rule;
    cJSON_ArrayForEach(rule, cJSON_GetObjectItem(table, "undeclared_options")) {
        if (sp_data_matches(cJSON_GetObjectItem(rule, "names"), name) &&
            !sp_data_contains(cJSON_GetObjectItem(rule, "except"), name)) {
            report(findings, entry, rule);
            return;
        }
    }
}

GPtrArray *sp_ort_find_idle_options(const cJSON *table, const char *cache, GError **error) {
    g_autoptr(GPtrArray) options = g_ptr_array_new_with_free_func(free_option);
    g_autofree char *text = g_strdup(cache);
    char *rest;
    for (char *line = strtok_r(text, "\r\n", &rest); line; line = strtok_r(NULL, "\r\n", &rest))
        read_line(options, line);
    if (options->len == 0) {
        sp_set_error(error, "has no " PREFIX " options; is it the CMakeCache.txt of an ONNX Runtime build?");
        return NULL;
    }
    GPtrArray *findings = g_ptr_array_new_with_free_func(g_free);
    const cJSON *rule;
    cJSON_ArrayForEach(rule, cJSON_GetObjectItem(table, "idle_options")) {
        const cJSON *on = cJSON_GetObjectItem(rule, "on");
        if (all_are(options, on, true) && all_are(options, cJSON_GetObjectItem(rule, "off"), false))
            report(findings, find_on(options, on->child->valuestring), rule);
    }
    for (unsigned i = 0; i < options->len; i++) {
        const option *entry = options->pdata[i];
        if (entry->is_on && !entry->is_declared)
            check_undeclared(findings, table, entry);
    }
    return findings;
}
