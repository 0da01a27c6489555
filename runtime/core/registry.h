// What a build keeps. The tables here and in simd/simd.h are generated from the build's options, and are
// all that differs between builds: the linker drops whatever they do not reach.
#pragma once
#include "core/tensor.h"

typedef struct rt_scope rt_scope;
struct rt_parameters;
struct rt_matrices;

// A signature has a letter for each input or output, in lower case if it is optional. A letter
// before * stands for any number of them.
//
//     T  the kernel's type, which the first T selects     N  any of the API's; of an output, set by `prepare`
//     B  bool      F  float32     L  int64     W  int32     U  uint8
//     I  int32 or int64           Q  int8 or uint8          0 to 9  the type of that input
//
// The text is inline, because the linker cannot drop single string literals.
typedef struct {
    char name[26], inputs[11], outputs[7];
    void (*run)(rt_node *node);                      // NULL if `prepare` did it all.
    void (*prepare)(rt_node *node, rt_scope *scope); // At load; optional.
} rt_op;

// One op for one element type.
typedef struct {
    const rt_op *op;
    infer_type type; // INFER_UNDEFINED if it serves all.
    union {          // The typed code that the op's `run` calls: see kernels/kernel.h.
        void (*map)(size_t n, void *y, const void *a, const void *b, const struct rt_parameters *parameters);
        void (*gemm)(const rt_node *node, const struct rt_matrices *matrices);
        const struct rt_codec *codec;
        const struct rt_conv_loops *conv;
        const struct rt_algebra *algebra;
    };
    void (*adapt)(rt_node *node); // If set, this is called in place of the op's `run`.
} rt_kernel;

// A pointer in data costs a relocation of up to 24 bytes, and a page that the loader must copy. So a kernel
// is stored as a function that fills in a zeroed rt_kernel, and the table holds each one's distance from the
// table's start. The rows are in the order of their ops' names, and a kernel may be listed twice.
typedef void rt_kernel_maker(rt_kernel *kernel);
#ifdef __wasm__ // Whose functions have numbers and no addresses.
typedef rt_kernel_maker *rt_kernel_row;
#else
typedef int32_t rt_kernel_row;
#endif
extern const rt_kernel_row rt_kernels[];
extern const size_t rt_kernels_count;

// Each is NULL in a build without its module.
typedef struct {
    // Loads the model-local function that a node calls, in the node's place. False if it calls none.
    bool (*inline_function)(rt_scope *scope, const rt_node *call);
    rt_pb_cursor (*find_external_data)(rt_context *context, const rt_pb_cursor *tensor, size_t size);
    // False if the tensor has none of the types in kernels/narrow.h.
    bool (*load_narrow_weights)(rt_context *context, const rt_pb_cursor *proto, rt_tensor *tensor);
    void (*describe_failure)(const rt_failure *failure, infer_error *error);
} rt_module_table;

extern const rt_module_table rt_modules;

// The instruction sets of simd/simd.h have the slots from 1 on, the best last. A slot that is not used is
// NULL.
enum { RT_SIMD_SLOTS = 3 };
typedef bool rt_simd_test(void);
extern rt_simd_test *const rt_simd_runs_here[RT_SIMD_SLOTS];

bool rt_function_inline(rt_scope *scope, const rt_node *call);
rt_pb_cursor rt_external_find(rt_context *context, const rt_pb_cursor *tensor, size_t size);
bool rt_narrow_load(rt_context *context, const rt_pb_cursor *proto, rt_tensor *tensor);
void rt_text_describe(const rt_failure *failure, infer_error *error);
