// The narrow types: bfloat16, and those of 8, 4 or 2 bits. Only weights have them. They stay packed where
// they lie, and only Cast, CastLike and DequantizeLinear read them, so the API has no names for them.
#pragma once
#include "infer.h"

#define INFER_BFLOAT16 ((infer_type)16)
#define INFER_FLOAT8E4M3FN ((infer_type)17)
#define INFER_FLOAT8E4M3FNUZ ((infer_type)18)
#define INFER_FLOAT8E5M2 ((infer_type)19)
#define INFER_FLOAT8E5M2FNUZ ((infer_type)20)
#define INFER_UINT4 ((infer_type)21)
#define INFER_INT4 ((infer_type)22)
#define INFER_FLOAT4E2M1 ((infer_type)23)
#define INFER_UINT2 ((infer_type)25)
#define INFER_INT2 ((infer_type)26)

// clang-format off
//    type               code                  bits
#define RT_NARROW_TYPES(X) \
    X(rt_bfloat16,       INFER_BFLOAT16,       16) \
    X(rt_float8e4m3fn,   INFER_FLOAT8E4M3FN,   8) \
    X(rt_float8e4m3fnuz, INFER_FLOAT8E4M3FNUZ, 8) \
    X(rt_float8e5m2,     INFER_FLOAT8E5M2,     8) \
    X(rt_float8e5m2fnuz, INFER_FLOAT8E5M2FNUZ, 8) \
    X(rt_float4e2m1,     INFER_FLOAT4E2M1,     4) \
    X(rt_uint4,          INFER_UINT4,          4) \
    X(rt_int4,           INFER_INT4,           4) \
    X(rt_uint2,          INFER_UINT2,          2) \
    X(rt_int2,           INFER_INT2,           2)
// clang-format on
