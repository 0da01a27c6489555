// Parses a link map and applies it, without checking that it matches, to a small made-up library.
// Seeds: \.map:
#include "analyzer/debug/maps/passes.h"
#include "tests/fuzz/fuzz.h"

enum { ITEMS = 32, ITEM_BYTES = 256, START = 0x1000, DEBUG_BYTES = 500 };

static sp_facts *make_library(void) {
    sp_facts *facts = sp_facts_new();
    sp_id text = sp_facts_add_section(
        facts, (sp_section){.name = ".text", .arch = "x86-64", .address = START, .size = ITEMS * ITEM_BYTES});
    sp_id debug = sp_facts_add_section(facts, (sp_section){.name = ".debug_info", .arch = "x86-64"});
    for (sp_id id = 0; id < ITEMS; id++) {
        sp_facts_add_item(
            facts, (sp_item){.name = id % 4 ? NULL : "main",
                             .address = START + (uint64_t)id * ITEM_BYTES,
                             .size = ITEM_BYTES,
                             .section = text,
                             .object = SP_NONE,
                             .source = SP_NONE,
                             .flags = id % 2 ? SP_ITEM_SIZE_INFERRED : SP_ITEM_FUNCTION | SP_ITEM_GLOBAL});
        sp_facts_add_piece(facts, (sp_piece){.bytes = ITEM_BYTES,
                                             .item = id,
                                             .section = text,
                                             .origin = SP_NONE,
                                             .kind = SP_KIND_CODE,
                                             .measures = SP_IN_ALL});
        sp_facts_add_edge(facts, (sp_edge){.from = id, .to = id * 7 % ITEMS, .offset = id * 8});
    }
    sp_facts_add_piece(facts, (sp_piece){.bytes = DEBUG_BYTES,
                                         .item = SP_NONE,
                                         .section = debug,
                                         .origin = SP_NONE,
                                         .kind = SP_KIND_DEBUG,
                                         .measures = SP_IN_FILE});
    return facts;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GError) error = NULL;
    g_autoptr(sp_map) map = sp_map_parse(data, size, &error);
    REQUIRE(map || error);
    if (!map)
        return 0;
    g_autoptr(sp_facts) facts = make_library();
    sp_map_check(map, facts, NULL);
    sp_map_apply(map, facts);
    sp_spread_objects(facts);
    sp_infer_link_reasons(facts);
    sp_facts_seal(facts);
    REQUIRE(sp_facts_total(facts).file == ITEMS * ITEM_BYTES + DEBUG_BYTES);
    return 0;
}
