#include "reducer/plan/models/format.h"

#include <glib.h>

bool sp_model_formats_have(const sp_model_format *const *formats, const sp_model_format *format) {
    for (; *formats; formats++)
        if (*formats == format)
            return true;
    return false;
}

char *sp_model_formats_list_extensions(const sp_model_format *const *formats) {
    GString *text = g_string_new(NULL);
    const char *last = "";
    for (; *formats; formats++) {
        if (!(*formats)->extension)
            continue;
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", last);
        last = (*formats)->extension;
    }
    g_string_append_printf(text, "%s%s", text->len ? " or " : "", last);
    return g_string_free(text, false);
}

char **sp_model_formats_globs(const sp_model_format *const *formats) {
    GPtrArray *globs = g_ptr_array_new();
    for (; *formats; formats++)
        if ((*formats)->extension)
            g_ptr_array_add(globs, g_strconcat("*", (*formats)->extension, NULL));
    g_ptr_array_add(globs, NULL);
    return (char **)g_ptr_array_free(globs, false);
}
