// An accelerator's kernel for Conv is no part of the op Conv: a build that drops the op keeps it, and it does
// not let the library run a model on the CPU. So it is no registration, and its bytes are its module's.
#include "analyzer/profile/attribution/passes.h"
#include "support/order.h"

static void clear_module(void *module) {
    g_ptr_array_unref(((sp_optional_module *)module)->ops);
    g_array_unref(((sp_optional_module *)module)->kernels);
}

static sp_id module_of(const sp_rules *rules, const sp_kernel *kernel) {
    const char *variant = kernel->registration.variant;
    for (sp_id module = 0; variant && module < rules->optional_modules->len; module++) {
        const GPtrArray *variants = g_array_index(rules->optional_modules, sp_optional_rule, module).variants;
        for (guint i = 0; i < variants->len; i++)
            if (g_ascii_strcasecmp(variant, variants->pdata[i]) == 0)
                return module;
    }
    return SP_NONE;
}

static GArray *list_modules(const sp_rules *rules) {
    GArray *modules = g_array_new(false, false, sizeof(sp_optional_module));
    g_array_set_clear_func(modules, clear_module);
    for (guint i = 0; i < rules->optional_modules->len; i++) {
        sp_optional_module module = {.name = g_array_index(rules->optional_modules, sp_optional_rule, i).name,
                                     .ops = g_ptr_array_new(),
                                     .kernels = g_array_new(false, false, sizeof(sp_id))};
        g_array_append_val(modules, module);
    }
    return modules;
}

static void sort_without_repeats(GPtrArray *names) {
    g_ptr_array_sort(names, sp_compare_strings);
    guint count = 0;
    for (guint i = 0; i < names->len; i++)
        if (count == 0 || !g_str_equal(names->pdata[i], names->pdata[count - 1]))
            names->pdata[count++] = names->pdata[i];
    g_ptr_array_set_size(names, (int)count);
}

void sp_set_optional_kernels_aside(sp_profile *profile, sp_kernel_search *search) {
    GArray *modules = profile->detail->optional_modules = list_modules(search->rules);
    guint own = 0;
    for (guint i = 0; i < search->kernels->len; i++)
        own += module_of(search->rules, sp_kernel_at(search->kernels, i)) == SP_NONE;
    if (own == 0) // The file is an accelerator's own library, and those are its ops.
        return;
    for (guint i = 0, kept = 0; i < search->kernels->len; i++) {
        sp_kernel kernel = *sp_kernel_at(search->kernels, i);
        sp_id module = module_of(search->rules, &kernel);
        if (module == SP_NONE) {
            g_array_index(search->kernels, sp_kernel, kept++) = kernel;
            continue;
        }
        g_ptr_array_add(g_array_index(modules, sp_optional_module, module).ops, (char *)kernel.op);
        g_array_append_val(g_array_index(modules, sp_optional_module, module).kernels, kernel.item);
    }
    g_array_set_size(search->kernels, own);
    for (guint i = 0; i < modules->len; i++)
        sort_without_repeats(g_array_index(modules, sp_optional_module, i).ops);
}
