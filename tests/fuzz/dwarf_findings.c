// What a DWARF worker reports. Whatever it says, the items keep their sizes.
// Seeds: \.choices:
#include "analyzer/debug/dwarf/merge.h"
#include "analyzer/facts/builder.h"
#include "tests/fuzz/fuzz.h"

enum { ITEMS = 4, ITEM_BYTES = 100 };

static sp_facts *some_functions(void) {
    sp_facts *facts = sp_facts_new();
    sp_id section = sp_facts_add_section(facts, (sp_section){.name = ".text", .arch = "x86-64"});
    for (sp_id id = 0; id < ITEMS; id++) {
        sp_facts_add_item(facts, (sp_item){.address = (uint64_t)ITEM_BYTES * id,
                                           .size = ITEM_BYTES,
                                           .section = section,
                                           .object = SP_NONE,
                                           .source = SP_NONE});
        sp_piece piece = sp_piece_of(id, section, SP_KIND_CODE, SP_IN_ALL);
        piece.bytes = ITEM_BYTES;
        sp_facts_add_piece(facts, piece);
    }
    return facts;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(sp_facts) facts = some_functions();
    g_autoptr(sp_merger) merger = sp_merger_new(facts);
    g_autoptr(GBytes) findings = g_bytes_new(data, size);
    for (sp_id unit = 0; unit < 2; unit++)
        sp_merger_add(merger, findings, NULL, unit);
    sp_merger_warn(merger);
    sp_facts_seal(facts);
    REQUIRE(sp_facts_total(facts).file == (int64_t)ITEMS * ITEM_BYTES);
    return 0;
}
