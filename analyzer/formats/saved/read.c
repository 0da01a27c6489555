#include "analyzer/formats/saved/report.h"

#include "analyzer/formats/saved/fields.h"
#include "analyzer/formats/saved/lines.h"
#include "analyzer/formats/saved/schema.h"

enum { MAX_PARTS = 1 << 22 };

bool sp_report_recognize(const uint8_t *data, uint64_t size) {
    static const char key[] = "\"" SP_REPORT_KEY "\"";
    return size > 0 && memmem(data, MIN(size, SP_REPORT_KEY_WITHIN), key, sizeof key - 1);
}

static GArray *split_lines(const char *text, size_t size) {
    GArray *lines = g_array_new(false, false, sizeof(sp_text_line));
    unsigned number = 0;
    for (const char *end = text + size, *next; text < end; text = next + (next < end)) {
        next = memchr(text, '\n', (size_t)(end - text));
        next = next ? next : end;
        sp_text_line line = {.text = text, .length = (size_t)(next - text), .number = ++number};
        while (line.length > 0 && g_ascii_isspace(text[line.length - 1]))
            line.length--;
        if (line.length > 0)
            g_array_append_val(lines, line);
    }
    return lines;
}

static bool read_part(sp_line_reader *lines, sp_parts *parts, GError **error) {
    if (lines->next == lines->end)
        return sp_fail(error, "part %u is missing", parts->len + 1);
    const sp_text_line *line = lines->next++;
    g_autoptr(cJSON) heading = sp_line_parse(line);
    g_autofree char *path = sp_text_from_json(cJSON_GetObjectItemCaseSensitive(heading, "part"));
    if (!path)
        return sp_fail(error, "line %u should start a part", line->number);
    sp_facts *facts = sp_tables_read(heading, lines, error);
    if (!facts)
        return false;
    const cJSON *binary = cJSON_GetObjectItemCaseSensitive(heading, "binary");
    sp_binary_from_json(binary, &facts->binary);
    sp_parts_add(parts, &(sp_part_file){.path = *path ? path : NULL}, binary != NULL, facts);
    sp_part_file_from_json(heading, &sp_parts_at(parts, parts->len - 1)->file);
    return true;
}

static sp_parts *read_parts(const cJSON *header, sp_line_reader *lines, GError **error) {
    g_autoptr(sp_parts) parts = sp_parts_new();
    double count = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(header, "parts"));
    if (!(count >= 1 && count <= MAX_PARTS)) {
        sp_set_error(error, "its first line has a bad count of parts");
        return NULL;
    }
    bool has_subject = false;
    sp_sizes total = {0};
    for (unsigned i = 0; i < count; i++) {
        if (!read_part(lines, parts, error))
            return NULL;
        has_subject |= sp_parts_at(parts, i)->is_binary || sp_parts_at(parts, i)->file.is_opaque;
        total = sp_sizes_plus(total, sp_facts_total(sp_parts_at(parts, i)->facts));
        if ((total.file | total.ship | total.vm) >= (int64_t)SP_REPORT_MOST_BYTES)
            break;
    }
    if (!has_subject)
        sp_set_error(error, "it holds no binary");
    else if (parts->len != count || !sp_heading_has_sizes(header, total))
        sp_set_error(error, "its parts do not add up to the sizes on its first line");
    else
        return g_steal_pointer(&parts);
    return NULL;
}

static bool check_frame(const GArray *lines, const cJSON *header, double version, GError **error) {
    g_autoptr(cJSON) last = sp_line_parse(&g_array_index(lines, sp_text_line, lines->len - 1));
    if (version > SP_REPORT_VERSION)
        return sp_fail(
            error,
            "is a saved report of format %g, which is newer than this sizeprof reads (%d); upgrade sizeprof",
            version, SP_REPORT_VERSION);
    if (!header && lines->len > 1)
        return sp_fail(error,
                       "is a saved report whose first line is not one JSON object; was it reformatted?");
    if (lines->len < 2 || !cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(last, "end")))
        return sp_fail(error, "is a saved report without its last line; was it cut short?");
    return version == 1 || version == SP_REPORT_VERSION ||
           sp_fail(error, "is a saved report without a valid format number");
}

sp_parts *sp_report_read(const uint8_t *data, uint64_t size, GError **error) {
    g_autoptr(GArray) lines = split_lines((const char *)data, size);
    const sp_text_line *first = &g_array_index(lines, sp_text_line, 0);
    g_autoptr(cJSON) header = sp_line_parse(first);
    double version = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(header, SP_REPORT_KEY));
    if (!check_frame(lines, header, version, error))
        return NULL;
    sp_line_reader rest = {.next = first + 1, .end = first + lines->len - 1};
    sp_parts *parts =
        version == 1 ? sp_format_1_read(header, &rest, error) : read_parts(header, &rest, error);
    if (!parts)
        g_prefix_error(error, "is a damaged saved report: ");
    return parts;
}
