// Names as MSVC and clang-cl mangle them, which start with '?'. LLVM's demangler reads them, in builds
// with SIZEPROF_MSVC_NAMES. Both functions may be called from any thread.
#pragma once
#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

// The examples are for `void __cdecl ops::Add<float>::run<4>(int)`.
typedef struct {
    char *full;          // "ops::Add<float>::run<4>(int)": no access, calling convention or return type.
    char *template_name; // "ops::Add<>::run<>": without any template arguments or parameters.
    char **scope;        // {"ops", "Add"}: the namespaces and classes around it, outermost first.
    char **arguments;    // {"float", "4"}: the template arguments of each part of the name, in order.
} sp_msvc_name;

// Printing takes longer than parsing, so these two are left empty unless they are wanted.
enum { SP_MSVC_FULL = 1, SP_MSVC_ARGUMENTS = 2 };

// False, with `parsed` left empty, if the name is malformed or this build has no demangler.
bool sp_msvc_name_parse(const char *mangled, unsigned wanted, sp_msvc_name *parsed);
void sp_msvc_name_clear(sp_msvc_name *name);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sp_msvc_name, sp_msvc_name_clear)

// NULL if this build reads such names; otherwise the warning for a file that has them.
const char *sp_msvc_names_missing(void);

G_END_DECLS
