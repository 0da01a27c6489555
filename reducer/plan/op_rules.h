// A framework needs more ops than a model names: its optimizer makes some, and its kernels borrow others.
// Rules say which. They are read from a table, whose keys frameworks/README.md describes, and applied by
// closure.c and by the HTML page.
#pragma once
#include "reducer/plan/data.h"

typedef struct {
    const char *op;
    int opset; // Zero for those of the model.
} sp_added_op;

// Lists of ops are arrays of borrowed names, in which "*" stands for the model as a whole.
typedef struct {
    const char *name;
    GPtrArray *when; // Of lists. The rule fires when an op of each is kept.

    // What the op of the first list must have. Zero sets no condition.
    bool listed_only; // A model names it, and not only a rule.
    int from_opset;
    sp_type_set if_types;         // One of these.
    sp_type_set if_types_besides; // A known type that is not one of these.
    unsigned uses;                // So many nodes, among all ops of that list.

    GArray *adds;      // sp_added_op
    GPtrArray *widens; // Ops that get the types too, if they are kept anyway.

    // The types that are added: these and those of the listed ops. With none, all.
    sp_type_set types;
    GPtrArray *types_of;
    sp_type_set second_types; // Zero for the same.
} sp_op_rule;

// An empty array of sp_op_rule pointers, which it owns.
GPtrArray *sp_op_rules_new(void);

// Appends a rule that always fires and does nothing yet.
sp_op_rule *sp_op_rules_add(GPtrArray *rules, const char *name);

// Appends an empty list to the rule's `when`.
GPtrArray *sp_op_rule_add_condition(sp_op_rule *rule);

void sp_op_rule_add_op(sp_op_rule *rule, const char *op, int opset);

// Appends the table's "rules" whose "only" is among `tags`, which ends in NULL. They borrow from the table.
void sp_op_rules_read(GPtrArray *rules, const cJSON *table, const char *const *tags);

// Appends the strings of a JSON array, which may be NULL, to a list.
void sp_op_names_append(GPtrArray *list, const cJSON *names);
