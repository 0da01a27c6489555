#include "analyzer/cpu/x86.h"

#include "support/cursor.h"

static bool read_shape(sp_x86_sweep *sweep) {
    uint8_t padded[16] = {0};
    uint64_t left = sweep->code->size - sweep->at;
    const uint8_t *bytes = sweep->code->bytes + sweep->at;
    if (left < sizeof padded)
        bytes = memcpy(padded, bytes, left);
    if (sp_x86_shape_of_common(bytes, sweep->is_64, &sweep->shape))
        return sweep->shape.length <= left;
    return sp_x86_shape_of_any(bytes, left, sweep->is_64, &sweep->shape);
}

// A jump table among the code may be marked as data.
static void skip_marked_data(sp_x86_sweep *sweep) {
    const sp_code *code = sweep->code;
    while (sweep->change < code->change_count && sp_code_change_offset(code, sweep->change) <= sweep->at) {
        if (code->changes[sweep->change++].mode != SP_MODE_DATA)
            continue;
        bool is_last = sweep->change == code->change_count;
        sweep->at = is_last ? code->size : MAX(sweep->at, sp_code_change_offset(code, sweep->change));
    }
}

// After other data among the code, decoding falls back into step within a few instructions.
bool sp_x86_next(sp_x86_sweep *sweep) {
    for (sweep->at += sweep->shape.length;; sweep->at++, sweep->undecoded++) {
        skip_marked_data(sweep);
        if (sweep->at >= sweep->code->size)
            return false;
        if (read_shape(sweep))
            return true;
    }
}

static uint64_t signed_field(const sp_x86_sweep *sweep, unsigned field, unsigned width) {
    sp_cursor bytes = sp_cursor_new(sweep->code->bytes + sweep->at + field, width);
    return width == 4 ? sp_sign_extend(sp_cursor_u32(&bytes), 32)
                      : sp_sign_extend(sp_cursor_uint(&bytes, width), 8 * width);
}

uint64_t sp_x86_displacement(const sp_x86_sweep *sweep) {
    return signed_field(sweep, sweep->shape.displacement_at, sweep->shape.displacement_size);
}

uint64_t sp_x86_immediate(const sp_x86_sweep *sweep) {
    return signed_field(sweep, sweep->shape.immediate_at, sweep->shape.immediate_size);
}

void sp_x86_refer(sp_x86_sweep *sweep, sp_reference_kind kind, uint64_t to, unsigned field, unsigned width) {
    sp_reference reference = {
        .to = to, .offset = (uint32_t)(sweep->at + field), .width = (uint8_t)width, .kind = kind};
    g_array_append_val(sweep->found, reference);
}

void sp_x86_guess(sp_x86_sweep *sweep, uint64_t to, unsigned field, unsigned width) {
    sp_x86_refer(sweep, SP_REFERENCE_ADDRESS, to, field, width);
    g_array_index(sweep->found, sp_reference, sweep->found->len - 1).guessed = true;
}

void sp_x86_guess_immediate(sp_x86_sweep *sweep, uint64_t value) {
    const sp_code *code = sweep->code;
    if (code->read(code, value, 1))
        sp_x86_guess(sweep, value, sweep->shape.immediate_at, sweep->shape.immediate_size);
    else if (value >= code->address) // Zero-filled memory, or just a number.
        sp_x86_guess(sweep, value, sweep->shape.immediate_at, 0);
}

uint64_t sp_x86_branch(sp_x86_sweep *sweep) {
    const sp_code *code = sweep->code;
    const sp_x86_shape *shape = &sweep->shape;
    uint64_t to = code->address + sweep->at + shape->length + sp_x86_immediate(sweep);
    if (shape->is_call || to - code->address >= code->size)
        sp_x86_refer(sweep, shape->is_call ? SP_REFERENCE_CALL : SP_REFERENCE_JUMP, to, shape->immediate_at,
                     shape->immediate_size);
    return to;
}
