#include "analyzer/cpu/values/forms_x86.h"

#include "analyzer/cpu/x86_common_shapes.h"

#include <glib.h>
#include <string.h>

enum { SLOT_BITS = 12, VECTOR_REGISTERS = 16, LARGEST_OPERAND = 32 };

sp_x86_form *sp_x86_forms_new(void) {
    return g_new0(sp_x86_form, 1 << SLOT_BITS);
}

static sp_x86_operand describe_register(ZydisRegister name) {
    uint8_t number = (uint8_t)ZydisRegisterGetId(name);
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8: // al to bl, ah to bh, and then spl and the rest.
        return (sp_x86_operand){.kind = number / 4 == 1 ? SP_X86_HIGH_BYTE : SP_X86_GENERAL,
                                .number = number < 4 ? number : number - 4};
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return (sp_x86_operand){.kind = SP_X86_GENERAL, .number = number};
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return (sp_x86_operand){.kind = number < VECTOR_REGISTERS ? SP_X86_VECTOR : SP_X86_OTHER,
                                .number = number};
    default:
        return (sp_x86_operand){.kind = SP_X86_OTHER};
    }
}

static uint8_t describe_address_part(ZydisRegister name) {
    if (name == ZYDIS_REGISTER_NONE)
        return SP_X86_NO_REGISTER;
    if (name == ZYDIS_REGISTER_RIP)
        return SP_X86_RIP;
    sp_x86_operand part = describe_register(name);
    return part.kind == SP_X86_GENERAL ? part.number : SP_X86_OTHER_REGISTER;
}

static sp_x86_operand describe_operand(const ZydisDecodedOperand *operand) {
    sp_x86_operand result = {.kind = SP_X86_OTHER};
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        result = describe_register(operand->reg.value);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        result.kind = operand->imm.is_relative ? SP_X86_DISTANCE : SP_X86_IMMEDIATE;
        result.value = operand->imm.value.u;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        bool is_per_thread =
            operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS;
        result.kind = SP_X86_MEMORY;
        result.number = is_per_thread ? SP_X86_OTHER_REGISTER : describe_address_part(operand->mem.base);
        result.index = describe_address_part(operand->mem.index);
        result.shift = (uint8_t)(g_bit_storage(operand->mem.scale) - 1);
        result.value = (uint64_t)operand->mem.disp.value;
    }
    result.size = (uint8_t)MIN(operand->size / 8, LARGEST_OPERAND);
    result.is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    result.is_hidden = operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    return result;
}

static bool decode(const uint64_t bytes[2], bool is_64, sp_x86_form *form) {
    ZydisDecoder decoder;
    if (is_64)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    else
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
    ZydisDecoderContext context;
    ZydisDecodedInstruction found;
    ZydisDecodedOperand operands[SP_X86_MOST_OPERANDS];
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, &context, bytes, sizeof form->bytes, &found)) ||
        found.operand_count > SP_X86_MOST_OPERANDS ||
        ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder, &context, &found, operands, found.operand_count)))
        return false;
    *form = (sp_x86_form){.bytes = {bytes[0], bytes[1]},
                          .mnemonic = (uint16_t)found.mnemonic,
                          .category = (uint8_t)found.meta.category,
                          .length = found.length,
                          .opcode = found.opcode,
                          .operand_count = found.operand_count,
                          .visible_count = found.operand_count_visible,
                          .repeats = found.attributes & ZYDIS_ATTRIB_HAS_REP};
    for (unsigned i = 0; i < found.operand_count; i++)
        form->operands[i] = describe_operand(&operands[i]);
    return true;
}

// A mask of the bytes below `count`, for the word that starts at byte `first`.
static uint64_t bytes_below(unsigned count, unsigned first) {
    if (count <= first)
        return 0;
    return count - first >= 8 ? UINT64_MAX : (UINT64_C(1) << 8 * (count - first)) - 1;
}

static uint64_t read_signed(const uint8_t *bytes, unsigned size) {
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << 8 * i;
    uint64_t sign = size ? UINT64_C(1) << (8 * size - 1) : 0;
    return (value ^ sign) - sign;
}

const sp_x86_form *sp_x86_find_form(sp_x86_form *forms, const uint8_t bytes[16], bool is_64,
                                    uint64_t *displacement, uint64_t *distance) {
    sp_x86_shape shape;
    if (!sp_x86_shape_of_common(bytes, is_64, &shape) && !sp_x86_shape_of_any(bytes, 16, is_64, &shape))
        return NULL;
    unsigned at = shape.is_branch ? shape.immediate_at : shape.displacement_at;
    unsigned size = shape.is_branch ? shape.immediate_size : shape.displacement_size;
    *displacement = *distance = 0;
    *(shape.is_branch ? distance : displacement) = read_signed(bytes + at, size);

    uint64_t key[2];
    memcpy(key, bytes, sizeof key);
    for (unsigned i = 0; i < 2; i++) {
        uint64_t left_out = bytes_below(at + size, 8 * i) & ~bytes_below(at, 8 * i);
        key[i] &= GUINT64_TO_LE(bytes_below(shape.length, 8 * i) & ~left_out);
    }
    sp_x86_form *form = &forms[(key[0] + 31 * key[1]) * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS)];
    bool is_known = form->length != 0 && form->bytes[0] == key[0] && form->bytes[1] == key[1];
    return is_known || decode(key, is_64, form) ? form : NULL;
}
