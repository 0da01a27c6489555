// Rules files, which are then put to work on a few names.
// Seeds: rules[^/]*\.json:
#include "analyzer/facts/builder.h"
#include "analyzer/profile/attribution/attribute.h"
#include "support/file.h"
#include "tests/fuzz/fuzz.h"

static sp_facts *sample_facts(void) {
    static const char *const names[] = {"table",
                                        "rt_kernel_Add_int8",
                                        "_ZN4ncnn18ReLU_layer_creatorEPv",
                                        NULL,
                                        "_ZN2at12_GLOBAL__N_119wrapper_CPU_max_dimEv",
                                        "_ZL14relu__registry"};
    sp_facts *facts = sp_facts_new();
    sp_facts_add_section(facts, (sp_section){.name = ".text"});
    for (sp_id id = 0; id < G_N_ELEMENTS(names); id++) {
        sp_facts_add_item(facts, (sp_item){.name = names[id],
                                           .text = names[id] ? NULL : "Add",
                                           .size = 64,
                                           .object = SP_NONE,
                                           .source = sp_facts_source(facts, "/p/io/a.c"),
                                           .flags = id ? SP_ITEM_FUNCTION : 0});
        sp_facts_add_piece(facts,
                           (sp_piece){.bytes = 64, .item = id, .origin = SP_NONE, .measures = SP_IN_ALL});
        sp_facts_add_edge(facts, (sp_edge){.from = 0, .to = id, .offset = 8 * id});
        sp_facts_add_edge(facts, (sp_edge){.from = id, .to = (id + 2) % G_N_ELEMENTS(names), .offset = 0});
    }
    sp_facts_add_root(facts, (sp_root){"table", 0, SP_ROOT_EXPORT});
    sp_facts_seal(facts);
    return facts;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autofree char *text = sp_text_decode(data, size, &error);
    g_autoptr(sp_rules) rules = sp_rules_new();
    if (!text || !sp_rules_add(rules, text, &error)) {
        REQUIRE(error);
        return 0;
    }
    sp_request request = {.dimensions = SP_ALL_DIMENSIONS};
    g_autoptr(sp_profile) profile =
        sp_attribute_with(sample_facts(), "sample", g_steal_pointer(&rules), &request, &error);
    REQUIRE(profile && sp_facts_total(profile->facts).file == profile->total.file);
    for (sp_dimension dimension = SP_DIM_OP; dimension <= SP_DIM_MODULE; dimension++)
        REQUIRE(sp_profile_label_count(profile, dimension) > 0);
    return 0;
}
