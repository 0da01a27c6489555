// What registers itself does so from a static initializer, which hands a function to a registry:
//
//     initializer -> factory        or, where std::function has a vtable,        initializer -> vtable ->
//     factory
#pragma once
#include "analyzer/facts/facts.h"

typedef struct {
    sp_id initializer;
    sp_id handed; // The factory, or the vtable that has it.
    sp_id function;
} sp_factory;

// The small functions that may be such factories, in the order of their initializers. The facts need not be
// sealed.
GArray *sp_list_factories(const sp_facts *facts);
