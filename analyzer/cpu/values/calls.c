#include "analyzer/cpu/values/calls.h"

#include "analyzer/cpu/values/convention.h"

enum {
    LARGEST_FRAGMENT = 64,
    MOST_FRAGMENT_STEPS = 32,
    LARGEST_LEAF = 256,
    MOST_LEAF_BYTES = 64 << 10,
    SURE_ARGUMENTS = 4,
    LARGEST_LOOP = 128,
    MOST_FORKS = 4096,
    REMEMBERED_RESULTS = 8,
    REMEMBERED_CALLEES = 1021,
    TABLE_ARGUMENTS = 2,   // A table is the first argument, or comes after `this`.
    LONGEST_GAP = 3,       // Words without an address, within a table.
    MOST_POINTERS = 65536, // Of one function.
};

// A branch that was not taken.
typedef struct {
    uint64_t target;
    sp_registers registers;
} fork_point;

// A value that a call returned, or the room that it was given for one.
typedef struct {
    sp_term value;
    uint64_t maker, made_at;
} result;

// What changed_by found for a callee.
typedef struct {
    uint64_t address;
    uint32_t changed;
} known_callee;

typedef struct {
    sp_abstract_machine machine;
    const sp_convention *convention;
    known_callee *callees; // By a hash of the address.
    sp_function function;
    uint8_t *visits;         // For each byte of it: VISITED and LOOPED.
    GArray *forks;           // fork_point
    GArray *calls;           // sp_call
    sp_registers after_call; // As the last call that was passed over left them.
    GArray *pointers;        // See sp_list_handed_tables. Unless NULL, they are listed in place of calls.
    result results[REMEMBERED_RESULTS];
    unsigned result_count;
    uint64_t leaf_bytes; // Of the callees that were looked through so far.
} lister;

enum { VISITED = 1, LOOPED = 2 };

static bool same_term(sp_term a, sp_term b) {
    return a.object == b.object && a.number == b.number;
}

static uint64_t without_mode(const lister *self, uint64_t address) {
    return address & ~(uint64_t)self->convention->odd_is_thumb;
}

static uint64_t offset_in(const lister *self, const sp_function *function, uint64_t address) {
    return without_mode(self, address) - function->address;
}

// Before a link, an instruction has a blank where it names an address. A register that it changes is taken
// to get all of that address at once, and then the instruction that would complete it adds zero.
static sp_step take_step(lister *self, const sp_function *function, uint64_t address) {
    sp_abstract_machine *machine = &self->machine;
    const sp_program *program = machine->program;
    uint8_t bytes[SP_LONGEST_INSTRUCTION] = {0};
    uint64_t offset = offset_in(self, function, address), to = 0;
    memcpy(bytes, function->bytes + offset, MIN(sizeof bytes, function->size - offset));
    sp_term before[G_N_ELEMENTS(machine->registers.general)];
    memcpy(before, machine->registers.general, sizeof before);
    machine->pc = address;
    sp_step step = self->convention->step(machine, bytes);
    if (!program->relocation_in || step.length == 0 ||
        !program->relocation_in(program->image, without_mode(self, address), step.length, &to))
        return step;
    // On x86, a call with a blank looks like the one with which code learns its own address.
    if (step.go == SP_GO_ON && same_term(step.target, sp_in_image(address + step.length))) {
        memcpy(machine->registers.general, before, sizeof before);
        step.go = SP_GO_CALL;
    }
    for (unsigned i = 0; step.go == SP_GO_ON && i < G_N_ELEMENTS(before); i++)
        if (i != self->convention->stack_pointer && !same_term(before[i], machine->registers.general[i]))
            machine->registers.general[i] = sp_in_image(to);
    step.target = sp_in_image(to | (address - without_mode(self, address)));
    return step;
}

// ---- Arguments

static sp_term *stack_pointer(lister *self) {
    return &self->machine.registers.general[self->convention->stack_pointer];
}

static void move_stack(lister *self, int words) {
    uint64_t bytes = (uint64_t)((int64_t)words * self->machine.pointer_size);
    *stack_pointer(self) = sp_offset_by(&self->machine, *stack_pointer(self), bytes);
}

static sp_term stack_slot(lister *self, unsigned position) {
    uint64_t word = position - self->convention->ordered_count + self->convention->reserved_words;
    return sp_offset_by(&self->machine, *stack_pointer(self), word * self->machine.pointer_size);
}

static sp_term argument_at(lister *self, unsigned position) {
    if (position < self->convention->ordered_count)
        return self->machine.registers.general[self->convention->ordered[position]];
    sp_term low_half = sp_load(&self->machine, stack_slot(self, position), 4); // An `int` fills no more.
    return sp_is_constant(low_half)
               ? low_half
               : sp_load(&self->machine, stack_slot(self, position), self->machine.pointer_size);
}

static sp_passed describe(const lister *self, sp_term value) {
    sp_passed passed = {.is_number = sp_is_constant(value) && value.number <= INT32_MAX,
                        .number = (uint32_t)value.number,
                        .address = sp_may_be_address(&self->machine, value) ? value.number : 0};
    for (unsigned age = MIN(self->result_count, REMEMBERED_RESULTS); age > 0; age--) {
        const result *made = &self->results[(self->result_count - age) % REMEMBERED_RESULTS];
        if (same_term(made->value, value)) {
            passed.maker = made->maker;
            passed.made_at = made->made_at;
        }
    }
    return passed;
}

static void remember(lister *self, sp_term value, uint64_t maker, uint64_t at) {
    self->results[self->result_count++ % REMEMBERED_RESULTS] =
        (result){.value = value, .maker = maker, .made_at = at};
}

static void list_table(lister *self, sp_term place) {
    sp_abstract_machine *machine = &self->machine;
    if (place.object != SP_OBJECT_STACK && !(sp_may_be_address(machine, place) && place.number != 0))
        return;
    guint before = self->pointers->len;
    for (unsigned gap = 0; gap <= LONGEST_GAP && self->pointers->len < MOST_POINTERS; gap++) {
        sp_term word = sp_load(machine, place, machine->pointer_size);
        place = sp_offset_by(machine, place, machine->pointer_size);
        if (sp_may_be_address(machine, word) && word.number != 0) {
            g_array_append_val(self->pointers, word.number);
            gap = 0;
        } else if (self->pointers->len == before) {
            return;
        }
    }
    if (self->pointers->len > before)
        g_array_set_size(self->pointers, self->pointers->len + 1);
}

static void list_call(lister *self, uint64_t at, sp_term callee) {
    for (unsigned i = 0; self->pointers && i < TABLE_ARGUMENTS; i++)
        list_table(self, argument_at(self, i));
    if (self->pointers || !sp_may_be_address(&self->machine, callee))
        return;
    sp_call call = {.at = at, .callee = callee.number};
    for (unsigned i = 0; i < SP_MOST_PASSED; i++)
        call.arguments[i] = describe(self, argument_at(self, i));
    // How many arguments a callee takes is not known, so what is left over never counts as a late one.
    for (unsigned i = 0; i < MIN(self->convention->ordered_count, SP_MOST_PASSED); i++) {
        if (!same_term(argument_at(self, i), self->after_call.general[self->convention->ordered[i]]))
            continue;
        call.arguments[i].is_left_over = true;
        if (i >= SURE_ARGUMENTS)
            call.arguments[i] = (sp_passed){0};
    }
    g_array_append_val(self->calls, call);
}

// A bit for each register that a callee may change. A compiler that sees the callee counts on the others.
static uint32_t changed_by(lister *self, sp_term callee) {
    sp_abstract_machine *machine = &self->machine;
    const sp_program *program = machine->program;
    if (!sp_may_be_address(machine, callee) || callee.number == 0)
        return UINT32_MAX;
    known_callee *known = &self->callees[callee.number % REMEMBERED_CALLEES];
    if (known->address == callee.number)
        return known->changed;
    if (self->leaf_bytes > MOST_LEAF_BYTES)
        return UINT32_MAX;
    *known = (known_callee){.address = callee.number, .changed = UINT32_MAX};
    sp_function leaf;
    if (!program->function_at(program->image, &callee.number, &leaf) || leaf.size > LARGEST_LEAF)
        return UINT32_MAX;
    self->leaf_bytes += leaf.size;
    sp_registers saved = machine->registers;
    for (size_t i = 0; i < G_N_ELEMENTS(saved.general); i++)
        machine->registers.general[i] = sp_unknown(machine);
    sp_registers start = machine->registers;
    uint32_t changed = 0;
    while (changed != UINT32_MAX && offset_in(self, &leaf, callee.number) < leaf.size) {
        sp_step step = take_step(self, &leaf, callee.number);
        callee.number += step.length;
        bool jumps = step.go == SP_GO_JUMP || step.go == SP_GO_EITHER;
        if (step.length == 0 || step.go == SP_GO_CALL ||
            (jumps && offset_in(self, &leaf, step.target.number) >= leaf.size))
            changed = UINT32_MAX;
        for (unsigned i = 0; i < G_N_ELEMENTS(start.general); i++)
            changed |= (uint32_t)!same_term(start.general[i], machine->registers.general[i]) << i;
    }
    machine->registers = saved;
    known->changed = changed;
    return changed;
}

// A number that is left on the stack must not pass for an argument of the next call.
static void pass_over_call(lister *self, sp_term callee) {
    sp_abstract_machine *machine = &self->machine;
    uint32_t changed = changed_by(self, callee) & (self->convention->arguments | 1);
    for (unsigned i = self->convention->ordered_count; i < SP_MOST_PASSED; i++)
        if (sp_is_constant(argument_at(self, i)))
            sp_store(machine, stack_slot(self, i), machine->pointer_size, sp_unknown(machine));
    for (unsigned i = 0; changed >> i; i++)
        if (changed >> i & 1)
            machine->registers.general[i] = sp_unknown(machine);
    self->after_call = machine->registers;
}

// ---- Calls

static bool find_fragment(const lister *self, sp_term *target, sp_function *fragment) {
    const sp_program *program = self->machine.program;
    return sp_may_be_address(&self->machine, *target) &&
           program->function_at(program->image, &target->number, fragment) &&
           fragment->size <= LARGEST_FRAGMENT;
}

// Runs a small callee to its return, or to the jump with which it ends. False if it has a branch.
static bool run_fragment(lister *self, uint64_t at, sp_term next) {
    sp_function fragment;
    if (!find_fragment(self, &next, &fragment))
        return false;
    for (unsigned steps = 0; steps < MOST_FRAGMENT_STEPS; steps++) {
        if (offset_in(self, &fragment, next.number) >= fragment.size)
            return false;
        sp_step step = take_step(self, &fragment, next.number);
        next.number += step.length;
        if (step.go == SP_GO_RETURN)
            return true;
        if (step.go == SP_GO_ON)
            continue;
        bool leaves = offset_in(self, &fragment, step.target.number) >= fragment.size;
        if (step.go != SP_GO_JUMP || !leaves)
            return false;
        move_stack(self, self->convention->calls_push);
        list_call(self, at, step.target);
        pass_over_call(self, step.target);
        return true;
    }
    return false;
}

static void make_call(lister *self, uint64_t at, sp_term callee, uint64_t return_address) {
    sp_abstract_machine *machine = &self->machine;
    list_call(self, at, callee);
    sp_registers before = machine->registers;
    int buffer_register = self->convention->result_buffer;
    sp_term buffer = buffer_register < 0 ? argument_at(self, 0) : before.general[buffer_register];
    uint32_t first_new_object = machine->object_count;
    uint8_t conditions = machine->conditions;
    machine->conditions = 0;
    if (self->convention->calls_push) {
        move_stack(self, -1);
        sp_store(machine, *stack_pointer(self), machine->pointer_size, sp_in_image(return_address));
    }
    if (!run_fragment(self, at, callee)) {
        machine->registers = before;
        pass_over_call(self, callee);
    }
    machine->conditions = conditions;
    if (!sp_may_be_address(machine, callee))
        return;
    sp_term value = machine->registers.general[0];
    bool is_address = sp_may_be_address(machine, value) && value.number != 0;
    if (value.object >= first_new_object || (is_address && !same_term(value, before.general[0])))
        remember(self, value, callee.number, at);
    if (buffer.object == SP_OBJECT_STACK)
        remember(self, buffer, callee.number, at);
}

// ---- Ways

static void add_fork(lister *self, uint64_t target) {
    fork_point fork = {.target = target, .registers = self->machine.registers};
    if (self->forks->len < MOST_FORKS)
        g_array_append_val(self->forks, fork);
}

// A short loop gets a second turn, which shows the arguments that it changes.
static bool turn_again(lister *self, uint64_t start, uint64_t end) {
    if (start >= end || end - start > LARGEST_LOOP || self->visits[end] & LOOPED)
        return false;
    self->visits[end] |= LOOPED;
    for (uint64_t offset = start; offset < end; offset++)
        self->visits[offset] &= LOOPED;
    return true;
}

static void follow(lister *self, uint64_t address) {
    const sp_function *function = &self->function;
    self->machine.conditions = 0;
    for (;;) {
        uint64_t offset = offset_in(self, function, address);
        if (offset >= function->size || self->visits[offset] & VISITED)
            return;
        self->visits[offset] |= VISITED;
        sp_step step = take_step(self, function, address);
        uint64_t target = offset_in(self, function, step.target.number);
        address += step.length;
        if (step.go == SP_GO_RETURN || step.go == SP_GO_NOWHERE)
            return;
        if (step.go == SP_GO_CALL) {
            make_call(self, function->address + offset, step.target, address);
        } else if (step.go == SP_GO_JUMP && target >= function->size) {
            move_stack(self, self->convention->calls_push);
            make_call(self, function->address + offset, step.target, address);
            return;
        } else if (step.go == SP_GO_JUMP) {
            address = step.target.number;
        } else if (step.go == SP_GO_EITHER && turn_again(self, target, offset)) {
            add_fork(self, address);
            address = step.target.number;
        } else if (step.go == SP_GO_EITHER) {
            add_fork(self, step.target.number);
        }
    }
}

static int compare_calls(const void *left, const void *right) {
    const sp_call *a = left, *b = right;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    return (a->callee > b->callee) - (a->callee < b->callee);
}

static bool same_passed(const sp_passed *a, const sp_passed *b) {
    return a->is_number == b->is_number && (!a->is_number || a->number == b->number) &&
           a->address == b->address && a->maker == b->maker;
}

// Of a call that was made twice, only what both turns agree on is known.
static void merge_turns(GArray *list) {
    g_array_sort(list, compare_calls);
    sp_call *calls = (sp_call *)list->data;
    guint count = 0;
    for (guint i = 0; i < list->len; i++) {
        if (count == 0 || compare_calls(&calls[count - 1], &calls[i]) != 0) {
            calls[count++] = calls[i];
            continue;
        }
        for (unsigned k = 0; k < SP_MOST_PASSED; k++)
            if (!same_passed(&calls[count - 1].arguments[k], &calls[i].arguments[k]))
                calls[count - 1].arguments[k] = (sp_passed){0};
    }
    g_array_set_size(list, count);
}

struct sp_call_lister {
    const sp_convention *convention; // Without one, there is no machine.
    sp_abstract_machine machine;
    known_callee callees[REMEMBERED_CALLEES];
};

sp_call_lister *sp_call_lister_new(const sp_program *program) {
    sp_call_lister *owner = g_new0(sp_call_lister, 1);
    owner->convention = sp_convention_of(program);
    if (owner->convention)
        owner->machine = sp_machine_begin(program, owner->convention, NULL);
    return owner;
}

void sp_call_lister_free(sp_call_lister *owner) {
    if (owner && owner->convention)
        sp_machine_clear(&owner->machine);
    g_free(owner);
}

static GArray *list_calls(sp_call_lister *owner, uint64_t address, GArray *pointers) {
    lister self = {.machine = owner->machine,
                   .convention = owner->convention,
                   .callees = owner->callees,
                   .pointers = pointers};
    const sp_program *program = self.machine.program;
    if (!self.convention || !program->function_at(program->image, &address, &self.function))
        return NULL;
    g_autofree uint8_t *visits = g_new0(uint8_t, self.function.size + 1);
    self.visits = visits;
    g_autoptr(GArray) forks = self.forks = g_array_new(false, false, sizeof(fork_point));
    self.calls = g_array_new(false, false, sizeof(sp_call));
    sp_machine_enter(&self.machine, self.convention);
    for (add_fork(&self, address); forks->len > 0;) {
        fork_point fork = g_array_index(forks, fork_point, forks->len - 1);
        g_array_set_size(forks, forks->len - 1);
        self.machine.registers = fork.registers;
        follow(&self, fork.target);
    }
    owner->machine.decoded = self.machine.decoded;
    merge_turns(self.calls);
    return self.calls;
}

GArray *sp_list_calls(sp_call_lister *owner, uint64_t address) {
    return list_calls(owner, address, NULL);
}

GArray *sp_list_handed_tables(sp_call_lister *owner, uint64_t address) {
    GArray *pointers = g_array_new(false, true, sizeof(uint64_t));
    GArray *calls = list_calls(owner, address, pointers);
    if (calls)
        g_array_unref(calls);
    return pointers;
}
