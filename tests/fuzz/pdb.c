// A Windows file, and behind it its PDB.
// Seeds: \.pair:
#include "analyzer/inputs/inputs.h"
#include "analyzer/inputs/package.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char magic[] = "Microsoft C/C++ MSF";
    const uint8_t *start = size > 0 ? memmem(data, size, magic, strlen(magic)) : NULL;
    size_t length = start ? (size_t)(start - data) : 0;
    if (!start || sp_package_recognize(data, length))
        return 0;
    g_autoptr(GBytes) image = g_bytes_new(data, length);
    g_autoptr(GBytes) pdb = g_bytes_new(start, size - length);
    const sp_packed_file pdbs[] = {{.path = "app.pdb", .bytes = pdb}, {.path = NULL}};
    sp_request request = {.needs = SP_NEED_ALL, .packed_pdbs = pdbs};
    g_autoptr(GError) error = NULL;
    g_autoptr(sp_parts) parts = sp_read_input(image, NULL, &request, &error);
    REQUIRE(parts || error);
    REQUIRE(!parts || sp_parts_total(parts).file == (int64_t)length);
    return 0;
}
