// Lets a test spell a small model out, and read the result as one line.
#pragma once
#include "frameworks/list.h"
#include "reducer/plan/models/model.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static inline void append_varint(GString *bytes, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(bytes, (char)(value | 0x80));
    g_string_append_c(bytes, (char)value);
}

// Encodes fields written as NUMBER=INTEGER, NUMBER'text' and NUMBER{fields}, up to the closing brace.
static inline GString *encode_fields(const char **text) {
    GString *bytes = g_string_new(NULL);
    while (*(*text += strspn(*text, " ")) && **text != '}') {
        char *at;
        uint64_t number = g_ascii_strtoull(*text, &at, 10);
        char kind = *at++;
        append_varint(bytes, number << 3 | (kind == '=' ? 0 : 2));
        if (kind == '=') {
            append_varint(bytes, g_ascii_strtoull(at, &at, 10));
            *text = at;
            continue;
        }
        *text = kind == '{' ? at : strchr(at, '\'');
        g_autoptr(GString) payload = kind == '{' ? encode_fields(text) : g_string_new_len(at, *text - at);
        ++*text;
        append_varint(bytes, payload->len);
        g_string_append_len(bytes, payload->str, (gssize)payload->len);
    }
    return bytes;
}

static inline sp_model *parse_protobuf(const char *text, GError **error) {
    g_autoptr(GString) bytes = encode_fields(&text);
    return sp_model_parse(sp_list_formats(), "model", (const uint8_t *)bytes->str, bytes->len, error);
}

static inline sp_model *parse_text(const char *text, GError **error) {
    return sp_model_parse(sp_list_formats(), "model", (const uint8_t *)text, strlen(text), error);
}

static inline void append_types(GString *line, sp_type_set types) {
    const char *separator = "";
    for (sp_type type = 0; type < SP_MAX_TYPES; type++)
        if (types & SP_TYPE_BIT(type)) {
            g_string_append_printf(line, "%s%s", separator, type ? sp_type_name(type) : "?");
            separator = "|";
        }
}

// Takes the model, and compares it with "Op-OPSET>OUTPUT_TYPE,... ...".
static inline void assert_uses(sp_model *taken, const char *expected) {
    g_autoptr(sp_model) model = taken;
    assert_non_null(model);
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; model && i < model->uses->len; i++) {
        const sp_use *use = model->uses->pdata[i];
        g_string_append_printf(line, i ? " %s" : "%s", use->op);
        if (use->version)
            g_string_append_printf(line, "-%d", use->version);
        for (size_t j = 0; j < use->output_count; j++)
            append_types(g_string_append_c(line, j ? ',' : '>'), sp_use_output_types(use, j));
    }
    assert_string_equal(line->str, expected);
}

static inline void assert_refused(sp_model *(*parse)(const char *, GError **), const char *text,
                                  const char *cause) {
    g_autoptr(GError) error = NULL;
    assert_null(parse(text, &error));
    if (!strstr(error->message, cause))
        fail_msg("'%s' is not in '%s'", cause, error->message);
}
