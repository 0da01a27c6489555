// Element type inference for ONNX ops. Shapes are never needed for it: an output's type is that of an
// input, a fixed one, or one that an attribute names. An op that has no rule gives unknown outputs.
#pragma once
#include "reducer/plan/models/builder.h"

// Gives a type to each output that has none yet. `attributes` maps the name of each of the node's attributes
// to its rt_pb_cursor.
void sp_onnx_infer_outputs(sp_builder *builder, const sp_use *use, GHashTable *attributes);
