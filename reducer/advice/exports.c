// Advice on symbols that a library exports without need. Each costs its tables, and keeps its code alive.
#include "reducer/plan/exports.h"
#include "reducer/advice/measure.h"

static bool *exported_items(const sp_advisee *subject, bool api_only) {
    bool *items = g_new0(bool, subject->facts->items->len + 1);
    for (sp_id i = 0; i < subject->facts->roots->len; i++) {
        const sp_root *root = sp_facts_root(subject->facts, i);
        if (root->kind == SP_ROOT_EXPORT && (!api_only || sp_profile_root_counts(subject->profile, i)))
            items[root->item] = true;
    }
    return items;
}

static bool measure_against_api(const sp_advisee *subject, sp_advice *advice) {
    g_autofree bool *exported = exported_items(subject, false);
    g_autofree bool *api = exported_items(subject, true);
    g_autofree bool *unused = sp_unused_items(subject, true);
    sp_id hidden = 0;
    advice->like = sp_sizes_of_set(subject, unused, SP_ALL_KINDS);
    advice->saves = sp_linked_bytes_of_set(subject, unused, SP_ALL_KINDS);
    if (!sp_unreached_is_dead(subject)) {
        g_autofree bool *untraced = sp_unused_items(subject, false);
        advice->saves -= sp_linked_bytes_of_set(subject, untraced, SP_ALL_KINDS);
    }
    for (sp_id i = 0; i < subject->facts->items->len; i++) {
        if (!exported[i] || api[i])
            continue;
        hidden++;
        advice->saves += unused[i] ? 0 : sp_export_table_bytes(subject->facts, i);
    }
    advice->found = sp_table_printf(
        subject->table, "%u exports outside the API, and all that the API does not reach", hidden);
    return hidden > 0;
}

// The standard library's templates are exported even with -fvisibility=hidden.
static bool is_from_std(const sp_item *item) {
    static const char *const prefixes[] = {"_ZSt", "_ZNSt", "_ZNKSt", "_ZN9__gnu_cxx", "_ZNK9__gnu_cxx"};
    for (size_t i = 0; item->name && i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(item->name, prefixes[i]))
            return true;
    return false;
}

// Without an API, the sign of default visibility is that a large share of the functions are exported.
static bool exports_freely(const sp_advisee *subject, sp_advice *advice) {
    enum { FEW = 16 };
    g_autofree bool *exported = exported_items(subject, false);
    sp_id functions = 0, exports = 0, own_functions = 0, own_exports = 0;
    int64_t tables = 0;
    for (sp_id i = 0; i < subject->facts->items->len; i++) {
        bool is_function = sp_facts_item(subject->facts, i)->flags & SP_ITEM_FUNCTION;
        bool is_own = is_function && !is_from_std(sp_facts_item(subject->facts, i));
        functions += is_function;
        exports += is_function && exported[i];
        own_functions += is_own;
        own_exports += is_own && exported[i];
        tables += exported[i] ? sp_export_table_bytes(subject->facts, i) : 0;
    }
    advice->found =
        sp_table_printf(subject->table, "%u of %u functions are exported, at %s in tables alone%s", exports,
                        functions, sp_table_bytes(subject->table, tables),
                        sp_may_claim(subject->profile, SP_CLAIM_SAVING)
                            ? "; name those that you need with --api to see the saving"
                            : "");
    bool has_version_script = sp_section_bytes(subject->facts, ".gnu.version_d") > 0;
    return !has_version_script && own_exports >= FEW && own_exports >= own_functions / 3 &&
           !sp_text_set_mentions(&subject->binary->producers, "-fvisibility=hidden");
}

bool sp_advise_hidden_exports(const sp_advisee *subject, sp_advice *advice) {
    if (!subject->is_linked || sp_binary_is_windows(subject->binary) ||
        subject->binary->format == SP_BINARY_WASM)
        return false;
    bool is_apple = subject->tools.driver == SP_DRIVER_APPLE;
    advice->other = "mark the API with __attribute__((visibility(\"default\")))";
    advice->compile =
        is_apple ? "-fvisibility=hidden" : "-fvisibility=hidden -ffunction-sections -fdata-sections";
    if (is_apple)
        advice->link = "-Wl,-dead_strip";
    else if (sp_has_own_cpp_runtime(subject->facts)) // It comes compiled with default visibility.
        advice->link = "-Wl,--gc-sections,--exclude-libs=libstdc++.a:libc++.a:libc++_static.a:libc++abi.a";
    else
        advice->link = "-Wl,--gc-sections";
    advice->cost =
        sp_table_printf(subject->table,
                        "Only the API can be used from outside. To leave the sources alone, and to hide "
                        "prebuilt libraries and "
                        "the standard library's templates too, omit -fvisibility and link with %s.",
                        is_apple ? "-Wl,-exported_symbols_list,LIST"
                                 : "the version script from 'sizeprof reduce --target link --api GLOB'");
    if (sp_api_is_known(subject) && sp_may_claim(subject->profile, SP_CLAIM_SAVING))
        return measure_against_api(subject, advice);
    return exports_freely(subject, advice);
}
