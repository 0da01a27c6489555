// The zip writer of `trim`, with a wheel's RECORD. The copy has the same files, and the new bytes in one.
// Seeds: /e2e/packages/.*: .*([Zz]ip archive|Android|Java)
#include "analyzer/inputs/repack.h"
#include "analyzer/inputs/zip_directory.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static GArray *directory_of(GBytes *zip) {
    return sp_zip_directory(g_bytes_get_data(zip, NULL), g_bytes_get_size(zip), NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GBytes) zip = g_bytes_new(data, size), library = g_bytes_new_static("small", 5);
    g_autoptr(GArray) before = sp_repack_check(zip, NULL) ? directory_of(zip) : NULL;
    if (!before || before->len == 0)
        return 0;
    const char *path = g_array_index(before, sp_zip_entry, size % before->len).name;
    g_autoptr(GHashTable) replacements = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(replacements, (char *)path, library);
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) copy = sp_repack(zip, replacements, &error);
    REQUIRE(!copy != !error);
    if (!copy)
        return 0;
    g_autoptr(GArray) after = directory_of(copy);
    REQUIRE(after && after->len == before->len);
    for (guint i = 0; i < after->len; i++) {
        const sp_zip_entry *old = &g_array_index(before, sp_zip_entry, i),
                           *new = &g_array_index(after, sp_zip_entry, i);
        REQUIRE(g_str_equal(old->name, new->name));
        if (!strstr(old->name, "RECORD"))
            REQUIRE(new->size == (g_str_equal(old->name, path) ? g_bytes_get_size(library) : old->size));
    }
    return 0;
}
