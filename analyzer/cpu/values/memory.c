// The memory of the abstract machine, and what is seen in it. It is optimistic: different objects never
// overlap, and a call that is not entered changes nothing.
#include "analyzer/cpu/values/machine.h"
#include "support/cursor.h"

enum {
    CELL_COUNT = 4096, // Once half are in use, stores to new places are lost.
    MOST_UNREAD = 64,
    MOST_SEEN = 256,
    LARGEST_OFFSET = 0xffff,
};

// Eight aligned bytes.
typedef struct {
    uint64_t index;
    uint32_t object;
    uint32_t era;         // The cell is free unless this is the memory's.
    uint32_t pointees[2]; // For each half: the object of a pointer that starts there. `bytes` has its number.
    uint64_t bytes;       // The first is the lowest.
    uint8_t constant;     // A bit for each byte.
} cell;

struct sp_memory {
    cell cells[CELL_COUNT];
    uint32_t era, used;
    sp_term unread[MOST_UNREAD]; // Where letters were stored since strings were last looked for.
    unsigned unread_count;
};

sp_memory *sp_memory_new(void) {
    return g_new0(sp_memory, 1);
}

void sp_memory_forget(sp_memory *memory) {
    memory->era++;
    memory->used = memory->unread_count = 0;
}

static cell *find_cell(sp_memory *memory, sp_term address, bool create) {
    uint64_t index = address.number / 8;
    for (uint64_t slot = (index + 977 * (uint64_t)address.object) * 7;; slot++) {
        cell *found = &memory->cells[slot % CELL_COUNT];
        if (found->era == memory->era && found->index == index && found->object == address.object)
            return found;
        if (found->era == memory->era)
            continue;
        if (!create || memory->used == CELL_COUNT / 2)
            return NULL;
        memory->used++;
        *found = (cell){.index = index, .object = address.object, .era = memory->era};
        return found;
    }
}

// The constant byte at an offset from an address, or -1.
static int byte_at(const sp_abstract_machine *machine, sp_term address, int offset) {
    address = sp_offset_by(machine, address, (uint64_t)offset);
    const cell *found = find_cell(machine->memory, address, false);
    unsigned at = address.number % 8;
    return found && found->constant >> at & 1 ? (uint8_t)(found->bytes >> 8 * at) : -1;
}

static bool holds_pointer(const sp_abstract_machine *machine, sp_term address, unsigned size) {
    return size == machine->pointer_size && (address.number & (size - 1)) == 0;
}

static void write_bytes(sp_abstract_machine *machine, sp_term address, unsigned size, sp_term value) {
    if (sp_is_constant(address) && address.number <= LARGEST_OFFSET) // Null pointers have nothing in common.
        return;
    cell *into = NULL;
    for (unsigned done = 0, count; done < size; done += count) {
        unsigned at = (address.number + done) % 8;
        count = MIN(size - done, 8 - at);
        into = find_cell(machine->memory, sp_offset_by(machine, address, done), true);
        if (!into)
            return;
        uint64_t bits = sp_low_bits(8 * count) << 8 * at;
        into->bytes = (into->bytes & ~bits) | (value.number >> 8 * done << 8 * at & bits);
        uint8_t written = (uint8_t)(sp_low_bits(count) << at);
        into->constant = sp_is_constant(value) ? into->constant | written : into->constant & ~written;
        if (machine->pointer_size == 8 || at < 4)
            into->pointees[0] = SP_OBJECT_NONE;
        if (at + count > 4)
            into->pointees[1] = SP_OBJECT_NONE;
    }
    if (into && holds_pointer(machine, address, size))
        into->pointees[address.number % 8 / 4] = value.object;
}

static uint64_t little_endian(const uint8_t *bytes, unsigned size) {
    sp_cursor cursor = sp_cursor_new(bytes, size);
    return sp_cursor_uint(&cursor, size);
}

static bool load_from_file(sp_abstract_machine *machine, uint64_t address, unsigned size, sp_term *value) {
    const sp_program *program = machine->program;
    uint64_t target = 0;
    if (program->pointer_at(program->image, address, &target)) {
        *value = sp_in_image(target);
        return target != 0 && size == machine->pointer_size;
    }
    const uint8_t *bytes = program->read(program->image, address, size);
    *value = sp_constant(bytes ? little_endian(bytes, size) : 0);
    return bytes != NULL;
}

sp_term sp_load(sp_abstract_machine *machine, sp_term address, unsigned size) {
    const cell *found = find_cell(machine->memory, address, false);
    unsigned at = address.number % 8;
    bool is_pointer = holds_pointer(machine, address, size);
    if (found && is_pointer && found->pointees[at / 4] != SP_OBJECT_NONE)
        return (sp_term){.number = found->bytes >> 8 * at & sp_low_bits(8 * size),
                         .object = found->pointees[at / 4]};
    sp_term value = sp_constant(0);
    unsigned known = 0;
    for (int byte; found && known < size && (byte = byte_at(machine, address, (int)known)) >= 0; known++)
        value.number |= (uint64_t)byte << 8 * known;
    if (known == size || (!found && sp_may_be_address(machine, address) &&
                          load_from_file(machine, address.number, size, &value)))
        return value;
    value = sp_unknown(machine);
    if (is_pointer && known == 0) // The next load should give the same.
        write_bytes(machine, address, size, value);
    return value;
}

static void see(sp_abstract_machine *machine, sp_seen seen) {
    seen.aside = machine->aside;
    if (machine->seen->len < MOST_SEEN)
        g_array_append_val(machine->seen, seen);
}

// A null pointer counts as an object too: the way here has skipped its allocation.
static void see_numbers(sp_abstract_machine *machine, sp_term address, unsigned size, uint64_t numbers) {
    if (address.object == SP_OBJECT_IMAGE || address.number > LARGEST_OFFSET || address.number % 4 != 0)
        return;
    for (unsigned at = 0; at + 4 <= MIN(size, sizeof numbers); at += 4) {
        uint32_t number = (uint32_t)(numbers >> 8 * at);
        if (number > 0 && number <= SP_LARGEST_SEEN_NUMBER)
            see(machine, (sp_seen){.kind = SP_SEEN_NUMBER,
                                   .object = address.object,
                                   .offset = (uint32_t)address.number + at,
                                   .number = number});
    }
}

// In code at a fixed address, the address of a function or of a vtable could pass for three letters.
static bool is_surely_address(const sp_program *program, uint64_t number) {
    sp_function function;
    uint64_t target = number;
    return (program->function_at(program->image, &target, &function) && function.address == number) ||
           program->pointer_at(program->image, number, &target);
}

void sp_store(sp_abstract_machine *machine, sp_term address, unsigned size, sp_term value) {
    if (machine->program->fixed && sp_is_constant(value) && size == machine->pointer_size &&
        is_surely_address(machine->program, value.number))
        value = sp_in_image(value.number);
    write_bytes(machine, address, size, value);
    if (address.object == SP_OBJECT_STACK)
        machine->footprint.highest_on_stack = MAX(machine->footprint.highest_on_stack, address.number);
    else
        machine->footprint.oldest_object = MIN(machine->footprint.oldest_object, address.object);
    if (!sp_is_constant(value))
        return;
    see_numbers(machine, address, size, value.number);
    sp_memory *memory = machine->memory;
    for (unsigned i = 0; i < size && value.number >> 8 * i != 0 && memory->unread_count < MOST_UNREAD; i++)
        if (g_ascii_isalpha((char)(value.number >> 8 * i))) {
            memory->unread[memory->unread_count++] = sp_offset_by(machine, address, i);
            break;
        }
}

void sp_transfer(sp_abstract_machine *machine, bool loads, sp_term address, unsigned size, sp_term *terms) {
    for (unsigned at = 0; at < size; at += 8) {
        if (loads)
            terms[at / 8] = sp_load(machine, sp_offset_by(machine, address, at), MIN(8, size - at));
        else
            sp_store(machine, sp_offset_by(machine, address, at), MIN(8, size - at), terms[at / 8]);
    }
}

// ---- Strings

static bool is_printable(int byte) {
    return byte >= ' ' && byte <= '~';
}

static void see_text(sp_abstract_machine *machine, const char *text) {
    text = g_string_chunk_insert_const(machine->texts, text);
    for (guint i = 0; i < machine->seen->len; i++)
        if (g_array_index(machine->seen, sp_seen, i).text == text)
            return;
    see(machine, (sp_seen){.kind = SP_SEEN_TEXT, .text = text});
}

static void see_text_around(sp_abstract_machine *machine, sp_term letter) {
    int start = 0, length = 0, byte = 0;
    while (start > -SP_LONGEST_SEEN_TEXT && is_printable(byte_at(machine, letter, start - 1)))
        start--;
    char text[SP_LONGEST_SEEN_TEXT + 1] = {0};
    while (is_printable(byte = byte_at(machine, letter, start + length)) && length < SP_LONGEST_SEEN_TEXT)
        text[length++] = (char)byte;
    bool is_counted = text[0] == 2 * (length - 1); // libc++ puts twice the length before a short string.
    if (byte == 0 && length >= 2)                  // One letter may as well be a number.
        see_text(machine, text + is_counted);
}

void sp_see_stored_texts(sp_abstract_machine *machine) {
    for (unsigned i = 0; i < machine->memory->unread_count; i++)
        see_text_around(machine, machine->memory->unread[i]);
    machine->memory->unread_count = 0;
}

bool sp_see_text_at(sp_abstract_machine *machine, sp_term address) {
    const sp_program *program = machine->program;
    sp_function function;
    uint64_t target = address.number;
    if (!sp_may_be_address(machine, address) || address.number == machine->copied_to ||
        program->function_at(program->image, &target, &function) ||
        program->pointer_at(program->image, address.number, &target))
        return false;
    for (unsigned length = 0; length <= SP_LONGEST_SEEN_TEXT; length++) {
        const uint8_t *bytes = program->read(program->image, address.number, length + 1);
        if (bytes && is_printable(bytes[length]))
            continue;
        if (!bytes || bytes[length] != 0 || length == 0)
            return false;
        see_text(machine, (const char *)bytes);
        break;
    }
    return true;
}
