// Reads the types and sizes that an ONNX file states outright. Tensor data is stepped over, never read.
#include "frameworks/onnx/onnx_proto.h"

enum { TYPE_TENSOR = 1, TYPE_SEQUENCE = 4, TYPE_MAP = 5, TYPE_SPARSE_TENSOR = 8, TYPE_OPTIONAL = 9 };
enum { TENSOR_TYPE_ELEMENT = 1, TENSOR_TYPE_SHAPE = 2, SHAPE_DIM = 1, CONTAINER_ELEMENT = 1, MAP_VALUE = 2 };
enum { LOCATION_EXTERNAL = 1 };
enum { KIND_FLOAT = 1, KIND_INT, KIND_STRING, KIND_FLOATS = 6, KIND_INTS, KIND_STRINGS };

static const sp_value nothing_known = {.types = SP_TYPES_UNKNOWN, .rank = -1, .element_count = -1};

static sp_value describe_tensor_type(sp_builder *builder, rt_pb_cursor type) {
    sp_value value = nothing_known;
    value.types = sp_types_from_onnx(sp_builder_pb_number(builder, type, TENSOR_TYPE_ELEMENT));
    rt_pb_cursor shape, dim;
    if (sp_builder_pb_each(builder, &type, TENSOR_TYPE_SHAPE, &shape))
        for (value.rank = 0; sp_builder_pb_each(builder, &shape, SHAPE_DIM, &dim);)
            value.rank++;
    return value;
}

sp_value sp_onnx_describe_type(sp_builder *builder, rt_pb_cursor type) {
    rt_pb_field field;
    while (sp_builder_pb_next(builder, &type, &field)) {
        builder->model->has_sparse_tensors |= field.number == TYPE_SPARSE_TENSOR;
        builder->model->has_optional_values |= field.number == TYPE_OPTIONAL;
        if (field.number == TYPE_TENSOR || field.number == TYPE_SPARSE_TENSOR)
            return describe_tensor_type(builder, field.bytes);
        if (field.number == TYPE_SEQUENCE || field.number == TYPE_OPTIONAL)
            type = sp_builder_pb_bytes(builder, field.bytes, CONTAINER_ELEMENT);
        else if (field.number == TYPE_MAP)
            type = sp_builder_pb_bytes(builder, field.bytes, MAP_VALUE);
    }
    return nothing_known;
}

sp_value sp_onnx_describe_tensor(sp_builder *builder, rt_pb_cursor tensor) {
    sp_value value = {.types = SP_TYPES_UNKNOWN, .element_count = 1, .is_constant = true};
    rt_pb_field field;
    while (sp_builder_pb_next(builder, &tensor, &field)) {
        if (field.number == ONNX_TENSOR_DATA_TYPE)
            value.types = sp_types_from_onnx(field.value);
        if (field.number == ONNX_TENSOR_DATA_LOCATION && field.value == LOCATION_EXTERNAL)
            builder->model->has_external_data = true;
        uint64_t dim;
        while (field.number == ONNX_TENSOR_DIMS && sp_builder_spend(builder, 1) &&
               rt_pb_element(&tensor, &field, RT_PB_VARINT, &dim)) {
            value.rank++;
            sp_value_add_dimension(&value, dim);
        }
    }
    return value;
}

static sp_value describe_literal(sp_type type, bool is_list) {
    return (sp_value){.types = sp_types_from_onnx(type),
                      .rank = is_list,
                      .element_count = is_list ? -1 : 1,
                      .is_constant = true};
}

sp_value sp_onnx_describe_attribute(sp_builder *builder, rt_pb_cursor attribute) {
    rt_pb_field field;
    while (sp_builder_pb_next(builder, &attribute, &field)) {
        // A writer may leave out a zero or an empty list, and then only the attribute's kind tells.
        uint64_t kind = field.number == ONNX_ATTRIBUTE_KIND ? field.value : 0;
        if (field.number == ONNX_ATTRIBUTE_TENSOR)
            return sp_onnx_describe_tensor(builder, field.bytes);
        if (field.number == ONNX_ATTRIBUTE_TYPE_PROTO)
            return sp_onnx_describe_type(builder, field.bytes);
        if (field.number == ONNX_ATTRIBUTE_SPARSE_TENSOR) {
            builder->model->has_sparse_tensors = true;
            rt_pb_cursor values = sp_builder_pb_bytes(builder, field.bytes, ONNX_SPARSE_TENSOR_VALUES);
            sp_value value = nothing_known;
            value.types = sp_onnx_describe_tensor(builder, values).types;
            return value;
        }
        if (kind == KIND_FLOAT || kind == KIND_FLOATS)
            return describe_literal(SP_TYPE_FLOAT32, kind == KIND_FLOATS);
        if (kind == KIND_INT || kind == KIND_INTS)
            return describe_literal(SP_TYPE_INT64, kind == KIND_INTS);
        if (kind == KIND_STRING || kind == KIND_STRINGS)
            return describe_literal(SP_TYPE_STRING, kind == KIND_STRINGS);
    }
    return nothing_known;
}
