// Rust's two manglings. The legacy one borrows C++'s form and ends in a hash; v0 starts with "_R".
//
//     _ZN3dep5widen17h0123456789abcdefE       dep::widen
//     _RINvCs1a2b3c_3dep5widenfECs4d5e_3app   dep::widen::<f32>
#pragma once
#include "analyzer/profile/names/names.h"

// The length of the mangled name without what LLVM appends to it. Zero if it is not Rust's.
size_t sp_rust_name_length(const char *name);

// These take a name of Rust's, and are false if it is malformed or past a limit. No hash is printed.
bool sp_rust_print(const char *name, sp_name_form form, GString *out);
bool sp_rust_scope(const char *name, GString *scope); // The crate comes first.
