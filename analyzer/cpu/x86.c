#include "analyzer/cpu/x86.h"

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

static bool read_shape(sp_x86_sweep *sweep) {
    uint8_t padded[SP_X86_ROOM] = {0};
    uint64_t left = sweep->code->size - sweep->at;
    memcpy(padded, sweep->code->bytes + sweep->at, MIN(left, sizeof padded));
    if (sp_x86_shape_of_common(padded, sweep->is_64, &sweep->shape))
        return sweep->shape.length <= left;
    return sp_x86_shape_of_any(padded, MIN(left, sizeof padded), sweep->is_64, &sweep->shape);
}

// After other data among the code, decoding falls back into step within a few instructions.
bool sp_x86_find_instruction(sp_x86_sweep *sweep) {
    for (;; sweep->at++, sweep->undecoded++) {
        skip_marked_data(sweep);
        if (sweep->at >= sweep->code->size)
            return false;
        if (read_shape(sweep))
            return true;
    }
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
