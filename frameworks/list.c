#include "frameworks/list.h"

#include "frameworks/lists/op_list.h"
#include "frameworks/ncnn/param.h"
#include "frameworks/onnxruntime/formats.h"
#include "frameworks/paddle/formats.h"
#include "frameworks/pytorch/ptl.h"
#include "frameworks/pytorch/trace.h"

// Formats that have no reader, so that a user learns why.
static const sp_lookalike unread_lookalikes[] = {
    {.extension = ".tflite",
     .magic = "TFL3",
     .magic_offset = 4,
     .cause = "is a TensorFlow Lite model, which is not supported"},
    {.extension = ".pte",
     .magic = "ET12",
     .magic_offset = 4,
     .cause = "is an ExecuTorch model, which is not supported"},
    {0},
};
static const sp_model_format unread_formats = {.lookalikes = unread_lookalikes};

const sp_model_format *const sp_model_formats[] = {&sp_onnx_format,
                                                   &sp_ort_format,
                                                   &sp_ort_config_format,
                                                   &sp_ptl_format,
                                                   &sp_pytorch_trace_format,
                                                   &sp_pdmodel_format,
                                                   &sp_paddle_records_format,
                                                   &sp_ncnn_param_format,
                                                   &sp_op_list_format,
                                                   &unread_formats,
                                                   NULL};
