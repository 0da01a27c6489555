#pragma once
#include "reducer/plan/models/builder.h"
#include "support/json.h"

extern const sp_model_format sp_tflite_format;

// On a use of an op that has a name in place of a code.
#define SP_TFLITE_TAG_CUSTOM "custom"

// Those of TensorFlow itself, which the Flex delegate runs, are custom ops with this prefix.
#define SP_TFLITE_FLEX "Flex"

// An op that is newer than sizeprof is named by this and its code.
#define SP_TFLITE_UNKNOWN "BUILTIN_"

// The "op_codes" of a framework's rules: the name of each builtin op, by its code. The caller deletes it.
cJSON *sp_tflite_op_codes(const char *framework);
