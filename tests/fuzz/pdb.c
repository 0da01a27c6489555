// A Windows file and its PDB: the length of the first in four bytes, and then both. The file must call its
// PDB "a.pdb".
#include "analyzer/inputs/inputs.h"
#include "analyzer/inputs/package.h"
#include "support/cursor.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sp_cursor input = sp_cursor_new(data, size);
    uint32_t length = sp_cursor_u32(&input);
    const uint8_t *start = sp_cursor_bytes(&input, length);
    if (!start || sp_package_recognize(start, length))
        return 0;
    g_autoptr(GBytes) image = g_bytes_new(start, length);
    g_autoptr(GBytes) pdb = g_bytes_new(start + length, sp_cursor_left(&input));
    const sp_packed_file pdbs[] = {{.path = "a.pdb", .bytes = pdb}, {.path = NULL}};
    sp_request request = {.needs = SP_NEED_ITEMS | SP_NEED_INLINES, .packed_pdbs = pdbs};
    g_autoptr(GError) error = NULL;
    g_autoptr(sp_parts) parts = sp_read_input(image, NULL, &request, &error);
    REQUIRE(parts || error);
    REQUIRE(!parts || sp_parts_total(parts).file == length);
    return 0;
}
