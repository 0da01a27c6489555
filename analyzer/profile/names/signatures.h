// C++ names that come demangled, as wasm-ld writes them: "void ops::Add<float>::run<4>(int) const".
#pragma once
#include <glib.h>

// The length up to the end of the parameters and qualifiers, so without a clone's number. Zero for a name of
// any other kind.
size_t sp_signature_length(const char *name);

// Appends the name without its return type, parameters and qualifiers: "ops::Add<float>::run<4>".
void sp_signature_print_plain(const char *name, GString *out);

// The length of a start such as "non-virtual thunk to ", or zero.
size_t sp_signature_role_length(const char *name);

// The length of the operator's name that `name` starts with, or zero. Its brackets and spaces mean nothing.
size_t sp_operator_length(const char *name);
