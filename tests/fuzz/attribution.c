// A library from its bytes to its rows: the decoders, the value pass, and each framework's finders.
// Seeds: /e2e/(attribution|platforms|reduce|trim)/.*: (ELF|Mach-O|PE32|WebAssembly|current ar)
#include "analyzer/inputs/inputs.h"
#include "tests/fuzz/labels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const sp_request request = {.dimensions = SP_ALL_DIMENSIONS, .needs = SP_NEED_ITEMS};
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    g_autoptr(sp_parts) parts = sp_read_input(bytes, NULL, &request, NULL);
    for (unsigned i = 0; parts && i < parts->len; i++)
        label_all(g_steal_pointer(&sp_parts_at(parts, i)->facts), &request);
    return 0;
}
