// PyTorch's flat SELECTED_OP_LIST: a YAML sequence of names with a namespace, such as aten::add.Tensor.
#pragma once
#include "reducer/plan/models/format.h"

extern const sp_model_format sp_pytorch_list_format;
