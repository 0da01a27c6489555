// A library that registers kernels as ExecuTorch does: rows of {name, key, lambda}, in a table for the
// generated kernels, another for the runtime's, and one by one for custom ops. CONSTEXPR makes the tables
// data, as they are from 1.2 on; before, a static initializer fills them in. Op number N alone needs a table
// of N KiB.
#include <stdlib.h>
#include <string.h>

#ifndef CONSTEXPR
#define CONSTEXPR
#endif
#define API __attribute__((visibility("default")))

namespace executorch::runtime {
using OpFunction = int (*)(int);

struct Kernel {
    const char *name, *key = nullptr;
    OpFunction function;
    CONSTEXPR Kernel(const char *op, OpFunction run) : name(op), function(run) {}
};

struct Span {
    const Kernel *data;
    size_t size;
};

int register_kernels(Span kernels);
int register_backend(const char *id, OpFunction run);
} // namespace executorch::runtime
using namespace executorch::runtime;

#ifdef RUNTIME
static struct {
    const char *name;
    OpFunction function;
} registry[100];
static size_t count;

int executorch::runtime::register_backend(const char *id, OpFunction run) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(registry[i].name, id) == 0)
            abort();
    registry[count++] = {id, run};
    return 0;
}

int executorch::runtime::register_kernels(Span kernels) {
    for (size_t i = 0; i < kernels.size; i++)
        register_backend(kernels.data[i].name, kernels.data[i].function);
    return 0;
}

// The op's number, or -1 if there is no such op.
extern "C" API int Java_run(const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(registry[i].name, name) == 0)
            return registry[i].function(0);
    return -1;
}
#else
template <int N> static int look_up(int index) {
    static const char table[N * 1024] = {N};
    return table[index];
}
#define ROW(name, number) Kernel(name, [](int index) { return look_up<number>(index); })
#define SIX(name, number)                                                                                    \
    ROW(name "0.out", number), ROW(name "1.out", number + 1), ROW(name "2.out", number + 2),                 \
        ROW(name "3.out", number + 3), ROW(name "4.out", number + 4), ROW(name "5.out", number + 5)

static Kernel generated[] = {
    ROW("aten::add.out", 1),
#ifndef REDUCED
    ROW("aten::add.Scalar_out", 2), SIX("aten::a", 10), SIX("aten::b", 16), SIX("aten::c", 22),
#endif
    ROW("aten::mul.out", 3),
};
static int generated_done = register_kernels({generated, sizeof generated / sizeof *generated});

static Kernel prims[] = {ROW("executorch_prim::et_view.default", 4), ROW("aten::sym_numel", 5)};
static int prims_done = register_kernels({prims, 2});

static inline int register_one(const Kernel &kernel) {
    return register_kernels({&kernel, 1});
}
static int custom_done = register_one(ROW("mine::op.out", 6));

#ifndef REDUCED
static Kernel quantized[] = {ROW("quantized_decomposed::add.out", 7),
                             ROW("quantized_decomposed::mul.out", 8)};
static int quantized_done = register_kernels({quantized, 2});
#endif
#endif
