// ONNX's own format, and what the formats that borrow its ops and element codes share with it.
#pragma once
#include "reducer/plan/models/builder.h"

extern const sp_model_format sp_onnx_format;

#define SP_ONNX_DOMAIN "ai.onnx" // The default one, which an op's name leaves out.

// Tags of a model, for kinds of value that a build can leave out.
#define SP_ONNX_TAG_SPARSE "sparse"
#define SP_ONNX_TAG_OPTIONAL "optional"
#define SP_ONNX_TAG_NARROW "narrow weights" // In bfloat16, or one of the later types of 8 bits or fewer.

// As sp_builder_add_use, but it knows the default domain by its name too, and each op's data input.
sp_use *sp_onnx_add_use(sp_builder *builder, const char *domain, const char *name, int opset);

// The set of the one type that has this element code, or SP_TYPES_UNKNOWN.
sp_type_set sp_onnx_types_of_code(uint64_t code);

// The ops of the default domain. The caller frees the list.
char **sp_onnx_op_names(void);
