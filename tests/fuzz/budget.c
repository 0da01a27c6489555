// Budgets: parsed, then checked against a small profile and rendered in each format that `check` is for.
// Seeds: budget[^/]*\.json:|/findings/budget/
#include "analyzer/facts/builder.h"
#include "analyzer/profile/attribution/attribute.h"
#include "reports/answers/check.h"
#include "reports/output/renderers.h"
#include "support/file.h"
#include "tests/fuzz/fuzz.h"

static sp_survey *small_survey(uint64_t scale) {
    static const char *const names[] = {"rt_kernels", "rt_kernel_Conv_float32", "rt_kernel_Add_int8",
                                        "<\xff>"};
    sp_facts *facts = sp_facts_new();
    sp_id section = sp_facts_add_section(facts, (sp_section){.name = ".data", .arch = "x86-64"});
    for (sp_id id = 0; id < G_N_ELEMENTS(names); id++) {
        uint64_t size = scale * (id + 1);
        sp_facts_add_item(facts, (sp_item){.name = names[id],
                                           .address = 4096 * (id + 1),
                                           .size = size,
                                           .section = section,
                                           .object = SP_NONE,
                                           .source = SP_NONE});
        sp_facts_add_piece(facts, (sp_piece){.bytes = size,
                                             .item = id,
                                             .section = section,
                                             .origin = SP_NONE,
                                             .kind = SP_KIND_DATA,
                                             .measures = SP_IN_ALL});
        if (id > 0)
            sp_facts_add_edge(facts, (sp_edge){.from = 0, .to = id, .offset = 8 * (id - 1)});
    }
    sp_facts_add_root(facts, (sp_root){names[0], 0, SP_ROOT_EXPORT});
    sp_facts_seal(facts);
    sp_profile *profile = sp_attribute(facts, "lib.so", &(sp_request){.dimensions = SP_ALL_DIMENSIONS}, NULL);
    return sp_survey_new(profile->path, &profile, 1, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static sp_survey *old, *new;
    static FILE *sink;
    if (!sink) {
        old = small_survey(100);
        new = small_survey(200);
        sink = fopen("/dev/null", "we");
        REQUIRE(old && new &&sink);
    }
    g_autoptr(GError) error = NULL;
    g_autofree char *text = sp_text_decode(data, size, &error);
    g_autoptr(sp_budget) budget = text ? sp_budget_parse(text, &error) : NULL;
    g_auto(sp_check_outcome) outcome = {0};
    g_autoptr(sp_table) table =
        budget ? sp_check(new, size % 4 ? old : NULL, budget, size % 3, &outcome) : NULL;
    REQUIRE(!table != !error);
    for (const sp_renderer *renderer = sp_renderers; table && renderer->name; renderer++)
        if (!renderer->dimensions)
            renderer->render(table, &(sp_output){sink, size % 120, true, true});
    return 0;
}
