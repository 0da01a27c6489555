#include "frameworks/list.h"

#include "frameworks/lists/op_list.h"
#include "reducer/link/link.h"
#include "reducer/plan/framework.h"
#include "support/spelling.h"

// The list.
extern const sp_framework sp_infer_framework, sp_onnxruntime_framework, sp_pytorch_framework,
    sp_paddle_framework, sp_ncnn_framework, sp_executorch_framework, sp_tflite_framework,
    sp_tflite_micro_framework;
static const sp_framework *const frameworks[] = {
    &sp_infer_framework, &sp_onnxruntime_framework, &sp_pytorch_framework, &sp_paddle_framework,
    &sp_ncnn_framework,  &sp_executorch_framework,  &sp_tflite_framework,  &sp_tflite_micro_framework,
};

const sp_model_format *const *sp_list_formats(void) {
    static GPtrArray *formats;
    if (!formats) {
        formats = g_ptr_array_new();
        for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++)
            for (const sp_model_format *const *own = frameworks[i]->formats; own && *own; own++)
                g_ptr_array_add(formats, (void *)*own);
        g_ptr_array_add(formats, (void *)&sp_op_list_format);
        g_ptr_array_add(formats, NULL);
    }
    return (const sp_model_format *const *)formats->pdata;
}

const sp_target *const *sp_list_targets(void) {
    static const sp_target *targets[G_N_ELEMENTS(frameworks) + 2];
    size_t count = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++)
        if (frameworks[i]->target)
            targets[count++] = frameworks[i]->target;
    targets[count] = &sp_link_target;
    return targets;
}

const sp_target *sp_target_of_library(const sp_profile *library) {
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++)
        if (g_strcmp0(frameworks[i]->name, library->framework) == 0)
            return frameworks[i]->target;
    return NULL;
}

static const sp_target *target_of_models(const sp_models *models) {
    for (unsigned i = 0; i < models->models->len; i++) {
        const sp_model *model = models->models->pdata[i];
        for (size_t k = 0; k < G_N_ELEMENTS(frameworks); k++)
            if (frameworks[k]->formats && sp_model_formats_have(frameworks[k]->formats, model->format))
                return frameworks[k]->target;
    }
    return NULL;
}

// The framework in the library that a target builds, or NULL.
static const char *framework_built_by(const sp_target *target, const sp_profile *library) {
    for (size_t i = 0; i < G_N_ELEMENTS(frameworks); i++)
        if (frameworks[i]->target == target && sp_profile_registrations_of(library, frameworks[i]->name) > 0)
            return frameworks[i]->name;
    return NULL;
}

// A library may hold several frameworks, and then the models tell which is meant. One that does not hold the
// models' own gives no reason to think that the user builds that.
static const sp_target *implied_target(const sp_goal *goal) {
    if (!goal->models)
        return &sp_link_target;
    const sp_target *of_models = target_of_models(goal->models);
    if (!goal->library || (of_models && framework_built_by(of_models, goal->library)))
        return of_models;
    return sp_target_of_library(goal->library);
}

static const sp_target *find_target(const char *name) {
    for (const sp_target *const *target = sp_list_targets(); *target; target++)
        if (g_ascii_strcasecmp((*target)->name, name) == 0)
            return *target;
    return NULL;
}

static void refuse_name(const char *name, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const sp_target *const *target = sp_list_targets(); *target; target++)
        g_strv_builder_add(builder, (*target)->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *all = g_strjoinv(", ", names);
    g_autofree char *hint = name ? sp_spelling_hint(name, (const char *const *)names) : NULL;
    if (!name)
        sp_set_error(error, "cannot tell which build to configure; pass --target with one of %s", all);
    else if (*hint)
        sp_set_error(error, "unknown target '%s'%s", name, hint);
    else
        sp_set_error(error, "unknown target '%s'; the targets are %s", name, all);
}

const sp_target *sp_target_choose(const char *name, sp_goal *goal, GError **error) {
    const sp_target *target = name ? find_target(name) : implied_target(goal);
    if (!target) {
        refuse_name(name, error);
        return NULL;
    }
    if (!goal->library || !goal->models || !target->formats)
        return target;
    goal->framework = framework_built_by(target, goal->library);
    const sp_target *own = sp_target_of_library(goal->library);
    if (!goal->framework && own && target != own) {
        sp_set_error(error, "%s: this library is built by target %s, not %s", goal->library->path, own->name,
                     target->name);
        return NULL;
    }
    return target;
}
