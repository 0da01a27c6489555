// The front end for x86-64 and 32-bit x86. Zydis tells what any instruction overwrites.
#include "analyzer/cpu/values/forms_x86.h"
#include "analyzer/cpu/values/machine.h"

enum { COUNTER = 1, STACK_POINTER = 4, FRAME_POINTER, SOURCE, DESTINATION };
enum { LANES = 4 };

typedef struct {
    sp_abstract_machine *machine;
    const sp_x86_form *form;
    uint64_t next;
    uint64_t displacement, distance; // What the form leaves out.
} instruction;

// What an operand holds: its lowest 64 bits first.
typedef struct {
    sp_term lanes[LANES];
} contents;

static sp_term *general(const instruction *self, unsigned number) {
    return &self->machine->registers.general[number];
}

static sp_term *lanes_of(const instruction *self, const sp_x86_operand *operand) {
    return &self->machine->registers.lanes[(size_t)LANES * operand->number];
}

static sp_term address_part(const instruction *self, uint8_t number) {
    switch (number) {
    case SP_X86_NO_REGISTER:
        return sp_constant(0);
    case SP_X86_RIP:
        return sp_in_image(self->next);
    case SP_X86_OTHER_REGISTER:
        return sp_unknown(self->machine);
    default:
        return *general(self, number);
    }
}

static sp_term address_of(const instruction *self, const sp_x86_operand *operand) {
    sp_abstract_machine *machine = self->machine;
    sp_term address = address_part(self, operand->number);
    if (operand->index != SP_X86_NO_REGISTER)
        address = sp_compute(machine, SP_ADD, address,
                             sp_compute(machine, SP_SHIFT_LEFT, address_part(self, operand->index),
                                        sp_constant(operand->shift)));
    return sp_offset_by(machine, address, operand->value + (operand->is_hidden ? 0 : self->displacement));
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

static sp_term read_low(const instruction *self, unsigned index) {
    const sp_x86_operand *operand = &self->form->operands[index];
    switch (operand->kind) {
    case SP_X86_IMMEDIATE:
        return sp_constant(operand->value);
    case SP_X86_DISTANCE:
        return sp_offset_by(self->machine, sp_in_image(self->next), self->distance);
    case SP_X86_MEMORY:
        return sp_load(self->machine, address_of(self, operand), MIN(operand->size, 8));
    case SP_X86_GENERAL:
        return sp_narrow(self->machine, *general(self, operand->number), operand->size);
    case SP_X86_VECTOR:
        return sp_narrow(self->machine, *lanes_of(self, operand), MIN(operand->size, 8));
    default:
        return sp_unknown(self->machine);
    }
}

static contents read_all(const instruction *self, unsigned index) {
    const sp_x86_operand *operand = &self->form->operands[index];
    contents value = {0};
    if (operand->size <= 8)
        value.lanes[0] = read_low(self, index);
    else if (operand->kind == SP_X86_MEMORY)
        sp_transfer(self->machine, true, address_of(self, operand), operand->size, value.lanes);
    else if (operand->kind == SP_X86_VECTOR)
        memcpy(value.lanes, lanes_of(self, operand), operand->size / 8 * sizeof(sp_term));
    else
        value = unknown_contents(self->machine);
    return value;
}

static void write_general(const instruction *self, const sp_x86_operand *operand, sp_term value) {
    sp_term *found = general(self, operand->number);
    if (operand->size >= 4)
        *found = sp_narrow(self->machine, value, operand->size);
    else // The bits above are seldom used, so unknown ones are taken for zeros.
        *found = sp_insert_bits(self->machine, sp_is_constant(*found) ? *found : sp_constant(0), value,
                                operand->kind == SP_X86_HIGH_BYTE ? 8 : 0, 8 * operand->size);
}

static void write_all(const instruction *self, unsigned index, contents value) {
    const sp_x86_operand *operand = &self->form->operands[index];
    if (operand->kind == SP_X86_MEMORY)
        sp_transfer(self->machine, false, address_of(self, operand), operand->size, value.lanes);
    else if (operand->kind == SP_X86_VECTOR)
        memcpy(lanes_of(self, operand), value.lanes, sizeof value.lanes);
    else if (operand->kind == SP_X86_GENERAL || operand->kind == SP_X86_HIGH_BYTE)
        write_general(self, operand, value.lanes[0]);
}

static void write_low(const instruction *self, sp_term value) {
    if (self->form->operands[0].kind == SP_X86_GENERAL)
        write_general(self, &self->form->operands[0], value);
    else
        write_all(self, 0, zero_extended(value));
}

static void overwrite_results(const instruction *self) {
    for (unsigned i = 0; i < self->form->operand_count; i++)
        if (self->form->operands[i].is_written && self->form->operands[i].kind != SP_X86_OTHER)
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
    return self->form->visible_count - 2U;
}

static void join_low_lanes(const instruction *self) {
    unsigned first = first_source(self);
    if (self->form->operands[0].kind == SP_X86_MEMORY) { // `movhps` as a store.
        overwrite_results(self);
        return;
    }
    contents value = zero_extended(read_low(self, first));
    value.lanes[1] = read_low(self, first + 1);
    write_all(self, 0, value);
}

static bool has_equal_sources(const instruction *self) {
    const sp_x86_operand *first = &self->form->operands[first_source(self)];
    bool is_register = first[0].kind == SP_X86_GENERAL || first[0].kind == SP_X86_VECTOR;
    return is_register && first[0].kind == first[1].kind && first[0].number == first[1].number;
}

// `movs`, with which GCC copies a string when it optimizes for size.
static bool copy_elements(const instruction *self) {
    enum { MOST_ELEMENTS = 128 };
    sp_abstract_machine *machine = self->machine;
    sp_term once = sp_constant(1), *count = &once;
    if (self->form->repeats)
        count = general(self, COUNTER);
    if (!sp_is_constant(*count) || count->number > MOST_ELEMENTS)
        return false;
    sp_term *from = general(self, SOURCE), *to = general(self, DESTINATION);
    for (unsigned size = self->form->operands[0].size; count->number > 0; count->number--) {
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
    if (self->form->category == ZYDIS_CATEGORY_STRINGOP)
        return (self->form->opcode & 0xfe) == 0xa4 && copy_elements(self);
    switch (self->form->mnemonic) {
        // clang-format off
    case ZYDIS_MNEMONIC_MOV: case ZYDIS_MNEMONIC_MOVZX: case ZYDIS_MNEMONIC_MOVD: case ZYDIS_MNEMONIC_MOVQ:
    case ZYDIS_MNEMONIC_MOVAPS: case ZYDIS_MNEMONIC_MOVUPS: case ZYDIS_MNEMONIC_MOVDQA:
    case ZYDIS_MNEMONIC_MOVDQU: case ZYDIS_MNEMONIC_MOVSS: case ZYDIS_MNEMONIC_MOVSD: case ZYDIS_MNEMONIC_MOVLPS:
    case ZYDIS_MNEMONIC_VMOVD: case ZYDIS_MNEMONIC_VMOVQ: case ZYDIS_MNEMONIC_VMOVAPS: case ZYDIS_MNEMONIC_VMOVUPS:
    case ZYDIS_MNEMONIC_VMOVDQA: case ZYDIS_MNEMONIC_VMOVDQU: case ZYDIS_MNEMONIC_VMOVSD:
        // clang-format on
        if (self->form->visible_count != 2)
            return false;
        if (self->form->operands[1].size <= 8)
            write_low(self, read_low(self, 1));
        else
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
        write_low(self, address_of(self, &self->form->operands[1]));
        return true;
    case ZYDIS_MNEMONIC_PUSH:
        push(machine, read_low(self, 0));
        return true;
    case ZYDIS_MNEMONIC_POP:
        write_low(self, pop(machine, 0));
        return true;
    case ZYDIS_MNEMONIC_LEAVE:
        machine->registers.general[STACK_POINTER] = *general(self, FRAME_POINTER);
        *general(self, FRAME_POINTER) = pop(machine, 0);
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
        return self->form->mnemonic == ZYDIS_MNEMONIC_NOP;
    }
}

static sp_go go_of(const instruction *self, sp_term *target) {
    bool has_operand = self->form->visible_count > 0;
    switch (self->form->category) {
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
        if (self->form->mnemonic == ZYDIS_MNEMONIC_INT3 || self->form->mnemonic == ZYDIS_MNEMONIC_UD2)
            return SP_GO_NOWHERE;
        if (!apply(self))
            overwrite_results(self);
        return SP_GO_ON;
    }
}

sp_step sp_step_x86(sp_abstract_machine *machine, const uint8_t *bytes) {
    if (!machine->decoded)
        machine->decoded = sp_x86_forms_new();
    instruction self = {.machine = machine};
    self.form = sp_x86_find_form(machine->decoded, bytes, machine->pointer_size == 8, &self.displacement,
                                 &self.distance);
    if (!self.form)
        return (sp_step){.go = SP_GO_NOWHERE};
    self.next = machine->pc + self.form->length;
    sp_step step = {.length = self.form->length};
    step.go = go_of(&self, &step.target);
    return step;
}
