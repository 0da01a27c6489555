// Blocks are visited in address order as far as possible. That way a literal pool is known as data before
// a call that never returns falls into it, and a block after such a call has heard from its real
// predecessor.
#include "analyzer/cpu/flow.h"

enum {
    MAX_WAITING = 1 << 14, // Further branch targets are visited without their registers.
    MAX_SPILLS_SEARCHED = 128,
    MOST_PASSES = 3,
    LONGEST_OUTLINED = 64, // Instructions.
};

// Each path sees a list of its own, newest first. Paths share the part from before they forked.
typedef struct {
    sp_value value;
    uint32_t slot, previous;
} spill;

typedef struct {
    uint32_t reader; // The offset of the instruction.
    uint32_t offset, length;
} pool_read;

struct sp_flow_work {
    const sp_flow_cpu *cpu;
    uint32_t *waiting;  // For each halfword: one more than the index of the path that waits there, or zero.
    GArray *paths;      // sp_path
    GArray *free_paths; // uint32_t
    GArray *behind;     // uint32_t: the offsets of waiting paths that the sweep has passed
    GArray *spills;     // spill
    GArray *pool_reads; // pool_read
    uint64_t sweep;
    uint64_t last_run; // See sp_decoding.
    bool ran_through_pool;
    bool after_call;
    bool has_switch;
    sp_path at_switch;                    // The path at the latest indirect jump.
    sp_value at_calls[SP_REGISTER_COUNT]; // The latest page that each register held across a call.
};

bool sp_flow_read(const sp_flow *flow, uint64_t address, unsigned width, uint64_t *number) {
    const sp_code *code = flow->code;
    const uint8_t *bytes = NULL;
    if (sp_fits(address - code->address, width, code->size))
        bytes = code->bytes + (address - code->address);
    else if (code->read)
        bytes = code->read(code, address, width);
    sp_cursor cursor = sp_cursor_new(bytes, width);
    *number = sp_cursor_uint(&cursor, width);
    return bytes != NULL;
}

void sp_flow_mark(sp_flow *flow, uint64_t address, uint64_t length, unsigned mark) {
    if (flow->visit)
        return;
    uint64_t start = address - flow->code->address;
    for (uint64_t at = start; at < flow->code->size && at - start < length; at += 2)
        flow->marks[at / 2] |= mark;
}

void sp_flow_read_pool(sp_flow *flow, uint64_t address, unsigned length) {
    if (flow->visit || !sp_flow_contains(flow, address))
        return;
    pool_read read = {
        .reader = (uint32_t)flow->at, .offset = (uint32_t)(address - flow->code->address), .length = length};
    g_array_append_val(flow->work->pool_reads, read);
    flow->work->ran_through_pool |= flow->marks[read.offset / 2] & SP_MARK_VISITED;
    sp_flow_mark(flow, address, length, SP_MARK_DATA);
}

static void report(sp_flow *flow, sp_reference reference) {
    reference.doubtful = flow->path.doubtful;
    g_array_append_val(flow->found, reference);
}

void sp_flow_refer(sp_flow *flow, sp_reference_kind kind, uint64_t to, uint64_t offset, unsigned width) {
    if (!flow->visit)
        report(flow,
               (sp_reference){.to = to, .offset = (uint32_t)offset, .width = (uint8_t)width, .kind = kind});
}

// What a callee makes has the call for its origin.
static void report_derived(sp_flow *flow, sp_value from, sp_reference reference) {
    reference.offset = (uint32_t)flow->at;
    if (flow->visit)
        reference.width = 0;
    if (!flow->visit || from.origin != flow->at)
        report(flow, reference);
}

void sp_flow_derive(sp_flow *flow, sp_value from, sp_reference_kind kind, uint64_t to, unsigned width) {
    report_derived(flow, from, (sp_reference){.to = to, .width = (uint8_t)width, .kind = kind});
}

void sp_flow_guess(sp_flow *flow, sp_value from, uint64_t to, unsigned width) {
    report_derived(
        flow, from,
        (sp_reference){.to = to, .width = (uint8_t)width, .kind = SP_REFERENCE_ADDRESS, .guessed = true});
}

static uint32_t pop(GArray *stack) {
    uint32_t top = g_array_index(stack, uint32_t, stack->len - 1);
    g_array_set_size(stack, stack->len - 1);
    return top;
}

static sp_code_mode mode_at(const sp_flow *flow, uint64_t target) {
    if (flow->path.mode == SP_MODE_A64)
        return SP_MODE_A64;
    return target & 1 ? SP_MODE_THUMB : SP_MODE_ARM;
}

void sp_flow_branch(sp_flow *flow, uint64_t to, unsigned width) {
    struct sp_flow_work *work = flow->work;
    if (flow->visit) {
        flow->visit->branched = true;
        return;
    }
    if (!sp_flow_contains(flow, to)) {
        sp_flow_refer(flow, SP_REFERENCE_JUMP, to, flow->at, width);
        return;
    }
    uint32_t offset = (uint32_t)(to - flow->code->address) & ~1U;
    if (flow->marks[offset / 2] & SP_MARK_VISITED || work->waiting[offset / 2])
        return;
    if (work->free_paths->len == 0 && work->paths->len == MAX_WAITING)
        return;
    uint32_t index = work->free_paths->len ? pop(work->free_paths) : work->paths->len;
    if (index == work->paths->len)
        g_array_append_val(work->paths, flow->path);
    else
        g_array_index(work->paths, sp_path, index) = flow->path;
    g_array_index(work->paths, sp_path, index).mode = mode_at(flow, to);
    work->waiting[offset / 2] = index + 1;
    if (offset <= work->sweep)
        g_array_append_val(work->behind, offset);
}

void sp_flow_branch_anywhere(sp_flow *flow) {
    if (flow->visit) {
        flow->visit->branched = true;
        return;
    }
    flow->work->at_switch = flow->path;
    flow->work->has_switch = true;
}

static bool is_unused(const sp_flow *flow, sp_value value) {
    return (value.kind == SP_VALUE_PAGE || value.kind == SP_VALUE_CONSTANT) &&
           !(flow->marks[value.origin / 2] & SP_MARK_USED);
}

// Other registers are left alone: GCC keeps values in those that it knows a callee not to touch, and no
// compiler reads one that was lost.
void sp_flow_call(sp_flow *flow) {
    sp_value *registers = flow->path.registers;
    registers[0].kind = SP_VALUE_UNKNOWN;
    if (!is_unused(flow, registers[1]))
        registers[1].kind = SP_VALUE_UNKNOWN;
    for (unsigned i = 2; i < SP_REGISTER_COUNT; i++)
        if (registers[i].kind == SP_VALUE_PAGE)
            flow->work->at_calls[i] = registers[i];
    flow->work->after_call = true;
}

// At -Oz, Clang moves runs of instructions that repeat into functions of their own. These follow no calling
// convention, and may come between the steps of an address, or hold one of them:
//
//     adrp x0, table              OUTLINED_FUNCTION_0:
//     bl   OUTLINED_FUNCTION_0        mov  w3, #7
//     add  x0, x0, :lo12:table        ret
//
// Stripping takes their names, but they have a shape: no frame, and no branch before the last instruction.
// A callee of that shape is decoded as if it stood in the caller.
typedef enum { NOT_OUTLINED, RETURNS, JUMPS_ON } callee_ending;

static bool fetch(const sp_flow *flow, sp_visit *visit, sp_code_mode mode) {
    uint64_t word;
    bool exists =
        sp_flow_read(flow, visit->address, 4, &word) || sp_flow_read(flow, visit->address, 2, &word);
    visit->word = (uint32_t)word;
    return exists && !flow->work->cpu->is_conventional(visit->word, mode);
}

static callee_ending run_callee(sp_flow *flow) {
    for (unsigned count = 0; count < LONGEST_OUTLINED; count++) {
        flow->visit->address += flow->work->cpu->step(flow);
        if (flow->stops)
            return flow->visit->branched ? JUMPS_ON : RETURNS;
        if (flow->visit->branched || !fetch(flow, flow->visit, flow->path.mode))
            break;
    }
    return NOT_OUTLINED;
}

static callee_ending try_callee(sp_flow *flow, uint64_t to) {
    sp_visit visit = {.address = to & ~UINT64_C(1)};
    sp_code_mode mode = mode_at(flow, to);
    if (!fetch(flow, &visit, mode))
        return NOT_OUTLINED;
    sp_path before = flow->path;
    guint found_before = flow->found->len;
    uint64_t undecoded_before = flow->undecoded;
    flow->visit = &visit;
    flow->path.mode = mode;
    callee_ending ending = run_callee(flow);
    flow->visit = NULL;
    flow->path.mode = before.mode;
    flow->undecoded = undecoded_before;
    flow->stops = false;
    flow->condition = flow->it_state = 0;
    if (ending == NOT_OUTLINED) {
        flow->path = before;
        g_array_set_size(flow->found, found_before);
    }
    return ending;
}

static callee_ending visit_callee(sp_flow *flow, uint64_t to) {
    sp_callee_memo *memo = flow->code->memo;
    size_t slot = to * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SP_CALLEE_MEMO_BITS);
    if (flow->visit || flow->condition || (memo && memo->addresses[slot] == to))
        return NOT_OUTLINED;
    callee_ending ending = try_callee(flow, to);
    if (memo && ending == NOT_OUTLINED)
        memo->addresses[slot] = to;
    return ending;
}

void sp_flow_call_to(sp_flow *flow, uint64_t to, unsigned width) {
    sp_flow_refer(flow, SP_REFERENCE_CALL, to, flow->at, width);
    bool returns = visit_callee(flow, to) == RETURNS;
    sp_value first = flow->path.registers[0];
    sp_flow_call(flow);
    if (returns && is_unused(flow, first))
        flow->path.registers[0] = first;
}

void sp_flow_jump(sp_flow *flow, uint64_t to, unsigned width) {
    sp_flow_branch(flow, to, width);
    if (!sp_flow_contains(flow, to))
        visit_callee(flow, to);
    flow->stops = !flow->condition;
}

sp_value sp_flow_reload(const sp_flow *flow, uint32_t slot) {
    uint32_t link = flow->path.last_spill;
    for (unsigned searched = 0; link && searched < MAX_SPILLS_SEARCHED; searched++) {
        const spill *entry = &g_array_index(flow->work->spills, spill, link - 1);
        if (entry->slot == slot)
            return entry->value;
        link = entry->previous;
    }
    return SP_UNKNOWN;
}

void sp_flow_spill(sp_flow *flow, uint32_t slot, sp_value value) {
    if (value.kind == SP_VALUE_UNKNOWN && sp_flow_reload(flow, slot).kind == SP_VALUE_UNKNOWN)
        return;
    spill entry = {.value = value, .slot = slot, .previous = flow->path.last_spill};
    flow->path.last_spill = g_array_append_val(flow->work->spills, entry)->len;
}

// The mode that mapping symbols give to an offset.
static sp_code_mode mapped_mode(const sp_code *code, uint64_t offset) {
    size_t low = 0;
    for (size_t high = code->change_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sp_code_change_offset(code, middle) <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0)
        return code->changes[low - 1].mode;
    return offset == 0 ? code->mode : SP_MODE_UNKNOWN;
}

static void mark_mapped_data(sp_flow *flow) {
    const sp_code *code = flow->code;
    uint64_t start = 0;
    sp_code_mode mode = code->mode;
    for (size_t i = 0; i <= code->change_count; i++) {
        uint64_t end = i < code->change_count ? sp_code_change_offset(code, i) : code->size;
        if (mode == SP_MODE_DATA && end > start)
            sp_flow_mark(flow, code->address + start, end - start, SP_MARK_DATA);
        start = end;
        mode = i < code->change_count ? code->changes[i].mode : mode;
    }
}

static bool is_open(const sp_flow *flow, uint64_t offset) {
    return sp_fits(offset, flow->work->cpu->alignment, flow->code->size) &&
           !(flow->marks[offset / 2] & (SP_MARK_VISITED | SP_MARK_DATA));
}

// Follows one path until it ends or meets another. A path that waits after a call is the better informed.
static void walk(sp_flow *flow, uint64_t offset, bool is_orphan) {
    struct sp_flow_work *work = flow->work;
    flow->stops = false;
    flow->it_state = 0;
    work->after_call = true;
    uint64_t run_start = offset;
    for (flow->at = offset; !flow->stops && is_open(flow, flow->at);) {
        uint32_t *waiting = &work->waiting[flow->at / 2];
        if (*waiting) {
            uint32_t index = *waiting - 1;
            if (work->after_call)
                flow->path = g_array_index(work->paths, sp_path, index);
            g_array_append_val(work->free_paths, index);
            *waiting = 0;
        }
        work->after_call = false;
        flow->marks[flow->at / 2] |= SP_MARK_VISITED;
        unsigned length = work->cpu->step(flow);
        flow->marks[(flow->at + length - 1) / 2] |= SP_MARK_VISITED;
        flow->at += length;
        if (work->after_call)
            run_start = flow->at;
    }
    uint64_t size = flow->code->size;
    if (!flow->stops && !is_orphan && !flow->path.doubtful && flow->at >= size && run_start < size)
        work->last_run = size - run_start;
}

static void walk_behind(sp_flow *flow) {
    while (flow->work->behind->len > 0)
        walk(flow, pop(flow->work->behind), false);
}

// A block that no branch names is a case of a switch, a landing pad, or another function. A landing pad
// is entered from some call, and is the likely user of a page that nothing else has used.
static void enter_orphan(sp_flow *flow, uint64_t offset) {
    struct sp_flow_work *work = flow->work;
    flow->at = offset;
    flow->path = work->has_switch ? work->at_switch : (sp_path){0};
    for (unsigned i = 0; i < SP_REGISTER_COUNT; i++)
        if (is_unused(flow, work->at_calls[i]))
            flow->path.registers[i] = work->at_calls[i];
    sp_code_mode mode = mapped_mode(flow->code, offset);
    flow->path.doubtful = work->cpu->guess_mode && mode != SP_MODE_ARM && mode != SP_MODE_THUMB;
    if (!work->cpu->guess_mode)
        mode = SP_MODE_A64;
    else if (flow->path.doubtful)
        mode = work->cpu->guess_mode(flow);
    flow->path.mode = mode;
}

static void visit_all(sp_flow *flow) {
    struct sp_flow_work *work = flow->work;
    uint64_t size = flow->code->size;
    unsigned alignment = work->cpu->alignment;
    mark_mapped_data(flow);
    enter_orphan(flow, 0);
    flow->entry_mode = flow->path.mode;
    unsigned length;
    if (flow->path.doubtful && sp_arm_is_prologue(sp_flow_word(flow, &length), flow->entry_mode))
        flow->path.doubtful = false;
    walk(flow, 0, false);
    walk_behind(flow);
    const uint32_t *waiting = work->waiting;
    for (uint64_t offset = 0; offset < size; offset += alignment)
        if (waiting[offset / 2]) {
            work->sweep = offset;
            walk(flow, offset, false);
            walk_behind(flow);
        }
    work->sweep = size;
    const uint8_t *marks = flow->marks;
    for (uint64_t offset = 0; offset + alignment <= size; offset += alignment)
        if (!(marks[offset / 2] & (SP_MARK_VISITED | SP_MARK_DATA))) {
            enter_orphan(flow, offset);
            walk(flow, offset, true);
            walk_behind(flow);
        }
}

// A path that goes on after a call that never returns may run through a pool before the pool's readers have
// been seen. So all starts again, knowing the pools, except those that only such constants seemed to read.
static void start_again(sp_flow *flow, size_t halfwords) {
    struct sp_flow_work *work = flow->work;
    g_autofree uint8_t *old_marks = g_memdup2(flow->marks, halfwords);
    memset(flow->marks, 0, halfwords);
    memset(work->waiting, 0, halfwords * sizeof *work->waiting);
    for (guint i = 0; i < work->pool_reads->len; i++) {
        pool_read read = g_array_index(work->pool_reads, pool_read, i);
        if (!(old_marks[read.reader / 2] & SP_MARK_DATA))
            sp_flow_mark(flow, flow->code->address + read.offset, read.length, SP_MARK_DATA);
    }
    g_array_set_size(flow->found, flow->first_found);
    flow->undecoded = 0;
    *work = (struct sp_flow_work){.cpu = work->cpu,
                                  .waiting = work->waiting,
                                  .paths = g_array_set_size(work->paths, 0),
                                  .free_paths = g_array_set_size(work->free_paths, 0),
                                  .behind = work->behind,
                                  .spills = g_array_set_size(work->spills, 0),
                                  .pool_reads = g_array_set_size(work->pool_reads, 0)};
}

sp_decoding sp_flow_run(const sp_flow_cpu *cpu, const sp_code *code, GArray *found) {
    if (code->size > UINT32_MAX)
        return (sp_decoding){.undecoded = code->size};
    size_t halfwords = code->size / 2 + 2; // The last instruction may be cut short.
    g_autofree uint8_t *marks = g_new0(uint8_t, halfwords);
    g_autofree uint32_t *waiting = g_new0(uint32_t, halfwords);
    g_autoptr(GArray) paths = g_array_new(false, false, sizeof(sp_path));
    g_autoptr(GArray) free_paths = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) behind = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) spills = g_array_new(false, false, sizeof(spill));
    g_autoptr(GArray) pool_reads = g_array_new(false, false, sizeof(pool_read));
    struct sp_flow_work work = {
        .cpu = cpu,
        .waiting = waiting,
        .paths = paths,
        .free_paths = free_paths,
        .behind = behind,
        .spills = spills,
        .pool_reads = pool_reads,
    };
    sp_flow flow = {.code = code, .found = found, .first_found = found->len, .marks = marks, .work = &work};
    visit_all(&flow);
    for (unsigned pass = 1; pass < MOST_PASSES && work.ran_through_pool; pass++) {
        start_again(&flow, halfwords);
        visit_all(&flow);
    }
    if (cpu->finish)
        cpu->finish(&flow);
    return (sp_decoding){.undecoded = flow.undecoded, .last_run = work.last_run};
}
