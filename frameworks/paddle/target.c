// Paddle-Lite builds from four record files, which its `opt` program writes for one model. They follow
// from an .nb model, but cannot be derived from a .pdmodel, so for one of those the plan is a script that
// runs `opt` and then merges.
#include "analyzer/profile/definitions.h"
#include "frameworks/paddle/formats.h"
#include "reducer/plan/data.h"
#include "reducer/plan/exports.h"
#include "reducer/plan/framework.h"
#include "reports/text.h"

#include <string.h>

#define ARM_LINUX                                                                                            \
    "-DLITE_WITH_ARM=ON -DLITE_WITH_X86=OFF -DARM_TARGET_OS=armlinux -DARM_TARGET_LANG=gcc "                 \
    "-DLITE_ON_TINY_PUBLISH=ON"

enum { OP, TARGET, PRECISION, LAYOUT, ALIAS }; // The fields of a kernel's line.

typedef struct {
    const char *cpu;
    const char *kernel_target; // As the records spell it.
    const char *valid_targets; // As `opt` does.
    const char *switches;
    const char *android_abi; // NULL if it has no build for Android.
} platform;

static const platform platforms[] = {
    {.cpu = "aarch64",
     .kernel_target = "kARM",
     .valid_targets = "arm",
     .switches = ARM_LINUX " -DARM_TARGET_ARCH_ABI=armv8",
     .android_abi = "armv8"},
    {.cpu = "arm",
     .kernel_target = "kARM",
     .valid_targets = "arm",
     .switches = ARM_LINUX " -DARM_TARGET_ARCH_ABI=armv7hf",
     .android_abi = "armv7"},
    {.cpu = "x86-64",
     .kernel_target = "kX86",
     .valid_targets = "x86",
     .switches = "-DLITE_WITH_ARM=OFF -DLITE_WITH_X86=ON"},
    {.cpu = "x86",
     .kernel_target = "kX86",
     .valid_targets = "x86",
     .switches = "-DLITE_WITH_ARM=OFF -DLITE_WITH_X86=ON"},
};

// A kernel whose line holds these fields is compiled only with this switch. OpenCL's kFP16 needs nothing of
// the CPU.
static const struct {
    const char *fields, *name;
} kernel_switches[] = {
    {",kARM,kFP16,", "LITE_WITH_ARM82_FP16"},
    {",kHost,kFP16,", "LITE_WITH_ARM82_FP16"},
    {",kOpenCL,", "LITE_WITH_OPENCL"},
    {",kMetal,", "LITE_WITH_METAL"},
    {",kXPU,", "LITE_WITH_XPU"},
    {",kNNAdapter,", "LITE_WITH_NNADAPTER"},
};

// The union of several models' records. Each tree is keyed by the lines of one file, in the order to write.
typedef struct {
    GTree *ops, *op_sources;
    GTree *kernels;     // The value is the kernel's source, which keeps the two files paired.
    bool is_whole;      // Every model had records.
    bool lacks_sources; // Some model was an .nb.
} merged_records;

static merged_records *new_records(void) {
    merged_records *merged = g_new(merged_records, 1);
    *merged = (merged_records){.ops = g_tree_new((GCompareFunc)strcmp),
                               .op_sources = g_tree_new((GCompareFunc)strcmp),
                               .kernels = g_tree_new((GCompareFunc)strcmp),
                               .is_whole = true};
    return merged;
}

static void free_records(merged_records *merged) {
    g_tree_unref(merged->ops);
    g_tree_unref(merged->op_sources);
    g_tree_unref(merged->kernels);
    g_free(merged);
}

// Paddle-Lite's CMake files and scripts use these lines unquoted, as names of files and in generated C++.
static bool check_lines(const sp_model *model, const GPtrArray *lines, GError **error) {
    for (unsigned i = 0; i < lines->len; i++) {
        g_auto(GStrv) fields = g_strsplit(lines->pdata[i], ",", -1);
        for (char **field = fields; *field; field++)
            if (!**field || (*field)[strspn(*field, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.-")])
                return sp_fail(error, "%s: '%s' is not a line that Paddle-Lite's opt writes", model->path,
                               (const char *)lines->pdata[i]);
    }
    return true;
}

static void merge_lines(GTree *tree, const GPtrArray *lines) {
    for (unsigned i = 0; i < lines->len; i++)
        g_tree_insert(tree, lines->pdata[i], lines->pdata[i]);
}

static bool merge_kernels(merged_records *merged, const sp_model *model, GError **error) {
    const sp_paddle_records *records = model->extra;
    for (unsigned i = 0; i < records->kernels->len; i++) {
        char *kernel = records->kernels->pdata[i],
             *source = records->kernel_sources->len ? records->kernel_sources->pdata[i] : NULL;
        const char *earlier = g_tree_lookup(merged->kernels, kernel);
        if (earlier && source && strcmp(earlier, source) != 0)
            return sp_fail(error,
                           "%s: kernel %s is in %s here, but in %s in an earlier record; were the two kernel "
                           "files sorted apart, or written by different versions of opt?",
                           model->path, kernel, source, earlier);
        g_tree_insert(merged->kernels, kernel, source ? source : (char *)earlier);
    }
    return true;
}

static bool merge_model(merged_records *merged, const sp_model *model, GError **error) {
    const sp_paddle_records *records = model->extra;
    if (!check_lines(model, records->ops, error) || !check_lines(model, records->op_sources, error) ||
        !check_lines(model, records->kernels, error) || !check_lines(model, records->kernel_sources, error))
        return false;
    merged->lacks_sources |= model->format == &sp_nb_format;
    merge_lines(merged->ops, records->ops);
    merge_lines(merged->op_sources, records->op_sources);
    return merge_kernels(merged, model, error);
}

static gboolean append_key(void *key, void *value, void *out) {
    (void)value;
    g_string_append_printf(out, "%s\n", (const char *)key);
    return FALSE;
}

static gboolean append_value(void *key, void *value, void *out) {
    return append_key(value, key, out);
}

static void write_records(sp_plan *plan, const merged_records *merged) {
    g_tree_foreach(merged->ops, append_key, sp_recipe_add_file(&plan->recipe, ".tailored_ops_list"));
    g_tree_foreach(merged->kernels, append_key, sp_recipe_add_file(&plan->recipe, ".tailored_kernels_list"));
    if (merged->lacks_sources)
        return;
    g_tree_foreach(merged->op_sources, append_key,
                   sp_recipe_add_file(&plan->recipe, ".tailored_ops_source_list"));
    g_tree_foreach(merged->kernels, append_value,
                   sp_recipe_add_file(&plan->recipe, ".tailored_kernels_source_list"));
}

static void check_merged(sp_plan *plan, const merged_records *merged) {
    for (unsigned i = 0; i < plan->selection.ops->list->len; i++) {
        const char *op = sp_keeps_at(plan->selection.ops, i)->op;
        if (!g_tree_lookup(merged->ops, op))
            sp_plan_warn(plan, "%s has a kernel in the records but is not in .tailored_ops_list", op);
    }
}

static GString *start_script(sp_plan *plan) {
    return sp_recipe_use_script(&plan->recipe, "Paddle-Lite", "lite/tools/build_linux.sh");
}

// The first kernel whose line holds this text, or NULL.
static const char *find_kernel(const merged_records *merged, const char *fields) {
    for (GTreeNode *kernel = g_tree_node_first(merged->kernels); kernel; kernel = g_tree_node_next(kernel))
        if (strstr(g_tree_node_key(kernel), fields))
            return g_tree_node_key(kernel);
    return NULL;
}

// `cpu` may be NULL, and then the records decide.
static const platform *choose_platform(const merged_records *merged, const char *cpu, GError **error) {
    const char *arm_kernel = find_kernel(merged, ",kARM,"), *x86_kernel = find_kernel(merged, ",kX86,");
    if (arm_kernel && x86_kernel) {
        sp_set_error(error,
                     "the records mix kernels for Arm (%s) and x86 (%s), and a library has only one kind",
                     arm_kernel, x86_kernel);
        return NULL;
    }
    if (!cpu)
        cpu = x86_kernel ? "x86-64" : "aarch64";
    const char *kernel = arm_kernel ? arm_kernel : x86_kernel;
    for (const platform *row = platforms; row < platforms + G_N_ELEMENTS(platforms); row++) {
        if (!g_str_equal(row->cpu, cpu))
            continue;
        g_autofree char *field = g_strdup_printf(",%s,", row->kernel_target);
        if (!kernel || strstr(kernel, field))
            return row;
        sp_set_error(
            error,
            "the records have the kernel %s, which a build for %s lacks; run opt with --valid_targets=%s",
            kernel, cpu, row->valid_targets);
        return NULL;
    }
    sp_set_error(error, "Paddle-Lite builds for aarch64, arm, x86-64 and x86, not for CPU '%s'", cpu);
    return NULL;
}

// For a library of Android, the switches of lite/tools/build_android.sh, which override those for Linux.
static const char *retarget_to_android(sp_plan *plan, const platform *build) {
    static const char *const jni_library[] = {
        SP_BUILD_FOLDER "/paddle-out/lite/api/android/jni/native/libpaddle_lite_jni.so", NULL};
    const sp_facts *facts = plan->goal.library ? plan->goal.library->facts : NULL;
    if (!facts || facts->binary.platform != SP_PLATFORM_ANDROID || !build->android_abi)
        return "";
    bool has_java = sp_exports_jni(facts);
    if (has_java)
        plan->recipe.artifacts = jni_library;
    unsigned api = MAX(facts->binary.minimum_version.major, 21);
    sp_plan_note(
        plan,
        "build.sh builds for Android %s and API level %u, with the NDK in $NDK_ROOT. No build with this "
        "recipe has been run. Try the result on a device.",
        build->android_abi, api);
    return sp_plan_text(plan,
                        "-DARM_TARGET_OS=android -DARM_TARGET_LANG=clang -DARM_TARGET_ARCH_ABI=%s "
                        "-DANDROID_NATIVE_API_LEVEL=%u -DLITE_WITH_JAVA=%s ",
                        build->android_abi, api, has_java ? "ON" : "OFF");
}

static void write_build_script(sp_plan *plan, const merged_records *merged, const platform *build) {
    g_autoptr(GString) switches = g_string_new(build->switches);
    for (size_t i = 0; i < G_N_ELEMENTS(kernel_switches); i++)
        if (find_kernel(merged, kernel_switches[i].fields) && !strstr(switches->str, kernel_switches[i].name))
            g_string_append_printf(switches, " -D%s=ON", kernel_switches[i].name);
    const char *prepare =
        find_kernel(merged, ",kOpenCL,") ? sp_data_text("frameworks/paddle/paddle-opencl.sh.in") : "";
    GString *out = start_script(plan);
    if (merged->lacks_sources)
        g_string_append(out, sp_data_text("frameworks/paddle/paddle-sources.sh.in"));
    sp_data_fill(out, "frameworks/paddle/paddle-lite.sh.in",
                 (const char *[]){"PREPARE", prepare, "SWITCHES", switches->str, "ANDROID",
                                  retarget_to_android(plan, build), "RECORDS",
                                  merged->lacks_sources ? "$build/records" : "$here", NULL});
}

// The model's weights, by the names that Paddle's exporters give them.
static char *parameters_path(const char *model) {
    g_autofree char *folder = g_path_get_dirname(model);
    if (!g_str_has_suffix(model, ".pdmodel"))
        return g_build_filename(folder, g_str_has_suffix(model, "__model__") ? "__params__" : "params", NULL);
    return g_strdup_printf("%.*s.pdiparams", (int)(strlen(model) - strlen(".pdmodel")), model);
}

static void append_record_command(GString *out, const sp_model *model) {
    g_autofree char *path = g_canonicalize_filename(model->path, NULL);
    g_autofree char *word = sp_text_shell_word(path);
    if (model->format != &sp_pdmodel_format) {
        g_string_append_printf(out, "records+=(--model=%s)\n", word);
        return;
    }
    g_autofree char *parameters = parameters_path(path);
    g_autofree char *parameters_word = sp_text_shell_word(parameters);
    g_string_append_printf(out, "record %s %s\n", word, parameters_word);
}

static void plan_to_run_opt(sp_plan *plan, const platform *build) {
    g_autoptr(GString) commands = g_string_new(NULL);
    const GPtrArray *models = plan->goal.models->models;
    for (unsigned i = 0; i < models->len; i++)
        append_record_command(commands, models->pdata[i]);
    sp_data_fill(start_script(plan), "frameworks/paddle/paddle-opt.sh.in",
                 (const char *[]){"RECORDS", commands->str, "VALID_TARGETS", build->valid_targets, "CPU",
                                  build->cpu, "ANDROID", retarget_to_android(plan, build), NULL});
    sp_plan_note(
        plan,
        "These are the ops before optimization. The record files cannot be derived from them, so build.sh "
        "first makes the files with:");
    sp_plan_note(plan,
                 "  paddle_lite_opt --model_file=MODEL --param_file=PARAMETERS --valid_targets=%s "
                 "--optimize_out=FOLDER --record_tailoring_info=true",
                 build->valid_targets);
}

static bool is_kernel_of_line(const sp_profile *library, const sp_registration *registration,
                              const char *line) {
    g_auto(GStrv) fields = g_strsplit(line, ",", -1);
    if (!registration->variant || !g_str_equal(fields[OP], library->ops[registration->op]))
        return false;
    // A symbol spells the fields with nothing between: "conv2dkARMkFloatkNCHWdef". A factory tells less.
    g_autofree char *spelling = g_strjoinv("", fields + TARGET);
    sp_type type = sp_paddle_precision_type(fields[PRECISION]);
    return g_str_equal(registration->variant, spelling) ||
           (g_str_equal(registration->variant, fields[ALIAS]) &&
            (!registration->types || registration->types == SP_TYPE_BIT(type)));
}

// A definition, or a kernel whose alias was not seen, which must stay as well.
static bool has_no_alias(const sp_registration *registration) {
    return !registration->variant || g_str_equal(registration->variant, "op");
}

// An op's factory that sets a string, such as "NCHW", passes for a kernel with that alias and no type.
static bool may_be_definition(const sp_profile *library, const sp_registration *registration) {
    for (sp_id i = 0; i < library->registration_count; i++)
        if (library->registrations[i].op == registration->op && sp_is_definition(&library->registrations[i]))
            return false;
    return !registration->types;
}

static bool selects(G_GNUC_UNUSED const sp_keep *keep, const sp_registration *registration,
                    const void *context) {
    const sp_plan *plan = context;
    const merged_records *merged = plan->settled;
    if (has_no_alias(registration) || may_be_definition(plan->goal.library, registration))
        return true;
    for (GTreeNode *kernel = g_tree_node_first(merged->kernels); kernel; kernel = g_tree_node_next(kernel))
        if (is_kernel_of_line(plan->goal.library, registration, g_tree_node_key(kernel)))
            return true;
    return false;
}

static bool has_kernel(const sp_profile *library, const char *line) {
    for (sp_id i = 0; i < library->registration_count; i++)
        if (is_kernel_of_line(library, &library->registrations[i], line))
            return true;
    return false;
}

// Symbols spell out every kernel. Strings may leave an alias unseen.
static bool names_every_kernel(const sp_profile *library) {
    return sp_profile_verdict(library, SP_TOPIC_OP).confidence == SP_EXACT;
}

static void report_absent_kernel(sp_plan *plan, const char *line) {
    const sp_profile *library = plan->goal.library;
    g_autofree char *op = g_strndup(line, strcspn(line, ","));
    if (!names_every_kernel(library))
        sp_plan_doubt_cut(plan, SP_UNKNOWN, sp_plan_text(plan, "the kernel %s was not found in it", line));
    else if (!sp_plan_misses(plan, op))
        sp_plan_lacks(plan, sp_keeps_find(plan->selection.ops, op), library->path,
                      sp_plan_text(plan, "the kernel %s", line), "");
}

// An optimized model runs only on the very kernels that it names.
static sp_model_need judge_use(sp_plan *plan, const sp_model *model, const sp_use *use) {
    const sp_profile *library = plan->goal.library;
    sp_model_need need = sp_need_of_use(use);
    sp_judge_need(plan, &need);
    if (model->format == &sp_pdmodel_format)
        return need;
    const sp_paddle_records *records = model->extra;
    for (unsigned i = 0; i < records->kernels->len && need.status == SP_KERNEL_FOUND; i++) {
        const char *line = records->kernels->pdata[i];
        g_auto(GStrv) fields = g_strsplit(line, ",", -1);
        if (!g_str_equal(fields[OP], use->op) ||
            need.types != SP_TYPE_BIT(sp_paddle_precision_type(fields[PRECISION])) ||
            has_kernel(library, line))
            continue;
        bool is_sure = names_every_kernel(library);
        need.status = is_sure ? SP_KERNEL_MISSING : SP_KERNEL_UNKNOWN;
        need.detail =
            sp_plan_text(plan, "%s %s", is_sure ? "no kernel" : "no sign of", strchr(line, ',') + 1);
    }
    return need;
}

static void select_kernels(sp_plan *plan, const merged_records *merged) {
    sp_plan_cut_ops(plan, selects, plan);
    for (GTreeNode *kernel = g_tree_node_first(merged->kernels); kernel && sp_plan_knows_ops(plan);
         kernel = g_tree_node_next(kernel)) {
        const char *line = g_tree_node_key(kernel);
        if (!has_kernel(plan->goal.library, line))
            report_absent_kernel(plan, line);
    }
    sp_plan_doubt_cut(plan, SP_ESTIMATED,
                      "the build also keeps any op that shares a source file with a kept one");
}

static bool select_ops(sp_plan *plan, GError **error) {
    merged_records *merged = new_records();
    plan->settled = merged;
    plan->free_settled = (GDestroyNotify)free_records;
    const GPtrArray *models = plan->goal.models->models;
    for (unsigned i = 0; i < models->len; i++) {
        const sp_model *model = models->pdata[i];
        if (model->format == &sp_pdmodel_format)
            merged->is_whole = false;
        else if (!merge_model(merged, model, error))
            return false;
    }
    sp_plan_keep_used_ops(plan);
    if (merged->is_whole) {
        select_kernels(plan, merged);
        check_merged(plan, merged);
    } else {
        sp_plan_cut_ops(plan, NULL, NULL);
        sp_plan_doubt_cut(plan, SP_UNKNOWN, "the optimizer has yet to choose its kernels");
    }
    return true;
}

static bool write_recipe(sp_plan *plan, GError **error) {
    static const char *const artifacts[] = {
        SP_BUILD_FOLDER "/paddle-out/lite/api/libpaddle_light_api_shared.so", NULL};
    plan->recipe.artifacts = artifacts;
    const merged_records *merged = plan->settled;
    const char *cpu;
    const platform *build =
        sp_goal_cpu(&plan->goal, &cpu, error) ? choose_platform(merged, cpu, error) : NULL;
    if (!build)
        return false;
    if (merged->is_whole) {
        write_records(plan, merged);
        write_build_script(plan, merged, build);
    } else {
        plan_to_run_opt(plan, build);
    }
    return true;
}

static const sp_target target = {
    .name = "paddle-lite",
    .formats =
        (const sp_model_format *const[]){&sp_pdmodel_format, &sp_nb_format, &sp_paddle_records_format, NULL},
    .options = (const sp_option *const[]){&sp_option_cpu, NULL},
    .select = select_ops,
    .write_recipe = write_recipe,
    .judge_use = judge_use,
};

const sp_framework sp_paddle_framework = {
    .name = "paddle",
    .formats =
        (const sp_model_format *const[]){&sp_pdmodel_format, &sp_nb_format, &sp_paddle_records_format, NULL},
    .target = &target,
};
