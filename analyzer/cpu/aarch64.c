// References in A64 code. The few instructions that can help to form an address are followed; of the
// others it is enough to know which register they overwrite.
//
// GCC reaches a file's static variables from one section anchor, and only the anchor has a relocation.
// So an offset from a known address is a reference too.
#include "analyzer/cpu/flow.h"

enum { FRAME_POINTER = 29, STACK_POINTER = 31, VECTOR_SLOTS = 1 << 30, PAGE_MASK = 0xfff };

// Register 31 is the stack pointer or zero, and is never known.
static void set(sp_flow *flow, unsigned number, sp_value value) {
    if (number != STACK_POINTER)
        flow->path.registers[number] = value;
}

// Reports that the current instruction reaches `base + offset`, and returns that sum.
static sp_value reach(sp_flow *flow, sp_value base, uint64_t offset) {
    if (base.kind == SP_VALUE_PAGE) {
        flow->marks[base.origin / 2] |= SP_MARK_USED;
        sp_flow_derive(flow, base, SP_REFERENCE_ADDRESS, base.number + offset, 4);
        return (sp_value){.number = base.number + offset, .origin = base.origin, .kind = SP_VALUE_ADDRESS};
    }
    if (base.kind != SP_VALUE_ADDRESS && base.kind != SP_VALUE_INDEXED)
        return SP_UNKNOWN;
    base.number += offset;
    if (offset != 0)
        sp_flow_derive(flow, base, SP_REFERENCE_INSIDE, base.number, 0);
    return base;
}

static void pc_relative(sp_flow *flow, uint32_t word) {
    uint64_t pc = sp_flow_address(flow), distance = sp_signed_bits(word, 5, 19) << 2 | sp_bits(word, 29, 2);
    bool is_adrp = word >> 31;
    uint64_t to = is_adrp ? (pc & ~(uint64_t)PAGE_MASK) + (distance << 12) : pc + distance;
    // To avoid Cortex-A53 erratum 843419, a linker turns an `adrp` at the end of a page into an `adr`.
    bool is_page = is_adrp || ((to & PAGE_MASK) == 0 && (pc & PAGE_MASK) >= 0xff8);
    if (is_page || !sp_flow_contains(flow, to) || to == flow->code->address)
        sp_flow_refer(flow, is_page ? SP_REFERENCE_NONE : SP_REFERENCE_ADDRESS, to, flow->at, 4);
    set(flow, sp_bits(word, 0, 5), sp_flow_value(flow, is_page ? SP_VALUE_PAGE : SP_VALUE_ADDRESS, to));
}

// The large code model spells an address with one `movz` and three `movk`.
static sp_value move_wide(sp_flow *flow, uint32_t word) {
    unsigned shift = sp_bits(word, 21, 2) * 16;
    uint64_t part = (uint64_t)sp_bits(word, 5, 16) << shift;
    sp_value value = flow->path.registers[sp_bits(word, 0, 5)];
    if (sp_bits(word, 29, 2) == 2)
        return sp_flow_value(flow, SP_VALUE_CONSTANT, part);
    if (sp_bits(word, 29, 2) != 3 || value.kind != SP_VALUE_CONSTANT)
        return SP_UNKNOWN;
    value.number |= part;
    if (part == 0) // No compiler inserts zeros into a plain constant.
        sp_flow_guess(flow, value, value.number, 4);
    return value;
}

static void with_immediate(sp_flow *flow, uint32_t word) {
    sp_value result = SP_UNKNOWN, base = flow->path.registers[sp_bits(word, 5, 5)];
    uint64_t immediate = (uint64_t)sp_bits(word, 10, 12) << (sp_bits(word, 22, 1) * 12);
    if ((word & 0x1f000000) == 0x10000000) {
        pc_relative(flow, word);
        return;
    }
    if ((word & 0xff800000) == 0x91000000) // add
        result = reach(flow, base, immediate);
    else if ((word & 0xff800000) == 0xd1000000 && base.kind != SP_VALUE_PAGE) // sub
        result = reach(flow, base, -immediate);
    else if ((word & 0x9f800000) == 0x92800000 && flow->code->fixed)
        result = move_wide(flow, word);
    set(flow, sp_bits(word, 0, 5), result);
}

static sp_value add_registers(sp_flow *flow, sp_value a, sp_value b) {
    if (a.kind == SP_VALUE_CONSTANT && b.kind == SP_VALUE_ADDRESS) // A long veneer.
        return reach(flow, b, a.number);
    sp_value base = a.kind >= SP_VALUE_ADDRESS ? a : b, other = a.kind >= SP_VALUE_ADDRESS ? b : a;
    if (base.kind == SP_VALUE_ADDRESS && other.kind == SP_VALUE_ENTRY && other.number == base.number)
        sp_flow_derive(flow, base, SP_REFERENCE_TABLE, base.number, 0);
    base.kind = base.kind >= SP_VALUE_ADDRESS ? SP_VALUE_INDEXED : SP_VALUE_UNKNOWN;
    return base;
}

static void with_registers(sp_flow *flow, uint32_t word) {
    const sp_value *registers = flow->path.registers;
    sp_value first = registers[sp_bits(word, 5, 5)], second = registers[sp_bits(word, 16, 5)],
             result = SP_UNKNOWN;
    if ((word & 0x1fe00000) == 0x1a400000) // ccmp has flags where others have a destination.
        return;
    if ((word & 0xffe0ffe0) == 0xaa0003e0) // mov
        result = second;
    else if ((word & 0xff000000) == 0x8b000000) // add
        result = add_registers(flow, first, sp_bits(word, 10, 6) == 0 ? second : SP_UNKNOWN);
    else if ((word & 0xff008000) == 0x9b000000) // madd and its widening forms
        result = add_registers(flow, SP_UNKNOWN, registers[sp_bits(word, 10, 5)]);
    set(flow, sp_bits(word, 0, 5), result);
}

static void with_vectors(sp_flow *flow, uint32_t word) {
    unsigned to = sp_bits(word, 0, 5), from = sp_bits(word, 5, 5), opcode = sp_bits(word, 16, 3);
    bool converts = (word & 0x5f20fc00) == 0x1e200000 && opcode != 2 && opcode != 3 && opcode != 7;
    if ((word & 0xfffffc00) == 0x9e670000) // fmov d, x
        sp_flow_spill(flow, VECTOR_SLOTS + to, flow->path.registers[from]);
    else if ((word & 0xfffffc00) == 0x9e660000) // fmov x, d
        set(flow, to, sp_flow_reload(flow, VECTOR_SLOTS + from));
    else if (converts || (word & 0xbfe0ec00) == 0x0e002c00) // fcvtzs and the like; smov, umov
        set(flow, to, SP_UNKNOWN);
}

static void load_literal(sp_flow *flow, uint32_t word) {
    uint64_t at = sp_flow_address(flow) + (sp_signed_bits(word, 5, 19) << 2), number = 0;
    bool is_vector = sp_bits(word, 26, 1), inside = sp_flow_contains(flow, at);
    unsigned size = sp_bits(word, 30, 2), width = is_vector || size == 1 ? 4U << size : 4;
    sp_flow_read_pool(flow, at, width);
    if (!inside)
        sp_flow_refer(flow, SP_REFERENCE_ADDRESS, at, flow->at, 4);
    if (is_vector || size == 3) // 3 is a prefetch.
        return;
    bool known = inside && width == 8 && sp_flow_read(flow, at, width, &number);
    if (known && flow->code->fixed)
        sp_flow_guess(flow, sp_flow_value(flow, SP_VALUE_CONSTANT, number), number, 0);
    set(flow, sp_bits(word, 0, 5), known ? sp_flow_value(flow, SP_VALUE_CONSTANT, number) : SP_UNKNOWN);
}

// Moves one general register to or from `base + offset`.
static void transfer(sp_flow *flow, bool loads, bool is_whole, unsigned number, unsigned base,
                     uint64_t offset) {
    bool on_stack = base == STACK_POINTER || base == FRAME_POINTER;
    uint32_t slot = (uint32_t)(offset & 0xffffff) | base << 24;
    if (loads)
        set(flow, number, on_stack && is_whole ? sp_flow_reload(flow, slot) : SP_UNKNOWN);
    else if (on_stack)
        sp_flow_spill(flow, slot, is_whole ? flow->path.registers[number] : SP_UNKNOWN);
}

// Only the unsigned-offset form takes the low bits of an address, so no other starts from a page.
static void access_unscaled(sp_flow *flow, unsigned base, uint64_t offset, bool writes_back) {
    if (flow->path.registers[base].kind != SP_VALUE_PAGE)
        reach(flow, flow->path.registers[base], offset);
    if (writes_back)
        set(flow, base, SP_UNKNOWN);
}

static void access_pair(sp_flow *flow, uint32_t word) {
    unsigned base = sp_bits(word, 5, 5), size = sp_bits(word, 30, 2), indexing = sp_bits(word, 23, 2);
    bool is_vector = sp_bits(word, 26, 1), loads = sp_bits(word, 22, 1);
    unsigned width = is_vector ? 4U << size : 4U << (size / 2);
    uint64_t offset = indexing == 1 ? 0 : sp_signed_bits(word, 15, 7) * width;
    access_unscaled(flow, base, offset, false);
    access_unscaled(flow, base, offset + width, indexing & 1);
    if (is_vector)
        return;
    bool is_whole = width == 8 && !(indexing & 1);
    transfer(flow, loads, is_whole, sp_bits(word, 0, 5), base, offset);
    transfer(flow, loads, is_whole, sp_bits(word, 10, 5), base, offset + width);
}

// In the large code model, GCC keeps a function's addresses in a pool after it, and loads them by page.
static void read_pool(sp_flow *flow, uint64_t address) {
    enum { LARGEST_POOL = 4096 };
    const sp_code *code = flow->code;
    uint64_t number;
    if (code->fixed && address - code->address < code->size + LARGEST_POOL &&
        sp_flow_read(flow, address, 8, &number))
        sp_flow_guess(flow, sp_flow_value(flow, SP_VALUE_CONSTANT, number), number, 0);
}

static void access_single(sp_flow *flow, uint32_t word) {
    unsigned base = sp_bits(word, 5, 5), size = sp_bits(word, 30, 2), opcode = sp_bits(word, 22, 2);
    bool is_vector = sp_bits(word, 26, 1), loads = opcode != 0, is_whole = size == 3;
    uint64_t offset = 0;
    if (sp_bits(word, 24, 1)) {
        offset = (uint64_t)sp_bits(word, 10, 12) << (is_vector && opcode >= 2 ? 4 : size);
        sp_value place = reach(flow, flow->path.registers[base], offset);
        if (place.kind == SP_VALUE_ADDRESS && is_whole && opcode == 1)
            read_pool(flow, place.number);
    } else if (!sp_bits(word, 21, 1)) {
        unsigned indexing = sp_bits(word, 10, 2);
        offset = indexing == 1 ? 0 : sp_signed_bits(word, 12, 9);
        is_whole &= !(indexing & 1);
        access_unscaled(flow, base, offset, indexing & 1);
    } else { // An index register, or an atomic operation.
        loads |= sp_bits(word, 10, 2) != 2;
        is_whole = false;
    }
    if (!is_vector && !(size == 3 && opcode == 2)) // The latter is a prefetch.
        transfer(flow, loads, is_whole, sp_bits(word, 0, 5), base, offset);
}

static void load_table_entry(sp_flow *flow, uint32_t word) {
    sp_value table = flow->path.registers[sp_bits(word, 5, 5)];
    table.kind = table.kind == SP_VALUE_ADDRESS ? SP_VALUE_ENTRY : SP_VALUE_UNKNOWN;
    set(flow, sp_bits(word, 0, 5), table);
}

static void access_memory(sp_flow *flow, uint32_t word) {
    if ((word & 0xffe00c00) == 0xb8a00800) // ldrsw with an index register
        load_table_entry(flow, word);
    else if ((word & 0x3b000000) == 0x18000000)
        load_literal(flow, word);
    else if ((word & 0x38000000) == 0x28000000)
        access_pair(flow, word);
    else if ((word & 0x38000000) == 0x38000000)
        access_single(flow, word);
    else if (!sp_bits(word, 26, 1)) // Exclusive and ordered accesses: a load's target or a store's status.
        set(flow, sp_bits(word, sp_bits(word, 22, 2) & 1 ? 0 : 16, 5), SP_UNKNOWN);
}

static void compute(sp_flow *flow, uint32_t word) {
    if ((word & 0x1c000000) == 0x10000000)
        with_immediate(flow, word);
    else if ((word & 0x0a000000) == 0x08000000)
        access_memory(flow, word);
    else if ((word & 0x0e000000) == 0x0a000000)
        with_registers(flow, word);
    else if ((word & 0x0e000000) == 0x0e000000)
        with_vectors(flow, word);
    else if ((word & 0x9e000000) == 0 && word != 0) // Reserved. Zeros are padding.
        flow->undecoded += 4;
}

static bool is_jump(uint64_t word) {
    return (word & 0xfc000000) == 0x14000000;
}

static uint64_t jump_target(uint64_t address, uint64_t word) {
    return address + (sp_sign_extend(word, 26) << 2);
}

// To avoid an erratum, a linker may move one instruction to a stub that jumps straight back.
static void jump(sp_flow *flow, uint64_t to) {
    uint64_t moved, back;
    if (!sp_flow_contains(flow, to) && sp_flow_read(flow, to + 4, 4, &back) && is_jump(back) &&
        jump_target(to + 4, back) == sp_flow_address(flow) + 4 && sp_flow_read(flow, to, 4, &moved)) {
        sp_flow_refer(flow, SP_REFERENCE_JUMP, to, flow->at, 4);
        compute(flow, (uint32_t)moved);
    } else {
        sp_flow_jump(flow, to, 4);
    }
}

static void control(sp_flow *flow, uint32_t word) {
    uint64_t pc = sp_flow_address(flow);
    if (is_jump(word)) {
        jump(flow, jump_target(pc, word));
    } else if ((word & 0xfc000000) == 0x94000000) { // bl
        sp_flow_call_to(flow, jump_target(pc, word), 4);
    } else if ((word & 0xff000000) == 0x54000000 || (word & 0x7e000000) == 0x34000000) { // b.cond, cbz
        sp_flow_branch(flow, pc + (sp_signed_bits(word, 5, 19) << 2), 4);
    } else if ((word & 0x7e000000) == 0x36000000) { // tbz
        sp_flow_branch(flow, pc + (sp_signed_bits(word, 5, 14) << 2), 4);
    } else if ((word & 0xfee00000) == 0xd6200000) { // blr, with or without authentication
        sp_flow_call(flow);
    } else if ((word & 0xfe000000) == 0xd6000000) { // br, ret
        if (sp_bits(word, 21, 3) == 0 && flow->path.registers[sp_bits(word, 5, 5)].kind == SP_VALUE_INDEXED)
            sp_flow_branch_anywhere(flow);
        flow->stops = true;
    } else if ((word & 0xffe00000) == 0xd4200000) { // brk
        flow->stops = true;
    } else if ((word & 0xffe00000) == 0xd5200000) { // mrs
        set(flow, sp_bits(word, 0, 5), SP_UNKNOWN);
    }
}

static unsigned step(sp_flow *flow) {
    unsigned length;
    uint32_t word = sp_flow_word(flow, &length);
    if ((word & 0x1c000000) == 0x14000000)
        control(flow, word);
    else
        compute(flow, word);
    return 4;
}

static bool is_conventional(uint32_t word, G_GNUC_UNUSED sp_code_mode mode) {
    bool saves_link_register = word == 0xf81f0ffe;                      // str x30, [sp, #-16]!
    return (word & 0x9f00001f) == 0x90000010 ||                         // adrp x16
           (word & 0x3bc003e0) == 0x298003e0 ||                         // stp ..., [sp, #-n]!
           (word & 0xff8003ff) == 0xd10003ff ||                         // sub sp, sp, #n
           ((word & 0x3be00fe0) == 0x38000fe0 && !saves_link_register); // str ..., [sp, #-n]!
}

sp_decoding sp_decode_aarch64(const sp_code *code, GArray *found) {
    static const sp_flow_cpu cpu = {.alignment = 4, .step = step, .is_conventional = is_conventional};
    return sp_flow_run(&cpu, code, found);
}
