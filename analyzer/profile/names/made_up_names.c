#include "analyzer/profile/names/made_up_names.h"

#include <glib.h>

#define DIGITS "0123456789"

static bool is_one_of(const char *const *words, const char *text, size_t length) {
    for (; *words; words++)
        if (**words == *text && strlen(*words) == length && memcmp(*words, text, length) == 0)
            return true;
    return false;
}

// Each prefix has two characters or more.
static bool starts_with_any(const char *const *prefixes, const char *text) {
    for (; *prefixes; prefixes++)
        if ((*prefixes)[0] == text[0] && (*prefixes)[1] == text[1] && g_str_has_prefix(text, *prefixes))
            return true;
    return false;
}

static bool starts_with_hash(const char *text) {
    enum { SHORTEST = 16 };
    return strspn(text, DIGITS "abcdef") >= SHORTEST;
}

// Go joins its names with dots too, so a word that comes with a number counts only with it: "runtime.clone"
// is no clone.
static bool starts_suffix(const char *after_dot) {
    static const char *const numbered[] = {"constprop", "isra",    "part",        "__part",  "clone",
                                           "simdclone", "_omp_fn", "_omp_cpyfn",  "_loopfn", "llvm",
                                           "lto_priv",  "__uniq",  "specialized", "memprof", NULL};
    static const char *const plain[] = {"cold",    "cfi", "cfi_jt", "localalias", "argprom", "argelim",
                                        "retelim", "Tgm", "abi0",   "default",    "ifunc",   "resolver",
                                        "avx",     "fma", "popcnt", NULL};
    static const char *const starts[] = {"omp_outlined", "arch_", "avx2", "avx512", "sse2",
                                         "sse3",         "ssse3", "sse4", "_M",     NULL};
    size_t length = strcspn(after_dot, ".@");
    if (is_one_of(numbered, after_dot, length))
        return after_dot[length] == '.' && g_ascii_isxdigit(after_dot[length + 1]);
    // GCC numbers the static variables of functions, and Clang the local symbols that clash under LTO.
    bool is_number = length > 0 && strspn(after_dot, DIGITS) == length;
    return is_number || starts_with_hash(after_dot) || is_one_of(plain, after_dot, length) ||
           starts_with_any(starts, after_dot);
}

// Only Go has these signs. Its numbers tell functions apart: main.f.func1.2 is a closure within a closure.
static bool is_go_name(const char *name) {
    const char *closure = strstr(name, ".func");
    return strpbrk(name, "/([") || strstr(name, ".init.") ||
           (closure && g_ascii_isdigit(closure[strlen(".func")]));
}

size_t sp_length_without_suffixes(const char *name) {
    if (name[0] == '\0')
        return 0;
    size_t length = 1 + strcspn(name + 1, ".@");
    if (name[length] == '.' && is_go_name(name)) // Its one suffix marks assembly.
        return strlen(name) - (g_str_has_suffix(name, ".abi0") ? strlen(".abi0") : 0);
    while (name[length] == '.' && !starts_suffix(name + length + 1))
        length += 1 + strcspn(name + length + 1, ".@");
    return length;
}

// The prefixes that no name from a source has.
static const char *const reserved[] = {
    // Clang, and the rest of LLVM
    "OUTLINED_FUNCTION_", "outlined_ir_func_", "GCC_except_table", "__unnamed_", ".str", ".compoundliteral",
    ".omp", "switch.table.", "reltable.", "__const.", "ref.tmp", "_MergedGlobals", "__sancov_gen_",
    "__block_descriptor_", "__block_literal_global", "___asan_gen_", ".cfi.jumptable", "lCPI", "lJTI",
    // GCC
    "CSWTCH.", "__compound_literal.", "._anon_", "__tcf_", "__func__.", "__FUNCTION__.",
    "__PRETTY_FUNCTION__.",
    // Linkers' patches for errata
    "__CortexA53843419_", "__CortexA8657417_", "__erratum_835769_veneer_", "e843419@",
    // Constants that are named after their value
    "__real@", "__xmm@", "__ymm@", "__zmm@", "$f32.", "$f64.", "$i32.", "$i64.", NULL};

bool sp_name_is_made_up(const char *name) {
    static const char *const numbered[] = {"C", "str", "vtable", "constinit", NULL};
    static const char *const hashed[] = {"anon.", "alloc_", NULL};
    if (name[0] == '_' && name[1] == 'Z')
        return g_str_has_prefix(name, "_ZL") && strstr(name, "__tcf_");
    // A private name starts with ".L" in ELF, where only assembly names a function so, and "l_" in Mach-O.
    if (g_str_has_prefix(name, ".LC") || g_str_has_prefix(name, ".LJTI"))
        return true;
    if (g_str_has_prefix(name, ".L") || g_str_has_prefix(name, "l_"))
        name += 2;
    size_t stem = strcspn(name, ".");
    if (name[stem] == '.' && g_ascii_isdigit(name[stem + 1]) && is_one_of(numbered, name, stem))
        return true;
    if (starts_with_any(hashed, name))
        return starts_with_hash(name + strcspn(name, "._") + 1);
    return starts_with_any(reserved, name);
}
