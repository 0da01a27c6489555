// Lists the calls of one function, with what is known of their arguments:
//
//     add(this, 101, make_abs(), 1, 5);     bl make_abs; mov x2, x0; mov w1, #101; mov w3, #1; ...; bl add
//
// gives add(?, 101, the result of make_abs, 1, 5). Unlike sp_evaluate it visits all of the function, and
// enters only callees without a branch, such as those that an outliner made.
#pragma once
#include "analyzer/cpu/values/values.h"

enum { SP_MOST_PASSED = 6 };

typedef struct {
    bool is_number;
    bool is_left_over; // Its register has not changed since an earlier call.
    uint32_t number;
    uint64_t address; // Or zero. In code at a fixed address, a number may be one too.
    uint64_t maker;   // The function whose result it is, or zero.
    uint64_t made_at; // The instruction that called the maker.
} sp_passed;

typedef struct {
    uint64_t at; // The instruction in the function itself that makes this call, or leads to it.
    uint64_t callee;
    sp_passed arguments[SP_MOST_PASSED];
} sp_call;

// It serves for one function after another, and decodes the instructions that they share only once.
typedef struct sp_call_lister sp_call_lister;

sp_call_lister *sp_call_lister_new(const sp_program *program);
void sp_call_lister_free(sp_call_lister *owner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_call_lister, sp_call_lister_free)

// The sp_calls, by address; or NULL if the CPU has no front end. The address of Thumb code is odd.
GArray *sp_list_calls(sp_call_lister *owner, uint64_t address);

// What the function's arguments point at when it makes a call: the addresses that each such table then holds,
// as uint64_t in the order of their places, with a zero after each table.
GArray *sp_list_handed_tables(sp_call_lister *owner, uint64_t address);
