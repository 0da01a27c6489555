#include "core/onnx.h"
#include "core/registry.h"

rt_pb_wire rt_onnx_wire(infer_type type) {
    return type == INFER_FLOAT32 ? RT_PB_FIXED32 : type == INFER_FLOAT64 ? RT_PB_FIXED64 : RT_PB_VARINT;
}

static uint32_t values_field(infer_type type) {
    switch (type) {
    case INFER_FLOAT32:
        return RT_TENSOR_FLOATS;
    case INFER_FLOAT64:
        return RT_TENSOR_DOUBLES;
    case INFER_INT64:
        return RT_TENSOR_INT64S;
    case INFER_UINT32:
    case INFER_UINT64:
        return RT_TENSOR_UINT64S;
    default: // Also the bits of a float16.
        return RT_TENSOR_INT32S;
    }
}

static bool borrow(rt_tensor *tensor, rt_pb_cursor bytes) {
    tensor->data = (void *)bytes.at;
    return rt_pb_size(bytes) == rt_tensor_bytes(tensor);
}

bool rt_onnx_tensor_values(rt_context *context, const rt_pb_cursor *message, uint32_t number,
                           rt_tensor *tensor) {
    rt_pb_wire wire = rt_onnx_wire(tensor->type);
    if (wire != RT_PB_VARINT && tensor->count && borrow(tensor, rt_onnx_bytes(context, message, number)))
        return true;
    if (rt_onnx_numbers(context, message, number, wire, NULL, 0) != tensor->count)
        return false;
    tensor->data = rt_keep(context, tensor->count, rt_element_size(tensor));
    rt_onnx_numbers(context, message, number, wire, tensor->data, rt_element_size(tensor));
    return rt_ok(context);
}

bool rt_onnx_tensor_shape(rt_context *context, const rt_pb_cursor *proto, rt_tensor *tensor) {
    int64_t dims[INFER_MAX_RANK];
    if (rt_onnx_numbers(context, proto, RT_TENSOR_DIMS, RT_PB_VARINT, NULL, 0) > INFER_MAX_RANK)
        return rt_fail(context, RT_RANK_LIMIT);
    size_t rank = rt_onnx_numbers(context, proto, RT_TENSOR_DIMS, RT_PB_VARINT, dims, sizeof *dims);
    rt_shape shape = {0};
    for (size_t axis = 0; axis < rank; axis++)
        rt_shape_append(context, &shape, dims[axis]);
    return rt_tensor_set_shape(context, tensor, &shape);
}

bool rt_onnx_tensor_data(rt_context *context, const rt_pb_cursor *proto, rt_tensor *tensor) {
    rt_string name = rt_onnx_bytes(context, proto, RT_TENSOR_NAME);
    rt_pb_cursor raw = rt_onnx_bytes(context, proto, RT_TENSOR_RAW);
    if (rt_onnx_int(context, proto, RT_TENSOR_LOCATION)) {
        if (!rt_modules.find_external_data)
            return rt_fail_on(context, RT_NO_EXTERNAL_DATA, &name, 0);
        raw = rt_modules.find_external_data(context, proto, rt_tensor_bytes(tensor));
    }
    bool complete = rt_pb_size(raw)
                        ? borrow(tensor, raw)
                        : rt_onnx_tensor_values(context, proto, values_field(tensor->type), tensor);
    return complete ? rt_ok(context) : rt_fail_on(context, RT_BAD_DATA, &name, 0);
}

bool rt_onnx_tensor(rt_context *context, const rt_pb_cursor *proto, rt_tensor *tensor) {
    if (rt_modules.load_narrow_weights && rt_modules.load_narrow_weights(context, proto, tensor))
        return rt_ok(context);
    rt_string name = rt_onnx_bytes(context, proto, RT_TENSOR_NAME);
    tensor->type = rt_onnx_type(context, rt_onnx_int(context, proto, RT_TENSOR_TYPE), &name);
    return rt_onnx_tensor_shape(context, proto, tensor) && rt_onnx_tensor_data(context, proto, tensor);
}
