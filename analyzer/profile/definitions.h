// Some frameworks register an op's definition apart from its kernels, and link it where no kernel is left.
// Their rules give that registration the variant "op".
#pragma once
#include "analyzer/profile/profile.h"

// A factory whose own variant was not seen gets the rule's, so a type still marks a kernel.
static inline bool sp_is_definition(const sp_registration *registration) {
    return !registration->types && g_strcmp0(registration->variant, "op") == 0;
}
