// The parts of onnx.proto that say what a model computes and on which types.
#pragma once
#include "frameworks/onnx/onnx.h"
#include "reducer/plan/models/protobuf.h"

enum { ONNX_MODEL_IR_VERSION = 1, ONNX_MODEL_GRAPH = 7, ONNX_MODEL_OPSET = 8, ONNX_MODEL_FUNCTION = 25 };
enum { ONNX_OPSET_DOMAIN = 1, ONNX_OPSET_VERSION = 2 };
enum {
    ONNX_GRAPH_NODE = 1,
    ONNX_GRAPH_INITIALIZER = 5,
    ONNX_GRAPH_INPUT = 11,
    ONNX_GRAPH_OUTPUT = 12,
    ONNX_GRAPH_VALUE_INFO = 13,
    ONNX_GRAPH_SPARSE_INITIALIZER = 15,
};
enum {
    ONNX_NODE_INPUT = 1,
    ONNX_NODE_OUTPUT = 2,
    ONNX_NODE_OP_TYPE = 4,
    ONNX_NODE_ATTRIBUTE = 5,
    ONNX_NODE_DOMAIN = 7,
    ONNX_NODE_OVERLOAD = 8,
};
enum {
    ONNX_ATTRIBUTE_NAME = 1,
    ONNX_ATTRIBUTE_INT = 3,
    ONNX_ATTRIBUTE_TENSOR = 5,
    ONNX_ATTRIBUTE_GRAPH = 6,
    ONNX_ATTRIBUTE_STRINGS = 9,
    ONNX_ATTRIBUTE_GRAPHS = 11,
    ONNX_ATTRIBUTE_TYPE_PROTO = 14,
    ONNX_ATTRIBUTE_KIND = 20,
    ONNX_ATTRIBUTE_REFERENCE = 21,
    ONNX_ATTRIBUTE_SPARSE_TENSOR = 22,
};
enum {
    ONNX_FUNCTION_NAME = 1,
    ONNX_FUNCTION_INPUT = 4,
    ONNX_FUNCTION_OUTPUT = 5,
    ONNX_FUNCTION_NODE = 7,
    ONNX_FUNCTION_OPSET = 9,
    ONNX_FUNCTION_DOMAIN = 10,
    ONNX_FUNCTION_DEFAULT_ATTRIBUTE = 11,
    ONNX_FUNCTION_OVERLOAD = 13,
};
enum { ONNX_VALUE_INFO_NAME = 1, ONNX_VALUE_INFO_TYPE = 2 };
enum { ONNX_TENSOR_DATA_TYPE = 2, ONNX_TENSOR_NAME = 8, ONNX_TENSOR_DATA_LOCATION = 14 };
enum { ONNX_SPARSE_TENSOR_VALUES = 1 };

// Each of these gives the element type that one message states, or SP_TYPES_UNKNOWN.
// They also tag the model with what they meet: external data, sparse tensors, optionals.
sp_type_set sp_onnx_read_type(sp_builder *builder, rt_pb_cursor type);
sp_type_set sp_onnx_read_tensor(sp_builder *builder, rt_pb_cursor tensor);
sp_type_set sp_onnx_read_attribute(sp_builder *builder, rt_pb_cursor attribute);

// The nodes of a graph or function, which are its fields with this number, each after those that feed it.
// Returns an array of rt_pb_cursor.
GArray *sp_onnx_sort_nodes(sp_builder *builder, rt_pb_cursor parent, uint32_t number);
