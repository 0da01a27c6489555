// An outline is a target's selection for one library, as data: what it would keep and cut for any list of
// ops, with no flag given. The HTML page follows it in this order:
//
//     1. keep the listed ops, and close them over `rules`, unless the list has types and so is optimized
//     already
//     2. close them over `build_rules`
//     3. switch off each of `modules` that no kept op needs
//     4. keep the ops of `always`
//     5. cut each registration that the kept ops do not select
#pragma once
#include "reducer/plan/op_rules.h"
#include "reducer/plan/plan.h"

// Which tensors' types count in a config: "input 0", "output 0", or "custom" for a tuple of them.
typedef struct {
    const char *tensor; // NULL for the first input.
    const char *second; // Without the types of this one too, all of the op's stay. May be NULL.
    int second_from_opset;
} sp_op_outline;

typedef struct {
    int first_opset, last_opset; // Zero leaves that end open.
    sp_type_set types;           // It stays for any of these; zero is any at all.
    const char *custom_types;    // Or only for this tuple: "int64_t_float_int64_t".
    bool stays;                  // Whatever the list says.
} sp_registration_outline;

typedef struct {
    const char *op;
    int last_opset; // Zero for any.
} sp_op_need;

typedef struct {
    const char *name;
    const cJSON *removes; // The switch that leaves it out (switches.h), or NULL if nothing else goes with it.
    GArray *needed_by;    // sp_op_need
} sp_module_outline;

typedef struct {
    const char *op, *because;
    const char *module; // Unless this is switched off. May be NULL.
} sp_always_kept;

typedef struct sp_outline {
    // A plan for the library and no model. It holds the target's tables and strings, and in its cut what
    // goes for every list.
    sp_plan *plan;

    GPtrArray *rules, *build_rules;          // sp_op_rule
    sp_op_outline *ops;                      // For each of the library's.
    sp_registration_outline *registrations;  // Likewise. They start out selected by op and type.
    GArray *modules;                         // sp_module_outline
    GArray *always;                          // sp_always_kept
    GPtrArray *without_kernel;               // Names of ops that a list may have though no library does.
    bool heeds_allowed_types;                // Those that a config allows globally.
    bool builds_added_ops;                   // Even those that the library lacks, whose size it cannot tell.
    const char *(*spell_type)(sp_type type); // As a config does. NULL if the target reads none.
} sp_outline;

// NULL if the target has no outline.
sp_outline *sp_outline_new(const sp_profile *library, const sp_target *target);
void sp_outline_free(sp_outline *outline); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_outline, sp_outline_free)

// Returns the module's `needed_by`, to fill in.
GArray *sp_outline_add_module(sp_outline *outline, const char *name, const cJSON *removes);
