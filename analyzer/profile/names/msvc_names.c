// What needs no C++. The parser itself is in msvc_names.cpp.
#include "analyzer/profile/names/msvc_names.h"

void sp_msvc_name_clear(sp_msvc_name *name) {
    g_free(name->full);
    g_free(name->template_name);
    g_strfreev(name->scope);
    g_strfreev(name->arguments);
    *name = (sp_msvc_name){0};
}

#ifdef SIZEPROF_MSVC_NAMES

const char *sp_msvc_names_missing(void) {
    return NULL;
}

#else

bool sp_msvc_name_parse(const char *mangled, unsigned wanted, sp_msvc_name *parsed) {
    (void)mangled;
    (void)wanted;
    *parsed = (sp_msvc_name){0};
    return false;
}

const char *sp_msvc_names_missing(void) {
    return "MSVC names stay mangled, since this sizeprof was built without LLVM's demangler: install "
           "llvm-dev "
           "and configure with -DSIZEPROF_MSVC_NAMES=ON";
}

#endif
