// A backend of 64 KiB that registers itself.
namespace executorch::runtime {
int register_backend(const char *id, int (*run)(int));
}

namespace executorch::backends::xnnpack {
int run(int index) {
    static const char table[65536] = {1};
    return table[index];
}
static int done = runtime::register_backend("XnnpackBackend", run);
} // namespace executorch::backends::xnnpack
