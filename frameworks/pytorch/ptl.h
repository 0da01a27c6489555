// The models of PyTorch's lite interpreter.
#pragma once
#include "reducer/plan/models/format.h"

extern const sp_model_format sp_ptl_format;
