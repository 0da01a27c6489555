// Tells a model's format from its content, and hands it to that format's reader.
#include "reducer/plan/models/builder.h"
#include "support/file.h"

#include <string.h>

static const sp_lookalike common_lookalikes[] = {
    {.magic = "version https://git-lfs", .cause = "is a Git LFS pointer, not the model; run git lfs pull"},
    {.magic = "\177ELF", .cause = "is a binary, not a model"},
    {.magic = "!<arch>\n", .cause = "is a static library, not a model"},
    {0},
};

// Why the file cannot be read, if it is one of these; else NULL.
static const char *find_cause(const sp_lookalike *rows, const uint8_t *data, size_t size) {
    for (const sp_lookalike *row = rows; row && (row->magic || row->extension); row++)
        if (row->magic && size >= row->magic_offset + strlen(row->magic) &&
            memcmp(data + row->magic_offset, row->magic, strlen(row->magic)) == 0)
            return row->cause;
    return NULL;
}

static bool refuse_lookalikes(const sp_model_format *const *formats, const char *path, const uint8_t *data,
                              size_t size, GError **error) {
    const char *cause = size ? find_cause(common_lookalikes, data, size) : "is empty";
    for (; *formats && !cause; formats++)
        cause = find_cause((*formats)->lookalikes, data, size);
    return !cause || sp_fail(error, "%s: %s", path, cause);
}

static const sp_model_format *detect(const sp_model_format *const *formats, bool is_text, const uint8_t *data,
                                     size_t size) {
    for (sp_detection turn = SP_BY_MAGIC; turn <= SP_BY_DEFAULT; turn++)
        for (size_t i = 0; formats[i]; i++) {
            const sp_model_format *format = formats[i];
            if (format->detect && format->detection == turn && format->is_text == is_text &&
                format->detect(data, size))
                return format;
        }
    return NULL;
}

static sp_model *read_as(const sp_model_format *format, const char *path, const uint8_t *data, size_t size,
                         GError **error) {
    sp_builder builder = sp_builder_begin(path, format, data, size);
    format->read(&builder);
    sp_model *model = sp_builder_finish(&builder, error);
    if (!model && error && !format->is_list && (!format->is_meant || format->is_meant(data, size)))
        (*error)->code = SP_ERROR_DAMAGED_MODEL;
    return model;
}

sp_model *sp_model_parse(const sp_model_format *const *formats, const char *path, const uint8_t *data,
                         size_t size, GError **error) {
    if (!refuse_lookalikes(formats, path, data, size, error))
        return NULL;
    const sp_model_format *format = detect(formats, false, data, size);
    if (format)
        return read_as(format, path, data, size, error);

    g_autoptr(GError) cause = NULL;
    g_autofree char *text = sp_text_decode(data, size, &cause);
    format = text ? detect(formats, true, (const uint8_t *)text, strlen(text)) : NULL;
    if (format)
        return read_as(format, path, (const uint8_t *)text, strlen(text), error);
    g_autofree char *extensions = sp_model_formats_list_extensions(formats);
    sp_set_error(error, "%s: is no %s, and as a list of ops it %s", path, extensions,
                 cause ? cause->message : "is of no known form");
    return NULL;
}

sp_model *sp_model_parse_files(const sp_model_format *format, const char *path, const char *const *texts,
                               GError **error) {
    sp_builder builder = sp_builder_begin(path, format, NULL, 0);
    builder.texts = texts;
    format->read(&builder);
    return sp_builder_finish(&builder, error);
}
