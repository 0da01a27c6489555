#include "reducer/plan/target.h"

#include "support/spelling.h"

#include <string.h>

static const sp_target *const targets[] = {
    &sp_target_infer,       &sp_target_onnxruntime, &sp_target_pytorch,
    &sp_target_paddle_lite, &sp_target_ncnn,        &sp_target_link,
};

static const sp_target *find_target(const char *name, GError **error) {
    const char *names[G_N_ELEMENTS(targets) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        if (name && g_ascii_strcasecmp(targets[i]->name, name) == 0)
            return targets[i];
        names[i] = targets[i]->name;
    }
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    g_autofree char *hint = name ? sp_spelling_hint(name, names) : NULL;
    if (!name)
        sp_set_error(error, "cannot tell which build to configure; pass --target with one of %s", all);
    else if (*hint)
        sp_set_error(error, "unknown target '%s'%s", name, hint);
    else
        sp_set_error(error, "unknown target '%s'; the targets are %s", name, all);
    return NULL;
}

const sp_target *sp_target_of_framework(const char *framework) {
    for (size_t i = 0; framework && i < G_N_ELEMENTS(targets); i++)
        if (g_strcmp0(targets[i]->framework, framework) == 0)
            return targets[i];
    return NULL;
}

static const sp_target *target_of_library(const sp_goal *goal) {
    return goal->library ? sp_target_of_framework(goal->library->framework) : NULL;
}

static const char *implied_target(const sp_goal *goal) {
    if (!goal->models)
        return "link";
    const sp_target *of_library = target_of_library(goal);
    if (of_library)
        return of_library->name;
    // A library of another framework gives no reason to think that the user builds the model's own.
    for (unsigned i = 0; !goal->library && i < goal->models->models->len; i++) {
        const sp_model *model = g_ptr_array_index(goal->models->models, i);
        if (model->format->framework)
            return model->format->framework;
    }
    return NULL;
}

static bool check_inputs(const sp_goal *goal, const sp_target *target, GError **error) {
    if (!target->formats) {
        if (goal->models)
            return sp_fail(error, "target %s takes --api, not --model", target->name);
        if (!goal->library || !goal->api || !*goal->api)
            return sp_fail(error, "target %s needs a library, and the API to keep with --api", target->name);
        return true;
    }
    if (!goal->models)
        return sp_fail(error, "target %s needs at least one --model", target->name);
    const sp_target *of_library = target_of_library(goal);
    if (of_library && of_library != target)
        return sp_fail(error, "%s: this library is built by target %s, not %s", goal->library->path,
                       of_library->name, target->name);
    for (unsigned i = 0; i < goal->models->models->len; i++) {
        const sp_model *model = g_ptr_array_index(goal->models->models, i);
        if (!sp_model_formats_have(target->formats, model->format))
            return sp_fail(error, "%s: target %s does not run models of format %s", model->path, target->name,
                           model->format->name);
        if (model->needs_all_ops)
            return sp_fail(error, "%s: this config asks for every op, so nothing can go", model->path);
    }
    return true;
}

static bool check_options(const sp_goal *goal, const sp_target *target, GError **error) {
    const struct {
        const char *flag;
        bool given;
    } options[] = {
        {"--keep", goal->extra_ops},
        {"--drop", goal->dropped_modules},
        {"--level", goal->level},
        {"--cpu", goal->cpu},
        {"--cmake-cache", goal->cmake_cache},
        {"--minimal", goal->minimal},
        {"--all-types", goal->all_types},
        {"--no-error-text", goal->no_error_text},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(options); i++)
        if (options[i].given && !(target->options && g_strv_contains(target->options, options[i].flag)))
            return sp_fail(error, "%s does not apply to target %s", options[i].flag, target->name);
    return true;
}

const sp_target *sp_target_choose(const sp_goal *goal, GError **error) {
    const sp_target *target = find_target(goal->target ? goal->target : implied_target(goal), error);
    return target && check_inputs(goal, target, error) && check_options(goal, target, error) ? target : NULL;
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
    if (!goal->cpu)
        return true;
    g_autofree char *typed = g_ascii_strdown(goal->cpu, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        *cpu = spellings[i][0];
        if (g_strv_contains(spellings[i], typed))
            return true;
    }
    return sp_fail(error, "unknown CPU '%s'; --cpu takes x86-64, aarch64, arm, x86 or other", goal->cpu);
}
