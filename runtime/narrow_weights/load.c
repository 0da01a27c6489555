// Weights of the narrow types. Their data is checked and borrowed as that of plain bytes, or of 16-bit words.
#include "core/onnx.h"
#include "core/registry.h"
#include "kernels/narrow.h"

bool rt_narrow_load(rt_context *context, const rt_pb_cursor *proto, rt_tensor *tensor) {
#define WIDTH(T, code, width) [code] = width,
    static const uint8_t widths[] = {RT_NARROW_TYPES(WIDTH)};
    size_t code = (size_t)rt_onnx_int(context, proto, RT_TENSOR_TYPE);
    unsigned width = code < sizeof widths ? widths[code] : 0;
    if (!width)
        return false;
    tensor->type = width == 16 ? INFER_UINT16 : INFER_UINT8;
    rt_onnx_tensor_shape(context, proto, tensor);
    rt_tensor stored = *tensor;
    if (width < 8)
        stored.count = (size_t)(((uint64_t)tensor->count * width + 7) / 8);
    rt_onnx_tensor_data(context, proto, &stored);
    tensor->data = stored.data;
    tensor->type = (infer_type)code;
    return true;
}
