// A library may hold execution providers besides the CPU's, and a plain build has none of them. So the plan
// finds them and switches them on again, and their bytes stay in the prediction, unless --drop names them.
//
// A provider's name is no evidence: every build lists them all. But a provider's checks hold the paths of
// its sources, such as ".../core/providers/xnnpack/nn/conv.cc", which outlive `strip`. So does the name of
// its class, where there is RTTI.
#include "frameworks/onnxruntime/route.h"
#include "support/order.h"
#include "support/spelling.h"

#include <string.h>

#define TELEMETRY "telemetry"

// Adds NAME for each "core/providers/NAME/" in the text, with either kind of slash.
static void add_folders(GHashTable *folders, const char *text) {
    for (const char *at = text; (at = strstr(at, "providers"));) {
        bool follows_core = at - text >= 5 && g_str_has_prefix(at - 5, "core");
        at += strlen("providers");
        if (!follows_core || (*at != '/' && *at != '\\'))
            continue;
        size_t length = strspn(at + 1, G_CSET_a_2_z G_CSET_DIGITS "_");
        if (length && at[1 + length] == *at)
            g_hash_table_add(folders, g_strndup(at + 1, length));
    }
}

// Adds the folder of a provider whose class a mangled name belongs to: "_ZN11onnxruntime24XnnpackExec...".
static void add_class(GHashTable *folders, const cJSON *table, const char *name) {
    if (!strstr(name, "ExecutionProvider"))
        return;
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "providers")) {
        const char *class = sp_data_string(row, "class");
        g_autofree char *mangled =
            class ? g_strdup_printf("N11onnxruntime%zu%s", strlen(class), class) : NULL;
        if (mangled && strstr(name, mangled))
            g_hash_table_add(folders, g_strdup(sp_data_string(row, "folder")));
    }
}

static GHashTable *find_folders(const sp_facts *facts, const cJSON *table) {
    GHashTable *folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        if (item->text) {
            add_folders(folders, item->text);
            add_class(folders, table, item->text);
        }
        if (item->name)
            add_class(folders, table, item->name);
    }
    const cJSON *folder;
    cJSON_ArrayForEach(folder, cJSON_GetObjectItem(table, "folders_of_no_provider")) {
        g_hash_table_remove(folders, folder->valuestring);
    }
    return folders;
}

static bool exports(const sp_facts *facts, const char *name) {
    for (sp_id id = 0; id < facts->roots->len; id++)
        if (g_strcmp0(g_array_index(facts->roots, sp_root, id).name, name) == 0)
            return true;
    return false;
}

// These providers are libraries of their own, which need their makers' SDKs. The main library exports a
// function for each. Apple's builds and minimal ones export stubs for all, even for two that no system has
// together.
static void warn_of_separate_providers(sp_plan *plan, const cJSON *table) {
    const sp_facts *facts = plan->goal.library->facts;
    if (exports(facts, "OrtSessionOptionsAppendExecutionProvider_DML") &&
        exports(facts, "OrtSessionOptionsAppendExecutionProvider_Nnapi"))
        return;
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "separate_providers")) {
        if (exports(facts, sp_data_string(row, "export")))
            sp_plan_warn(plan,
                         "the library can use %s through a library beside it, which this build leaves out; "
                         "to keep it, give build.sh -Donnxruntime_%s=ON and the SDK's path",
                         sp_data_string(row, "name"), sp_data_string(row, "option"));
    }
}

static void warn_of_unknown_providers(sp_plan *plan, GHashTable *folders) {
    unsigned count;
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(folders, &count);
    qsort(names, count, sizeof *names, sp_compare_strings);
    for (unsigned i = 0; i < count; i++)
        sp_plan_warn(plan,
                     "the library has the execution provider '%s', which this build leaves out; to keep it, "
                     "give build.sh its onnxruntime_USE_ option. The prediction still counts its bytes",
                     names[i]);
}

static bool check_drop(const cJSON *table, const char *typed, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "providers")) {
        g_strv_builder_add(builder, sp_data_string(row, "name"));
    }
    g_strv_builder_add(builder, TELEMETRY);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    for (char **name = names; *name; name++)
        if (g_ascii_strcasecmp(typed, *name) == 0)
            return true;
    g_autofree char *hint = sp_spelling_hint(typed, (const char *const *)names);
    g_autofree char *all = g_strjoinv(", ", names);
    return sp_fail(error, "--drop '%s' is no accelerator of ONNX Runtime%s%s", typed,
                   *hint ? hint : "; it takes ", *hint ? "" : all);
}

GPtrArray *sp_ort_find_providers(sp_plan *plan, const cJSON *table, GError **error) {
    for (const char *const *typed = sp_goal_values(&plan->goal, &sp_option_drop); *typed; typed++)
        if (!check_drop(table, *typed, error))
            return NULL;
    GPtrArray *providers = g_ptr_array_new();
    if (!plan->goal.library)
        return providers;
    g_autoptr(GHashTable) folders = find_folders(plan->goal.library->facts, table);
    cJSON *names = cJSON_AddArrayToObject(plan->details, "providers");
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "providers")) {
        const char *name = sp_data_string(row, "name");
        if (!g_hash_table_remove(folders, sp_data_string(row, "folder")) || sp_goal_drops(&plan->goal, name))
            continue;
        g_ptr_array_add(providers, (void *)row);
        g_ptr_array_add(plan->selection.optional_modules, (char *)name);
        cJSON_AddItemToArray(names, cJSON_CreateString(name));
    }
    warn_of_unknown_providers(plan, folders);
    warn_of_separate_providers(plan, table);
    return providers;
}

// On Windows the telemetry is a few calls to the system, which every build has.
static bool leaves_out_telemetry(const sp_plan *plan) {
    return plan->goal.library && !sp_binary_is_windows(&plan->goal.library->facts->binary);
}

void sp_ort_cut_optional_modules(sp_plan *plan, const cJSON *table) {
    const cJSON *row;
    cJSON_ArrayForEach(row, cJSON_GetObjectItem(table, "providers")) {
        if (sp_goal_drops(&plan->goal, sp_data_string(row, "name")))
            sp_plan_cut_module(plan, sp_data_string(row, "name"));
    }
    if (leaves_out_telemetry(plan) && sp_plan_cut_module(plan, TELEMETRY))
        sp_plan_note(plan, "The library's telemetry, which reports to Microsoft, is left out of the build.");
}

void sp_ort_outline_optional_modules(sp_outline *outline) {
    if (leaves_out_telemetry(outline->plan))
        sp_outline_add_module(outline, TELEMETRY, NULL);
}

bool sp_ort_is_provider_kernel(const sp_registration *registration) {
    return registration->variant && !g_str_equal(registration->variant, "Cpu");
}

void sp_ort_keep_provider_kernels(sp_plan *plan) {
    const sp_profile *library = plan->goal.library;
    for (sp_id i = 0; library && i < library->registration_count; i++)
        if (sp_ort_is_provider_kernel(&library->registrations[i]))
            plan->cut.registrations[i] = false;
}
