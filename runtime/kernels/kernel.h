// How an op is written. It has one driver, which reads attributes, checks shapes and knows no element
// type, and a kernel for each of its types in ops.json, which gives that driver what typed code it needs:
//
//     RT_OP(Softmax, "T", "T", run_softmax);     the signature is explained in core/registry.h
//     RT_CODEC_KERNELS(Softmax);                 rt_kernel_Softmax_float32, _float64, _float16
#pragma once
#include "kernels/arguments.h"
#include "kernels/types.h"
#include "rt_op_list.h"

#define RT_OP(Op, input_types, output_types, ...)                                                            \
    static const rt_op rt_op_##Op = {                                                                        \
        .name = #Op, .inputs = input_types, .outputs = output_types, .run = __VA_ARGS__}

// For an op that only moves bytes.
#define RT_PLAIN_KERNELS(Op) RT_EACH_KERNEL(Op, RT_PLAIN_, RT_PLAIN_, 0)

// For an op that computes in doubles: `codec` is the type's, from kernels/codec.h.
#define RT_CODEC_KERNELS(Op) RT_EACH_KERNEL(Op, RT_SHARED_, RT_SHARED_, codec, codec)

// `member` is code that ops share, named rt_<type>_<suffix>.
#define RT_SHARED_KERNELS(Op, member, suffix) RT_EACH_KERNEL(Op, RT_SHARED_, RT_SHARED_HALF_, member, suffix)

// `member` is the op's own, which DEFINE(name, T, ...) defines.
#define RT_LOOP_KERNELS(Op, member, DEFINE, ...)                                                             \
    RT_EACH_KERNEL(Op, RT_LOOP_, RT_LOOP_HALF_, member, DEFINE, __VA_ARGS__)

// In the last two, float16 borrows float32's code: this converts the inputs and the outputs around it.
void rt_run_widened(rt_node *node);

#define RT_EACH_KERNEL(Op, X, HALF, ...)                                                                     \
    RT_KERNELS_##Op(X, HALF, Op, __VA_ARGS__) _Static_assert(sizeof #Op <= sizeof rt_op_##Op.name,           \
                                                             "the name is too long")
// Member by member: for a whole struct, a compiler may keep a copy in data, with its relocations.
#define RT_KERNEL_(name, Op, code, ...)                                                                      \
    rt_kernel_maker rt_kernel_##name;                                                                        \
    void rt_kernel_##name(rt_kernel *kernel) {                                                               \
        kernel->op = &rt_op_##Op;                                                                            \
        kernel->type = code;                                                                                 \
        __VA_ARGS__;                                                                                         \
    }
#define RT_PLAIN_(name, T, code, Op, unused) RT_KERNEL_(name, Op, code, )
#define RT_SHARED_(name, T, code, Op, member, suffix)                                                        \
    RT_KERNEL_(name, Op, code, kernel->member = &T##_##suffix)
#define RT_SHARED_HALF_(name, T, code, Op, member, suffix)                                                   \
    RT_KERNEL_(name, Op, code, kernel->adapt = rt_run_widened, kernel->member = &rt_float32_##suffix)
#define RT_LOOP_(name, T, code, Op, member, DEFINE, ...)                                                     \
    DEFINE(rt_loop_##name, T, __VA_ARGS__) RT_KERNEL_(name, Op, code, kernel->member = &rt_loop_##name)
#define RT_LOOP_HALF_(name, T, code, Op, member, ...)                                                        \
    RT_KERNEL_(name, Op, code, kernel->adapt = rt_run_widened, kernel->member = &rt_loop_##Op##_float32)
