// The front end for x86-64 and 32-bit x86. Zydis tells what any instruction overwrites.
#include "analyzer/cpu/values/machine.h"

#include <Zydis/Zydis.h>

enum { STACK_POINTER = 4, LANES = 4, VECTOR_REGISTERS = 16 };

// Enough for all but the instructions that work on many registers at once, which registering code lacks.
enum { MOST_OPERANDS = 6 };

// As much of Zydis's answer as is needed here.
typedef struct {
    sp_abstract_machine *machine; // NULL in a slot that is not yet used.
    uint64_t next;
    struct {
        ZydisMnemonic mnemonic;
        ZydisInstructionCategory category;
        uint8_t length, opcode, operand_count, operand_count_visible;
        bool repeats;
    } decoded;
    ZydisDecodedOperand operands[MOST_OPERANDS];
} instruction;

// What an operand holds: its lowest 64 bits first.
typedef struct {
    sp_term lanes[LANES];
} contents;

// NULL for a register that the machine lacks.
static sp_term *find_register(sp_abstract_machine *machine, ZydisRegister name) {
    unsigned number = (uint8_t)ZydisRegisterGetId(name);
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_GPR8: // al to bl, ah to bh, and then spl and the rest.
        return &machine->registers.general[number < 4 ? number : number - 4];
    case ZYDIS_REGCLASS_GPR16:
    case ZYDIS_REGCLASS_GPR32:
    case ZYDIS_REGCLASS_GPR64:
        return &machine->registers.general[number];
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        return number < VECTOR_REGISTERS ? &machine->registers.lanes[(size_t)LANES * number] : NULL;
    default:
        return NULL;
    }
}

static bool is_vector(const ZydisDecodedOperand *operand) {
    return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->reg.value >= ZYDIS_REGISTER_XMM0 &&
           operand->reg.value <= ZYDIS_REGISTER_ZMM31;
}

static bool is_high_byte(ZydisRegister name) {
    return name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
}

static sp_term address_part(const instruction *self, ZydisRegister name) {
    if (name == ZYDIS_REGISTER_NONE)
        return sp_constant(0);
    if (name == ZYDIS_REGISTER_RIP)
        return sp_in_image(self->next);
    const sp_term *found = find_register(self->machine, name);
    return found ? *found : sp_unknown(self->machine);
}

static sp_term address_of(const instruction *self, const ZydisDecodedOperand *operand) {
    sp_abstract_machine *machine = self->machine;
    if (operand->mem.segment == ZYDIS_REGISTER_FS || operand->mem.segment == ZYDIS_REGISTER_GS)
        return sp_unknown(machine);
    sp_term index = sp_compute(machine, SP_SHIFT_LEFT, address_part(self, operand->mem.index),
                               sp_constant(g_bit_storage(operand->mem.scale) - 1));
    return sp_offset_by(machine, sp_compute(machine, SP_ADD, address_part(self, operand->mem.base), index),
                        (uint64_t)operand->mem.disp.value);
}

static unsigned size_of(const ZydisDecodedOperand *operand) {
    return MIN(operand->size / 8U, 8U * LANES);
}

static contents zero_extended(sp_term low) {
    return (contents){.lanes[0] = low};
}

static contents unknown_contents(sp_abstract_machine *machine) {
    contents value;
    for (unsigned i = 0; i < LANES; i++)
        value.lanes[i] = sp_unknown(machine);
    return value;
}

static contents read_all(const instruction *self, unsigned index) {
    const ZydisDecodedOperand *operand = &self->operands[index];
    contents value = {0};
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return zero_extended(operand->imm.is_relative
                                 ? sp_offset_by(self->machine, sp_in_image(self->next), operand->imm.value.u)
                                 : sp_constant(operand->imm.value.u));
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        sp_transfer(self->machine, true, address_of(self, operand), size_of(operand), value.lanes);
        return value;
    }
    const sp_term *found = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
                               ? find_register(self->machine, operand->reg.value)
                               : NULL;
    if (!found || is_high_byte(operand->reg.value))
        return unknown_contents(self->machine);
    if (size_of(operand) <= 8)
        return zero_extended(sp_narrow(self->machine, *found, size_of(operand)));
    memcpy(value.lanes, found, size_of(operand) / 8 * sizeof *found);
    return value;
}

static sp_term read_low(const instruction *self, unsigned index) {
    return read_all(self, index).lanes[0];
}

static void write_all(const instruction *self, unsigned index, contents value) {
    sp_abstract_machine *machine = self->machine;
    const ZydisDecodedOperand *operand = &self->operands[index];
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        sp_transfer(machine, false, address_of(self, operand), size_of(operand), value.lanes);
    sp_term *found =
        operand->type == ZYDIS_OPERAND_TYPE_REGISTER ? find_register(machine, operand->reg.value) : NULL;
    if (!found)
        return;
    if (is_vector(operand))
        memcpy(found, value.lanes, sizeof value.lanes);
    else if (size_of(operand) >= 4)
        *found = sp_narrow(machine, value.lanes[0], size_of(operand));
    else // The bits above are seldom used, so unknown ones are taken for zeros.
        *found = sp_insert_bits(machine, sp_is_constant(*found) ? *found : sp_constant(0), value.lanes[0],
                                is_high_byte(operand->reg.value) ? 8 : 0, operand->size);
}

static void write_low(const instruction *self, sp_term value) {
    write_all(self, 0, zero_extended(value));
}

static void overwrite_results(const instruction *self) {
    for (unsigned i = 0; i < self->decoded.operand_count; i++)
        if (self->operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            write_all(self, i, unknown_contents(self->machine));
}

static void push(sp_abstract_machine *machine, sp_term value) {
    sp_term *top = &machine->registers.general[STACK_POINTER];
    *top = sp_offset_by(machine, *top, 0 - (uint64_t)machine->pointer_size);
    sp_store(machine, *top, machine->pointer_size, value);
}

static sp_term pop(sp_abstract_machine *machine, uint64_t more) {
    sp_term *top = &machine->registers.general[STACK_POINTER];
    sp_term value = sp_load(machine, *top, machine->pointer_size);
    *top = sp_offset_by(machine, *top, machine->pointer_size + more);
    return value;
}

static void compute(const instruction *self, sp_operation operation) {
    write_low(self, sp_compute(self->machine, operation, read_low(self, 0), read_low(self, 1)));
}

// With AVX the two sources follow the destination. Before it, the destination is the first of them.
static unsigned first_source(const instruction *self) {
    return self->decoded.operand_count_visible - 2U;
}

static void join_low_lanes(const instruction *self) {
    unsigned first = first_source(self);
    if (self->operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY) { // `movhps` as a store.
        overwrite_results(self);
        return;
    }
    const sp_term *kept = find_register(self->machine, self->operands[first].reg.value);
    contents value = zero_extended(kept ? *kept : sp_unknown(self->machine));
    value.lanes[1] = read_low(self, first + 1);
    write_all(self, 0, value);
}

static bool has_equal_sources(const instruction *self) {
    const ZydisDecodedOperand *first = &self->operands[first_source(self)];
    return first[0].type == ZYDIS_OPERAND_TYPE_REGISTER && first[1].type == ZYDIS_OPERAND_TYPE_REGISTER &&
           first[0].reg.value == first[1].reg.value;
}

// `movs`, with which GCC copies a string when it optimizes for size.
static bool copy_elements(const instruction *self) {
    enum { MOST_ELEMENTS = 128 };
    sp_abstract_machine *machine = self->machine;
    sp_term once = sp_constant(1), *count = &once;
    if (self->decoded.repeats)
        count = find_register(machine, ZYDIS_REGISTER_ECX);
    if (!sp_is_constant(*count) || count->number > MOST_ELEMENTS)
        return false;
    sp_term *from = find_register(machine, ZYDIS_REGISTER_ESI),
            *to = find_register(machine, ZYDIS_REGISTER_EDI);
    for (unsigned size = size_of(&self->operands[0]); count->number > 0; count->number--) {
        sp_store(machine, *to, size, sp_load(machine, *from, size));
        *from = sp_offset_by(machine, *from, size);
        *to = sp_offset_by(machine, *to, size);
    }
    machine->copied_to = from->number;
    return true;
}

// False for an instruction that is not understood.
static bool apply(const instruction *self) {
    sp_abstract_machine *machine = self->machine;
    if (self->decoded.category == ZYDIS_CATEGORY_STRINGOP)
        return (self->decoded.opcode & 0xfe) == 0xa4 && copy_elements(self);
    switch (self->decoded.mnemonic) {
        // clang-format off
    case ZYDIS_MNEMONIC_MOV: case ZYDIS_MNEMONIC_MOVZX: case ZYDIS_MNEMONIC_MOVD: case ZYDIS_MNEMONIC_MOVQ:
    case ZYDIS_MNEMONIC_MOVAPS: case ZYDIS_MNEMONIC_MOVUPS: case ZYDIS_MNEMONIC_MOVDQA:
    case ZYDIS_MNEMONIC_MOVDQU: case ZYDIS_MNEMONIC_MOVSS: case ZYDIS_MNEMONIC_MOVSD: case ZYDIS_MNEMONIC_MOVLPS:
    case ZYDIS_MNEMONIC_VMOVD: case ZYDIS_MNEMONIC_VMOVQ: case ZYDIS_MNEMONIC_VMOVAPS: case ZYDIS_MNEMONIC_VMOVUPS:
    case ZYDIS_MNEMONIC_VMOVDQA: case ZYDIS_MNEMONIC_VMOVDQU: case ZYDIS_MNEMONIC_VMOVSD:
        // clang-format on
        if (self->decoded.operand_count_visible != 2)
            return false;
        write_all(self, 0, read_all(self, 1));
        return true;
    case ZYDIS_MNEMONIC_PUNPCKLQDQ:
    case ZYDIS_MNEMONIC_MOVLHPS:
    case ZYDIS_MNEMONIC_MOVHPS:
        join_low_lanes(self);
        return true;
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_XORPS:
    case ZYDIS_MNEMONIC_PXOR:
    case ZYDIS_MNEMONIC_VXORPS:
    case ZYDIS_MNEMONIC_VPXOR:
        if (!has_equal_sources(self))
            return false;
        write_low(self, sp_constant(0));
        return true;
    case ZYDIS_MNEMONIC_LEA:
        write_low(self, address_of(self, &self->operands[1]));
        return true;
    case ZYDIS_MNEMONIC_PUSH:
        push(machine, read_low(self, 0));
        return true;
    case ZYDIS_MNEMONIC_POP:
        write_low(self, pop(machine, 0));
        return true;
    case ZYDIS_MNEMONIC_LEAVE:
        machine->registers.general[STACK_POINTER] = *find_register(machine, ZYDIS_REGISTER_EBP);
        *find_register(machine, ZYDIS_REGISTER_EBP) = pop(machine, 0);
        return true;
    case ZYDIS_MNEMONIC_INC:
        write_low(self, sp_offset_by(machine, read_low(self, 0), 1));
        return true;
    case ZYDIS_MNEMONIC_ADD:
        compute(self, SP_ADD);
        return true;
    case ZYDIS_MNEMONIC_SUB:
        compute(self, SP_SUBTRACT);
        return true;
    case ZYDIS_MNEMONIC_AND:
        compute(self, SP_AND);
        return true;
    case ZYDIS_MNEMONIC_OR:
        compute(self, SP_OR);
        return true;
    case ZYDIS_MNEMONIC_SHL:
        compute(self, SP_SHIFT_LEFT);
        return true;
    default:
        return self->decoded.mnemonic == ZYDIS_MNEMONIC_NOP;
    }
}

static sp_go go_of(const instruction *self, sp_term *target) {
    bool has_operand = self->decoded.operand_count_visible > 0;
    switch (self->decoded.category) {
    case ZYDIS_CATEGORY_COND_BR:
        *target = has_operand ? read_low(self, 0) : sp_in_image(self->next);
        return SP_GO_EITHER;
    case ZYDIS_CATEGORY_UNCOND_BR:
        *target = read_low(self, 0);
        return SP_GO_JUMP;
    case ZYDIS_CATEGORY_CALL:
        *target = read_low(self, 0);
        if (target->number != self->next)
            return SP_GO_CALL;
        push(self->machine, *target); // How 32-bit code learns its own address.
        return SP_GO_ON;
    case ZYDIS_CATEGORY_RET:
        pop(self->machine, has_operand ? read_low(self, 0).number : 0);
        return SP_GO_RETURN;
    default:
        if (self->decoded.mnemonic == ZYDIS_MNEMONIC_INT3 || self->decoded.mnemonic == ZYDIS_MNEMONIC_UD2)
            return SP_GO_NOWHERE;
        if (!apply(self))
            overwrite_results(self);
        return SP_GO_ON;
    }
}

static bool decode(sp_abstract_machine *machine, const uint8_t *bytes, instruction *result) {
    ZydisDecoder decoder;
    if (machine->pointer_size == 8)
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    else
        ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
    ZydisDecoderContext context;
    ZydisDecodedInstruction found;
    result->machine = NULL;
    if (ZYAN_FAILED(
            ZydisDecoderDecodeInstruction(&decoder, &context, bytes, SP_LONGEST_INSTRUCTION, &found)) ||
        found.operand_count > MOST_OPERANDS ||
        ZYAN_FAILED(
            ZydisDecoderDecodeOperands(&decoder, &context, &found, result->operands, found.operand_count)))
        return false;
    result->machine = machine;
    result->next = machine->pc + found.length;
    result->decoded.mnemonic = found.mnemonic;
    result->decoded.category = found.meta.category;
    result->decoded.length = found.length;
    result->decoded.opcode = found.opcode;
    result->decoded.operand_count = found.operand_count;
    result->decoded.operand_count_visible = found.operand_count_visible;
    result->decoded.repeats = found.attributes & ZYDIS_ATTRIB_HAS_REP;
    return true;
}

// Decoding takes most of the time, and the same few callees come again and again.
sp_step sp_step_x86(sp_abstract_machine *machine, const uint8_t *bytes) {
    enum { REMEMBERED = 2039 };
    if (!machine->decoded)
        machine->decoded = g_new0(instruction, REMEMBERED);
    instruction *self = (instruction *)machine->decoded + machine->pc % REMEMBERED;
    bool is_known = self->machine && self->next - self->decoded.length == machine->pc;
    if (!is_known && !decode(machine, bytes, self))
        return (sp_step){.go = SP_GO_NOWHERE};
    sp_step step = {.length = self->decoded.length};
    step.go = go_of(self, &step.target);
    return step;
}
