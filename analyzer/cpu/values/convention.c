#include "analyzer/cpu/values/convention.h"

enum { STACK_START = 0x40000000 };
enum { RCX = 1, RDX = 2, RSI = 6, RDI = 7 };

// clang-format off
static const sp_convention conventions[] = {
    {.cpu = "x86-64", .only_windows = true, .step = sp_step_x86, .pointer_size = 8, .stack_pointer = 4,
     .arguments = 0x306, .calls_push = true,
     .ordered = {RCX, RDX, 8, 9}, .ordered_count = 4, .reserved_words = 4, .result_buffer = -1},
    {.cpu = "x86-64", .step = sp_step_x86, .pointer_size = 8, .stack_pointer = 4,
     .arguments = 0x3c6, .calls_push = true,
     .ordered = {RDI, RSI, RDX, RCX, 8, 9}, .ordered_count = 6, .result_buffer = -1},
    {.cpu = "x86", .step = sp_step_x86, .pointer_size = 4, .stack_pointer = 4,
     .arguments = 0x6, .stack_arguments = 3, .calls_push = true, .result_buffer = -1}, // ecx, edx
    {.cpu = "aarch64", .step = sp_step_aarch64, .pointer_size = 8, .stack_pointer = 31, .arguments = 0xff,
     .ordered = {0, 1, 2, 3, 4, 5, 6, 7}, .ordered_count = 8, .result_buffer = 8},
    {.cpu = "arm", .step = sp_step_arm, .pointer_size = 4, .stack_pointer = 13, .arguments = 0xf,
     .odd_is_thumb = true, .ordered = {0, 1, 2, 3}, .ordered_count = 4, .result_buffer = -1},
};
// clang-format on

const sp_convention *sp_convention_of(const sp_program *program) {
    for (const sp_convention *each = conventions; each < conventions + G_N_ELEMENTS(conventions); each++)
        if (g_strcmp0(each->cpu, program->cpu) == 0 && (program->windows || !each->only_windows))
            return each;
    return NULL;
}

sp_abstract_machine sp_machine_begin(const sp_program *program, const sp_convention *convention,
                                     GStringChunk *texts) {
    return (sp_abstract_machine){.program = program,
                                 .pointer_size = convention->pointer_size,
                                 .memory = sp_memory_new(),
                                 .seen = g_array_new(false, false, sizeof(sp_seen)),
                                 .texts = texts};
}

void sp_machine_clear(sp_abstract_machine *machine) {
    g_free(machine->memory);
    g_free(machine->decoded);
    g_array_unref(machine->seen);
}

void sp_machine_enter(sp_abstract_machine *machine, const sp_convention *convention) {
    sp_memory_forget(machine->memory);
    g_array_set_size(machine->seen, 0);
    machine->object_count = SP_FIRST_UNKNOWN_OBJECT;
    machine->aside = false;
    machine->copied_to = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(machine->registers.general); i++)
        machine->registers.general[i] = sp_unknown(machine);
    for (size_t i = 0; i < G_N_ELEMENTS(machine->registers.lanes); i++)
        machine->registers.lanes[i] = sp_unknown(machine);
    machine->registers.general[convention->stack_pointer] = (sp_term){
        .number = STACK_START - convention->calls_push * machine->pointer_size, .object = SP_OBJECT_STACK};
}
