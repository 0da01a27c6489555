// ncnn's text .param.
#pragma once
#include "reducer/plan/models/format.h"

extern const sp_model_format sp_ncnn_param_format;

// Tags of a use, from its keys. They mean this only on layers that can have int8 weights or an activation.
#define SP_NCNN_TAG_INT8 "int8"
#define SP_NCNN_TAG_ACTIVATION "activation %d" // With ncnn's number for it.
