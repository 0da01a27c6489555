// Zips, tars and debs, nested too. The rows of whatever is accepted add up to the lengths of its files.
// Seeds: /e2e/packages/.*: .*([Zz]ip|tar archive|compressed|Debian|Android|Java)
#include "analyzer/inputs/members.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!sp_package_recognize(data, size))
        return 0;
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) files = sp_unpack_bytes(bytes, &(sp_unpack_options){0}, &error);
    REQUIRE((files == NULL) == (error != NULL));
    if (!files)
        return 0;
    uint64_t total = 0;
    for (guint i = 0; i < files->len; i++) {
        const sp_unpacked_file *file = files->pdata[i];
        REQUIRE(!file->bytes || g_bytes_get_size(file->bytes) == file->size);
        total += file->size;
    }
    g_autoptr(sp_parts) parts = sp_read_members(files, &(sp_request){0}, NULL, NULL);
    REQUIRE(parts && (uint64_t)sp_parts_total(parts).file == total);
    return 0;
}
