// References in RISC-V code. An address is an upper part and twelve more bits, which an `addi`, a load, a
// store or a `jalr` adds:
//
//     auipc a0, %pcrel_hi(table)      lui  a0, %hi(table)         addi a0, gp, -1234
//     addi  a0, a0, %pcrel_lo(..)     addi a0, a0, %lo(table)
//
// The second form is for a fixed address, and a linker shortens it to the third where it can. A compressed
// instruction is decoded as the full one that it stands for.
#include "analyzer/cpu/flow.h"

enum { ZERO = 0, RA = 1, SP = 2, GP = 3, T0 = 5, FP = 8, A0 = 10, T3 = 28 };
enum {
    LOAD = 0x03,
    LOAD_FLOAT = 0x07,
    FENCE = 0x0f,
    WITH_IMMEDIATE = 0x13,
    AUIPC = 0x17,
    STORE = 0x23,
    STORE_FLOAT = 0x27,
    WITH_REGISTERS = 0x33,
    LUI = 0x37,
    WITH_WORDS = 0x3b,
    FLOAT = 0x53,
    VECTOR = 0x57,
    BRANCH = 0x63,
    JALR = 0x67,
    JAL = 0x6f,
};

static bool is_64(const sp_flow *flow) {
    return flow->code->pointer_size == 8;
}

static uint64_t wrap(const sp_flow *flow, uint64_t address) {
    return is_64(flow) ? address : (uint32_t)address;
}

// The flow expects a call's result in its first two registers.
static sp_value *place_of(sp_flow *flow, unsigned number) {
    return &flow->path.registers[(number - A0) % SP_REGISTER_COUNT];
}

static sp_value get(sp_flow *flow, unsigned number) {
    return *place_of(flow, number);
}

static void set(sp_flow *flow, unsigned number, sp_value value) {
    if (number != ZERO && number != SP && number != GP)
        *place_of(flow, number) = value;
}

// Reports that the current instruction reaches a register plus `offset`, and returns that sum.
static sp_value reach(sp_flow *flow, unsigned number, uint64_t offset) {
    const sp_code *code = flow->code;
    if (number == GP && code->got) {
        uint64_t to = wrap(flow, code->got + offset);
        sp_flow_refer(flow, SP_REFERENCE_ADDRESS, to, flow->at, 4);
        return sp_flow_value(flow, SP_VALUE_ADDRESS, to);
    }
    if (number == ZERO && code->fixed) // A linker drops an upper part of zero. More often it is a number.
        sp_flow_refer(flow, SP_REFERENCE_INSIDE, wrap(flow, offset), flow->at, 0);
    sp_value sum = get(flow, number);
    sum.number = wrap(flow, sum.number + offset);
    if (sum.kind == SP_VALUE_PAGE) {
        flow->marks[sum.origin / 2] |= SP_MARK_USED;
        if (code->fixed && (code->bytes[sum.origin] & 0x7f) != AUIPC)
            sp_flow_guess(flow, sum, sum.number, code->read(code, sum.number, 1) ? 4 : 0);
        else
            sp_flow_derive(flow, sum, SP_REFERENCE_ADDRESS, sum.number, 4);
        sum.kind = SP_VALUE_ADDRESS;
    } else if (sum.kind >= SP_VALUE_ADDRESS && offset != 0) { // As from one of GCC's section anchors.
        sp_flow_derive(flow, sum, SP_REFERENCE_INSIDE, sum.number, 0);
    }
    return sum;
}

static void load_upper(sp_flow *flow, unsigned to, uint64_t upper, unsigned length) {
    const sp_code *code = flow->code;
    upper = wrap(flow, upper);
    if (code->fixed && code->read(code, upper, 1))
        sp_flow_refer(flow, SP_REFERENCE_NONE, upper, flow->at, length);
    set(flow, to, sp_flow_value(flow, code->fixed ? SP_VALUE_PAGE : SP_VALUE_CONSTANT, upper));
}

static void add_immediate(sp_flow *flow, unsigned to, unsigned from, uint64_t immediate) {
    if (to != ZERO && to != GP)
        set(flow, to, reach(flow, from, immediate));
}

// An index may be added before the low bits are, so an upper part stays one.
static sp_value sum_of(sp_flow *flow, sp_value a, sp_value b) {
    sp_value base = a.kind >= b.kind ? a : b, other = a.kind >= b.kind ? b : a;
    if (base.kind == SP_VALUE_PAGE)
        return base;
    if (base.kind < SP_VALUE_ADDRESS)
        return SP_UNKNOWN;
    if (other.kind == SP_VALUE_CONSTANT || other.kind == SP_VALUE_PAGE) { // An offset beyond twelve bits.
        base.number = wrap(flow, base.number + other.number);
        sp_flow_derive(flow, base, SP_REFERENCE_INSIDE, base.number, 0);
        return base;
    }
    if (other.kind == SP_VALUE_ENTRY && other.number == base.number)
        sp_flow_derive(flow, base, SP_REFERENCE_TABLE, base.number, 0);
    base.kind = SP_VALUE_INDEXED;
    return base;
}

typedef struct {
    unsigned target; // ZERO for a floating-point register.
    unsigned base;
    uint64_t offset;
    unsigned width;
    bool loads;
} memory_access;

static void transfer(sp_flow *flow, memory_access access) {
    sp_value place = reach(flow, access.base, access.offset), loaded = SP_UNKNOWN;
    bool on_stack = place.kind == SP_VALUE_UNKNOWN && (access.base == SP || access.base == FP);
    bool is_whole = access.width == flow->code->pointer_size;
    uint32_t slot = (uint32_t)(access.offset & 0xffffff) | access.base << 24;
    if (on_stack && !access.loads)
        sp_flow_spill(flow, slot, is_whole ? get(flow, access.target) : SP_UNKNOWN);
    else if (on_stack && is_whole)
        loaded = sp_flow_reload(flow, slot);
    else if (place.kind == SP_VALUE_INDEXED && access.width == 4)
        loaded = (sp_value){.number = place.number, .origin = place.origin, .kind = SP_VALUE_ENTRY};
    if (access.loads)
        set(flow, access.target, loaded);
}

static void jump_and_link(sp_flow *flow, unsigned link, uint64_t to, unsigned length) {
    if (link == ZERO)
        sp_flow_jump(flow, wrap(flow, to), length);
    else
        sp_flow_call_to(flow, wrap(flow, to), length);
}

static void jump_to_register(sp_flow *flow, unsigned link, unsigned from, uint64_t offset) {
    sp_value base = get(flow, from);
    if (base.kind == SP_VALUE_PAGE) {
        flow->marks[base.origin / 2] |= SP_MARK_USED;
        set(flow, from, SP_UNKNOWN);
        jump_and_link(flow, link, base.number + offset, 4);
    } else if (link != ZERO) {
        sp_flow_call(flow);
    } else {
        if (from != RA && from != T0) // Those hold return addresses.
            sp_flow_branch_anywhere(flow);
        flow->stops = true;
    }
}

// Gathers an immediate whose bits are scattered. `places` lists where each bit of the instruction goes, from
// bit `high` down, as the manual does. -1 skips one.
static uint64_t gather(uint32_t word, unsigned high, const int8_t *places, size_t count) {
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        if (places[i] >= 0)
            value |= (uint64_t)sp_bits(word, high - (unsigned)i, 1) << places[i];
    return value;
}

static uint64_t short_jump_distance(uint32_t half) {
    static const int8_t places[] = {11, 4, 9, 8, 10, 6, 7, 3, 2, 1, 5};
    return sp_sign_extend(gather(half, 12, places, G_N_ELEMENTS(places)), 12);
}

static uint64_t short_branch_distance(uint32_t half) {
    static const int8_t places[] = {8, 4, 3, -1, -1, -1, 7, 6, 2, 1, 5};
    return sp_sign_extend(gather(half, 12, places, G_N_ELEMENTS(places)), 9);
}

// The low two bits of a compressed access's function code say what it moves.
static memory_access short_access(const sp_flow *flow, uint32_t half, unsigned target, unsigned base) {
    unsigned kind = sp_bits(half, 13, 2);
    bool is_float = kind == 1 || (kind == 3 && !is_64(flow));
    return (memory_access){.target = is_float ? ZERO : target,
                           .base = base,
                           .width = kind == 1 || (kind == 3 && is_64(flow)) ? 8 : 4,
                           .loads = !sp_bits(half, 15, 1)};
}

static void quadrant_0(sp_flow *flow, uint32_t half) {
    unsigned target = 8 + sp_bits(half, 2, 3), base = 8 + sp_bits(half, 7, 3), code = sp_bits(half, 13, 3);
    if (half == 0) { // Illegal on purpose: a trap, or padding.
        flow->stops = true;
    } else if (code == 0) { // c.addi4spn
        set(flow, target, SP_UNKNOWN);
    } else if (code == 4) { // Zcb: bytes and halfwords.
        unsigned offset = sp_bits(half, 5, 1) << 1 | (sp_bits(half, 10, 1) ? 0 : sp_bits(half, 6, 1));
        transfer(flow, (memory_access){
                           .target = target, .base = base, .offset = offset, .loads = !sp_bits(half, 11, 1)});
    } else {
        memory_access access = short_access(flow, half, target, base);
        access.offset = sp_bits(half, 10, 3) << 3 | sp_bits(half, 5, 1) << 6 |
                        sp_bits(half, 6, 1) << (access.width == 8 ? 7 : 2);
        transfer(flow, access);
    }
}

static void quadrant_1(sp_flow *flow, uint32_t half) {
    unsigned to = sp_bits(half, 7, 5), code = sp_bits(half, 13, 3);
    uint64_t pc = sp_flow_address(flow);
    uint64_t immediate = sp_sign_extend(sp_bits(half, 12, 1) << 5 | sp_bits(half, 2, 5), 6);
    if (code == 0)
        add_immediate(flow, to, to, immediate);
    else if (code == 5 || (code == 1 && !is_64(flow))) // c.j, c.jal
        jump_and_link(flow, code == 5 ? ZERO : RA, pc + short_jump_distance(half), 2);
    else if (code == 3 && to != SP)
        load_upper(flow, to, immediate << 12, 2);
    else if (code >= 6)
        sp_flow_branch(flow, wrap(flow, pc + short_branch_distance(half)), 2);
    else
        set(flow, code == 4 ? 8 + (to & 7) : to, SP_UNKNOWN);
}

static void access_stack(sp_flow *flow, uint32_t half) {
    bool loads = !sp_bits(half, 15, 1);
    memory_access access = short_access(flow, half, sp_bits(half, loads ? 7 : 2, 5), SP);
    // The bits that alignment makes needless hold the offset's top.
    unsigned field = loads ? sp_bits(half, 12, 1) << 5 | sp_bits(half, 2, 5) : sp_bits(half, 7, 6);
    access.offset = (field & ~(access.width - 1)) | (field & (access.width - 1)) << 6;
    transfer(flow, access);
}

static void quadrant_2(sp_flow *flow, uint32_t half) {
    unsigned first = sp_bits(half, 7, 5), second = sp_bits(half, 2, 5), code = sp_bits(half, 13, 3);
    bool is_variant = sp_bits(half, 12, 1);
    if (code == 0) // c.slli
        set(flow, first, SP_UNKNOWN);
    else if (code != 4)
        access_stack(flow, half);
    else if (second != ZERO && is_variant) // c.add
        set(flow, first, sum_of(flow, get(flow, first), get(flow, second)));
    else if (second != ZERO) // c.mv
        set(flow, first, get(flow, second));
    else if (first != ZERO) // c.jr, c.jalr
        jump_to_register(flow, is_variant ? RA : ZERO, first, 0);
    else // c.ebreak
        flow->stops = true;
}

static uint64_t jump_distance(uint32_t word) {
    return sp_sign_extend(sp_bits(word, 31, 1) << 20 | sp_bits(word, 12, 8) << 12 |
                              sp_bits(word, 20, 1) << 11 | sp_bits(word, 21, 10) << 1,
                          21);
}

static uint64_t branch_distance(uint32_t word) {
    return sp_sign_extend(sp_bits(word, 31, 1) << 12 | sp_bits(word, 7, 1) << 11 | sp_bits(word, 25, 6) << 5 |
                              sp_bits(word, 8, 4) << 1,
                          13);
}

static void access_memory(sp_flow *flow, uint32_t word) {
    unsigned opcode = word & 0x7f, size = sp_bits(word, 12, 3);
    bool loads = opcode == LOAD || opcode == LOAD_FLOAT,
         is_float = opcode == LOAD_FLOAT || opcode == STORE_FLOAT;
    if (is_float && (size == 0 || size > 4)) // A vector, which has no offset.
        return;
    uint32_t offset = sp_bits(word, 25, 7) << 5 | sp_bits(word, loads ? 20 : 7, 5);
    unsigned target = sp_bits(word, loads ? 7 : 20, 5);
    transfer(flow, (memory_access){.target = is_float ? ZERO : target,
                                   .base = sp_bits(word, 15, 5),
                                   .offset = sp_sign_extend(offset, 12),
                                   .width = 1U << (size & 3),
                                   .loads = loads});
}

static sp_value with_registers(sp_flow *flow, uint32_t word) {
    enum { SHIFT_AND_ADD = 0x10 };
    sp_value first = get(flow, sp_bits(word, 15, 5)), second = get(flow, sp_bits(word, 20, 5));
    if ((word & 0xfe00707f) == WITH_REGISTERS) // add
        return sum_of(flow, first, second);
    if (word >> 25 == SHIFT_AND_ADD || (word & 0xfe00707f) == 0x0800003b) // The latter is add.uw.
        return sum_of(flow, SP_UNKNOWN, second);
    return SP_UNKNOWN;
}

// Most floating-point and vector instructions have a register of their own kind for a destination.
static bool writes_integer(uint32_t word) {
    unsigned opcode = word & 0x7f, operation = word >> 27, form = sp_bits(word, 12, 3);
    if (opcode == FLOAT) // Comparisons, conversions, moves.
        return operation == 0x14 || operation == 0x18 || operation == 0x1c;
    if (opcode == VECTOR) // vsetvl; vmv.x.s and its kin.
        return form == 7 || (form == 2 && word >> 26 == 0x10);
    return opcode != FENCE && (opcode & 0x70) != 0x40; // The latter multiply and add.
}

static void execute_long(sp_flow *flow, uint32_t word) {
    unsigned to = sp_bits(word, 7, 5), from = sp_bits(word, 15, 5);
    uint64_t pc = sp_flow_address(flow), upper = sp_sign_extend(word & 0xfffff000, 32);
    switch (word & 0x7f) {
    case AUIPC:
        sp_flow_refer(flow, SP_REFERENCE_NONE, wrap(flow, pc + upper), flow->at, 4);
        set(flow, to, sp_flow_value(flow, SP_VALUE_PAGE, wrap(flow, pc + upper)));
        break;
    case LUI:
        load_upper(flow, to, upper, 4);
        break;
    case WITH_IMMEDIATE:
        if (sp_bits(word, 12, 3) == 0)
            add_immediate(flow, to, from, sp_signed_bits(word, 20, 12));
        else
            set(flow, to, SP_UNKNOWN);
        break;
    case WITH_REGISTERS:
    case WITH_WORDS:
        set(flow, to, with_registers(flow, word));
        break;
    case LOAD:
    case LOAD_FLOAT:
    case STORE:
    case STORE_FLOAT:
        access_memory(flow, word);
        break;
    case BRANCH:
        sp_flow_branch(flow, wrap(flow, pc + branch_distance(word)), 4);
        break;
    case JAL:
        jump_and_link(flow, to, pc + jump_distance(word), 4);
        break;
    case JALR:
        jump_to_register(flow, to, from, sp_signed_bits(word, 20, 12));
        break;
    default:
        flow->stops = word == 0x30200073 || word == 0x10200073 || word == 0x00100073 || // mret, sret, ebreak
                      word == 0xc0001073;                                               // unimp
        if (writes_integer(word))
            set(flow, to, SP_UNKNOWN);
    }
}

static unsigned step(sp_flow *flow) {
    unsigned length;
    uint32_t word = sp_flow_word(flow, &length);
    switch (word & 3) {
    case 0:
        quadrant_0(flow, word & 0xffff);
        return 2;
    case 1:
        quadrant_1(flow, word & 0xffff);
        return 2;
    case 2:
        quadrant_2(flow, word & 0xffff);
        return 2;
    default:
        execute_long(flow, word);
        return 4;
    }
}

// addi sp, sp, -n, or one of its two compressed forms.
bool sp_riscv_is_prologue(uint32_t word) {
    return (word & 0x800fffff) == 0x80010113 || (word & 0xff83) == 0x1101 || (word & 0xff83) == 0x7101;
}

static bool is_conventional(uint32_t word, G_GNUC_UNUSED sp_code_mode mode) {
    return sp_riscv_is_prologue(word) || (word & 0xfff) == (T3 << 7 | AUIPC); // The latter starts a stub.
}

sp_decoding sp_decode_riscv(const sp_code *code, GArray *found) {
    static const sp_flow_cpu cpu = {.alignment = 2, .step = step, .is_conventional = is_conventional};
    return sp_flow_run(&cpu, code, found);
}

uint64_t sp_riscv_global_pointer(const uint8_t *bytes, uint64_t address, uint64_t size) {
    for (uint64_t at = 0; at + 8 <= size; at += 2) {
        if (bytes[at] != (0x80 | AUIPC) && bytes[at] != (0x80 | LUI))
            continue;
        sp_cursor pair = sp_cursor_new(bytes + at, 8);
        uint32_t first = sp_cursor_u32(&pair), second = sp_cursor_u32(&pair);
        if (sp_bits(first, 7, 5) == GP && (second & 0xfffff) == (GP << 15 | GP << 7 | WITH_IMMEDIATE))
            return ((first & 0x7f) == AUIPC ? address + at : 0) + sp_sign_extend(first & 0xfffff000, 32) +
                   sp_signed_bits(second, 20, 12);
    }
    return 0;
}
