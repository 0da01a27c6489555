// Fuzzes what is read from one section of a stripped file. The input is all of that section.
#pragma once
#include "analyzer/image/image.h"
#include "tests/fuzz/fuzz.h"

static inline int fuzz_region(const char *name, sp_machine machine, const uint8_t *data, size_t size) {
    g_autoptr(sp_facts) facts = sp_facts_new();
    facts->binary.stripped = true;
    g_autoptr(sp_ledger) ledger = sp_ledger_new(facts, size);
    sp_request request = {.needs = SP_NEED_ITEMS};
    sp_input input = {.data = data, .size = size, .request = &request, .facts = facts, .ledger = ledger};
    g_autoptr(sp_image) image = sp_image_new(&input, machine);
    sp_image_add_region(image, (sp_region){.address = 0x1000,
                                           .size = size,
                                           .data = data,
                                           .section = sp_facts_add_section(facts, (sp_section){.name = name}),
                                           .object = SP_NONE,
                                           .kind = SP_KIND_CONSTANTS,
                                           .measures = SP_IN_ALL});
    sp_image_cut(image, NULL);
    sp_facts_seal(facts);
    REQUIRE(sp_facts_total(facts).file == (int64_t)size);
    return 0;
}
