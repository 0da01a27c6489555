// References in 32-bit Arm code. A constant, from a literal pool or from `movw` and `movt`, becomes an
// address in one of three ways:
//
//     add r0, pc              it is the distance from here
//     ldr r0, [r4, r0]        it is the distance from the GOT, whose address is in r4
//     as it is                in code that is linked at a fixed address
//
// Pools and jump tables lie among the instructions. They are recognized by the instructions that read
// them, so a stripped file, which has no mapping symbols, decodes as well as any other.
#include "analyzer/cpu/arm.h"

enum { MAX_GOT_SIZE = 1 << 16, VECTOR_SLOTS = 1 << 30, OTHER_ARM = 16, LLD_FILL = 0xd4d4 };

static bool in_thumb(const sp_flow *flow) {
    return flow->path.mode == SP_MODE_THUMB;
}

uint32_t sp_arm_pc(const sp_flow *flow) {
    return (uint32_t)sp_flow_address(flow) + (in_thumb(flow) ? 4 : 8);
}

// Compilers interleave the two arms of an `if`, which may build different addresses in one register. So a
// register keeps a second value, for the opposite condition; opposites differ in their lowest bit.
static sp_value get(const sp_flow *flow, unsigned number) {
    if (number == SP_ARM_PC)
        return sp_flow_value(flow, SP_VALUE_ADDRESS, sp_arm_pc(flow));
    if (number == SP_ARM_NO_REGISTER)
        return SP_UNKNOWN;
    const sp_value *value = &flow->path.registers[number];
    bool is_other_arm =
        value->condition == (flow->condition ^ 1) && value[OTHER_ARM].kind != SP_VALUE_UNKNOWN;
    return is_other_arm ? value[OTHER_ARM] : *value;
}

// What a conditional instruction overwrites lives on when it is skipped.
static void set(sp_flow *flow, unsigned number, sp_value value) {
    if (number == SP_ARM_PC) {
        if (value.kind == SP_VALUE_INDEXED)
            sp_flow_branch_anywhere(flow);
        flow->stops = !flow->condition;
        return;
    }
    if (number == SP_ARM_SP || number == SP_ARM_NO_REGISTER ||
        (value.kind == SP_VALUE_UNKNOWN && flow->condition))
        return;
    sp_value *held = &flow->path.registers[number];
    if (flow->condition && held->condition != flow->condition)
        held[OTHER_ARM] = *held;
    *held = value;
    held->condition = flow->condition;
}

void sp_arm_clobber(sp_flow *flow, unsigned to) {
    set(flow, to, SP_UNKNOWN);
}

void sp_arm_clobber_list(sp_flow *flow, unsigned mask) {
    for (; mask; mask &= mask - 1)
        sp_arm_clobber(flow, (unsigned)__builtin_ctz(mask));
}

void sp_arm_move(sp_flow *flow, unsigned to, unsigned from) {
    if (to == SP_ARM_PC && from == SP_ARM_PC) // `bx pc` leads from Thumb to the ARM part of a stub.
        sp_flow_branch(flow, sp_arm_pc(flow) & ~3U, 0);
    set(flow, to, get(flow, from));
}

// Reports that a constant leads to an address. The bytes that spell the constant depend on the layout.
static sp_value resolve(sp_flow *flow, sp_value constant, uint32_t address) {
    flow->marks[constant.origin / 2] |= SP_MARK_USED;
    sp_flow_derive(flow, constant, SP_REFERENCE_ADDRESS, address, 0);
    sp_flow_refer(flow, SP_REFERENCE_NONE, 0, constant.origin, 4);
    if (constant.partner)
        sp_flow_refer(flow, SP_REFERENCE_NONE, 0, (uint32_t)(constant.origin + constant.partner), 4);
    return sp_flow_value(flow, SP_VALUE_ADDRESS, address);
}

void sp_arm_move_low(sp_flow *flow, unsigned to, uint32_t half) {
    set(flow, to, sp_flow_value(flow, SP_VALUE_CONSTANT, half));
}

void sp_arm_move_high(sp_flow *flow, unsigned to, uint32_t half) {
    sp_value value = get(flow, to);
    if (value.kind != SP_VALUE_CONSTANT) {
        sp_arm_clobber(flow, to);
        return;
    }
    value.number = (value.number & 0xffff) | half << 16;
    value.partner = (int16_t)(flow->at - value.origin);
    if (flow->code->fixed)
        sp_flow_guess(flow, value, value.number, 0);
    set(flow, to, value);
}

static bool is_address(const sp_flow *flow, sp_value value) {
    bool is_wide = value.partner || flow->marks[value.origin / 2] & SP_MARK_LOADED;
    return value.kind >= SP_VALUE_ADDRESS ||
           (value.kind == SP_VALUE_CONSTANT && flow->code->fixed && is_wide);
}

// GCC reaches a file's static variables as offsets from one section anchor.
static sp_value reach(sp_flow *flow, sp_value base, uint32_t offset) {
    if (!is_address(flow, base))
        return SP_UNKNOWN;
    base.number = (uint32_t)(base.number + offset);
    if (offset != 0)
        sp_flow_derive(flow, base, SP_REFERENCE_INSIDE, base.number, 0);
    return base;
}

void sp_arm_add_immediate(sp_flow *flow, unsigned to, unsigned from, uint32_t immediate) {
    sp_value base = get(flow, from);
    if (from == SP_ARM_PC)
        base.number &= ~3U;
    uint32_t sum = (uint32_t)base.number + immediate;
    // A PLT stub adds up the address of its slot in ip, a few bits at a time.
    if (base.kind == SP_VALUE_PAGE || (from == SP_ARM_PC && to == SP_ARM_IP && !in_thumb(flow))) {
        set(flow, to, sp_flow_value(flow, SP_VALUE_PAGE, sum));
    } else if (from == SP_ARM_PC) {
        if (!sp_flow_contains(flow, sum))
            sp_flow_refer(flow, SP_REFERENCE_ADDRESS, sum, flow->at, 2);
        set(flow, to, sp_flow_value(flow, SP_VALUE_ADDRESS, sum));
    } else {
        set(flow, to, reach(flow, base, immediate));
    }
}

static bool is_got(const sp_flow *flow, sp_value value) {
    return value.kind == SP_VALUE_ADDRESS && value.number == flow->code->got;
}

static sp_value sum_of(sp_flow *flow, unsigned first, unsigned second) {
    bool swap = second == SP_ARM_PC || (first != SP_ARM_PC && get(flow, second).kind >= SP_VALUE_ADDRESS);
    sp_value base = get(flow, swap ? second : first), index = get(flow, swap ? first : second);
    bool from_pc = first == SP_ARM_PC || second == SP_ARM_PC;
    if (index.kind == SP_VALUE_CONSTANT && (from_pc || is_got(flow, base)))
        return resolve(flow, index, (uint32_t)(base.number + index.number));
    if (index.kind == SP_VALUE_CONSTANT && base.kind == SP_VALUE_ADDRESS)
        return reach(flow, base, (uint32_t)index.number);
    base.kind = is_address(flow, base) && !is_got(flow, base) ? SP_VALUE_INDEXED : SP_VALUE_UNKNOWN;
    return base;
}

void sp_arm_add(sp_flow *flow, unsigned to, unsigned first, unsigned second) {
    set(flow, to, sum_of(flow, first, second));
}

static sp_value load_literal(sp_flow *flow, uint32_t address, unsigned width, bool is_word) {
    uint64_t number;
    bool inside = !flow->visit && sp_fits(address - flow->code->address, width, flow->code->size);
    sp_flow_read_pool(flow, address, width);
    if (!inside)
        sp_flow_refer(flow, SP_REFERENCE_INSIDE, address, flow->at, 0);
    if (!is_word || !sp_flow_read(flow, address, 4, &number))
        return SP_UNKNOWN;
    sp_value value = sp_flow_value(flow, SP_VALUE_CONSTANT, number);
    if (inside) {
        value.origin = (uint32_t)(address - flow->code->address);
        flow->marks[value.origin / 2] |= SP_MARK_LOADED;
    }
    if (flow->code->fixed)
        sp_flow_guess(flow, value, number, 0);
    return value;
}

void sp_arm_transfer(sp_flow *flow, sp_arm_access access) {
    sp_value base = get(flow, access.base), loaded = SP_UNKNOWN;
    bool is_word = access.width == 4 && access.target != SP_ARM_NO_REGISTER;
    // The frame pointer is r7 in Thumb and r11 in ARM, when they are not put to other uses.
    bool on_stack = access.base == SP_ARM_SP || access.base == (in_thumb(flow) ? 7 : 11);
    uint32_t slot = (access.offset & 0xffffff) | access.base << 24;
    uint32_t address = ((uint32_t)base.number & ~3U) + access.offset;
    if (access.base == SP_ARM_PC)
        loaded = load_literal(flow, address, access.width, is_word);
    else if (base.kind == SP_VALUE_PAGE && access.target == SP_ARM_PC)
        sp_flow_refer(flow, SP_REFERENCE_ADDRESS, address, flow->at, 4);
    else if (base.kind == SP_VALUE_ADDRESS && sp_flow_contains(flow, address)) // `adr`, then `ldrd`.
        sp_flow_read_pool(flow, address, access.width);
    else if (base.kind != SP_VALUE_UNKNOWN)
        reach(flow, base, access.offset);
    else if (on_stack && is_word && !access.writes_back && access.loads)
        loaded = sp_flow_reload(flow, slot);
    else if (on_stack && is_word && !access.writes_back)
        sp_flow_spill(flow, slot, get(flow, access.target));
    if (access.writes_back)
        sp_arm_clobber(flow, access.base);
    if (access.loads)
        set(flow, access.target, loaded);
}

void sp_arm_transfer_pair(sp_flow *flow, sp_arm_access access, unsigned second) {
    sp_arm_access other = access;
    other.target = second;
    other.offset += 4;
    bool overwrites_base = access.target == access.base;
    sp_arm_transfer(flow, overwrites_base ? other : access);
    sp_arm_transfer(flow, overwrites_base ? access : other);
}

// A table of words inside the function, each an address or a distance from the table. Its length is not
// recorded: it ends before the first entry that leads nowhere, or the first case.
static void follow_word_table(sp_flow *flow, uint32_t table) {
    uint64_t end = flow->code->address + flow->code->size, entry;
    for (uint64_t at = table; at + 4 <= end && sp_flow_read(flow, at, 4, &entry); at += 4) {
        uint32_t to = (uint32_t)(flow->code->fixed && sp_flow_contains(flow, entry) ? entry : table + entry);
        if (!sp_flow_contains(flow, to) || (to >= table && to < at + 4) ||
            flow->marks[(at - flow->code->address) / 2] & (SP_MARK_VISITED | SP_MARK_USED))
            break;
        sp_flow_mark(flow, at, 4, SP_MARK_DATA | SP_MARK_USED);
        sp_flow_branch(flow, to | in_thumb(flow), 0);
        if (to > at)
            end = MIN(end, to);
    }
}

void sp_arm_load_indexed(sp_flow *flow, unsigned to, unsigned base, unsigned index, unsigned shift) {
    sp_value table = get(flow, base);
    if (shift == 0)
        sum_of(flow, base, index);
    bool is_local = table.kind == SP_VALUE_ADDRESS || table.kind == SP_VALUE_PAGE;
    if (is_local && !flow->visit && get(flow, index).kind == SP_VALUE_UNKNOWN &&
        sp_flow_contains(flow, table.number) && (base != SP_ARM_PC || to == SP_ARM_PC))
        follow_word_table(flow, (uint32_t)table.number);
    sp_arm_clobber(flow, to);
}

void sp_arm_table_branch(sp_flow *flow, unsigned width) {
    uint64_t table = sp_arm_pc(flow), end = flow->code->address + flow->code->size, at = table, entry;
    for (; !flow->visit && at + width <= end && sp_flow_read(flow, at, width, &entry); at += width) {
        uint64_t to = table + 2 * entry;
        if (to < at + width || !sp_flow_contains(flow, to) ||
            flow->marks[(at - flow->code->address) / 2] & (SP_MARK_VISITED | SP_MARK_USED))
            break;
        sp_flow_branch(flow, to | 1, 0);
        end = MIN(end, to);
    }
    sp_flow_mark(flow, table, at - table, SP_MARK_DATA | SP_MARK_USED);
    sp_arm_clobber(flow, SP_ARM_PC);
}

void sp_arm_coprocessor(sp_flow *flow, uint32_t word) {
    unsigned core = sp_bits(word, 12, 4), base = sp_bits(word, 16, 4);
    bool loads = sp_bits(word, 20, 1);
    if ((word & 0x0f200c00) == 0x0d000800) { // vldr, vstr
        uint32_t offset = sp_bits(word, 0, 8) * 4;
        sp_arm_transfer(flow, (sp_arm_access){.target = SP_ARM_NO_REGISTER,
                                              .base = base,
                                              .offset = sp_bits(word, 23, 1) ? offset : -offset,
                                              .width = sp_bits(word, 8, 1) ? 8 : 4});
    } else if ((word & 0x0fe00f7f) == 0x0e000a10 && core != SP_ARM_PC) { // vmov of one word
        uint32_t slot = VECTOR_SLOTS + base * 2 + sp_bits(word, 7, 1);
        if (loads)
            set(flow, core, sp_flow_reload(flow, slot));
        else
            sp_flow_spill(flow, slot, get(flow, core));
    } else if ((word & 0x0f100010) == 0x0e100010 && core != SP_ARM_PC) { // mrc
        sp_arm_clobber(flow, core);
    } else if ((word & 0x0ff00000) == 0x0c500000) { // mrrc
        sp_arm_clobber_list(flow, (1U << core | 1U << base) & ~(1U << SP_ARM_PC));
    }
}

// Clang keeps vector constants in the pool too:  adr r0, 1f;  vld1.64 {d16, d17}, [r0]
void sp_arm_transfer_vectors(sp_flow *flow, uint32_t word) {
    static const uint8_t register_counts[16] = {4, 4, 4, 4, 3, 3, 3, 1, 2, 2, 2};
    unsigned base = sp_bits(word, 16, 4);
    bool loads_whole_registers = sp_bits(word, 21, 1) && !sp_bits(word, 23, 1);
    sp_value place = get(flow, base);
    if (base != SP_ARM_PC && place.kind == SP_VALUE_ADDRESS && loads_whole_registers)
        sp_flow_read_pool(flow, place.number, 8U * register_counts[sp_bits(word, 8, 4)]);
    if (base != SP_ARM_PC && sp_bits(word, 0, 4) != SP_ARM_PC) // It writes back.
        sp_arm_clobber(flow, base);
}

static unsigned step(sp_flow *flow) {
    if (flow->path.mode == SP_MODE_DATA) {
        flow->stops = true;
        return 2;
    }
    return in_thumb(flow) ? sp_arm_step_thumb(flow) : sp_arm_step_a32(flow);
}

static bool is_conventional(uint32_t word, sp_code_mode mode) {
    if (mode == SP_MODE_ARM)
        return (word & 0xfffff000) == 0xe28fc000 || // add ip, pc, #n
               (word & 0x0fff0000) == 0x092d0000 || // push
               (word & 0x0ffff000) == 0x024dd000 || // sub sp, sp, #n
               (word & 0x0fff00f0) == 0x016d00f0 || // strd ..., [sp, #-n]!
               ((word & 0x0fff0000) == 0x052d0000 &&
                sp_bits(word, 12, 4) != SP_ARM_LR); // str ..., [sp, #-n]!
    uint32_t first = word & 0xffff;
    return (first & 0xfe00) == 0xb400 || first == 0xe92d ||                          // push
           (first & 0xff80) == 0xb080 ||                                             // sub sp, #n
           first == 0xe96d ||                                                        // strd ..., [sp, #-n]!
           ((word & 0x0f00ffff) == 0x0d00f84d && sp_bits(word, 28, 4) != SP_ARM_LR); // str ..., [sp, #-n]!
}

// Most ARM instructions carry the condition "always" in their top four bits. So does Thumb's short jump, of
// which landing pads have long rows; but those lead to one place, and so differ little in their next bits.
// Floating-point and vector instructions and padding tell nothing, and are left out.
typedef struct {
    unsigned count, always;
    unsigned classes; // How many different values bits 24 to 27 have in those.
} word_sample;

static bool is_vector(uint64_t word) {
    return (word >> 24 >= 0xec && word >> 24 <= 0xef) || (word >> 24 >= 0xf2 && word >> 24 <= 0xf5);
}

static word_sample sample_words(const sp_flow *flow, unsigned most) {
    enum { FARTHEST = 128 };
    word_sample sample = {0};
    unsigned seen = 0;
    uint64_t end = MIN(flow->at + FARTHEST, flow->code->size);
    for (uint64_t at = flow->at, word; sample.count < most && at + 4 <= end; at += 4) {
        sp_flow_read(flow, flow->code->address + at, 4, &word);
        if (is_vector(word) || word == LLD_FILL * 0x10001U)
            continue;
        sample.count++;
        if (word >> 28 == 0xe) {
            sample.always++;
            seen |= 1U << (word >> 24 & 0xf);
        }
    }
    sample.classes = (unsigned)__builtin_popcount(seen);
    return sample;
}

// A wrong guess yields false references, which cut other functions in two. So after the entry the mode
// changes only on strong evidence. Where that is wrong, the function's callers will put it right.
static sp_code_mode guess_mode(const sp_flow *flow) {
    enum { SAMPLE = 8, THUMB_BX_PC = 0x4778 };
    uint64_t address = sp_flow_address(flow), half, word;
    sp_flow_read(flow, address, 2, &half);
    if (half == LLD_FILL) // Would decode as a branch.
        return SP_MODE_DATA;
    if (address % 4 != 0 || half == THUMB_BX_PC)
        return SP_MODE_THUMB;
    if (sp_flow_read(flow, address, 4, &word) && (word & 0xffffff00) == 0xe28fc600) // A stub: add ip, pc, #n
        return SP_MODE_ARM;
    sp_code_mode so_far = flow->entry_mode;
    if ((so_far == SP_MODE_ARM || so_far == SP_MODE_THUMB) && !flow->code->open)
        return so_far;
    word_sample sample = sample_words(flow, SAMPLE);
    bool is_arm = sample.always * 2 > sample.count;
    if (so_far == SP_MODE_THUMB)
        is_arm = sample.always + 1 >= SAMPLE && sample.classes > 3;
    else if (so_far == SP_MODE_ARM)
        is_arm = sample.always * 4 >= sample.count;
    return is_arm ? SP_MODE_ARM : SP_MODE_THUMB;
}

// Paths that share one load from the GOT each bring their own offset, and only one path was followed.
// A small literal that led nowhere is such an offset: a plain number of that size needs no literal.
static void resolve_got_offsets(sp_flow *flow) {
    const sp_code *code = flow->code;
    bool uses_got = false;
    for (guint i = flow->first_found; i < flow->found->len && code->got; i++)
        uses_got |= g_array_index(flow->found, sp_reference, i).to == code->got;
    for (uint64_t at = 0, number; uses_got && at < code->size; at += 2)
        if ((flow->marks[at / 2] & (SP_MARK_LOADED | SP_MARK_USED)) == SP_MARK_LOADED &&
            sp_flow_read(flow, code->address + at, 4, &number) && number % 4 == 0 && number < MAX_GOT_SIZE)
            sp_flow_refer(flow, SP_REFERENCE_INSIDE, code->got + number, at, 4);
}

bool sp_arm_is_prologue(uint32_t word, sp_code_mode mode) {
    if (mode == SP_MODE_ARM)
        return (word & 0xffff4000) == 0xe92d4000; // push {..., lr}
    return (word & 0xff00) == 0xb500 || (word & 0x4000ffff) == 0x4000e92d;
}

sp_decoding sp_decode_arm(const sp_code *code, GArray *found) {
    static const sp_flow_cpu cpu = {.alignment = 2,
                                    .step = step,
                                    .is_conventional = is_conventional,
                                    .guess_mode = guess_mode,
                                    .finish = resolve_got_offsets};
    return sp_flow_run(&cpu, code, found);
}
