// How each CPU calls a function, and a machine that stands at the start of one.
#pragma once
#include "analyzer/cpu/values/machine.h"

typedef struct {
    const char *cpu;
    bool only_windows;
    sp_front_end *step;
    unsigned pointer_size;
    unsigned stack_pointer;
    uint32_t arguments; // A bit for each general register. A call also overwrites these, and register 0.
    unsigned stack_arguments; // How many words to look at for strings.
    bool calls_push;          // The return address goes on the stack.
    bool odd_is_thumb;

    // The arguments of a C function, in order: some registers, and then words of the stack.
    uint8_t ordered[8];
    unsigned ordered_count;
    unsigned reserved_words; // On the stack, below the first argument.
    int result_buffer; // The register that points at room for a large result, or -1 for the first argument.
} sp_convention;

// NULL if the CPU has no front end.
const sp_convention *sp_convention_of(const sp_program *program);

sp_abstract_machine sp_machine_begin(const sp_program *program, const sp_convention *convention,
                                     GStringChunk *texts);
void sp_machine_clear(sp_abstract_machine *machine);

// Forgets all but that a function has just been called.
void sp_machine_enter(sp_abstract_machine *machine, const sp_convention *convention);
