// Reads the types that an ONNX file states outright. Tensor data is stepped over, never read.
#include "frameworks/onnx/proto.h"

enum { TYPE_TENSOR = 1, TYPE_SEQUENCE = 4, TYPE_MAP = 5, TYPE_SPARSE_TENSOR = 8, TYPE_OPTIONAL = 9 };
enum { TENSOR_TYPE_ELEMENT = 1, CONTAINER_ELEMENT = 1, MAP_VALUE = 2 };
enum { LOCATION_EXTERNAL = 1, FIRST_NARROW_CODE = 16 };
enum { KIND_FLOAT = 1, KIND_INT, KIND_STRING, KIND_FLOATS = 6, KIND_INTS, KIND_STRINGS };

// TensorProto.DataType.
static const char *const type_of_code[] = {
    [1] = "float32",       [2] = "uint8",           [3] = "int8",        [4] = "uint16",
    [5] = "int16",         [6] = "int32",           [7] = "int64",       [8] = "string",
    [9] = "bool",          [10] = "float16",        [11] = "float64",    [12] = "uint32",
    [13] = "uint64",       [14] = "complex64",      [15] = "complex128", [16] = "bfloat16",
    [17] = "float8e4m3fn", [18] = "float8e4m3fnuz", [19] = "float8e5m2", [20] = "float8e5m2fnuz",
    [21] = "uint4",        [22] = "int4",           [23] = "float4e2m1", [24] = "float8e8m0",
    [25] = "uint2",        [26] = "int2",
};

sp_type_set sp_onnx_types_of_code(uint64_t code) {
    if (code == 0 || code >= G_N_ELEMENTS(type_of_code))
        return SP_TYPES_UNKNOWN;
    return SP_TYPE_BIT(sp_type_intern(type_of_code[code]));
}

sp_type_set sp_onnx_read_type(sp_builder *builder, rt_pb_cursor type) {
    rt_pb_field field;
    while (sp_builder_pb_next(builder, &type, &field)) {
        if (field.number == TYPE_SPARSE_TENSOR)
            sp_builder_tag_model(builder, SP_ONNX_TAG_SPARSE);
        if (field.number == TYPE_OPTIONAL)
            sp_builder_tag_model(builder, SP_ONNX_TAG_OPTIONAL);
        if (field.number == TYPE_TENSOR || field.number == TYPE_SPARSE_TENSOR)
            return sp_onnx_types_of_code(sp_builder_pb_number(builder, field.bytes, TENSOR_TYPE_ELEMENT));
        if (field.number == TYPE_SEQUENCE || field.number == TYPE_OPTIONAL)
            type = sp_builder_pb_bytes(builder, field.bytes, CONTAINER_ELEMENT);
        else if (field.number == TYPE_MAP)
            type = sp_builder_pb_bytes(builder, field.bytes, MAP_VALUE);
    }
    return SP_TYPES_UNKNOWN;
}

sp_type_set sp_onnx_read_tensor(sp_builder *builder, rt_pb_cursor tensor) {
    sp_type_set types = SP_TYPES_UNKNOWN;
    rt_pb_field field;
    while (sp_builder_pb_next(builder, &tensor, &field)) {
        if (field.number == ONNX_TENSOR_DATA_TYPE)
            types = sp_onnx_types_of_code(field.value);
        if (field.number == ONNX_TENSOR_DATA_TYPE && field.value >= FIRST_NARROW_CODE)
            sp_builder_tag_model(builder, SP_ONNX_TAG_NARROW);
        if (field.number == ONNX_TENSOR_DATA_LOCATION && field.value == LOCATION_EXTERNAL)
            sp_builder_tag_model(builder, SP_TAG_EXTERNAL_WEIGHTS);
    }
    return types;
}

sp_type_set sp_onnx_read_attribute(sp_builder *builder, rt_pb_cursor attribute) {
    rt_pb_field field;
    while (sp_builder_pb_next(builder, &attribute, &field)) {
        if (field.number == ONNX_ATTRIBUTE_TENSOR)
            return sp_onnx_read_tensor(builder, field.bytes);
        if (field.number == ONNX_ATTRIBUTE_TYPE_PROTO)
            return sp_onnx_read_type(builder, field.bytes);
        if (field.number == ONNX_ATTRIBUTE_SPARSE_TENSOR) {
            sp_builder_tag_model(builder, SP_ONNX_TAG_SPARSE);
            return sp_onnx_read_tensor(builder,
                                       sp_builder_pb_bytes(builder, field.bytes, ONNX_SPARSE_TENSOR_VALUES));
        }
        // A writer may leave out a zero or an empty list, and then only the attribute's kind tells.
        uint64_t kind = field.number == ONNX_ATTRIBUTE_KIND ? field.value : 0;
        if (kind == KIND_FLOAT || kind == KIND_FLOATS)
            return SP_TYPE_BIT(SP_TYPE_FLOAT32);
        if (kind == KIND_INT || kind == KIND_INTS)
            return SP_TYPE_BIT(SP_TYPE_INT64);
        if (kind == KIND_STRING || kind == KIND_STRINGS)
            return SP_TYPE_BIT(SP_TYPE_STRING);
    }
    return SP_TYPES_UNKNOWN;
}
