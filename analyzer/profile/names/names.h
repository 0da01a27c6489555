// Symbol names: Itanium C++ through libiberty's component tree, Rust through rust_names.h, MSVC through
// msvc_names.h, and all others as they stand. A compiler's clones and parts (`.cold`, `.isra.0`) and symbol
// versions count as the function itself. Everything here may be called from any thread.
#pragma once
#include <glib.h>
#include <stdbool.h>

// The examples are for `void ops::Add<float>::run<4>(int) [clone .cold]`.
typedef enum {
    SP_NAME_RAW,      // "_ZN3ops3AddIfE3runILi4EEEvi"
    SP_NAME_PLAIN,    // "ops::Add<float>::run<4>"
    SP_NAME_FULL,     // "void ops::Add<float>::run<4>(int)"
    SP_NAME_TEMPLATE, // "ops::Add<>::run<>"
    SP_NAME_FORM_COUNT
} sp_name_form;

// Whether it may have scopes and template arguments. Those that a PDB or wasm-ld spells out count too.
bool sp_name_is_mangled(const char *name);
bool sp_name_is_rust(const char *name);

// The length of the name without its clone suffixes and version.
size_t sp_name_base_length(const char *name);

// Replaces the text of `out`. A name that cannot be demangled stays raw.
void sp_name_print(const char *name, sp_name_form form, GString *out);

// Replaces the text of `scope` with the scopes around the name, up to the first template or function:
// "ops". Mangling does not tell classes from namespaces, so returns whether the last is surely a class.
bool sp_name_scope(const char *name, GString *scope);

// Shows `visit` the types among the name's template arguments, left to right, until it returns true. They
// come without their scope or own arguments: "unsigned char", "Half". `enter` is asked first about the
// outermost namespace of each template, and those that it declines are passed over.
// Appends the name's last part, "run", to `own`.
typedef struct {
    bool (*enter)(void *context, const char *name, size_t length);
    bool (*visit)(void *context, const char *type, size_t length);
    void *context;
} sp_argument_visitor;
void sp_name_visit_arguments(const char *name, const sp_argument_visitor *visitor, GString *own);
