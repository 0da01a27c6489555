#include "analyzer/formats/saved/fields.h"

#include "analyzer/formats/saved/schema.h"

typedef enum { FLAG, NUMBER_32, NUMBER_64, NAME, TEXT, TEXT_SET } field_type;

typedef struct {
    const char *key;
    size_t offset;
    const char *const *names; // For a NAME, which is an enum: what each value is called.
    unsigned name_count;
    field_type type;
} field;

#define FIELD(name, member, field_type)                                                                      \
    .key = (name), .offset = offsetof(sp_binary, member), .type = (field_type)
#define NAMES(list) .names = (list), .name_count = G_N_ELEMENTS(list)

static const field fields[] = {
    {FIELD("format", format, NAME), NAMES(sp_binary_format_names)},
    {FIELD("type", type, NAME), NAMES(sp_binary_type_names)},
    {FIELD("cpu", cpu, TEXT)},
    {FIELD("float_abi", float_abi, TEXT)},
    {FIELD("platform", platform, NAME), NAMES(sp_platform_names)},
    {FIELD("simulator", for_simulator, FLAG)},
    {FIELD("catalyst", for_catalyst, FLAG)},
    {FIELD("minimum_major", minimum_version.major, NUMBER_32)},
    {FIELD("minimum_minor", minimum_version.minor, NUMBER_32)},
    {FIELD("build_id", build_id, TEXT)},
    {FIELD("stripped", stripped, FLAG)},
    {FIELD("has_download", has_download, FLAG)},
    {FIELD("references", traced, NAME), NAMES(sp_traced_names)},
    {FIELD("undecoded_bytes", undecoded_bytes, NUMBER_64)},
    {FIELD("warnings", warnings, TEXT_SET)},
    {FIELD("producers", producers, TEXT_SET)},
    {FIELD("build_folders", build_folders, TEXT_SET)},
    {FIELD("needs", needs, TEXT_SET)},
    {FIELD("page_size", page_size, NUMBER_64)},
    {FIELD("relative_relocation_bytes", relative_relocation_bytes, NUMBER_64)},
    {FIELD("glibc_release", glibc_release, NUMBER_32)},
    {FIELD("timestamp", timestamp, NUMBER_32)},
    {FIELD("strippable_bytes", strippable_bytes, NUMBER_64)},
    {FIELD("ir_bytes", ir_bytes, NUMBER_64)},
    {FIELD("only_ir", only_ir, NAME), NAMES(sp_only_ir_names)},
    {FIELD("shared_sections", shared_sections, FLAG)},
    {FIELD("has_debug_types", has_debug_types, FLAG)},
    {FIELD("needs_type_server", needs_type_server, FLAG)},
};

static const field file_fields[] = {
    {.key = "in_package", .offset = offsetof(sp_part_file, in_package), .type = FLAG},
    {.key = "opaque", .offset = offsetof(sp_part_file, is_opaque), .type = FLAG},
    {.key = "damage", .offset = offsetof(sp_part_file, damage), .type = TEXT},
    {.key = "stored_bytes", .offset = offsetof(sp_part_file, stored_bytes), .type = NUMBER_64},
    {.key = "apk_offset", .offset = offsetof(sp_part_file, apk_offset), .type = NUMBER_64},
    {.key = "crc32", .offset = offsetof(sp_part_file, checksum), .type = NUMBER_32},
};

// ---- Writing

cJSON *sp_text_to_json(const char *text) {
    if (!text)
        return cJSON_CreateNull();
    if (g_utf8_validate(text, -1, NULL))
        return cJSON_CreateStringReference(text);
    g_autofree char *encoded = g_base64_encode((const guchar *)text, strlen(text));
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "base64", encoded);
    return object;
}

static cJSON *texts_to_json(char *const *texts, unsigned count) {
    cJSON *array = cJSON_CreateArray();
    for (unsigned i = 0; i < count; i++)
        cJSON_AddItemToArray(array, sp_text_to_json(texts[i]));
    return array;
}

static cJSON *number_to_json(uint64_t number) {
    return number ? cJSON_CreateNumber((double)MIN(number, SP_REPORT_MOST_BYTES)) : NULL;
}

// NULL if the field is empty.
static cJSON *field_to_json(const field *which, const void *value) {
    switch (which->type) {
    case FLAG:
        return *(const bool *)value ? cJSON_CreateTrue() : NULL;
    case NUMBER_32:
        return number_to_json(*(const uint32_t *)value);
    case NUMBER_64:
        return number_to_json(*(const uint64_t *)value);
    case NAME:
        value = &which->names[*(const unsigned *)value];
        G_GNUC_FALLTHROUGH;
    case TEXT:
        return *(char *const *)value ? sp_text_to_json(*(char *const *)value) : NULL;
    case TEXT_SET:
        break;
    }
    const sp_text_set *set = value;
    return set->count ? texts_to_json(set->texts, set->count) : NULL;
}

static cJSON *versions_to_json(const GArray *versions) {
    cJSON *array = cJSON_CreateArray();
    for (guint i = 0; i < versions->len; i++) {
        const sp_symbol_version *version = &g_array_index(versions, sp_symbol_version, i);
        cJSON *object = cJSON_CreateObject();
        cJSON_AddItemToObject(object, "name", sp_text_to_json(version->name));
        cJSON_AddItemToObject(object, "exports",
                              texts_to_json(version->exports, g_strv_length(version->exports)));
        cJSON_AddItemToArray(array, object);
    }
    return array;
}

cJSON *sp_binary_to_json(const sp_binary *binary) {
    cJSON *object = cJSON_CreateObject();
    for (const field *which = fields; which < fields + G_N_ELEMENTS(fields); which++) {
        cJSON *value = field_to_json(which, (const char *)binary + which->offset);
        if (value)
            cJSON_AddItemToObject(object, which->key, value);
    }
    if (binary->symbol_versions->len > 0)
        cJSON_AddItemToObject(object, "symbol_versions", versions_to_json(binary->symbol_versions));
    return object;
}

void sp_part_file_to_json(const sp_part_file *file, cJSON *heading) {
    for (const field *which = file_fields; which < file_fields + G_N_ELEMENTS(file_fields); which++) {
        cJSON *value = field_to_json(which, (const char *)file + which->offset);
        if (value)
            cJSON_AddItemToObject(heading, which->key, value);
    }
}

// ---- Reading

char *sp_text_from_json(const cJSON *json) {
    if (!cJSON_IsObject(json))
        return g_strdup(cJSON_GetStringValue(json));
    const char *encoded = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(json, "base64"));
    gsize length = 0;
    g_autofree char *bytes = encoded ? (char *)g_base64_decode(encoded, &length) : NULL;
    return g_strndup(bytes, length);
}

static GStrv texts_from_json(const cJSON *array) {
    g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
    const cJSON *element = NULL;
    cJSON_ArrayForEach(element, array) {
        g_autofree char *text = sp_text_from_json(element);
        if (text)
            g_strv_builder_add(texts, text);
    }
    return g_strv_builder_end(texts);
}

static uint64_t number_from_json(const cJSON *json, uint64_t most) {
    double number = cJSON_GetNumberValue(json);
    return number > 0 ? (uint64_t)MIN(number, (double)most) : 0;
}

static void field_from_json(const field *which, const cJSON *json, void *value) {
    g_autofree char *text = sp_text_from_json(json);
    g_auto(GStrv) texts = texts_from_json(json);
    switch (which->type) {
    case FLAG:
        *(bool *)value = cJSON_IsTrue(json);
        break;
    case NUMBER_32:
        *(uint32_t *)value = (uint32_t)number_from_json(json, UINT32_MAX);
        break;
    case NUMBER_64:
        *(uint64_t *)value = number_from_json(json, SP_REPORT_MOST_BYTES);
        break;
    case NAME:
        for (unsigned i = 0; text && i < which->name_count; i++)
            if (g_strcmp0(which->names[i], text) == 0)
                *(unsigned *)value = i;
        break;
    case TEXT:
        sp_binary_set_once(value, text);
        break;
    case TEXT_SET:
        for (char **each = texts; *each; each++)
            sp_text_set_add(value, *each);
        break;
    }
}

void sp_binary_from_json(const cJSON *json, sp_binary *binary) {
    for (const field *which = fields; which < fields + G_N_ELEMENTS(fields); which++)
        field_from_json(which, cJSON_GetObjectItemCaseSensitive(json, which->key),
                        (char *)binary + which->offset);
    const cJSON *versions = cJSON_GetObjectItemCaseSensitive(json, "symbol_versions"), *version = NULL;
    cJSON_ArrayForEach(version, versions) {
        g_autofree char *name = sp_text_from_json(cJSON_GetObjectItemCaseSensitive(version, "name"));
        if (name)
            sp_binary_add_symbol_version(
                binary, name, texts_from_json(cJSON_GetObjectItemCaseSensitive(version, "exports")));
    }
}

void sp_part_file_from_json(const cJSON *heading, sp_part_file *file) {
    for (const field *which = file_fields; which < file_fields + G_N_ELEMENTS(file_fields); which++)
        field_from_json(which, cJSON_GetObjectItemCaseSensitive(heading, which->key),
                        (char *)file + which->offset);
}
