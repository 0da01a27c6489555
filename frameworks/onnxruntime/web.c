// The build of ONNX Runtime Web, through build.py, which installs the Emscripten that the release needs.
//
// The package's JavaScript loads a module by a name that lists its features, and the build names it so:
// ort-wasm-simd-threaded.jsep.wasm. So the name of the module at hand tells which features to ask for.
#include "frameworks/onnxruntime/route.h"

#include <string.h>

// Since 1.19 the package has only this kind.
#define USUAL_NAME "ort-wasm-simd-threaded"

typedef struct {
    bool simd, relaxed_simd, threads, jspi;
} features;

static bool has_provider(const sp_ort_route *route, const char *name) {
    for (unsigned i = 0; i < route->providers->len; i++)
        if (g_str_equal(sp_data_string(route->providers->pdata[i], "name"), name))
            return true;
    return false;
}

// These providers wait for the browser, through JSPI or else through Asyncify.
static bool suspends(const sp_ort_route *route) {
    return has_provider(route, "WebGPU") || has_provider(route, "WebNN");
}

static features read_features(const sp_ort_route *route) {
    g_autofree char *file = g_path_get_basename(route->plan->goal.library->path);
    const char *name = strstr(file, "ort-wasm") ? file : USUAL_NAME;
    return (features){.simd = strstr(name, "simd"),
                      .relaxed_simd = strstr(name, "-relaxedsimd"),
                      .threads = strstr(name, "-threaded"),
                      .jspi = strstr(name, ".jspi") && suspends(route)};
}

// As in the official builds, only the API catches exceptions. JSPI needs those of WebAssembly itself.
char *sp_ort_web_flags(const sp_ort_route *route) {
    features has = read_features(route);
    GString *flags = g_string_new("--build_wasm");
    if (has.simd)
        g_string_append(flags, " --enable_wasm_simd");
    if (has.relaxed_simd)
        g_string_append(flags, " --enable_wasm_relaxed_simd");
    if (has.threads)
        g_string_append(flags, " --enable_wasm_threads");
    if (has.jspi)
        g_string_append(flags, " --enable_wasm_jspi");
    else if (!route->is_minimal)
        g_string_append(flags, " --disable_wasm_exception_catching --enable_wasm_api_exception_catching");
    return g_string_free(flags, false);
}

bool sp_ort_needs_exceptions(const sp_ort_route *route) {
    return sp_ort_is_for_web(route) && read_features(route).jspi;
}

static const char *suffix_of(const sp_ort_route *route, features has) {
    if (has_provider(route, "JSEP"))
        return ".jsep";
    if (has.jspi)
        return ".jspi";
    return suspends(route) ? ".asyncify" : "";
}

void sp_ort_write_web_script(sp_ort_route *route, const char *conversions) {
    sp_plan *plan = route->plan;
    features has = read_features(route);
    g_autofree char *flags = sp_ort_web_flags(route);
    sp_data_fill(sp_ort_start_build_py_script(route, "cmake/onnxruntime_webassembly.cmake", conversions),
                 "frameworks/onnxruntime/onnxruntime-web.sh.in", (const char *[]){"WEB_FLAGS", flags, NULL});
    const char *simd = has.relaxed_simd ? "-relaxedsimd" : "-simd";
    const char *stem =
        sp_plan_text(plan, "ort-wasm%s%s", has.simd ? simd : "", has.threads ? "-threaded" : "");
    const char *suffix = suffix_of(route, has);
    route->artifacts[0] = sp_plan_text(plan, SP_BUILD_FOLDER "/MinSizeRel/%s%s.wasm", stem, suffix);
    if (*suffix) // Older releases add it only when they make the package.
        route->artifacts[1] = sp_plan_text(plan, SP_BUILD_FOLDER "/MinSizeRel/%s.wasm", stem);
    sp_plan_note(plan,
                 "build.sh makes %s%s.wasm and the JavaScript that loads it; serve both in place of the "
                 "package's. " SP_ORT_NOT_RUN " Try the result in a browser.",
                 stem, suffix);
}
