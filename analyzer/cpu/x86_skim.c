// A decoder spends most of its time on branches that the CPU cannot foresee. This is the same knowledge of
// lengths as a state machine, whose loop takes one table look-up for each byte and has no such branch:
//
//     the byte    48             8d       05                10         32 00 00
//     leads to    WIDE_OPCODE    MODRM    NOTED_REST + 4    REST + 3   ...   START
#include "analyzer/cpu/x86_skim.h"

#include "analyzer/cpu/x86_common_shapes.h"

#include <assert.h>
#include <pthread.h>

// A state says what the next byte is. Where "+ n" may follow, n counts the bytes of an immediate.
enum {
    START,
    REST = START, // + n: so many bytes are left, and they have no bearing on the length.
    AFTER_66 = REST + 10,
    AFTER_PREFIX,
    OPCODE,
    NARROW_OPCODE,
    WIDE_OPCODE,
    AFTER_0F,
    VEX_MAP,
    MAP_OPCODE,                       // + 3 * (map - 1) + the bytes of a VEX or EVEX prefix before it
    MODRM = MAP_OPCODE + 9,           // + n
    MODRM_OF_TEST = MODRM + 5,        // + n, which only `test` has
    MODRM_OF_MOV = MODRM_OF_TEST + 5, // + n / 4; it shares its opcode with `xbegin`
    SIB = MODRM_OF_MOV + 2,           // + n; without a base, a displacement follows
    RARE = SIB + 5,

    // An instruction that is worth a look passes through one of these, or two.
    NOTED_REST, // + n
    NOTED_MODRM = NOTED_REST + 10,
    NOTED_EVEX_MAP,
    STATE_COUNT
};

typedef struct {
    uint8_t next[256][64]; // By byte first, which leaves only a load between one state and the next.
} machine;
static_assert(STATE_COUNT <= 64, "A row is too short");

static unsigned rest(unsigned bytes, bool is_noted) {
    return (is_noted ? NOTED_REST : REST) + bytes;
}

// `sized` is the width of an immediate that follows the operands' size.
static unsigned after_opcode(char form, unsigned sized, bool absolute) {
    switch (form) {
    case '-':
        return START;
    case 'm':
        return MODRM;
    case 'b':
        return rest(1, false);
    case 'B':
        return MODRM + 1;
    case 'j':
        return rest(1, true);
    case 'J':
        return rest(4, true);
    case 'v':
    case 'z':
        return rest(sized, absolute && sized == 4);
    case 'Z':
        return MODRM + sized;
    case 't':
        return MODRM_OF_TEST + sized;
    default:
        return RARE;
    }
}

static unsigned opcode_in_map(unsigned map, unsigned bytes_before) {
    return map >= 1 && map <= 3 ? MAP_OPCODE + 3 * (map - 1) + bytes_before : RARE;
}

static unsigned after_first_opcode(unsigned state, uint8_t byte, bool absolute) {
    unsigned sized = state == AFTER_66 || state == NARROW_OPCODE ? 2 : 4;
    char form = one_byte_opcodes[byte];
    switch (byte) {
    case 0x0f:
        return AFTER_0F;
    case 0xc5:
        return opcode_in_map(1, 1);
    case 0xc4:
        return VEX_MAP;
    case 0x62:
        return NOTED_EVEX_MAP;
    case 0x63:
        return state == WIDE_OPCODE ? NOTED_MODRM : MODRM;
    case 0xc7:
        return MODRM_OF_MOV + sized / 4;
    case 0xf6:
        return MODRM_OF_TEST + 1;
    default:
        return form == 'v' && state == WIDE_OPCODE ? rest(8, true) : after_opcode(form, sized, absolute);
    }
}

static unsigned after_prefixes(unsigned state, uint8_t byte, bool absolute) {
    if ((byte & 0xf8) == 0x48)
        return WIDE_OPCODE;
    if ((byte & 0xf8) == 0x40)
        return state == AFTER_66 ? NARROW_OPCODE : OPCODE;
    return after_first_opcode(state, byte, absolute);
}

static unsigned after_operand(unsigned sib, unsigned displacement, unsigned immediate, bool absolute) {
    return rest(sib + displacement + immediate, absolute && (displacement == 4 || immediate == 4));
}

static unsigned after_modrm(uint8_t byte, unsigned immediate, bool absolute) {
    static const uint8_t displacements[] = {0, 1, 4, 0};
    unsigned mod = byte >> 6, base = byte & 7;
    if (mod == 0 && base == 5)
        return rest(4 + immediate, true);
    if (mod == 0 && base == 4)
        return SIB + immediate;
    return after_operand(mod != 3 && base == 4, displacements[mod], immediate, absolute);
}

static unsigned after_escape(unsigned state, uint8_t byte, bool absolute) {
    if (state == VEX_MAP)
        return opcode_in_map(byte & 0x1f, 1);
    if (state == AFTER_0F && (byte == 0x38 || byte == 0x3a))
        return opcode_in_map(byte == 0x38 ? 2 : 3, 0);
    if (state == AFTER_0F)
        return after_opcode(form_in_map(1, byte), 4, absolute);
    if ((state - MAP_OPCODE) % 3 > 0)
        return state - 1;
    return after_opcode(form_in_map((state - MAP_OPCODE) / 3 + 1, byte), 4, absolute);
}

static unsigned step(unsigned state, uint8_t byte, bool absolute) {
    if (state == NOTED_EVEX_MAP)
        return opcode_in_map(byte & 7, 2);
    if (state == NOTED_MODRM)
        return after_modrm(byte, 0, absolute);
    if (state > NOTED_REST)
        return REST + state - NOTED_REST - 1;
    if (state >= RARE)
        return RARE;
    if (state >= SIB)
        return after_operand(0, (byte & 7) == 5 ? 4 : 0, state - SIB, absolute);
    if (state >= MODRM_OF_MOV)
        return byte == 0xf8 ? RARE : after_modrm(byte, state == MODRM_OF_MOV ? 2 : 4, absolute);
    if (state >= MODRM_OF_TEST)
        return after_modrm(byte, byte & 0x30 ? 0 : state - MODRM_OF_TEST, absolute);
    if (state >= MODRM)
        return after_modrm(byte, state - MODRM, absolute);
    if (state >= AFTER_0F)
        return after_escape(state, byte, absolute);
    if (state >= OPCODE)
        return after_first_opcode(state, byte, absolute);
    if (state >= AFTER_66)
        return after_prefixes(state, byte, absolute);
    if (state > START)
        return state - 1;
    if (byte == 0x66)
        return AFTER_66;
    return is_plain_prefix(byte) ? AFTER_PREFIX : after_prefixes(state, byte, absolute);
}

static machine machines[2]; // The second is for code with absolute addresses.

static void build_machines(void) {
    for (int absolute = 0; absolute < 2; absolute++)
        for (unsigned state = 0; state < STATE_COUNT; state++)
            for (unsigned byte = 0; byte < 256; byte++)
                machines[absolute].next[byte][state] = (uint8_t)step(state, (uint8_t)byte, absolute);
}

void sp_x86_skim_code(const uint8_t *bytes, uint64_t size, bool absolute, sp_x86_skim *skim) {
    static pthread_once_t built = PTHREAD_ONCE_INIT;
    pthread_once(&built, build_machines);
    const machine *table = &machines[absolute];
    size_t state = START, start = 0, count = 0, end = MIN(size, SP_X86_SKIM_BYTES);
    for (size_t at = 0; at < end && state != RARE;) {
        state = table->next[bytes[at++]][state];
        skim->offsets[count] = (uint16_t)start;
        count += state >= NOTED_REST;
        start = MAX(start, at & -(size_t)(state == START)); // Compilers would make a branch of `?:`.
    }
    while (count > 0 && skim->offsets[count - 1] == start) // It was not passed.
        count--;
    skim->length = (uint16_t)start;
    skim->count = (uint16_t)count;
}
