// The parts of onnx.proto that a runtime reads: field numbers, and readers for its small messages.
#pragma once
#include "core/tensor.h"

// clang-format off
enum { RT_MODEL_GRAPH = 7, RT_MODEL_OPSETS = 8, RT_MODEL_FUNCTIONS = 25 };
enum { RT_OPSET_DOMAIN = 1, RT_OPSET_VERSION = 2 };
enum { RT_GRAPH_NODES = 1, RT_GRAPH_INITIALIZERS = 5, RT_GRAPH_INPUTS = 11, RT_GRAPH_OUTPUTS = 12,
       RT_GRAPH_SPARSE_INITIALIZERS = 15 };
enum { RT_NODE_INPUTS = 1, RT_NODE_OUTPUTS = 2, RT_NODE_NAME = 3, RT_NODE_OP = 4, RT_NODE_ATTRIBUTES = 5,
       RT_NODE_DOMAIN = 7, RT_NODE_OVERLOAD = 8 };
enum { RT_ATTRIBUTE_NAME = 1, RT_ATTRIBUTE_FLOAT = 2, RT_ATTRIBUTE_INT = 3, RT_ATTRIBUTE_STRING = 4,
       RT_ATTRIBUTE_TENSOR = 5, RT_ATTRIBUTE_GRAPH = 6, RT_ATTRIBUTE_FLOATS = 7, RT_ATTRIBUTE_INTS = 8,
       RT_ATTRIBUTE_STRINGS = 9, RT_ATTRIBUTE_REFERENCE = 21 };
enum { RT_TENSOR_DIMS = 1, RT_TENSOR_TYPE = 2, RT_TENSOR_FLOATS = 4, RT_TENSOR_INT32S = 5,
       RT_TENSOR_INT64S = 7, RT_TENSOR_NAME = 8, RT_TENSOR_RAW = 9, RT_TENSOR_DOUBLES = 10,
       RT_TENSOR_UINT64S = 11, RT_TENSOR_EXTERNAL = 13, RT_TENSOR_LOCATION = 14 };
enum { RT_ENTRY_KEY = 1, RT_ENTRY_VALUE = 2 };
enum { RT_VALUE_NAME = 1, RT_VALUE_TYPE = 2 };
enum { RT_TYPE_TENSOR = 1, RT_TYPE_ELEMENT = 1, RT_TYPE_SHAPE = 2, RT_SHAPE_DIMS = 1, RT_DIM_VALUE = 1 };
enum { RT_FUNCTION_NAME = 1, RT_FUNCTION_INPUTS = 4, RT_FUNCTION_OUTPUTS = 5, RT_FUNCTION_NODES = 7,
       RT_FUNCTION_OPSETS = 9, RT_FUNCTION_DOMAIN = 10, RT_FUNCTION_DEFAULTS = 11, RT_FUNCTION_OVERLOAD = 13 };
// clang-format on

// Steps to the next field with this number, and stops for good after any failure.
bool rt_onnx_next(rt_context *context, rt_pb_cursor *message, uint32_t number, rt_pb_field *field);
size_t rt_onnx_count(rt_context *context, const rt_pb_cursor *message, uint32_t number);

// A field that occurs once; all zero if it is absent. As in protobuf, the last of several wins.
rt_pb_field rt_onnx_field(rt_context *context, const rt_pb_cursor *message, uint32_t number);
rt_pb_cursor rt_onnx_bytes(rt_context *context, const rt_pb_cursor *message, uint32_t number);
int rt_onnx_int(rt_context *context, const rt_pb_cursor *message, uint32_t number);

// Counts the values of a repeated number. Unless `values` is NULL, stores the low `size` bytes of each.
size_t rt_onnx_numbers(rt_context *context, const rt_pb_cursor *message, uint32_t number, rt_pb_wire wire,
                       void *values, size_t size);

// No size, axis or index within the limits is changed by this, and the result can be negated.
static inline int rt_saturate(int64_t value) {
    return value > INT32_MAX ? INT32_MAX : value < -INT32_MAX ? -INT32_MAX : (int)value;
}

bool rt_onnx_is_default_domain(rt_string domain);

// The version of the default domain among the opset imports in field `number`.
int rt_onnx_opset(rt_context *context, const rt_pb_cursor *message, uint32_t number, int otherwise);

// Fails unless `type` is one that libinfer has.
infer_type rt_onnx_type(rt_context *context, int type, const rt_string *subject);

// Reads a ValueInfoProto's type and shape. Both stay open where it does not declare them.
void rt_onnx_port(rt_context *context, const rt_pb_cursor *info, infer_port *port);

// Reads a TensorProto. Raw data and packed floats are borrowed; varints are decoded into the arena.
bool rt_onnx_tensor(rt_context *context, const rt_pb_cursor *proto, rt_tensor *tensor);

// Its two steps, for a tensor whose type is set.
bool rt_onnx_tensor_shape(rt_context *context, const rt_pb_cursor *proto, rt_tensor *tensor);
bool rt_onnx_tensor_data(rt_context *context, const rt_pb_cursor *proto, rt_tensor *tensor);

// Gives a tensor of known type and shape the values of a repeated number as its data.
bool rt_onnx_tensor_values(rt_context *context, const rt_pb_cursor *message, uint32_t number,
                           rt_tensor *tensor);
rt_pb_wire rt_onnx_wire(infer_type type);
