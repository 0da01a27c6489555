#include "analyzer/profile/names/go_names.h"

#include "analyzer/profile/names/made_up_names.h"
#include "analyzer/profile/names/texts.h"

bool sp_has_go_names(const sp_facts *facts) {
    for (sp_id id = 0; id < facts->items->len; id++) {
        const char *name = sp_name_in_turn(facts, id);
        if (name && name[0] == 'r' && g_str_equal(name, "runtime.main"))
            return true;
    }
    return false;
}

// What the compiler makes for a type goes with that type: "type:.eq.[2]fmt.State",
// "go:itab.*os.File,io.Writer". Before Go 1.20, the colons were dots.
static const char *skip_to_type(const char *name) {
    static const char *const prefixes[] = {"type:.eq.", "type..eq.", "type:.hash.", "type..hash.",
                                           "go:itab.",  "go.itab.",  "type:",       "type."};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i])) {
            name += strlen(prefixes[i]);
            return name + strspn(name, "*[]0123456789");
        }
    return name;
}

// Dots in the last part of a path are escaped, so the first dot after the last slash ends it.
void sp_go_package(const char *name, GString *package) {
    g_string_truncate(package, 0);
    name = skip_to_type(name);
    size_t length = MIN(strcspn(name, "([{, :"), sp_length_without_suffixes(name));
    const char *slash = memrchr(name, '/', length), *last = slash ? slash : name;
    const char *dot = memchr(last, '.', length - (size_t)(last - name));
    if (!dot || !g_ascii_isalnum(name[0]) || (!slash && g_str_has_prefix(name, "go.")))
        return;
    g_autofree char *path = g_uri_unescape_segment(name, dot, NULL);
    g_string_assign(package, path ? path : "");
}
