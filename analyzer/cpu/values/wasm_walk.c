// Branches only lead to the ends of blocks, so a way through a function is one pass from top to bottom that
// skips some parts. A condition that is known decides; otherwise the way falls through, and after a dead end
// it resumes at the next block's end that a branch could have reached. What depends on a static variable is
// aside:
//
//     i32.const 799636, i32.load8_u, i32.eqz
//     if   call init_float_type   end            aside
#include "analyzer/cpu/values/wasm_walk.h"
#include "analyzer/cpu/values/calls.h"
#include "analyzer/cpu/wasm.h"

enum {
    MOST_STEPS = 32000,
    MOST_CALLEE_STEPS = 600,
    MOST_DEPTH = 3,
    LARGEST_CALLEE = 1024,
    LARGEST_THUNK = 128, // What is left of a function that an optimizer merged with similar ones.
    LARGEST_FILL = 256,
    MOST_LOCALS = 96, // Further ones are unknown.
    MOST_OPERANDS = 64,
    MOST_BLOCKS = 64,
    MOST_ARGUMENTS = 16,
    STACK_START = 0x40000000,
};

enum { EQZ = 0x45, EQ = 0x46, NE = 0x47, AND = 0x71, SELECT = 0x1b };

typedef struct {
    sp_term halves[2];                // Only a vector has a second.
    bool is_static;                   // It was read from a variable at a fixed address.
    const sp_wasm_function *function; // The one in its slot, if it is a constant. Or NULL.
    uint64_t maker, made_at;          // The callee whose result it is, and the call. Or zero.
} value;

typedef struct {
    value at[MOST_LOCALS];
    unsigned count; // The others have not been set.
} locals;

typedef struct {
    unsigned height, results;
    bool is_loop;
    bool skips_to_else; // An `if` whose `else` is the way on, or could have been.
    bool has_fork;      // A branch that was not taken leads to its end.
    bool ends_aside;
    locals at_fork;
} block;

typedef enum { RUNNING, BRANCHING, LOST, RETURNED } progress;

// One call of a function.
typedef struct {
    sp_function function;
    locals locals;
    value operands[MOST_OPERANDS];
    unsigned height;
    block blocks[MOST_BLOCKS];
    unsigned block_count, last_step;
    unsigned skipped_blocks; // That were opened while not running.
    unsigned target;         // While branching: the block.
    progress progress;
} frame;

typedef struct {
    sp_abstract_machine *machine;
    const sp_wasm_program *program;
    GArray *calls; // sp_call, if they are being listed. Then nothing is skipped.
    unsigned steps;
    value globals[MOST_LOCALS];
    frame frames[MOST_DEPTH + 1];
} walker;

static value value_of(sp_term term) {
    return (value){.halves = {term, sp_constant(0)}};
}

static value unknown(const walker *self) {
    return (value){.halves = {sp_unknown(self->machine), sp_unknown(self->machine)}};
}

static void push(frame *call, value operand) {
    if (call->height < MOST_OPERANDS)
        call->operands[call->height++] = operand;
}

static value pop(const walker *self, frame *call) {
    return call->height > 0 ? call->operands[--call->height] : unknown(self);
}

static void copy_locals(locals *to, const locals *from) {
    to->count = from->count;
    memcpy(to->at, from->at, from->count * sizeof *from->at);
}

// NULL if it is not followed.
static value *local_at(const walker *self, frame *call, uint64_t index) {
    while (index < MOST_LOCALS && call->locals.count <= index)
        call->locals.at[call->locals.count++] = unknown(self);
    return index < MOST_LOCALS ? &call->locals.at[index] : NULL;
}

// ---- Values

static void pass_over(const walker *self, frame *call, const sp_wasm_instruction *step) {
    call->height -= MIN(call->height, step->pops);
    for (uint32_t i = 0; i < MIN(step->pushes, MOST_OPERANDS); i++)
        push(call, unknown(self));
}

// A slot must not be seen as a number.
static value constant(const walker *self, const frame *call, const sp_wasm_instruction *step) {
    value result = {.halves = {sp_constant(step->immediate), sp_constant(step->upper_half)},
                    .function = sp_wasm_function_in_slot(self->program, step->immediate)};
    uint64_t offset = call->function.address - SP_WASM_FILE_ADDRESS + step->immediate_at;
    if (result.function && g_hash_table_contains(self->program->sure_slots, GUINT_TO_POINTER(offset)))
        result.halves[0] = sp_in_image(result.function->address);
    return result;
}

static void calculate(const walker *self, frame *call, sp_operation operation, unsigned width) {
    value right = pop(self, call), left = pop(self, call), result = unknown(self);
    if (width <= self->machine->pointer_size)
        result.halves[0] = sp_compute(self->machine, operation, left.halves[0], right.halves[0]);
    if (width < self->machine->pointer_size)
        result.halves[0] = sp_narrow(self->machine, result.halves[0], width);
    result.is_static = left.is_static || right.is_static;
    push(call, result);
}

static void compare(const walker *self, frame *call, uint8_t opcode) {
    value right = opcode == EQZ ? value_of(sp_constant(0)) : pop(self, call), left = pop(self, call);
    value result = unknown(self);
    if (left.halves[0].object == right.halves[0].object)
        result = value_of(sp_constant((left.halves[0].number == right.halves[0].number) == (opcode != NE)));
    result.is_static = left.is_static || right.is_static;
    push(call, result);
}

static void compute(const walker *self, frame *call, const sp_wasm_instruction *step) {
    if (step->opcode == EQZ || step->opcode == EQ || step->opcode == NE) {
        compare(self, call, step->opcode);
    } else if (step->opcode == AND) {
        calculate(self, call, SP_AND, 4);
    } else if (step->opcode == SELECT) {
        sp_term condition = pop(self, call).halves[0];
        value second = pop(self, call), first = pop(self, call);
        value chosen = condition.number ? first : second;
        push(call, sp_is_constant(condition) ? chosen : unknown(self));
    } else {
        pass_over(self, call, step);
    }
}

static void transfer(const walker *self, frame *call, const sp_wasm_instruction *step) {
    bool loads = step->action == SP_WASM_LOAD;
    value moved = loads ? unknown(self) : pop(self, call);
    sp_term address = sp_offset_by(self->machine, pop(self, call).halves[0], step->immediate);
    if (!loads && step->width < 8)
        moved.halves[0] = sp_narrow(self->machine, moved.halves[0], step->width);
    sp_transfer(self->machine, loads, address, step->width, moved.halves);
    moved.is_static = sp_is_constant(address);
    if (loads)
        push(call, moved);
}

static void copy_or_fill(const walker *self, frame *call, bool copies) {
    sp_abstract_machine *machine = self->machine;
    sp_term size = pop(self, call).halves[0], from = pop(self, call).halves[0],
            to = pop(self, call).halves[0];
    for (uint64_t at = 0; sp_is_constant(size) && size.number <= LARGEST_FILL && at < size.number; at++)
        sp_store(machine, sp_offset_by(machine, to, at), 1,
                 copies ? sp_load(machine, sp_offset_by(machine, from, at), 1) : sp_narrow(machine, from, 1));
}

static void access_variable(walker *self, frame *call, const sp_wasm_instruction *step) {
    bool is_global = step->action == SP_WASM_GLOBAL_GET || step->action == SP_WASM_GLOBAL_SET;
    value *variable = is_global ? NULL : local_at(self, call, step->immediate);
    if (is_global && step->immediate < MIN(self->program->globals->len, MOST_LOCALS))
        variable = &self->globals[step->immediate];
    value moved = variable ? *variable : unknown(self);
    if (step->pops > 0)
        moved = pop(self, call);
    if (variable)
        *variable = moved;
    if (step->pushes > 0)
        push(call, moved);
}

// ---- Calls

static bool walk(walker *self, frame *call);

static bool find_body(const walker *self, uint64_t address, sp_function *function) {
    const sp_program *program = self->machine->program;
    return program->function_at(program->image, &address, function);
}

// A function that is given a string has nothing to add to it, unless it is the rest of a thunk.
static bool try_entering(walker *self, frame *caller, const sp_wasm_function *function,
                         const value *arguments, unsigned count, value *result) {
    frame *callee = caller + 1;
    bool may_enter = function && caller < self->frames + MOST_DEPTH && !self->machine->aside &&
                     find_body(self, function->address, &callee->function);
    bool is_rest = may_enter && caller == self->frames && caller->function.size <= LARGEST_THUNK;
    bool takes_text = false;
    sp_see_stored_texts(self->machine);
    for (unsigned i = 0; i < count && !is_rest; i++)
        takes_text |= sp_see_text_at(self->machine, arguments[i].halves[0]);
    if (!is_rest && (!may_enter || takes_text || callee->function.size > LARGEST_CALLEE))
        return false;
    callee->last_step = is_rest ? caller->last_step : MIN(caller->last_step, self->steps + MOST_CALLEE_STEPS);
    callee->locals.count = count;
    for (unsigned i = 0; i < count; i++)
        callee->locals.at[i] = arguments[i];
    value stack_pointer = self->globals[0];
    bool returned = walk(self, callee);
    self->machine->aside = false;
    self->globals[0] = stack_pointer;
    if (returned)
        *result = pop(self, callee);
    return returned;
}

static void list_call(const walker *self, uint64_t at, const sp_wasm_function *callee, const value *arguments,
                      unsigned count, value *result) {
    sp_call call = {.at = at, .callee = callee->address};
    for (unsigned i = 0; i < MIN(count, SP_MOST_PASSED); i++) {
        sp_term term = arguments[i].halves[0];
        call.arguments[i] = (sp_passed){.is_number = sp_is_constant(term) && term.number <= INT32_MAX,
                                        .number = (uint32_t)term.number,
                                        .address = sp_may_be_address(self->machine, term) ? term.number : 0,
                                        .maker = arguments[i].maker,
                                        .made_at = arguments[i].made_at};
    }
    g_array_append_val(self->calls, call);
    result->maker = callee->address;
    result->made_at = at;
}

static void make_call(walker *self, frame *call, const sp_wasm_instruction *step, uint64_t offset) {
    bool is_direct = step->action == SP_WASM_CALL;
    const sp_wasm_function *function =
        is_direct ? sp_wasm_function_at(self->program, step->immediate) : pop(self, call).function;
    value all[MOST_ARGUMENTS], *arguments = all;
    unsigned count = step->pops - !is_direct;
    const sp_wasm_function *invoked = NULL;
    for (unsigned i = count; i-- > 0;) {
        value argument = pop(self, call);
        invoked = argument.function;
        if (i < MOST_ARGUMENTS)
            all[i] = argument;
    }
    count = MIN(count, MOST_ARGUMENTS);
    if (function && invoked && sp_wasm_may_invoke(self->program, function, invoked)) {
        function = invoked;
        arguments++;
        count--;
    }
    value result = unknown(self);
    if (!self->calls)
        try_entering(self, call, function, arguments, count, &result);
    else if (function)
        list_call(self, call->function.address + offset, function, arguments, count, &result);
    for (uint32_t i = 0; i < MIN(step->pushes, MOST_OPERANDS); i++)
        push(call, step->pushes == 1 ? result : unknown(self));
    if (step->is_tail_call && !self->calls)
        call->progress = RETURNED;
}

// ---- Ways

static block *open_block(frame *call, const sp_wasm_instruction *step) {
    block *opened = &call->blocks[call->block_count++];
    opened->height = call->height;
    opened->results = step->pushes;
    opened->is_loop = step->action == SP_WASM_LOOP;
    opened->skips_to_else = opened->has_fork = opened->ends_aside = false;
    return opened;
}

static void add_fork(const walker *self, frame *call, block *target, value condition) {
    target->has_fork = true;
    copy_locals(&target->at_fork, &call->locals);
    target->ends_aside |= condition.is_static && !self->machine->aside;
    if (target->ends_aside && !self->machine->aside)
        sp_see_stored_texts(self->machine);
    self->machine->aside |= target->ends_aside;
}

static void branch(frame *call, uint64_t label) {
    call->target = call->block_count - 1 - (unsigned)MIN(label, call->block_count - 1);
    call->progress = call->blocks[call->target].is_loop ? LOST : BRANCHING;
}

static void branch_if(const walker *self, frame *call, uint64_t label) {
    value condition = pop(self, call);
    block *target = label < call->block_count ? &call->blocks[call->block_count - 1 - label] : NULL;
    if (!target || target->is_loop)
        return;
    if (!sp_is_constant(condition.halves[0]))
        add_fork(self, call, target, condition);
    else if (condition.halves[0].number != 0)
        branch(call, label);
}

static void enter_if(const walker *self, frame *call, const sp_wasm_instruction *step) {
    value condition = pop(self, call);
    block *opened = open_block(call, step);
    opened->skips_to_else = !sp_is_constant(condition.halves[0]) || condition.halves[0].number == 0;
    if (opened->skips_to_else)
        add_fork(self, call, opened, sp_is_constant(condition.halves[0]) ? unknown(self) : condition);
    if (sp_is_constant(condition.halves[0]) && opened->skips_to_else)
        call->progress = LOST;
}

static void leave_aside(const walker *self, block *own) {
    if (own->ends_aside)
        sp_see_stored_texts(self->machine);
    self->machine->aside &= !own->ends_aside;
    own->ends_aside = false;
}

static void resume(frame *call, block *own) {
    copy_locals(&call->locals, &own->at_fork);
    call->height = MIN(call->height, own->height);
    call->progress = RUNNING;
    own->has_fork = false;
}

// At an `else` or a `catch`.
static void reach_alternative(const walker *self, frame *call) {
    block *own = &call->blocks[call->block_count - 1];
    leave_aside(self, own);
    if (call->progress == LOST && own->skips_to_else)
        resume(call, own);
    else if (call->progress == RUNNING)
        branch(call, 0);
    own->skips_to_else = false;
}

static void close_block(const walker *self, frame *call) {
    block *own = &call->blocks[--call->block_count];
    leave_aside(self, own);
    if (call->progress == BRANCHING && call->target == call->block_count)
        call->progress = RUNNING;
    if (call->progress == LOST && own->has_fork)
        resume(call, own);
    if (call->progress != RUNNING)
        return;
    value result = own->results == 1 && call->height > own->height ? pop(self, call) : unknown(self);
    call->height = MIN(call->height, own->height);
    for (unsigned i = 0; i < MIN(own->results, MOST_OPERANDS); i++)
        push(call, i == 0 ? result : unknown(self));
}

static bool opens_block(sp_wasm_action action) {
    return action == SP_WASM_BLOCK || action == SP_WASM_LOOP || action == SP_WASM_IF;
}

static void skip(const walker *self, frame *call, sp_wasm_action action) {
    if (opens_block(action))
        call->skipped_blocks++;
    else if (action == SP_WASM_END && call->skipped_blocks > 0)
        call->skipped_blocks--;
    else if (action == SP_WASM_END)
        close_block(self, call);
    else if ((action == SP_WASM_ELSE || action == SP_WASM_CATCH) && call->skipped_blocks == 0)
        reach_alternative(self, call);
}

static void steer(const walker *self, frame *call, const sp_wasm_instruction *step) {
    switch (step->action) {
    case SP_WASM_BLOCK:
    case SP_WASM_LOOP:
        open_block(call, step);
        break;
    case SP_WASM_IF:
        enter_if(self, call, step);
        break;
    case SP_WASM_BRANCH_TABLE:
        pop(self, call);
        branch(call, step->immediate);
        break;
    case SP_WASM_BRANCH:
        branch(call, step->immediate);
        break;
    case SP_WASM_BRANCH_IF:
        branch_if(self, call, step->immediate);
        break;
    case SP_WASM_RETURN:
        call->progress = self->machine->aside ? LOST : RETURNED;
        break;
    case SP_WASM_TRAP:
        call->progress = LOST;
        break;
    default:
        skip(self, call, step->action);
    }
}

// Where all code is visited, a number in a local may differ on the next turn of a loop, or on another way.
static void forget_at_label(const walker *self, frame *call, const sp_wasm_instruction *step) {
    call->height = 0;
    for (unsigned i = 0; step->action != SP_WASM_BLOCK && step->pops == 0 && i < call->locals.count; i++)
        if (sp_is_constant(call->locals.at[i].halves[0]))
            call->locals.at[i] = unknown(self);
}

static void run(walker *self, frame *call, const sp_wasm_instruction *step, uint64_t offset) {
    switch (step->action) {
    case SP_WASM_CONSTANT:
        push(call, constant(self, call, step));
        break;
    case SP_WASM_ADD:
        calculate(self, call, SP_ADD, step->width);
        break;
    case SP_WASM_SUBTRACT:
        calculate(self, call, SP_SUBTRACT, step->width);
        break;
    case SP_WASM_OR:
        calculate(self, call, SP_OR, step->width);
        break;
    case SP_WASM_RESIZE:
        push(call, value_of(sp_narrow(self->machine, pop(self, call).halves[0], step->width)));
        break;
    case SP_WASM_LOAD:
    case SP_WASM_STORE:
        transfer(self, call, step);
        break;
    case SP_WASM_MEMORY_COPY:
    case SP_WASM_MEMORY_FILL:
        copy_or_fill(self, call, step->action == SP_WASM_MEMORY_COPY);
        break;
    case SP_WASM_LOCAL_GET:
    case SP_WASM_LOCAL_SET:
    case SP_WASM_LOCAL_TEE:
    case SP_WASM_GLOBAL_GET:
    case SP_WASM_GLOBAL_SET:
        access_variable(self, call, step);
        break;
    case SP_WASM_CALL:
    case SP_WASM_CALL_INDIRECT:
        make_call(self, call, step, offset);
        break;
    default:
        if (step->action < SP_WASM_BLOCK)
            compute(self, call, step);
        else if (self->calls)
            forget_at_label(self, call, step);
        else
            steer(self, call, step);
    }
}

// True if the way returns. A callee that loops is left there: it copies or searches, and no constant comes of
// it.
static bool walk(walker *self, frame *call) {
    sp_cursor code = sp_cursor_new(call->function.bytes, call->function.size);
    sp_wasm_skip_locals(&code);
    call->height = call->block_count = call->skipped_blocks = 0;
    call->progress = RUNNING;
    open_block(call, &(sp_wasm_instruction){.action = SP_WASM_BLOCK, .pushes = 1});
    while (call->block_count > 0 && call->progress != RETURNED) {
        uint64_t offset = code.position;
        sp_wasm_instruction step = sp_wasm_read_instruction(self->program, &code);
        if (step.action == SP_WASM_INVALID || call->block_count == MOST_BLOCKS ||
            self->steps++ >= call->last_step)
            return false;
        if (call->progress != RUNNING)
            skip(self, call, step.action);
        else if (step.action == SP_WASM_LOOP && call->last_step < self->frames->last_step)
            return false;
        else
            run(self, call, &step, offset);
    }
    return call->progress != LOST;
}

// Linkers make the stack pointer the first global.
static walker *begin(sp_abstract_machine *machine) {
    walker *self = machine->decoded = machine->decoded ? machine->decoded : g_new(walker, 1);
    self->machine = machine;
    self->program = machine->program->wasm;
    self->calls = NULL;
    self->steps = self->frames->locals.count = 0;
    self->globals[0] = unknown(self);
    for (guint i = 0; i < MIN(self->program->globals->len, MOST_LOCALS); i++) {
        const sp_wasm_global *global = sp_wasm_global_at(self->program, i);
        self->globals[i] = unknown(self);
        if (i == 0 && global->is_mutable)
            self->globals[i] = value_of((sp_term){.number = STACK_START, .object = SP_OBJECT_STACK});
        else if (global->initial.base != SP_WASM_UNKNOWN)
            self->globals[i] = value_of(sp_constant(sp_wasm_loaded(global->initial)));
    }
    return self;
}

void sp_wasm_evaluate(sp_abstract_machine *machine, uint64_t address) {
    walker *self = begin(machine);
    self->frames->last_step = MOST_STEPS;
    if (find_body(self, address, &self->frames->function))
        walk(self, self->frames);
    sp_see_stored_texts(machine);
}

GArray *sp_wasm_list_calls(const sp_program *program, uint64_t address) {
    sp_abstract_machine machine = sp_machine_begin(program, sp_wasm_convention(program), NULL);
    sp_machine_enter(&machine, sp_wasm_convention(program));
    walker *self = begin(&machine);
    GArray *calls = self->calls = g_array_new(false, false, sizeof(sp_call));
    self->frames->last_step = UINT_MAX;
    if (find_body(self, address, &self->frames->function))
        walk(self, self->frames);
    sp_machine_clear(&machine);
    return calls;
}

const sp_convention *sp_wasm_convention(const sp_program *program) {
    static const sp_convention narrow = {.pointer_size = 4}, wide = {.pointer_size = 8};
    return program->wasm->pointer_size == 8 ? &wide : &narrow;
}
