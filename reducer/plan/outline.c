#include "reducer/plan/outline.h"

#include "reducer/plan/target.h"

static void clear_module(void *module) {
    g_array_unref(((sp_module_outline *)module)->needed_by);
}

sp_outline *sp_outline_new(const sp_profile *library, const sp_target *target) {
    if (!target->outline)
        return NULL;
    sp_outline *outline = g_new(sp_outline, 1);
    *outline = (sp_outline){
        .plan = sp_plan_start(&(sp_goal){.library = library}, target),
        .rules = sp_op_rules_new(),
        .build_rules = sp_op_rules_new(),
        .ops = g_new0(sp_op_outline, library->op_count),
        .registrations = g_new0(sp_registration_outline, library->registration_count),
        .modules = g_array_new(false, false, sizeof(sp_module_outline)),
        .always = g_array_new(false, false, sizeof(sp_always_kept)),
        .without_kernel = g_ptr_array_new(),
    };
    g_array_set_clear_func(outline->modules, clear_module);
    for (sp_id i = 0; i < library->registration_count; i++)
        outline->registrations[i].types = library->registrations[i].types;
    target->outline(outline);
    for (sp_id i = 0; i < library->registration_count; i++)
        if (library->registrations[i].framework != library->framework) // Its kernels are another build's.
            outline->registrations[i].stays = true;
    return outline;
}

void sp_outline_free(sp_outline *outline) {
    if (!outline)
        return;
    g_ptr_array_unref(outline->rules);
    g_ptr_array_unref(outline->build_rules);
    g_free(outline->ops);
    g_free(outline->registrations);
    g_array_unref(outline->modules);
    g_array_unref(outline->always);
    g_ptr_array_unref(outline->without_kernel);
    sp_plan_free(outline->plan);
    g_free(outline);
}

GArray *sp_outline_add_module(sp_outline *outline, const char *name, const cJSON *removes) {
    sp_module_outline module = {
        .name = name, .removes = removes, .needed_by = g_array_new(false, false, sizeof(sp_op_need))};
    g_array_append_val(outline->modules, module);
    return module.needed_by;
}
