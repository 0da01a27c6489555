// Target link: narrows any library to an API, with a version script and a list of modules to leave out.
#include "reducer/link/link.h"

#include "reducer/plan/data.h"
#include "reducer/plan/exports.h"
#include "reducer/plan/target.h"
#include "reports/text.h"
#include "support/order.h"

// As a quoted argument, in which CMake then finds no variable and no list.
static void append_cmake_item(GString *list, const char *name) {
    g_autofree char *printable = sp_text_printable(name);
    g_string_append(list, "\n    \"");
    for (const char *at = printable; *at; at++)
        g_string_append_printf(list, "%s%c", strchr("\\\"$@;", *at) ? "\\" : "", *at);
    g_string_append_c(list, '"');
}

static void list_modules(sp_plan *plan, const sp_module_fate *fates, sp_module_fate fate, const char *key,
                         GString *cmake_list, const char *sentence) {
    const sp_profile *library = plan->goal.library;
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (sp_id module = 0; module < sp_profile_label_count(library, SP_DIM_MODULE); module++)
        if (fates[module] == fate)
            g_ptr_array_add(names, (char *)sp_profile_label_text(library, SP_DIM_MODULE, module));
    g_ptr_array_sort(names, sp_compare_strings);
    cJSON *array = key ? cJSON_AddArrayToObject(plan->details, key) : NULL;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *valid = g_utf8_make_valid(names->pdata[i], -1);
        if (array)
            cJSON_AddItemToArray(array, cJSON_CreateString(valid));
        if (cmake_list)
            append_cmake_item(cmake_list, names->pdata[i]);
        if (sp_module_goes(fate))
            g_ptr_array_add(plan->drop, names->pdata[i]);
        else
            sp_keeps_add(plan->keeps,
                         &(sp_keep){.op = names->pdata[i], .because = sentence, .types = SP_TYPES_UNKNOWN});
    }
    if (names->len == 0 || !sp_module_goes(fate))
        return;
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    sp_plan_add(plan, notes, "%s: %s.", sentence, list);
}

static void write_modules(sp_plan *plan, const sp_module_fate *fates) {
    g_autoptr(GString) unused = g_string_new(NULL);
    g_autoptr(GString) initializer = g_string_new(NULL);
    g_autoptr(GString) registering = g_string_new(NULL);
    list_modules(plan, fates, SP_MODULE_USED, NULL, NULL, "the API reaches it");
    list_modules(plan, fates, SP_MODULE_ASKED_FOR, NULL, NULL, "named by --keep");
    list_modules(plan, fates, SP_MODULE_REGISTERS, "self_registering", registering,
                 "held only by a static initializer, which registers something that the API may use; "
                 "if it does not, pass --drop");
    list_modules(plan, fates, SP_MODULE_UNUSED, "unreached", unused,
                 "Left out, since the API never reaches them");
    list_modules(plan, fates, SP_MODULE_INITIALIZER, "initializer_only", initializer,
                 "Left out, since only their own static initializers hold them (--keep keeps one)");
    if (plan->drop->len == 0)
        sp_plan_add(plan, notes, "No module can be left out whole; the saving comes from hiding exports.");
    sp_data_fill(sp_plan_add_file(plan, "modules.cmake", false), "reducer/link/modules.cmake.in",
                 (const char *[]){"UNUSED", unused->str, "INITIALIZER", initializer->str, "REGISTERING",
                                  registering->str, NULL});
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
        if (sp_facts_root(facts, id)->kind == SP_ROOT_EXPORT && !plan->cut_roots[id])
            settled[sp_facts_root(facts, id)->item] = true;
    for (sp_id id = 0; id < facts->roots->len; id++) {
        sp_id item = sp_facts_root(facts, id)->item;
        if (plan->cut_roots[id] && !settled[item]) {
            plan->further_saving += sp_export_table_bytes(facts, item);
            settled[item] = true;
        }
    }
    if (unreachable > library->total.ship / 100) {
        g_autofree char *size = sp_format_bytes(unreachable);
        sp_plan_add(plan, not_counted, "%s that nothing reaches today, which --gc-sections may also free",
                    size);
    }
}

static bool fill(sp_plan *plan, GError **error) {
    const sp_facts *facts = plan->goal.library->facts;
    if (facts->binary.traced != SP_TRACED_FULLY)
        return sp_fail(error,
                       "%s: its code cannot be followed on this CPU, so what the API reaches is unknown",
                       plan->goal.library->path);
    if (!sp_link_write_exports(plan, error))
        return false;
    g_autofree sp_module_fate *fates = sp_link_choose_modules(plan, error);
    if (!fates)
        return false;
    plan->cuts_unreachable = true;
    write_modules(plan, fates);
    count_hidden_exports(plan);
    if (facts->objects->len == 0)
        sp_plan_add(plan, notes,
                    "These modules come from rules, source folders or namespaces. Pass --map or --libs to "
                    "get the static libraries of the link line.");
    sp_plan_add(plan, notes,
                "The prediction assumes -ffunction-sections, -fdata-sections and --gc-sections. In CMake, "
                "include modules.cmake, which says how to apply the plan.");
    return true;
}

const sp_target sp_target_link = {
    .name = "link", .options = (const char *const[]){"--keep", "--drop", NULL}, .fill = fill};
