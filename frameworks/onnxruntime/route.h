// The parts of target onnxruntime. target.c chooses the ops and weighs the two routes.
#pragma once
#include "frameworks/onnxruntime/formats.h"
#include "reducer/plan/data.h"
#include "reducer/plan/target.h"

// One way to build: with reduced ops, or as a minimal build.
typedef struct {
    sp_plan *plan;
    const cJSON *table;       // build.json
    const cJSON *effects;     // switches.json
    const char *level;        // "disable", "basic", "extended" or "all"
    const char *cpu;          // NULL for any.
    const cJSON *mobile;      // The row of the table's "mobile" for the library's platform, or NULL.
    sp_type_set tensor_types; // Of all the models' tensors.
    sp_keeps *named_ops;      // Those that the config names. The build keeps more.
    bool is_minimal;
    bool replays_fusions;
    GPtrArray *switches;        // Of rows of the table's "switches": those that nothing stands against.
    const GPtrArray *providers; // Of rows of the table's "providers": those that the build keeps.
    GHashTable *one_hot_types;  // OneHot's triples, as "int64_t,float,int64_t"; NULL to keep them all.
    const char *artifacts[3];   // For the recipe.
} sp_ort_route;

// An extended minimal build can still change a graph at load, as saved fusions and providers do.
static inline bool sp_ort_is_extended_minimal(const sp_ort_route *route) {
    return route->is_minimal && (route->replays_fusions || route->providers->len > 0);
}

// Whether reduce_op_kernels.py is told to keep the ops that a change of layout may insert.
static inline bool sp_ort_keeps_layout_ops(const sp_ort_route *route) {
    return !route->is_minimal || sp_ort_is_extended_minimal(route);
}

// Whether the build is of a WebAssembly module, as the library at hand is.
static inline bool sp_ort_is_for_web(const sp_ort_route *route) {
    const sp_profile *library = route->plan->goal.library;
    return library && library->facts->binary.format == SP_BINARY_WASM;
}

// ---- config_writer.c: required_operators.config, and the kernels that it selects

// What a use needs, by the tensors whose types ONNX Runtime tracks for its op.
sp_keep sp_ort_keep_of_use(const cJSON *table, const sp_use *use);

// Whether it tracks any.
bool sp_ort_tracks_types(const cJSON *table, const char *op);

// Appends the rules by which an op gets the types of others.
void sp_ort_add_lending_rules(GPtrArray *rules, const cJSON *table, const GPtrArray *providers);

// Gives up the types that a config cannot express, and finds OneHot's.
void sp_ort_settle_types(sp_ort_route *route);

void sp_ort_write_config(const sp_ort_route *route);

// An sp_selects that decides as reduce_op_kernels.py does. Its context is the route.
bool sp_ort_selects(const sp_keep *keep, const sp_registration *registration, const void *route);

// The same decision, as data.
void sp_ort_outline_kernels(sp_outline *outline, const cJSON *table);

// ---- build.c: onnxruntime.cmake and build.sh

void sp_ort_choose_switches(sp_ort_route *route);
void sp_ort_outline_switches(sp_outline *outline, const cJSON *table, const cJSON *effects,
                             const GPtrArray *providers);
void sp_ort_write_build(sp_ort_route *route);

// That of the plan's library, as "1.18.0", or NULL if it does not tell.
const char *sp_ort_release(const sp_plan *plan);

// What build.sh starts with. `conversions` are its commands that turn models into .ort.
void sp_ort_append_python_check(GString *out, const char *conversions);

// The route's flags for build.py, each after a space. The caller frees them.
char *sp_ort_build_py_flags(const sp_ort_route *route);

// The same build through build.py, with `config` as it stands for the config's path. The caller frees it.
char *sp_ort_build_py_line(const sp_ort_route *route, const char *config);

// Starts a build.sh that has those flags in the array `flags`. `landmark` is as for sp_recipe_use_script.
GString *sp_ort_start_build_py_script(const sp_ort_route *route, const char *landmark,
                                      const char *conversions);

#define SP_ORT_NOT_RUN                                                                                       \
    "This recipe was checked against ONNX Runtime's scripts, but no build with it has been run."

// ---- web.c: build.sh for WebAssembly

// The flags for build.py that make a module with the features of the library. The caller frees them.
char *sp_ort_web_flags(const sp_ort_route *route);

// Whether even a minimal build must have exceptions.
bool sp_ort_needs_exceptions(const sp_ort_route *route);
void sp_ort_write_web_script(sp_ort_route *route, const char *conversions);

// ---- mobile.c: build.sh for Android and for Apple's devices

// The row of the table's "mobile" for the plan's library, or NULL if it is for no such device.
const cJSON *sp_ort_mobile_platform(const sp_plan *plan, const cJSON *table, const char *cpu);
void sp_ort_write_mobile_script(sp_ort_route *route, const char *conversions);

// ---- predict.c

// Adds to the cut all that goes besides the kernels that the config does not select.
void sp_ort_predict(const sp_ort_route *route);

// The part of that which is the same for every model.
void sp_ort_cut_for_any_build(sp_plan *plan, const cJSON *effects);

// What an option removes, for sp_plan_cut_switch.
const cJSON *sp_ort_removal(const cJSON *effects, const char *option);

// ---- providers.c: execution providers besides the CPU's

// The rows of the table's "providers" that the build keeps: those that the library has, but for any of
// --drop. Warns of those that it cannot keep.
GPtrArray *sp_ort_find_providers(sp_plan *plan, const cJSON *table, GError **error);

// Cuts the providers of --drop, and the telemetry.
void sp_ort_cut_optional_modules(sp_plan *plan, const cJSON *table);
void sp_ort_outline_optional_modules(sp_outline *outline);

// The config selects only among the CPU's kernels. The second function takes back the cut of the others.
bool sp_ort_is_provider_kernel(const sp_registration *registration);
void sp_ort_keep_provider_kernels(sp_plan *plan);

// ---- needs.c

// `rules` are the optimizer's. An optimized model, such as an .ort file, is loaded as it is.
sp_model_need sp_ort_judge_use(sp_plan *plan, const cJSON *table, const GPtrArray *rules, bool is_optimized,
                               const sp_use *use);

// ---- cmake_cache.c

// The options in the text of a CMakeCache.txt that have no effect, each as a sentence.
GPtrArray *sp_ort_find_idle_options(const cJSON *table, const char *cache, GError **error);
