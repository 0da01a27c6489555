#include "frameworks/infer/instruction_sets.h"

#include "analyzer/profile/modules.h"
#include "reducer/plan/target.h"
#include "support/error.h"

const char *const sp_infer_sets[] = {"avx2", "avx512", "avxvnni", "avx512vnni", "neon", "neondot", NULL};

// These hold nothing but the loops of quantized ops.
static const char *const quantized_sets[] = {"avxvnni", "avx512vnni", "neondot", NULL};

static bool has_module(const sp_profile *library, const char *module) {
    g_autofree bool *items = library ? sp_module_items(library, module) : NULL;
    return items != NULL;
}

// Every build has the protobuf module, so a library that shows none has lost the names that tell.
// The sets of another CPU are left to the builds for that.
static bool was_built_without(const sp_profile *library, const char *cpu, const char *set) {
    if (!cpu || !has_module(library, "protobuf") || has_module(library, set))
        return false;
    if (g_strv_contains(quantized_sets, set) && !has_module(library, "quantization"))
        return false;
    if (g_str_equal(set, "neondot"))
        return g_str_equal(cpu, "aarch64");
    if (g_str_equal(set, "neon"))
        return g_str_equal(cpu, "arm") || g_str_equal(cpu, "aarch64");
    return g_str_equal(cpu, "x86-64");
}

static bool check_drops(const sp_goal *goal, GError **error) {
    for (const char *const *name = sp_goal_values(goal, &sp_option_drop); *name; name++) {
        g_autofree char *set = g_ascii_strdown(*name, -1);
        if (!g_strv_contains(sp_infer_sets, set))
            return sp_fail(
                error,
                "--drop takes avx2, avx512, avxvnni, avx512vnni, neon or neondot for target infer, not '%s'",
                *name);
    }
    return true;
}

bool sp_infer_choose_sets(sp_plan *plan, bool is_quantized, GError **error) {
    const char *cpu;
    if (!sp_goal_cpu(&plan->goal, &cpu, error) || !check_drops(&plan->goal, error))
        return false;
    for (const char *const *set = sp_infer_sets; *set; set++)
        if (sp_goal_drops(&plan->goal, *set) || was_built_without(plan->goal.library, cpu, *set))
            sp_plan_cut_module(plan, *set);
        else if (has_module(plan->goal.library, *set) &&
                 (!g_strv_contains(quantized_sets, *set) || is_quantized))
            g_ptr_array_add(plan->selection.optional_modules, (char *)*set);
    return true;
}

bool sp_infer_keeps_set(const sp_plan *plan, const char *set) {
    return g_ptr_array_find_with_equal_func(plan->selection.optional_modules, set, g_str_equal, NULL);
}
