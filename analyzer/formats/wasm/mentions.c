// Follows each constant on the operand stack to the instruction that takes it, which tells what it may be:
//
//     i32.const 1040, i32.mul         a number
//     i32.const 1040, i32.load        an address
//     i32.const 1040, call 7          anything, as the other calls of function 7 may show
//
// Control flow is ignored. A constant that is lost from sight may be anything.
//
// Until an optimizer rewrites it, code also shows what the linker filled in, since a compiler leaves five
// bytes for that: 41 90 88 80 80 00 is a pointer, and 41 90 08 the number 1040.
#include "analyzer/formats/wasm/linked.h"

enum { DEEPEST = 64, MOST_LOCALS = 4096, MOST_FIELDS = 8, PADDED_INDEX_SIZE = 5 };

typedef struct {
    sp_wasm_value value;
    sp_id mention;   // The constant that it is, or SP_NONE.
    sp_id local;     // That it was read from, or SP_NONE.
    uint64_t import; // The address of the imported global that it was read from, or zero.
} operand;

static const operand unknown = {.mention = SP_NONE, .local = SP_NONE};

// A constant that was stored through a local.
typedef struct {
    sp_id mention, local;
    uint64_t offset;
} field;

typedef struct {
    sp_wasm *wasm;
    const sp_wasm_program *program;
    uint64_t lowest_address;
    uint64_t calls, padded_calls;

    // Of the current function.
    operand stack[DEEPEST];
    unsigned depth;
    GArray *locals; // sp_wasm_value: the last with a base that each was set to.
    field fields[MOST_FIELDS];
    unsigned field_count;
    bool relocates_data; // The linker made it, to fill in the pointers of position-independent data.
    bool loads_segments; // The linker made it, to copy passive segments to their places.
} reader;

static void push(reader *self, operand value) {
    if (self->depth == DEEPEST)
        self->depth = 0;
    self->stack[self->depth++] = value;
}

static operand pop(reader *self) {
    return self->depth > 0 ? self->stack[--self->depth] : unknown;
}

static bool has_base(sp_wasm_value value) {
    return value.base == SP_WASM_MEMORY_BASE || value.base == SP_WASM_TABLE_BASE;
}

static void set_use(const reader *self, operand value, sp_wasm_use use) {
    if (value.mention != SP_NONE)
        sp_wasm_mention_at(self->wasm, value.mention)->use = (uint8_t)use;
}

// Whether a LEB128 has the room for any pointer, though its number would fit in less.
static bool is_padded(const reader *self, uint64_t number, unsigned width) {
    unsigned widest = self->program->pointer_size == 8 ? 10 : 5;
    return width == widest && number >> (7 * (widest - 1) - 1) == 0;
}

static sp_id mention(const reader *self, sp_wasm_value value, uint64_t offset, unsigned width,
                     sp_wasm_use use) {
    sp_wasm_mention found = {.at = SP_WASM_FILE_ADDRESS + offset,
                             .number = sp_wasm_loaded(value),
                             .width = (uint8_t)width,
                             .base = (uint8_t)value.base,
                             .use = (uint8_t)use,
                             .is_padded = is_padded(self, value.number, width)};
    return g_array_append_val(self->wasm->mentions, found)->len - 1;
}

static sp_wasm_value absolute(uint64_t number) {
    return (sp_wasm_value){.number = number, .base = SP_WASM_ABSOLUTE};
}

static void refer(const reader *self, const sp_wasm_instruction *step, uint64_t to, sp_edge_kind kind) {
    sp_image_add_relocation(self->wasm->image, SP_WASM_FILE_ADDRESS + step->immediate_at, to,
                            step->immediate_size, 0, kind);
}

// ---- Instructions

// An optimizer may fold several pointers into one wide constant.
static void read_lanes(const reader *self, const sp_wasm_instruction *step) {
    unsigned size = self->program->pointer_size;
    for (unsigned at = 0; at < step->width; at += size) {
        uint64_t lane = (at < 8 ? step->immediate : step->upper_half) >> 8 * (at % 8);
        lane &= size == 4 ? UINT32_MAX : UINT64_MAX;
        if (lane >= self->lowest_address)
            mention(self, absolute(lane), step->immediate_at + MIN(at, step->immediate_size - 1U), 1,
                    SP_USED_AS_ADDRESS);
    }
}

static void read_constant(reader *self, const sp_wasm_instruction *step) {
    operand result = unknown;
    if (step->width > self->program->pointer_size) {
        read_lanes(self, step);
    } else {
        result.value = absolute(step->immediate);
        result.mention =
            mention(self, result.value, step->immediate_at, step->immediate_size, SP_USED_SOMEHOW);
    }
    push(self, result);
}

// A base stays with a sum, since an optimizer may turn `(base + 16) + i` into `(base + i) + 16`.
static void read_sum(reader *self) {
    operand right = pop(self), left = pop(self);
    bool is_swapped = has_base(right.value) || right.import;
    operand base = is_swapped ? right : left, offset = is_swapped ? left : right, sum = unknown;
    set_use(self, base, SP_USED_AS_ADDRESS);
    set_use(self, offset, SP_USED_AS_ADDRESS);
    sum.import = base.import;
    if (has_base(base.value))
        sum.value = base.value;
    if (has_base(base.value) && offset.value.base == SP_WASM_ABSOLUTE && offset.mention != SP_NONE) {
        set_use(self, base, base.value.number == 0 ? SP_USED_AS_NUMBER : SP_USED_AS_ADDRESS);
        sum.value.number += offset.value.number;
        sum.mention = offset.mention;
        sp_wasm_mention *found = sp_wasm_mention_at(self->wasm, sum.mention);
        found->number = sp_wasm_loaded(sum.value);
        found->base = (uint8_t)sum.value.base;
        found->use = SP_USED_SOMEHOW;
    }
    push(self, sum);
}

// The instruction's own offset may be the address, with an index on the stack.
static void read_place(const reader *self, const sp_wasm_instruction *step, operand place) {
    bool is_bare_base = has_base(place.value) && place.value.number == 0;
    set_use(self, place, is_bare_base && step->immediate > 0 ? SP_USED_AS_NUMBER : SP_USED_AS_ADDRESS);
    sp_wasm_value whole = place.value.base == SP_WASM_UNKNOWN ? absolute(0) : place.value;
    whole.number += step->immediate;
    if (step->immediate > 0 && sp_wasm_loaded(whole) >= self->lowest_address)
        mention(self, whole, step->immediate_at, step->immediate_size, SP_USED_AS_ADDRESS);
}

static void pair_fields(reader *self, field stored) {
    for (unsigned i = 0; i < MIN(self->field_count, MOST_FIELDS); i++) {
        field other = self->fields[i];
        field first = other.offset < stored.offset ? other : stored;
        field second = other.offset < stored.offset ? stored : other;
        sp_wasm_mention *later = sp_wasm_mention_at(self->wasm, second.mention);
        if (first.local == second.local && second.offset - first.offset == self->program->pointer_size &&
            later->context == 0)
            later->context = sp_wasm_mention_at(self->wasm, first.mention)->number;
    }
    self->fields[self->field_count++ % MOST_FIELDS] = stored;
}

static void relocate(const reader *self, uint64_t at, operand value) {
    const sp_wasm_function *function = sp_wasm_function_in_slot(self->program, sp_wasm_loaded(value.value));
    uint64_t to = value.import;
    if (value.value.base == SP_WASM_MEMORY_BASE)
        to = sp_wasm_loaded(value.value);
    else if (value.value.base == SP_WASM_TABLE_BASE)
        to = function ? function->address : 0;
    if (to != 0)
        sp_image_add_pointer(self->wasm->image, at, to, self->program->pointer_size);
}

static void read_store(reader *self, const sp_wasm_instruction *step) {
    operand value = pop(self), place = pop(self);
    if (self->relocates_data && place.value.base == SP_WASM_MEMORY_BASE) {
        relocate(self, sp_wasm_loaded(place.value) + step->immediate, value);
        set_use(self, value, SP_USED_AS_NUMBER);
        set_use(self, place, SP_USED_AS_NUMBER);
        return;
    }
    read_place(self, step, place);
    bool is_whole = step->width >= self->program->pointer_size;
    set_use(self, value, is_whole ? SP_USED_AS_FIELD : SP_USED_AS_NUMBER);
    if (is_whole && value.mention != SP_NONE && place.local != SP_NONE)
        pair_fields(self, (field){.mention = value.mention, .local = place.local, .offset = step->immediate});
}

static void read_access(reader *self, const sp_wasm_instruction *step) {
    for (uint32_t i = 1; i < step->pops; i++)
        pop(self);
    read_place(self, step, pop(self));
}

static void read_memory_init(reader *self, const sp_wasm_instruction *step) {
    operand size = pop(self), from = pop(self), to = pop(self);
    set_use(self, size, SP_USED_AS_NUMBER);
    set_use(self, from, SP_USED_AS_NUMBER);
    if (step->immediate >= self->wasm->module.segments->len)
        return;
    sp_wasm_segment *segment = sp_wasm_segment_of(&self->wasm->module, step->immediate);
    bool is_whole = from.value.base == SP_WASM_ABSOLUTE && from.value.number == 0 &&
                    size.value.number == segment->contents.size;
    if (is_whole && to.value.base != SP_WASM_UNKNOWN && segment->is_passive && !segment->has_address) {
        segment->address = sp_wasm_loaded(to.value);
        segment->has_address = self->loads_segments = true;
        set_use(self, to, SP_USED_AS_NUMBER);
    } else {
        sp_wasm_link use = {.at = SP_WASM_FILE_ADDRESS + step->immediate_at, .to = step->immediate};
        g_array_append_val(self->wasm->segment_uses, use);
    }
}

static void read_bulk_memory(reader *self, const sp_wasm_instruction *step) {
    bool copies = step->action == SP_WASM_MEMORY_COPY;
    set_use(self, pop(self), SP_USED_AS_NUMBER);
    set_use(self, pop(self), copies ? SP_USED_AS_ADDRESS : SP_USED_AS_NUMBER);
    set_use(self, pop(self), self->loads_segments ? SP_USED_AS_NUMBER : SP_USED_AS_ADDRESS);
}

static void read_local(reader *self, const sp_wasm_instruction *step) {
    operand result = unknown;
    GArray *locals = self->locals;
    if (step->action != SP_WASM_LOCAL_GET) {
        result.value = pop(self).value;
        if (has_base(result.value) && step->immediate < MOST_LOCALS)
            g_array_set_size(locals, MAX(locals->len, (guint)step->immediate + 1));
        if (step->immediate < locals->len)
            g_array_index(locals, sp_wasm_value, step->immediate) = result.value;
    } else if (step->immediate < locals->len) {
        result.value = g_array_index(locals, sp_wasm_value, step->immediate);
    }
    result.local = (sp_id)step->immediate;
    if (step->pushes > 0)
        push(self, result);
}

static void read_global(reader *self, const sp_wasm_instruction *step) {
    const sp_wasm_global *global = sp_wasm_global_at(self->program, step->immediate);
    operand result = unknown;
    if (global && has_base(global->initial)) {
        result.value = global->initial;
        result.mention =
            mention(self, result.value, step->immediate_at, step->immediate_size, SP_USED_SOMEHOW);
    } else if (global && self->relocates_data) {
        result.import = global->address;
    }
    if (global && !result.import)
        refer(self, step, global->address, SP_EDGE_ADDRESS);
    if (step->action == SP_WASM_GLOBAL_GET)
        push(self, result);
    else
        pop(self);
}

static void read_call(reader *self, const sp_wasm_instruction *step) {
    bool is_direct = step->action == SP_WASM_CALL;
    self->calls += is_direct;
    self->padded_calls += is_direct && step->immediate_size == PADDED_INDEX_SIZE;
    if (is_direct)
        refer(self, step, sp_wasm_function_at(self->program, step->immediate)->address, SP_EDGE_CALL);
    else
        set_use(self, pop(self), SP_USED_AS_CALLEE);
    for (uint32_t position = step->pops - !is_direct; position-- > 0 && self->depth > 0;) {
        operand argument = pop(self);
        if (!is_direct || argument.mention == SP_NONE)
            continue;
        sp_wasm_mention *found = sp_wasm_mention_at(self->wasm, argument.mention);
        found->use = SP_USED_AS_ARGUMENT;
        found->context = step->immediate;
        found->position = (uint16_t)position;
    }
}

static void use_operands(reader *self, const sp_wasm_instruction *step, sp_wasm_use use) {
    for (uint32_t i = 0; i < step->pops; i++)
        set_use(self, pop(self), use);
}

static void read_instruction(reader *self, const sp_wasm_instruction *step) {
    switch (step->action) {
    case SP_WASM_CONSTANT:
        read_constant(self, step);
        return;
    case SP_WASM_ADD:
        read_sum(self);
        return;
    case SP_WASM_RESIZE:
        return;
    case SP_WASM_LOCAL_GET:
    case SP_WASM_LOCAL_SET:
    case SP_WASM_LOCAL_TEE:
        read_local(self, step);
        return;
    case SP_WASM_GLOBAL_GET:
    case SP_WASM_GLOBAL_SET:
        read_global(self, step);
        return;
    case SP_WASM_COMPUTE:
        use_operands(self, step, SP_USED_AS_NUMBER);
        break;
    case SP_WASM_SUBTRACT:
        set_use(self, pop(self), SP_USED_AS_NUMBER);
        set_use(self, pop(self), SP_USED_AS_ADDRESS);
        break;
    case SP_WASM_OR: // It adds to an aligned address.
        use_operands(self, step, SP_USED_AS_ADDRESS);
        break;
    case SP_WASM_CARRY:
        use_operands(self, step, SP_USED_SOMEHOW);
        break;
    case SP_WASM_LOAD:
    case SP_WASM_ACCESS:
        read_access(self, step);
        break;
    case SP_WASM_STORE:
        read_store(self, step);
        break;
    case SP_WASM_USE_SEGMENT:
        self->depth = 0; // So it goes to no known place.
        read_memory_init(self, step);
        break;
    case SP_WASM_MEMORY_INIT:
        read_memory_init(self, step);
        break;
    case SP_WASM_MEMORY_COPY:
    case SP_WASM_MEMORY_FILL:
        read_bulk_memory(self, step);
        break;
    case SP_WASM_REF_FUNC:
        if (sp_wasm_function_at(self->program, step->immediate))
            refer(self, step, sp_wasm_function_at(self->program, step->immediate)->address, SP_EDGE_ADDRESS);
        break;
    case SP_WASM_CALL:
    case SP_WASM_CALL_INDIRECT:
        read_call(self, step);
        break;
    default:
        self->depth = 0;
        return;
    }
    for (uint32_t i = 0; i < MIN(step->pushes, DEEPEST); i++)
        push(self, unknown);
}

// ---- Functions

// After an unknown instruction the next may start anywhere, so each place that could name something counts.
static void read_rest_at_every_byte(reader *self, sp_cursor rest) {
    static const uint8_t naming_opcodes[] = {0x10, 0x12, 0x23, 0x24, 0x41, 0x42, 0xd2};
    self->wasm->input->facts->binary.undecoded_bytes += sp_cursor_left(&rest);
    for (; sp_cursor_left(&rest) > 0; sp_cursor_u8(&rest)) {
        if (!memchr(naming_opcodes, rest.data[rest.position], sizeof naming_opcodes))
            continue;
        sp_cursor attempt = rest;
        sp_wasm_instruction step = sp_wasm_read_instruction(self->program, &attempt);
        self->depth = 0;
        read_instruction(self, &step);
    }
}

static void drop_numbers(GArray *mentions, guint first, bool has_bases) {
    sp_wasm_mention *all = (sp_wasm_mention *)mentions->data;
    guint kept = first;
    for (guint i = first; i < mentions->len; i++) {
        if (all[i].is_padded && all[i].use == SP_USED_AS_NUMBER && all[i].base == SP_WASM_ABSOLUTE)
            all[i].use = SP_USED_SOMEHOW;
        if (all[i].use != SP_USED_AS_NUMBER && all[i].number != 0 &&
            (!has_bases || all[i].base != SP_WASM_ABSOLUTE))
            all[kept++] = all[i];
    }
    g_array_set_size(mentions, kept);
}

// A tool that rewrites code leaves no padding at all. The few calls that the linker makes up have none
// either.
static void drop_unpadded(const reader *self) {
    enum { LOWEST_UNPADDED = 1 << 27 }; // It needs all five bytes.
    GArray *mentions = self->wasm->mentions;
    sp_wasm_mention *all = (sp_wasm_mention *)mentions->data;
    bool pads_constants = false;
    for (guint i = 0; i < mentions->len; i++)
        pads_constants |= all[i].is_padded;
    if (self->wasm->module.is_position_independent || !pads_constants ||
        2 * self->padded_calls <= self->calls)
        return;
    guint kept = 0;
    for (guint i = 0; i < mentions->len; i++)
        if (all[i].is_padded || all[i].number >= LOWEST_UNPADDED || all[i].base != SP_WASM_ABSOLUTE)
            all[kept++] = all[i];
    g_array_set_size(mentions, kept);
}

static void read_body(reader *self, sp_cursor code) {
    self->depth = self->field_count = 0;
    self->loads_segments = false;
    g_array_set_size(self->locals, 0);
    sp_wasm_skip_locals(&code);
    while (sp_cursor_left(&code) > 0) {
        sp_cursor before = code;
        sp_wasm_instruction step = sp_wasm_read_instruction(self->program, &code);
        if (step.action == SP_WASM_INVALID) {
            read_rest_at_every_byte(self, before);
            return;
        }
        read_instruction(self, &step);
    }
}

static uint64_t find_data_relocator(const sp_wasm_module *module) {
    static const char name[] = "__wasm_apply_data_relocs";
    for (guint i = 0; i < module->exports->len; i++) {
        const sp_wasm_export *export = sp_wasm_export_of(module, i);
        if (export->sort == SP_WASM_A_FUNCTION && g_str_equal(export->name, name))
            return export->index;
    }
    for (guint i = 0; i < module->functions->len; i++)
        if (g_strcmp0(sp_wasm_function_of(module, i)->name, name) == 0)
            return i;
    return SP_WASM_NO_INDEX;
}

// Linkers leave the first KiB of memory unused, so that most offsets of fields need no second look.
static uint64_t find_lowest_address(const sp_wasm_module *module) {
    uint64_t lowest = SP_WASM_LOAD_ADDRESS;
    for (guint i = 0; i < module->segments->len; i++)
        if (sp_wasm_segment_of(module, i)->has_address)
            lowest = MIN(lowest, sp_wasm_segment_of(module, i)->address);
    return lowest;
}

void sp_wasm_read_code(sp_wasm *wasm) {
    const sp_wasm_module *module = &wasm->module;
    g_autoptr(GArray) locals = g_array_new(false, true, sizeof(sp_wasm_value));
    reader self = {.wasm = wasm,
                   .program = &module->program,
                   .lowest_address = find_lowest_address(module),
                   .locals = locals};
    uint64_t relocator = find_data_relocator(module);
    for (guint i = module->imported_functions; i < module->functions->len; i++) {
        guint first = wasm->mentions->len;
        self.relocates_data = i == relocator;
        read_body(&self, sp_wasm_open(module, sp_wasm_function_of(module, i)->body));
        drop_numbers(wasm->mentions, first, module->is_position_independent);
    }
    drop_unpadded(&self);
    // Position-independent code exports the address of a variable without its base.
    for (guint i = 0; i < module->globals->len; i++) {
        sp_wasm_value initial = sp_wasm_global_at(self.program, i)->initial;
        sp_wasm_extent entry = sp_wasm_global_of(module, i)->body;
        if (module->is_position_independent && initial.base == SP_WASM_ABSOLUTE &&
            !sp_wasm_global_at(self.program, i)->is_mutable)
            initial.base = SP_WASM_MEMORY_BASE;
        if (entry.size > 0 && initial.base != SP_WASM_UNKNOWN && sp_wasm_loaded(initial) != 0)
            mention(&self, initial, entry.offset, 1, SP_USED_SOMEHOW);
    }
}
