// Unwind data. The input serves as the code and as every table at once, in both styles.
// Seeds: \.unwind:
#include "analyzer/image/unwind/arm_exidx.h"
#include "analyzer/image/unwind/eh_frame.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(sp_facts) facts = sp_facts_new();
    g_autoptr(sp_ledger) ledger = sp_ledger_new(facts, 2 * size);
    sp_request request = {.needs = SP_NEED_ITEMS};
    sp_input input = {.data = data, .size = size, .request = &request, .facts = facts, .ledger = ledger};
    bool thumb = size % 2;
    g_autoptr(sp_image) image =
        sp_image_new(&input, (sp_machine){.pointer_size = thumb ? 4 : 8, .thumb = thumb});
    sp_id section = sp_facts_add_section(facts, (sp_section){.name = "all"});
    sp_image_add_region(image,
                        (sp_region){.size = size, .data = data, .section = section, .measures = SP_IN_ALL});
    sp_unwind_table table = {
        .bytes = sp_cursor_new(data, size), .offset = size, .section = section, .measures = SP_IN_ALL};
    sp_deferred deferred = sp_deferred_new(2 * size);
    sp_unwind unwind = {.image = image,
                        .deferred = &deferred,
                        .pointer_size = thumb ? 4 : 8,
                        .thumb = thumb,
                        .entries = table,
                        .index = table,
                        .exceptions = table};

    sp_eh_frame_read(&unwind);
    sp_arm_exidx_read(&unwind);
    sp_image_cut(image, NULL);
    sp_deferred_apply(&deferred, &input, image);
    sp_deferred_clear(&deferred);
    REQUIRE(sp_eh_frame_size(table.bytes) <= size);
    REQUIRE(sp_facts_total(facts).file + sp_ledger_unclaimed(ledger) == 2 * size);
    return 0;
}
