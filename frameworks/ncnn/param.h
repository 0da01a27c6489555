// ncnn's text .param.
#pragma once
#include "reducer/plan/models/format.h"

extern const sp_model_format sp_ncnn_param_format;

// To ncnn a name is any bytes, such as a layer named in GBK. This reads a .param that is not UTF-8, as a
// model of the format above.
extern const sp_model_format sp_ncnn_raw_param_format;

// Tags of a use, from its keys. They mean this only on layers that can have int8 weights or an activation.
#define SP_NCNN_TAG_INT8 "int8"
#define SP_NCNN_TAG_ACTIVATION "activation %d" // With ncnn's number for it.
