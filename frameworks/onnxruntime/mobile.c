// The build of a library for a phone. ONNX Runtime has a script for each platform, which runs build.py for
// each CPU and packs the results. build.sh writes the settings for it from what the library at hand says of
// itself.
#include "frameworks/onnxruntime/route.h"

#define NOT_RUN SP_ORT_NOT_RUN " Try the result on a device."

// What the table's row for a platform calls a CPU, or NULL.
static const char *spell_cpu(const cJSON *row, const char *cpu) {
    return cpu ? sp_data_string(cJSON_GetObjectItem(row, "cpus"), cpu) : NULL;
}

const cJSON *sp_ort_mobile_platform(const sp_plan *plan, const cJSON *table, const char *cpu) {
    if (!plan->goal.library)
        return NULL;
    const sp_binary *binary = &plan->goal.library->facts->binary;
    const char *name = binary->for_catalyst ? "catalyst" : sp_platform_names[binary->platform];
    const cJSON *row = name ? cJSON_GetObjectItem(cJSON_GetObjectItem(table, "mobile"), name) : NULL;
    return spell_cpu(row, cpu) ? row : NULL;
}

static void write_android(sp_ort_route *route, const char *conversions) {
    sp_plan *plan = route->plan;
    const char *abi = spell_cpu(route->mobile, route->cpu);
    unsigned api = plan->goal.library->facts->binary.minimum_version.major;
    sp_data_fill(sp_ort_start_build_py_script(route, "tools/ci_build/github/android/build_aar_package.py",
                                              conversions),
                 "frameworks/onnxruntime/onnxruntime-android.sh.in",
                 (const char *[]){"ABI", abi, "API", sp_plan_text(plan, "%u", MAX(api, 21)), NULL});
    route->artifacts[0] =
        sp_plan_text(plan, SP_BUILD_FOLDER "/intermediates/%s/MinSizeRel/libonnxruntime.so", abi);
    sp_plan_note(
        plan,
        "build.sh makes an .aar for %s and API level %u, with the Android SDK and NDK. For more ABIs, set "
        "ABIS=\"arm64-v8a armeabi-v7a\". " NOT_RUN,
        abi, MAX(api, 21));
}

// Those of all slices, unless --cpu picks one.
static char *list_apple_cpus(const sp_ort_route *route) {
    const sp_goal *goal = &route->plan->goal;
    if (sp_goal_has(goal, &sp_option_cpu))
        return g_strdup(spell_cpu(route->mobile, route->cpu));
    GString *cpus = g_string_new(NULL);
    for (unsigned i = 0; i < goal->input->binary_count; i++) {
        const char *cpu = spell_cpu(route->mobile, goal->input->profiles[i]->facts->binary.cpu);
        if (cpu)
            g_string_append_printf(cpus, "%s%s", cpus->len ? " " : "", cpu);
    }
    return g_string_free(cpus, false);
}

// Slices differ: no simulator on Arm is older than iOS 14.
static char *oldest_version(const sp_survey *input) {
    unsigned major = UINT_MAX, minor = 0;
    for (unsigned i = 0; i < input->binary_count; i++) {
        const sp_binary *binary = &input->profiles[i]->facts->binary;
        if (binary->minimum_version.major < major ||
            (binary->minimum_version.major == major && binary->minimum_version.minor < minor)) {
            major = binary->minimum_version.major;
            minor = binary->minimum_version.minor;
        }
    }
    return g_strdup_printf("%u.%u", major, minor);
}

static void write_apple(sp_ort_route *route, const char *conversions) {
    sp_plan *plan = route->plan;
    const sp_binary *binary = &plan->goal.library->facts->binary;
    const char *simulator = sp_data_string(route->mobile, "simulator");
    const char *sysroot =
        binary->for_simulator && simulator ? simulator : sp_data_string(route->mobile, "device");
    bool adds_simulator = simulator && sysroot != simulator, is_dynamic = sp_binary_is_linked(binary);
    g_autofree char *cpus = list_apple_cpus(route), *version = oldest_version(plan->goal.input);
    sp_data_fill(sp_ort_start_build_py_script(route, "tools/ci_build/github/apple/build_apple_framework.py",
                                              conversions),
                 "frameworks/onnxruntime/onnxruntime-apple.sh.in",
                 (const char *[]){"PLATFORM", sp_data_string(route->mobile, "flags"), "VERSION", version,
                                  "SYSROOT", sysroot, "CPUS", cpus, "SIMULATOR",
                                  adds_simulator ? simulator : "", "DYNAMIC",
                                  is_dynamic ? " --build_dynamic_framework" : "", NULL});
    route->artifacts[0] = sp_plan_text(
        plan, SP_BUILD_FOLDER "/intermediates/frameworks/%s/onnxruntime.framework/onnxruntime", sysroot);
    sp_plan_note(plan,
                 "build.sh makes a %s .xcframework for %s (%s) from version %s on, with Xcode.%s " NOT_RUN,
                 is_dynamic ? "dynamic" : "static", sysroot, cpus, version,
                 adds_simulator ? " For the simulator too, set SIMULATOR_ARCHS=\"arm64 x86_64\"." : "");
}

void sp_ort_write_mobile_script(sp_ort_route *route, const char *conversions) {
    if (route->plan->goal.library->facts->binary.platform == SP_PLATFORM_ANDROID)
        write_android(route, conversions);
    else
        write_apple(route, conversions);
}
