// Chooses the instructions that the machine sees, and their order. values.h has the idea.
#include "analyzer/cpu/values/convention.h"

enum {
    MOST_STEPS = 4000,       // For a function with all its callees.
    MOST_CALLEE_STEPS = 300, // For one call, with all below it.
    MOST_DEPTH = 3,
    LARGEST_CALLEE = 1024,
    LARGEST_THUNK = 8,
    LARGEST_FRAGMENT = 64, // Such as what an outliner took from its callers.
    MOST_FORKS = 96,
    VISIT_SLOTS = 8192, // Over MOST_STEPS.
};

// A branch that was not taken.
typedef struct {
    uint64_t target;
    sp_registers registers;
} fork_point;

typedef struct {
    uint64_t address;
    uint64_t call; // Calls are numbered on through all passes, so a slot of an earlier pass is free.
} visit;

struct sp_evaluator {
    sp_abstract_machine machine;
    const sp_convention *convention;
    unsigned steps;
    fork_point forks[MOST_FORKS];
    unsigned fork_count;
    visit visits[VISIT_SLOTS];
    uint64_t call_count, first_call;
};

// One call of a function.
typedef struct {
    uint64_t number;
    unsigned depth, last_step, first_fork;
} frame;

sp_evaluator *sp_evaluator_new(const sp_program *program, GStringChunk *texts) {
    const sp_convention *convention = sp_convention_of(program);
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
    for (uint64_t slot = (address + call->number * 613) * 5;; slot++) {
        visit *found = &self->visits[slot % VISIT_SLOTS];
        if (found->call == call->number && found->address == address)
            return false;
        if (found->call < self->first_call) {
            *found = (visit){.address = address, .call = call->number};
            return true;
        }
    }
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

// A function that is given a string has nothing to add to it, and would copy it wrongly: how much it copies
// depends on conditions.
static bool should_enter(sp_evaluator *self, sp_term *target) {
    sp_function callee;
    uint64_t size = find_function(self, target, &callee) ? callee.size : UINT64_MAX;
    if (size <= LARGEST_THUNK) // What looks like its arguments may be registers that the caller has saved.
        return true;
    bool takes_text = see_arguments(self, size > LARGEST_FRAGMENT);
    return size <= (takes_text ? LARGEST_FRAGMENT : LARGEST_CALLEE);
}

static bool walk(sp_evaluator *self, const frame *call, uint64_t address);

static void make_call(sp_evaluator *self, const frame *caller, sp_term target, uint64_t return_address) {
    sp_abstract_machine *machine = &self->machine;
    if (!should_enter(self, &target) || caller->depth == MOST_DEPTH) {
        pass_over_call(self);
        return;
    }
    sp_registers before = machine->registers;
    if (self->convention->calls_push) {
        move_stack(self, -1);
        sp_store(machine, *stack_pointer(self), machine->pointer_size, sp_in_image(return_address));
    }
    frame callee = {.number = ++self->call_count,
                    .depth = caller->depth + 1,
                    .last_step = MIN(caller->last_step, self->steps + MOST_CALLEE_STEPS),
                    .first_fork = self->fork_count};
    bool returned = walk(self, &callee, target.number);
    self->fork_count = callee.first_fork;
    // A way that no run takes may leave the stack out of balance, and then the other registers too.
    sp_term moved = sp_compute(machine, SP_SUBTRACT, *stack_pointer(self),
                               before.general[self->convention->stack_pointer]);
    if (!returned || !sp_is_constant(moved) || moved.number > 4 * (uint64_t)machine->pointer_size) {
        machine->registers = before;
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
    uint8_t bytes[SP_LONGEST_INSTRUCTION] = {0};
    uint64_t offset = offset_in(self, function, address);
    memcpy(bytes, function->bytes + offset, MIN(sizeof bytes, function->size - offset));
    self->machine.pc = address;
    self->steps++;
    return self->convention->step(&self->machine, bytes);
}

static bool starts_function(const sp_evaluator *self, sp_term target) {
    sp_function function;
    return !find_function(self, &target, &function) || offset_in(self, &function, target.number) == 0;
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
            if (self->fork_count < MOST_FORKS)
                self->forks[self->fork_count++] =
                    (fork_point){.target = step.target.number, .registers = self->machine.registers};
            break;
        case SP_GO_JUMP:
            at = step.target;
            bool leaves = !sp_may_be_address(&self->machine, at) ||
                          offset_in(self, &function, at.number) >= function.size;
            if (leaves && starts_function(self, at) && pass_over_tail_call(self, &at))
                return true;
            break;
        case SP_GO_CALL: {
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
    self->machine.registers = fork->registers;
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
