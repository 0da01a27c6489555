// All of `trim`: finds a library's kernels, empties the rows of most, and takes out what only those reached.
// TFLite's rules are tried too, since they alone read the arguments of calls.
// Seeds: (/e2e/(attribution|reduce|trim)/.*|/toy-\w+): (ELF .*(shared object|pie executable)|WebAssembly)
#include "analyzer/inputs/inputs.h"
#include "analyzer/profile/attribution/attribute.h"
#include "frameworks/list.h"
#include "reducer/plan/target.h"
#include "reducer/trim/trim.h"
#include "tests/fuzz/fuzz.h"

static void trim(GBytes *bytes, const char *rules, const sp_models *models) {
    sp_request request = {.dimensions = SP_PLAN_DIMENSIONS, .needs = SP_TRIM_NEEDS, .rules = rules};
    g_autoptr(sp_parts) parts = sp_read_input(bytes, NULL, &request, NULL);
    if (!parts || parts->len != 1 || !sp_parts_at(parts, 0)->facts)
        return;
    sp_profile *library =
        sp_attribute(g_steal_pointer(&sp_parts_at(parts, 0)->facts), "input", &request, NULL);
    g_autoptr(sp_survey) survey = library ? sp_survey_new("input", &library, 1, 1) : NULL;
    if (!survey || !sp_trim_check(library, NULL))
        return;
    sp_goal goal = {.input = survey,
                    .library = library,
                    .models = models,
                    .settings = &(sp_setting){0},
                    .keeps_every_export = true};
    const sp_target *target = sp_target_choose(NULL, &goal, NULL);
    g_autoptr(sp_plan) plan = sp_plan_new(&goal, target ? target : &sp_target_none, NULL);
    if (!plan)
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(sp_trimmed) trimmed = sp_trim(plan, bytes, &(sp_trim_options){0}, &error);
    REQUIRE(!trimmed != !error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static sp_models *models;
    if (!models)
        models =
            sp_models_load(sp_list_formats(), (const char *[]){TESTS_DIR "/fuzz/kernels.txt", NULL}, NULL);
    REQUIRE(models);
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    trim(bytes, NULL, models);
    trim(bytes, "tflite", models);
    return 0;
}
