#include "analyzer/debug/dwarf/findings.h"

#include <stdlib.h>

enum { MAX_RESULT_BYTES = 256 << 20 };

// Followed by its text and a NUL.
typedef struct {
    uint32_t kind, id;
    uint64_t number;
} record;

static void add(GByteArray *out, record head, const char *text) {
    if (out->len > MAX_RESULT_BYTES)
        abort(); // Only a worker writes findings, and the parent reports its loss.
    g_byte_array_append(out, (const uint8_t *)&head, sizeof head);
    g_byte_array_append(out, (const uint8_t *)text, (guint)strlen(text) + 1);
}

void sp_findings_add(GByteArray *out, sp_finding_kind kind, sp_id id, uint64_t number) {
    add(out, (record){.kind = kind, .id = id, .number = number}, "");
}

void sp_findings_add_text(GByteArray *out, sp_finding_kind kind, const char *text) {
    add(out, (record){.kind = kind}, text ? text : "");
}

sp_cursor sp_findings_open(GBytes *result) {
    return result ? sp_cursor_new(g_bytes_get_data(result, NULL), g_bytes_get_size(result)) : (sp_cursor){0};
}

bool sp_findings_next(sp_cursor *stream, sp_finding *finding) {
    record head;
    const uint8_t *bytes = sp_cursor_bytes(stream, sizeof head);
    if (!bytes)
        return false;
    memcpy(&head, bytes, sizeof head);
    *finding = (sp_finding){
        .kind = head.kind, .id = head.id, .number = head.number, .text = sp_cursor_string(stream)};
    return !stream->failed;
}
