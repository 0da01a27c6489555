// All that sizeprof knows of a framework, as read from a JSON file. docs/frameworks.md has the format.
#pragma once
#include "analyzer/facts/facts.h"
#include "analyzer/profile/row_pointers.h"
#include "analyzer/profile/rules/pattern.h"
#include "analyzer/profile/types.h"

#include <cJSON.h>

// The things about an item that a rule can test.
typedef enum {
    SP_TEST_SYMBOL,
    SP_TEST_MANGLED,
    SP_TEST_TEXT,
    SP_TEST_NAMESPACE,
    SP_TEST_SOURCE,
    SP_TEST_OBJECT,
    SP_TEST_OP,
    SP_TEST_COUNT
} sp_test;

// Each test is NULL, or an array of sp_pattern of which one must match.
typedef struct {
    const char *name;
    const char *framework; // Whose ops its test of "op" speaks of, or NULL for all.
    bool is_fallback;      // It comes after the other rules of every framework.
    bool is_weak;          // It is a last resort: an item's neighbours overrule it.
    bool is_optional;      // It comes from one test of an sp_optional_rule.
    GPtrArray *tests[SP_TEST_COUNT];
} sp_module_rule;

// An accelerator or a service that a build can do without.
typedef struct {
    const char *name;
    GPtrArray *variants; // Those of its kernels, as strings.
} sp_optional_rule;

typedef enum {
    SP_FINDER_SYMBOL,
    SP_FINDER_TABLE,
    SP_FINDER_CALL,
    SP_FINDER_ARGUMENTS,
    SP_FINDER_FACTORY,
    SP_FINDER_COUNT
} sp_finder_kind;

// What an argument of a registrar is.
typedef enum {
    SP_ROLE_OTHER,
    SP_ROLE_OP,
    SP_ROLE_KERNEL,
    SP_ROLE_FIRST,
    SP_ROLE_LAST,
    SP_ROLE_COUNT
} sp_role;
enum { SP_MOST_ROLES = 6 };

typedef struct {
    sp_finder_kind finder;
    const char *framework; // The name of the rules that it came with, or NULL.
    sp_pattern *from;      // The names of the tables or functions that register kernels, or NULL for any.
    const char *op;        // The op's name, with {group} for a part of the match; or NULL for the default.
    const char *variant;
    bool row_stays; // Dropping the op clears the pointer in its row, and leaves the row.
    sp_empty_row empty_row;

    // The framework's ops, as a JSON list in the order of their codes, with null for a gap. May be NULL.
    const cJSON *op_codes;

    // By symbol.
    sp_pattern *name;
    bool by_referrer; // The name is a registrar variable's, and the kernel is each function that uses it.

    const cJSON *helper_of; // Unless NULL, it finds helpers of kernels; this maps odd names to lists of ops.

    // By all but symbol.
    sp_pattern *text; // The string that names the op.

    // By table.
    int name_column;      // That string's pointer, counted from the kernel's. Zero: the kernel refers to it.
    bool has_placeholder; // A table's first row may be no kernel.
    sp_pattern *domain;   // The string that names the op's domain, or NULL.
    sp_pattern *marker;   // A string that every kernel refers to, or NULL.
    bool only_by_table;   // The source reaches kernels in no other way, so a direct call is a folded look-up.
    bool stored_versions; // A kernel stores its first and last version side by side.
    GArray *type_codes;   // The sp_type for each of the framework's codes, or NULL.

    // By call.
    sp_pattern *registrar;

    // By factory, with `type_codes`.
    sp_pattern *typed_class; // The raw name of a base class's typeinfo, with the code of a type.

    // By arguments.
    sp_role roles[SP_MOST_ROLES];
    unsigned role_count;
} sp_registration_rule;

static inline bool sp_rule_has_role(const sp_registration_rule *rule, sp_role role) {
    for (unsigned i = 0; i < rule->role_count; i++)
        if (rule->roles[i] == role)
            return true;
    return false;
}

typedef struct {
    GPtrArray *names;                 // Of the frameworks whose rules these are, then NULL.
    bool hidden_calls;                // Ops call each other in ways that leave no reference.
    GPtrArray *detect[SP_TEST_COUNT]; // Any one match gives the framework away.
    GPtrArray *roots;                 // sp_pattern
    sp_pattern *op_names;             // Finds the names of ops among the strings. May be NULL.
    sp_pattern *type_objects;   // The names of what stands for an element type at run time. May be NULL.
    GArray *registrations;      // sp_registration_rule
    GArray *modules;            // sp_module_rule
    GArray *optional_modules;   // sp_optional_rule
    GHashTable *types;          // spelling -> sp_type
    GHashTable *domains;        // spelling -> domain, which is empty for the default one
    const char *default_domain; // May be NULL.
    GPtrArray *containers;      // Namespaces whose template arguments are not element types.
    GPtrArray *patterns;        // Owns all of the above.
    GPtrArray *documents;       // Owns the strings.
    atomic_uint slow_matches;   // Of the user's own patterns.
} sp_rules;

static inline const sp_registration_rule *sp_registration_rule_at(const sp_rules *rules, guint index) {
    return &g_array_index(rules->registrations, sp_registration_rule, index);
}

// Rules that say nothing.
sp_rules *sp_rules_new(void);
void sp_rules_free(sp_rules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_rules, sp_rules_free)

// Adds the rules in a JSON text after those already there, which win. Errors give the cause alone.
bool sp_rules_add(sp_rules *rules, const char *text, GError **error);

// Fails if any pattern has been given up as too much work.
bool sp_rules_check(const sp_rules *rules, GError **error);

// The rules for a file. `choice` is the path of the user's own, the name of a built-in framework, or NULL.
// Unless it gives registrations, those of each framework that the facts show are added.
sp_rules *sp_rules_choose(const sp_facts *facts, const char *choice, GError **error);
