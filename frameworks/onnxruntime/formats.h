// ONNX Runtime's own formats: its FlatBuffer, and its list of required operators.
#pragma once
#include "frameworks/onnx/onnx.h"

extern const sp_model_format sp_ort_format, sp_ort_config_format;

// Tags of a model.
#define SP_ORT_TAG_OPTIMIZED "optimized"     // The optimizer has run, so these ops are final.
#define SP_ORT_TAG_REPLAYS "replays fusions" // At load. The ops that they make are among the uses.

// How a config spells a type ("float", "int8_t", "MLFloat16"); NULL where it has no name.
const char *sp_ort_type_name(sp_type type);
