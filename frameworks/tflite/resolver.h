// What the targets for TFLite and TFLite Micro share. In both, a resolver is a function that registers ops,
// and the linker drops each kernel that no resolver names.
#pragma once
#include "frameworks/tflite/model.h"
#include "reducer/plan/target.h"

// The code of a builtin op, also of one that is newer than `codes`; or -1 for any other name.
int sp_tflite_code_of(const cJSON *codes, const char *op);

// The same for an op that a plan keeps, which a model may use as a custom op despite its name.
int sp_tflite_code_of_kept(const sp_plan *plan, const cJSON *codes, const char *op);

// Keeps the ops of the models, and cuts the others. `customs` has a key for each custom op that the framework
// comes with. Any other is the application's to register, or a delegate's to run.
void sp_tflite_select(sp_plan *plan, const cJSON *codes, const cJSON *customs);

// The names in both, for sp_target.list_ops.
GStrv sp_tflite_list_ops(const cJSON *codes, const cJSON *customs);
