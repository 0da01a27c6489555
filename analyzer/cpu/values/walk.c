// Chooses the instructions that the machine sees, and their order. values.h has the idea.
#include "analyzer/cpu/values/convention.h"
#include "analyzer/cpu/values/wasm_walk.h"

enum {
    MOST_STEPS = 4000,       // For a function with all its callees.
    MOST_CALLEE_STEPS = 300, // For one call, with all below it.
    MOST_DEPTH = 3,
    LARGEST_CALLEE = 1024,
    LARGEST_THUNK = 8,
    LARGEST_FRAGMENT = 64, // Such as what an outliner took from its callers.
    MOST_FORKS = 96,
    VISIT_SLOTS = 4096, // Over MOST_STEPS.
    HISTORY_SLOTS = 1021,
    TRIAL_CALLS = 3,
};

// The vector registers are left out: like memory, they keep what an abandoned way did to them.
typedef struct {
    sp_term general[32];
} saved_registers;

// A branch that was not taken.
typedef struct {
    uint64_t target;
    saved_registers registers;
} fork_point;

// The instructions that one call has seen in 64 bytes of code.
typedef struct {
    uint64_t block, seen;
    uint64_t call; // Calls are numbered on through all passes, so a slot of an earlier pass is free.
} visit;

// Most steps would go to a few callees that tell nothing, such as a statically linked `operator new`. One
// that is idle in its first calls is passed over from then on.
typedef struct {
    uint64_t address;
    unsigned calls;
    bool matters;
} history;

struct sp_evaluator {
    sp_abstract_machine machine;
    const sp_convention *convention;
    unsigned steps;
    fork_point forks[MOST_FORKS];
    unsigned fork_count;
    visit visits[VISIT_SLOTS];
    uint64_t call_count, first_call;
    history histories[HISTORY_SLOTS];
};

// One call of a function.
typedef struct {
    uint64_t number;
    unsigned depth, last_step, first_fork;
} frame;

sp_evaluator *sp_evaluator_new(const sp_program *program, GStringChunk *texts) {
    const sp_convention *convention = program->wasm ? sp_wasm_convention(program) : sp_convention_of(program);
    if (!convention)
        return NULL;
    sp_evaluator *evaluator = g_new0(sp_evaluator, 1);
    evaluator->convention = convention;
    evaluator->machine = sp_machine_begin(program, convention, texts);
    return evaluator;
}

void sp_evaluator_free(sp_evaluator *evaluator) {
    if (!evaluator)
        return;
    sp_machine_clear(&evaluator->machine);
    g_free(evaluator);
}

static bool visit_once(sp_evaluator *self, const frame *call, uint64_t address) {
    uint64_t block = address / 64, bit = UINT64_C(1) << address % 64;
    for (uint64_t slot = block + (call->number - self->first_call) * 61;; slot++) {
        visit *found = &self->visits[slot % VISIT_SLOTS];
        if (found->call < self->first_call)
            *found = (visit){.block = block, .call = call->number};
        if (found->call == call->number && found->block == block) {
            bool is_new = !(found->seen & bit);
            found->seen |= bit;
            return is_new;
        }
    }
}

// Only AArch64, whose stack pointer is the last, has more than 16 general registers.
static void copy_general(const sp_evaluator *self, sp_term *to, const sp_term *from) {
    memcpy(to, from, MAX(16, self->convention->stack_pointer + 1) * sizeof *to);
}

static bool find_function(const sp_evaluator *self, sp_term *target, sp_function *function) {
    const sp_program *program = self->machine.program;
    return sp_may_be_address(&self->machine, *target) &&
           program->function_at(program->image, &target->number, function);
}

// ---- Calls

static sp_term *stack_pointer(sp_evaluator *self) {
    return &self->machine.registers.general[self->convention->stack_pointer];
}

static void move_stack(sp_evaluator *self, int words) {
    *stack_pointer(self) = sp_offset_by(&self->machine, *stack_pointer(self),
                                        (uint64_t)((int64_t)words * self->machine.pointer_size));
}

// Returns whether any argument is a string. With `use_up`, those on the stack are not seen again.
static bool see_arguments(sp_evaluator *self, bool use_up) {
    sp_abstract_machine *machine = &self->machine;
    sp_see_stored_texts(machine);
    bool any = false;
    for (unsigned i = 0; self->convention->arguments >> i; i++)
        if (self->convention->arguments >> i & 1)
            any |= sp_see_text_at(machine, machine->registers.general[i]);
    for (uint64_t i = 0; i < self->convention->stack_arguments; i++) {
        sp_term slot = sp_offset_by(machine, *stack_pointer(self), i * machine->pointer_size);
        if (!sp_see_text_at(machine, sp_load(machine, slot, machine->pointer_size)))
            continue;
        any = true;
        if (use_up)
            sp_store(machine, slot, machine->pointer_size, sp_unknown(machine));
    }
    return any;
}

static void pass_over_call(sp_evaluator *self) {
    for (unsigned i = 0; self->convention->arguments >> i; i++)
        if (i == 0 || self->convention->arguments >> i & 1)
            self->machine.registers.general[i] = sp_unknown(&self->machine);
}

static bool is_small_number(sp_term term) {
    return sp_is_constant(term) && term.number > 0 && term.number <= SP_LARGEST_SEEN_NUMBER;
}

static bool passes_number(sp_evaluator *self) {
    sp_abstract_machine *machine = &self->machine;
    for (unsigned i = 0; self->convention->arguments >> i; i++)
        if (self->convention->arguments >> i & 1 && is_small_number(machine->registers.general[i]))
            return true;
    for (uint64_t i = 0; i < self->convention->stack_arguments; i++) {
        sp_term slot = sp_offset_by(machine, *stack_pointer(self), i * machine->pointer_size);
        if (is_small_number(sp_load(machine, slot, machine->pointer_size)))
            return true;
    }
    return false;
}

static history *history_of(sp_evaluator *self, uint64_t address) {
    history *found = &self->histories[address % HISTORY_SLOTS];
    if (found->address != address)
        *found = (history){.address = address};
    return found;
}

// A function that is given a string has nothing to add to it, and would copy it wrongly: how much it copies
// depends on conditions. Aside, only numbers count, and a callee's own are seen in a pass over itself.
static bool should_enter(sp_evaluator *self, sp_term *target) {
    sp_function callee;
    uint64_t size = find_function(self, target, &callee) ? callee.size : UINT64_MAX;
    if (size <= LARGEST_THUNK) // What looks like its arguments may be registers that the caller has saved.
        return true;
    bool takes_text = see_arguments(self, size > LARGEST_FRAGMENT);
    if (size <= LARGEST_FRAGMENT)
        return true;
    if (takes_text || size > LARGEST_CALLEE || (self->machine.aside && !passes_number(self)))
        return false;
    const history *past = history_of(self, target->number);
    return past->matters || past->calls < TRIAL_CALLS;
}

static bool has_seen_text(const sp_abstract_machine *machine, guint since) {
    for (guint i = since; i < machine->seen->len; i++)
        if (g_array_index(machine->seen, sp_seen, i).text)
            return true;
    return false;
}

static bool walk(sp_evaluator *self, const frame *call, uint64_t address);

// A call is idle if it shows no string, and is either too long to follow or leaves its caller nothing: no
// store to what that has, and no known result.
static bool walk_callee(sp_evaluator *self, const frame *callee, uint64_t address) {
    sp_abstract_machine *machine = &self->machine;
    uint32_t first_own_object = machine->object_count;
    uint64_t callers_stack = stack_pointer(self)->number + self->convention->calls_push;
    guint seen_before = machine->seen->len;
    sp_footprint before = machine->footprint, *own = &machine->footprint;
    *own = (sp_footprint){.oldest_object = UINT32_MAX};
    bool returned = walk(self, callee, address);

    history *past = history_of(self, address);
    past->calls++;
    bool reaches_caller = own->oldest_object < first_own_object || own->highest_on_stack >= callers_stack ||
                          machine->registers.general[0].object < first_own_object;
    past->matters |= (returned && reaches_caller) || has_seen_text(machine, seen_before);
    own->oldest_object = MIN(own->oldest_object, before.oldest_object);
    own->highest_on_stack = MAX(own->highest_on_stack, before.highest_on_stack);
    return returned;
}

static void make_call(sp_evaluator *self, const frame *caller, sp_term target, uint64_t return_address) {
    sp_abstract_machine *machine = &self->machine;
    if (!should_enter(self, &target) || caller->depth == MOST_DEPTH) {
        pass_over_call(self);
        return;
    }
    saved_registers before;
    copy_general(self, before.general, machine->registers.general);
    if (self->convention->calls_push) {
        move_stack(self, -1);
        sp_store(machine, *stack_pointer(self), machine->pointer_size, sp_in_image(return_address));
    }
    frame callee = {.number = ++self->call_count,
                    .depth = caller->depth + 1,
                    .last_step = MIN(caller->last_step, self->steps + MOST_CALLEE_STEPS),
                    .first_fork = self->fork_count};
    bool returned = walk_callee(self, &callee, target.number);
    self->fork_count = callee.first_fork;
    // A way that no run takes may leave the stack out of balance, and then the other registers too.
    sp_term moved = sp_compute(machine, SP_SUBTRACT, *stack_pointer(self),
                               before.general[self->convention->stack_pointer]);
    if (!returned || !sp_is_constant(moved) || moved.number > 4 * (uint64_t)machine->pointer_size) {
        copy_general(self, machine->registers.general, before.general);
        pass_over_call(self);
    }
}

// A jump to another function is a call that returns for both. True if that call is done with.
static bool pass_over_tail_call(sp_evaluator *self, sp_term *target) {
    move_stack(self, self->convention->calls_push);
    if (!should_enter(self, target)) {
        pass_over_call(self);
        return true;
    }
    move_stack(self, -self->convention->calls_push);
    return false;
}

// ---- Ways

static uint64_t offset_in(const sp_evaluator *self, const sp_function *function, uint64_t address) {
    return (address & ~(uint64_t)self->convention->odd_is_thumb) - function->address;
}

static sp_step take_step(sp_evaluator *self, const sp_function *function, uint64_t address) {
    uint8_t padded[SP_LONGEST_INSTRUCTION] = {0};
    uint64_t offset = offset_in(self, function, address);
    const uint8_t *bytes = function->bytes + offset;
    if (function->size - offset < sizeof padded)
        bytes = memcpy(padded, bytes, function->size - offset);
    self->machine.pc = address;
    self->steps++;
    return self->convention->step(&self->machine, bytes);
}

static bool starts_function(const sp_evaluator *self, sp_term target) {
    sp_function function;
    return !find_function(self, &target, &function) || offset_in(self, &function, target.number) == 0;
}

// After such a call comes some other block, which would lead on past what the function was about to do.
static bool never_returns(const sp_evaluator *self, sp_term target) {
    const sp_program *program = self->machine.program;
    return sp_may_be_address(&self->machine, target) && program->never_returns(program->image, target.number);
}

// Follows one way. True if it ends in a return.
static bool follow(sp_evaluator *self, const frame *call, sp_term at) {
    sp_function function = {0};
    self->machine.conditions = 0;
    while (self->steps < call->last_step) {
        if (offset_in(self, &function, at.number) >= function.size &&
            (!find_function(self, &at, &function) || offset_in(self, &function, at.number) >= function.size))
            return false;
        if (!visit_once(self, call, at.number))
            return false;
        sp_step step = take_step(self, &function, at.number);
        at = sp_in_image(at.number + step.length);
        switch (step.go) {
        case SP_GO_ON:
            // A function may come in several parts. Aside, it is likelier that a call never returned.
            if (self->machine.aside && offset_in(self, &function, at.number) >= function.size)
                return false;
            break;
        case SP_GO_EITHER:
            if (self->fork_count < MOST_FORKS) {
                fork_point *fork = &self->forks[self->fork_count++];
                fork->target = step.target.number;
                copy_general(self, fork->registers.general, self->machine.registers.general);
            }
            break;
        case SP_GO_JUMP:
            at = step.target;
            bool leaves = !sp_may_be_address(&self->machine, at) ||
                          offset_in(self, &function, at.number) >= function.size;
            if (leaves && starts_function(self, at) && pass_over_tail_call(self, &at))
                return true;
            break;
        case SP_GO_CALL: {
            if (never_returns(self, step.target))
                return false;
            uint8_t conditions = self->machine.conditions;
            make_call(self, call, step.target, at.number);
            self->machine.conditions = conditions;
            if (offset_in(self, &function, at.number) >= function.size) // So the callee never returns.
                return false;
            break;
        }
        case SP_GO_RETURN:
            return true;
        case SP_GO_NOWHERE:
            return false;
        }
    }
    return false;
}

static bool follow_latest_fork(sp_evaluator *self, const frame *call) {
    const fork_point *fork = &self->forks[--self->fork_count];
    copy_general(self, self->machine.registers.general, fork->registers.general);
    return follow(self, call, sp_in_image(fork->target));
}

// Follows the main way through a function. True if it returns.
static bool walk(sp_evaluator *self, const frame *call, uint64_t address) {
    bool returned = follow(self, call, sp_in_image(address));
    while (!returned && self->fork_count > call->first_fork)
        returned = follow_latest_fork(self, call);
    return returned;
}

const GArray *sp_evaluate(sp_evaluator *self, uint64_t address) {
    sp_abstract_machine *machine = &self->machine;
    sp_machine_enter(machine, self->convention);
    if (machine->program->wasm) {
        sp_wasm_evaluate(machine, address);
        return machine->seen;
    }
    self->steps = self->fork_count = 0;
    self->first_call = ++self->call_count;

    frame call = {.number = self->first_call, .last_step = MOST_STEPS};
    walk(self, &call, address);
    sp_see_stored_texts(machine);
    machine->aside = true;
    while (self->fork_count > 0)
        follow_latest_fork(self, &call);
    sp_see_stored_texts(machine);
    return machine->seen;
}
