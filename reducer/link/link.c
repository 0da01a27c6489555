#include "reducer/link/link.h"

#include "reducer/plan/data.h"
#include "reducer/plan/exports.h"
#include "reports/text.h"
#include "support/order.h"

// The names of the modules with this fate, sorted.
static GPtrArray *list_modules(const sp_plan *plan, sp_module_fate fate) {
    const sp_profile *library = plan->goal.library;
    const sp_module_fate *fates = plan->settled;
    GPtrArray *names = g_ptr_array_new();
    for (sp_id module = 0; module < sp_profile_label_count(library, SP_DIM_MODULE); module++)
        if (fates[module] == fate)
            g_ptr_array_add(names, (char *)sp_profile_label_text(library, SP_DIM_MODULE, module));
    g_ptr_array_sort(names, sp_compare_strings);
    return names;
}

// ---- Selecting

static void keep_modules(sp_plan *plan, sp_module_fate fate, const char *because) {
    g_autoptr(GPtrArray) names = list_modules(plan, fate);
    for (guint i = 0; i < names->len; i++) {
        sp_kept_module module = {.name = names->pdata[i], .because = because};
        g_array_append_val(plan->selection.kept_modules, module);
    }
}

static void drop_modules(sp_plan *plan, sp_module_fate fate, const char *sentence) {
    g_autoptr(GPtrArray) names = list_modules(plan, fate);
    if (names->len == 0)
        return;
    g_ptr_array_extend(plan->selection.dropped_modules, names, NULL, NULL);
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    sp_plan_note(plan, "%s: %s.", sentence, list);
}

static int compare_kept_modules(const void *a, const void *b) {
    return strcmp(((const sp_kept_module *)a)->name, ((const sp_kept_module *)b)->name);
}

static void sort_out_modules(sp_plan *plan) {
    keep_modules(plan, SP_MODULE_USED, "the API reaches it");
    keep_modules(plan, SP_MODULE_ASKED_FOR, "named by --keep");
    keep_modules(plan, SP_MODULE_REGISTERS,
                 "held only by a static initializer, which registers something that the API may use; "
                 "if it does not, pass --drop");
    g_array_sort(plan->selection.kept_modules, compare_kept_modules);
    drop_modules(plan, SP_MODULE_UNUSED, "Left out, since the API never reaches them");
    drop_modules(plan, SP_MODULE_INITIALIZER,
                 "Left out, since only their own static initializers hold them (--keep keeps one)");
    if (plan->selection.dropped_modules->len == 0)
        sp_plan_note(plan, "No module can be left out whole; the saving comes from hiding exports.");
}

// Code that stays but is no longer exported also needs no dynamic symbol, and no PLT entry to call it.
static void count_hidden_exports(sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    const sp_facts *facts = library->facts;
    sp_cut cut = sp_plan_cut(plan);
    g_autofree bool *settled = sp_profile_dropped(library, &cut);
    int64_t unreachable = 0;
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(facts, id);
        if (piece->item != SP_NONE && piece->measures & SP_IN_SHIP && !settled[piece->item] &&
            !sp_profile_reachable(library, piece->item))
            unreachable += (int64_t)piece->bytes;
    }
    for (sp_id id = 0; id < facts->roots->len; id++)
        if (sp_facts_root(facts, id)->kind == SP_ROOT_EXPORT && !plan->cut.roots[id])
            settled[sp_facts_root(facts, id)->item] = true;
    for (sp_id id = 0; id < facts->roots->len; id++) {
        sp_id item = sp_facts_root(facts, id)->item;
        if (plan->cut.roots[id] && !settled[item]) {
            plan->cut.further_saving += sp_export_table_bytes(facts, item);
            settled[item] = true;
        }
    }
    if (unreachable > library->total.ship / 100) {
        g_autofree char *size = sp_format_bytes(unreachable);
        sp_plan_leave_uncounted(plan, "%s that nothing reaches today, which --gc-sections may also free",
                                size);
    }
}

static bool select_modules(sp_plan *plan, GError **error) {
    const sp_profile *library = plan->goal.library;
    if (library->facts->binary.format == SP_BINARY_WASM)
        return sp_fail(error,
                       "%s: is WebAssembly, whose linker takes no list of exports in a file; pass it "
                       "--export=NAME for each, in place of --export-dynamic",
                       library->path);
    const char *obstacle = sp_claim_obstacle(library, SP_CLAIM_UNREACHABLE);
    if (obstacle)
        return sp_fail(error, "%s: what the API reaches is unknown: %s", library->path, obstacle);
    if (!sp_link_check_api(plan, error))
        return false;
    plan->settled = sp_link_choose_modules(plan, error);
    plan->free_settled = g_free;
    if (!plan->settled)
        return false;
    plan->cut.unreachable_too = true;
    sort_out_modules(plan);
    count_hidden_exports(plan);
    return true;
}

// ---- The recipe

// As a quoted argument, in which CMake then finds no variable and no list.
static void append_cmake_item(GString *list, const char *name) {
    g_autofree char *printable = sp_text_printable(name);
    g_string_append(list, "\n    \"");
    for (const char *at = printable; *at; at++)
        g_string_append_printf(list, "%s%c", strchr("\\\"$@;", *at) ? "\\" : "", *at);
    g_string_append_c(list, '"');
}

// Lists the modules of one fate under `key` in plan.json, and returns them as arguments for CMake.
static char *write_modules(sp_plan *plan, sp_module_fate fate, const char *key) {
    g_autoptr(GPtrArray) names = list_modules(plan, fate);
    cJSON *array = cJSON_AddArrayToObject(plan->details, key);
    GString *arguments = g_string_new(NULL);
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(names->pdata[i], -1);
        cJSON_AddItemToArray(array, cJSON_CreateString(valid));
        append_cmake_item(arguments, names->pdata[i]);
    }
    return g_string_free(arguments, FALSE);
}

static bool write_recipe(sp_plan *plan, G_GNUC_UNUSED GError **error) {
    sp_link_write_exports(plan);
    g_autofree char *registering = write_modules(plan, SP_MODULE_REGISTERS, "self_registering");
    g_autofree char *unused = write_modules(plan, SP_MODULE_UNUSED, "unreached");
    g_autofree char *initializer = write_modules(plan, SP_MODULE_INITIALIZER, "initializer_only");
    sp_data_fill(
        sp_recipe_add_file(&plan->recipe, "modules.cmake"), "reducer/link/modules.cmake.in",
        (const char *[]){"UNUSED", unused, "INITIALIZER", initializer, "REGISTERING", registering, NULL});
    if (plan->goal.library->facts->objects->len == 0)
        sp_plan_note(plan,
                     "These modules come from rules, source folders or namespaces. Pass --map or --libs to "
                     "get the static libraries of the link line.");
    sp_plan_note(plan,
                 "The prediction assumes -ffunction-sections, -fdata-sections and --gc-sections. In CMake, "
                 "include modules.cmake, which says how to apply the plan.");
    return true;
}

const sp_target sp_link_target = {
    .name = "link",
    .options = (const sp_option *const[]){&sp_option_keep, &sp_option_drop, NULL},
    .example = "# Crop a library to its inference API\n"
               "sizeprof reduce libfoo.so --map libfoo.map --api 'infer_*' -o cropped\n",
    .select = select_modules,
    .write_recipe = write_recipe,
};
