#include "reducer/plan/goal.h"

#include "support/error.h"

const sp_option sp_option_keep = {.name = "keep",
                                  .help = "Also keep this op or, for target link, module",
                                  .value = "NAME",
                                  .repeats = true};
const sp_option sp_option_drop = {
    .name = "drop",
    .help = "Leave out this accelerator or, for target link, self-registering module",
    .value = "MODULE",
    .repeats = true};
const sp_option sp_option_all_types = {.name = "all-types", .help = "Keep every element type of a kept op"};
const sp_option sp_option_cpu = {.name = "cpu",
                                 .help = "The CPU to build for, if not the library's",
                                 .value = "x86-64|aarch64|arm|x86|other"};

static const sp_setting *find_setting(const sp_goal *goal, const sp_option *option) {
    for (const sp_setting *setting = goal->settings; setting && setting->option; setting++)
        if (setting->option == option)
            return setting;
    return NULL;
}

bool sp_goal_drops(const sp_goal *goal, const char *module) {
    for (const char *const *name = sp_goal_values(goal, &sp_option_drop); *name; name++)
        if (g_ascii_strcasecmp(*name, module) == 0)
            return true;
    return false;
}

sp_setting *sp_goal_settings_with(const sp_goal *goal, const sp_option *option, const char *const *values) {
    GArray *settings = g_array_new(true, true, sizeof(sp_setting));
    for (const sp_setting *setting = goal->settings; setting && setting->option; setting++)
        if (setting->option != option)
            g_array_append_val(settings, *setting);
    sp_setting changed = {.option = option, .values = values};
    if (values)
        g_array_append_val(settings, changed);
    return (sp_setting *)g_array_free(settings, false);
}

bool sp_goal_has(const sp_goal *goal, const sp_option *option) {
    return find_setting(goal, option) != NULL;
}

const char *const *sp_goal_values(const sp_goal *goal, const sp_option *option) {
    static const char *const none[] = {NULL};
    const sp_setting *setting = find_setting(goal, option);
    return setting ? setting->values : none;
}

const char *sp_goal_value(const sp_goal *goal, const sp_option *option) {
    return sp_goal_values(goal, option)[0];
}

// NULL for a library with slices for several CPUs.
static const char *cpu_of_library(const sp_goal *goal) {
    if (!goal->library || (goal->input && goal->input->binary_count > 1))
        return NULL;
    return goal->library->facts->binary.cpu;
}

bool sp_goal_cpu(const sp_goal *goal, const char **cpu, GError **error) {
    static const char *const spellings[][6] = {
        {"x86-64", "x86_64", "x64", "amd64"},
        {"aarch64", "arm64", "armv8", "arm64-v8a"},
        {"arm", "armv7", "armv7l", "armhf", "armeabi-v7a"},
        {"x86", "i386", "i686"},
        {"other"},
    };
    *cpu = cpu_of_library(goal);
    const char *given = sp_goal_value(goal, &sp_option_cpu);
    if (!given)
        return true;
    g_autofree char *typed = g_ascii_strdown(given, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        *cpu = spellings[i][0];
        if (g_strv_contains(spellings[i], typed))
            return true;
    }
    return sp_fail(error, "unknown CPU '%s'; --cpu takes x86-64, aarch64, arm, x86 or other", given);
}
