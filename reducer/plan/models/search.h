// Finds the models that a path stands for: one file, or all in a folder and below it.
#pragma once
#include "reducer/plan/models/model.h"

// Adds to the `models` and `warnings` of `found`.
bool sp_models_search(const sp_model_format *const *formats, const char *path, sp_models *found,
                      GError **error);
