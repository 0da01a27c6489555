// The writer of `trim`: whichever items of an ELF file go, it fails with a cause or makes a file that can be
// read again.
// Seeds: /e2e/(trim|elf|platforms)/.*: ELF .*(shared object|pie executable)
#include "reducer/trim/trim.h"
#include "analyzer/inputs/inputs.h"
#include "reducer/trim/rewrite.h"
#include "tests/fuzz/fuzz.h"

static void rewrite(GBytes *bytes, const sp_facts *facts, uint64_t page_size) {
    enum { RUN = 16 };
    g_autoptr(GError) error = NULL;
    g_autoptr(sp_draft) draft = sp_draft_new(bytes, facts, &error);
    REQUIRE(draft || error);
    if (!draft)
        return;
    g_array_unref(sp_draft_pinned(draft));
    g_autofree bool *gone = g_new0(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++)
        gone[id] =
            sp_facts_item(facts, id)->section != SP_NONE && (id / RUN + g_bytes_get_size(bytes)) % 4 != 0;
    g_autoptr(GArray) repointings = g_array_new(false, false, sizeof(sp_repointing));
    g_autoptr(GArray) patches = g_array_new(false, false, sizeof(sp_patch));
    sp_rewrite request = {
        .gone = gone, .repointings = repointings, .patches = patches, .page_size = page_size, .record = "{}"};
    uint64_t cleared;
    g_autoptr(GBytes) result = sp_draft_rewrite(draft, &request, &cleared, &error);
    REQUIRE(result || error);
    if (!result)
        return;
    g_autoptr(sp_parts) parts = sp_read_input(result, NULL, &(sp_request){0}, &error);
    REQUIRE(parts ? sp_parts_total(parts).file == (int64_t)g_bytes_get_size(result) : error != NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(sp_parts) parts = sp_read_input(bytes, NULL, &(sp_request){.needs = SP_TRIM_NEEDS}, NULL);
    const sp_facts *facts = parts && parts->len == 1 ? sp_parts_at(parts, 0)->facts : NULL;
    if (facts && facts->binary.format == SP_BINARY_ELF && sp_binary_is_linked(&facts->binary)) {
        rewrite(bytes, facts, 0);
        rewrite(bytes, facts, 4096);
    }
    return 0;
}
