// Inside a zip, a checksum would keep changed bytes from the pickle machine.
// Seeds: \.pkl:
#include "frameworks/pytorch/pickle.h"
#include "tests/fuzz/model.h"

static void run_pickle(sp_builder *builder) {
    g_autoptr(GPtrArray) storage = g_ptr_array_new_with_free_func(g_free);
    const sp_pickled *object = sp_pickle_run(builder, builder->data, builder->size, storage);
    REQUIRE((object != NULL) == sp_builder_ok(builder));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return fuzz_format(&(sp_model_format){.read = run_pickle}, data, size);
}
