// A function's records nest: each inlined call opens a scope, which holds those inlined into it. A call's
// bytes are told by annotations, which move an offset through the function:
//
//     offset += 0x3d                  a run starts at 0x3d
//     offset += 0x11, length 8        and ends at 0x4e + 8
#include "analyzer/debug/calls.h"
#include "analyzer/debug/pdb/reader.h"

enum { LF_FUNC_ID = 0x1601, LF_MFUNC_ID = 0x1602 };

// Each of the others has one operand, which is about lines and columns.
enum {
    END_OF_ANNOTATIONS = 0,
    SET_OFFSET = 1,
    SET_PART = 2, // Zero is the function itself, and others are its cold parts.
    ADD_OFFSET = 3,
    END_AFTER = 4,
    ADD_OFFSET_AND_LINE = 11,
    LENGTH_AND_ADD_OFFSET = 12,
};

// The scope is a namespace's name for a function, and a class for a method.
static const char *name_of(sp_pdb_reader *reader, uint32_t id) {
    const char *name = g_hash_table_lookup(reader->inlined_names, GUINT_TO_POINTER(id));
    sp_pdb_record record = sp_pdb_type(reader->ids, id);
    if (name || (record.kind != LF_FUNC_ID && record.kind != LF_MFUNC_ID))
        return name ? name : "";
    uint32_t scope_id = sp_cursor_u32(&record.body);
    const char *scope = record.kind == LF_FUNC_ID ? sp_pdb_string(reader->ids, scope_id)
                                                  : sp_pdb_class_name(reader->types, scope_id);
    sp_cursor_u32(&record.body); // Its type.
    g_autofree char *whole = g_strconcat(scope, *scope ? "::" : "", sp_cursor_string(&record.body), NULL);
    name = sp_pdb_keep(reader, whole);
    g_hash_table_insert(reader->inlined_names, GUINT_TO_POINTER(id), (char *)name);
    return name;
}

// One, two or four bytes, the highest first, as the top bits say.
static uint32_t read_operand(sp_cursor *bytes) {
    uint32_t number = sp_cursor_u8(bytes);
    if (number < 0x80)
        return number;
    unsigned more = number < 0xc0 ? 1 : 3;
    for (number &= 0x3f; more > 0; more--)
        number = number << 8 | sp_cursor_u8(bytes);
    return number;
}

typedef struct {
    GArray *spans;
    const sp_pdb_scopes *scopes;
    sp_id call;
    uint64_t offset, start;
    bool is_in_run;
} walk;

static void move_to(walk *self, uint64_t offset) {
    self->offset = offset;
    if (!self->is_in_run)
        self->start = offset;
    self->is_in_run = true;
}

static void end_run(walk *self, uint64_t end) {
    sp_call_span span = {.start = self->scopes->address + self->start,
                         .end = self->scopes->address + MIN(end, self->scopes->size),
                         .call = self->call};
    if (self->is_in_run && span.start < span.end)
        g_array_append_val(self->spans, span);
    self->is_in_run = false;
}

static void read_annotations(walk *self, sp_cursor bytes) {
    for (uint32_t action; (action = read_operand(&bytes)) != END_OF_ANNOTATIONS;) {
        uint32_t operand = read_operand(&bytes);
        if (bytes.failed || (action == SET_PART && operand != 0))
            return;
        switch (action) {
        case SET_OFFSET:
            move_to(self, operand);
            break;
        case ADD_OFFSET:
            move_to(self, self->offset + operand);
            break;
        case ADD_OFFSET_AND_LINE:
            move_to(self, self->offset + (operand & 0xf));
            break;
        case END_AFTER:
            self->offset += operand;
            end_run(self, self->offset);
            break;
        case LENGTH_AND_ADD_OFFSET: // Unlike the one above, it leaves the offset at the start.
            move_to(self, self->offset + read_operand(&bytes));
            end_run(self, self->offset + operand);
            break;
        default:
            break;
        }
    }
}

// Functions that a linker folded into one each describe the same bytes, so only the first counts.
void sp_pdb_enter_function(sp_pdb_reader *reader, uint64_t address, uint64_t size) {
    bool is_new = reader->needs_calls && address != 0 &&
                  g_hash_table_add(reader->entered, g_memdup2(&address, sizeof address));
    reader->scopes = (sp_pdb_scopes){.address = address, .size = is_new ? size : 0, .call = SP_NONE};
}

void sp_pdb_enter_call(sp_pdb_reader *reader, uint32_t function_id, sp_cursor annotations) {
    if (reader->scopes.size == 0)
        return;
    sp_pdb_call call = {.name = name_of(reader, function_id), .caller = reader->scopes.call};
    reader->scopes.call = g_array_append_val(reader->pdb->calls, call)->len - 1;
    walk state = {.spans = reader->pdb->call_spans, .scopes = &reader->scopes, .call = reader->scopes.call};
    read_annotations(&state, annotations);
}

void sp_pdb_leave_call(sp_pdb_reader *reader) {
    if (reader->scopes.size > 0 && reader->scopes.call != SP_NONE)
        reader->scopes.call = g_array_index(reader->pdb->calls, sp_pdb_call, reader->scopes.call).caller;
}
