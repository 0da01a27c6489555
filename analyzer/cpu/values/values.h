// The value pass tells what a function does with constants: the strings that it passes on or spells out, the
// numbers that it stores, and the arguments of its calls. Optimizers leave no other trace of this:
//
//     def.name = "Div";                mov dword [r14+1], 0x766944         the text "Div"
//     def.first = 7, def.last = 12;    movabs rax, 0xc00000007
//                                      mov [r14+24], rax                   7 at offset 24, and 12 at 28
//
// It interprets instructions on an abstract machine, for a bounded number of steps, and never runs them.
// Conditions are not evaluated. The *main way* through a function falls through each conditional branch, and
// backs up only from a dead end, such as a throw. It enters small callees. What it left out of the function
// itself is visited afterwards, once, and counts as *aside*.
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const uint8_t *bytes;
    uint64_t address, size;
} sp_function;

// What the pass may ask about the file.
typedef struct {
    const char *cpu;
    bool windows;                       // Which has its own calling convention.
    bool fixed;                         // Not position-independent: a plain number may be an address.
    const struct sp_wasm_program *wasm; // Or NULL.
    const void *image;

    // The `length` bytes at an address, or NULL.
    const uint8_t *(*read)(const void *image, uint64_t address, uint64_t length);
    // Whether the word at `at` is relocated. `to` is then its target, or zero for an import.
    bool (*pointer_at)(const void *image, uint64_t at, uint64_t *to);
    // The function that a jump to `*address` arrives in. The address is moved past any stub.
    bool (*function_at)(const void *image, uint64_t *address, sp_function *function);
    // Whether a call to this address is known never to return.
    bool (*never_returns)(const void *image, uint64_t address);
    // For code that is not linked yet, and else NULL: whether some of these bytes are relocated, and to what.
    bool (*relocation_in)(const void *image, uint64_t address, unsigned length, uint64_t *to);
} sp_program;

typedef enum {
    SP_SEEN_TEXT,   // A string is passed to a call or put together in memory, for the first time.
    SP_SEEN_NUMBER, // A 32-bit number from 1 to 65535 is stored in an object that is not on the stack.
} sp_seen_kind;

enum { SP_LONGEST_SEEN_TEXT = 95 };

typedef struct {
    sp_seen_kind kind;
    bool aside;
    uint32_t object; // Tells the objects of one pass apart.
    uint32_t offset, number;
    const char *text;
} sp_seen;

typedef struct sp_evaluator sp_evaluator;

// NULL if the CPU has no front end. An evaluator serves one thread. Its texts are kept in `texts`.
sp_evaluator *sp_evaluator_new(const sp_program *program, GStringChunk *texts);
void sp_evaluator_free(sp_evaluator *evaluator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_evaluator, sp_evaluator_free)

// The sp_seen of one function, in order; valid until the next call. The address of Thumb code is odd.
const GArray *sp_evaluate(sp_evaluator *self, uint64_t address);
