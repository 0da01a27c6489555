// exports.map: a version script that exports the API alone. A library with symbol versions keeps them, since
// the programs that use it ask for them, and its `.symver` directives do not link without them.
#include "reducer/link/link.h"

#include "support/order.h"

// A version script has no escapes, so a name with a quote in it cannot be written.
static bool can_quote(const char *name) {
    for (; *name; name++)
        if (*name == '"' || *name == '\\' || g_ascii_iscntrl(*name))
            return false;
    return true;
}

// The names of the exports that stay.
static GHashTable *find_api(const sp_plan *plan) {
    GHashTable *api = g_hash_table_new(g_str_hash, g_str_equal);
    const sp_facts *facts = plan->goal.library->facts;
    for (sp_id id = 0; id < facts->roots->len; id++)
        if (sp_facts_root(facts, id)->kind == SP_ROOT_EXPORT && plan->goal.api_roots[id])
            g_hash_table_add(api, (char *)sp_facts_root(facts, id)->name);
    return api;
}

bool sp_link_check_api(const sp_plan *plan, GError **error) {
    const char *path = plan->goal.library->path;
    g_autoptr(GHashTable) api = find_api(plan);
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(api, NULL);
    for (const char **name = names; *name; name++)
        if (!can_quote(*name))
            return sp_fail(error, "%s: the export '%s' cannot be named in a version script", path, *name);
    return *names || sp_fail(error, "%s: --api matches no export, so nothing would be left", path);
}

static void append_node(GString *script, const char *version, GPtrArray *names, bool hides_rest) {
    g_string_append_printf(script, "%s%s{\n%s", version, *version ? " " : "",
                           names->len ? "  global:\n" : "");
    g_ptr_array_sort(names, sp_compare_strings);
    for (guint i = 0; i < names->len; i++)
        g_string_append_printf(script, "    \"%s\";\n", (char *)names->pdata[i]);
    g_string_append(script, hides_rest ? "  local:\n    *;\n};\n" : "};\n");
}

// The sp_symbol_versions whose names a version script can hold.
static GPtrArray *list_versions(const sp_facts *facts) {
    GPtrArray *versions = g_ptr_array_new();
    for (guint i = 0; i < facts->binary.symbol_versions->len; i++) {
        sp_symbol_version *version = &g_array_index(facts->binary.symbol_versions, sp_symbol_version, i);
        if (g_regex_match_simple("^[A-Za-z_.$][\\w.$-]*\\z", version->name, G_REGEX_RAW, 0))
            g_ptr_array_add(versions, version);
    }
    return versions;
}

void sp_link_write_exports(sp_plan *plan) {
    g_autoptr(GHashTable) api = find_api(plan);
    g_autoptr(GPtrArray) versions = list_versions(plan->goal.library->facts);
    g_autoptr(GHashTable) placed = g_hash_table_new(g_str_hash, g_str_equal);
    GString *script = sp_recipe_add_file(&plan->recipe, "exports.map");
    g_string_append(script, "/* Written by sizeprof. Link with -Wl,--version-script=exports.map */\n");
    for (guint i = 0; i + 1 < versions->len; i++) {
        const sp_symbol_version *version = versions->pdata[i];
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        for (char **name = version->exports; *name; name++)
            if (g_hash_table_contains(api, *name)) {
                g_ptr_array_add(names, *name);
                g_hash_table_add(placed, *name);
            }
        append_node(script, version->name, names, false);
    }
    // The last node also takes the exports that have no version.
    const sp_symbol_version unnamed = {.name = "", .exports = (char *[]){NULL}};
    const sp_symbol_version *last = versions->len ? versions->pdata[versions->len - 1] : &unnamed;
    for (char **name = last->exports; *name; name++)
        g_hash_table_remove(placed, *name);
    g_autoptr(GPtrArray) rest = g_ptr_array_new();
    g_autoptr(GList) all = g_hash_table_get_keys(api);
    for (const GList *name = all; name; name = name->next)
        if (!g_hash_table_contains(placed, name->data))
            g_ptr_array_add(rest, name->data);
    append_node(script, last->name, rest, true);
}
