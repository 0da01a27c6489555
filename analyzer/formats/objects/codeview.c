// The little of CodeView that advice needs. Its sections are a signature and then records, each of which
// starts with its length and type.
#include "analyzer/formats/objects/coff.h"

enum {
    SIGNATURE = 4,
    SYMBOLS_SUBSECTION = 0xf1,
    S_COMPILE3 = 0x113c,
    COMPILE3_NAME_FIELD = 22,
    LF_TYPESERVER2 = 0x1515,
};

static uint16_t next_record(sp_cursor *records, sp_cursor *body) {
    uint16_t length = sp_cursor_u16(records);
    *body = sp_cursor_slice(records, records->position, length);
    sp_cursor_bytes(records, length);
    return sp_cursor_u16(body);
}

// The compiler's record is among the first of the first subsection.
static void note_compiler(sp_facts *facts, sp_cursor *section) {
    uint32_t type = sp_cursor_u32(section), length = sp_cursor_u32(section);
    sp_cursor records = sp_cursor_slice(section, section->position, length), body;
    for (int i = 0; type == SYMBOLS_SUBSECTION && i < 4; i++)
        if (next_record(&records, &body) == S_COMPILE3 && sp_cursor_bytes(&body, COMPILE3_NAME_FIELD))
            sp_text_set_add(&facts->binary.producers, sp_cursor_string(&body));
}

void sp_coff_note_codeview(sp_object_file *file, const sp_object_section *section) {
    sp_cursor bytes = sp_cursor_slice(&file->bytes, section->offset, section->size), body;
    if (section->parent != SP_NONE || sp_cursor_u32(&bytes) != SIGNATURE)
        return;
    if (g_str_equal(section->name, ".debug$S"))
        note_compiler(file->facts, &bytes);
    if (!g_str_equal(section->name, ".debug$T") && !g_str_equal(section->name, ".debug$P"))
        return;
    if (next_record(&bytes, &body) == LF_TYPESERVER2)
        file->facts->binary.needs_type_server = true;
    else
        file->facts->binary.has_debug_types = true;
}
