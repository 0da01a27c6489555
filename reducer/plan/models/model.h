// What models ask of a library. Every reader, whatever its format, yields an sp_model: a list of nodes,
// one for each use of an op, joined by values where the format has a graph. An sp_models holds several
// and their union, op by op. Everything here is read-only to callers and lives until sp_models_free.
#pragma once
#include "analyzer/profile/types.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// In a set of types, this bit says that some use's type could not be told: keep every type then.
#define SP_TYPES_UNKNOWN SP_TYPE_BIT(SP_TYPE_UNKNOWN)

// In the order in which a file is tried: those with a magic number first.
typedef enum {
    SP_MODEL_ORT, // ONNX Runtime's FlatBuffer: already optimized; opsets are since-versions.
    SP_MODEL_PTL, // PyTorch's lite interpreter.
    SP_MODEL_ONNX,
    SP_MODEL_PADDLE,      // A .pdmodel.
    SP_MODEL_PADDLE_LITE, // The folder of record files that Paddle-Lite's `opt` writes.
    SP_MODEL_NCNN,
    SP_MODEL_PYTORCH_TRACE,
    SP_MODEL_ORT_CONFIG, // ONNX Runtime's list of required operators.
    SP_MODEL_OP_LIST,    // Bare names: on lines, between commas, or as a YAML list.
} sp_model_format;

typedef struct sp_node sp_node;

// A tensor that flows between nodes. A sequence or an optional counts as the tensors that it holds.
typedef struct {
    sp_type_set types;       // One bit in a graph (maybe SP_TYPES_UNKNOWN); a config may list several.
    const sp_node *producer; // NULL for a graph's input or an initializer.
    GPtrArray *consumers;    // Of sp_node, once for each input that reads this value; NULL when none does.
    int rank;                // -1 unless the file states it, as it does for constants and most graph inputs.
    int64_t element_count;   // Of a constant; else -1.
    bool is_constant;        // An initializer, or the output of a Constant.
    bool is_graph_output;    // Of the main graph or a subgraph.
} sp_value;

// One use of an op. Subgraphs are flattened into their model, and calls of local functions are replaced
// by the functions' bodies, as a runtime does at load.
struct sp_node {
    const char *op;        // As reports spell it: "Conv", "com.microsoft:FusedConv", "aten::add.Tensor".
    const char *domain;    // "" for the default domain ("ai.onnx") and for frameworks that have none.
    const char *name;      // `op` without the domain.
    int opset;             // 0 where the format has none.
    bool lists_all_values; // False in a list of ops, which tells of some inputs and outputs, or of none.
    size_t input_count, output_count;
    sp_value **inputs, **outputs; // An omitted optional one is NULL.
    const char *type_json;        // What followed the name in an ONNX Runtime config, verbatim; or NULL.
    int ncnn_activation;          // Key 9 of an ncnn layer: the fused activation, on layers that fuse one.
    bool ncnn_int8;               // Key 8 is not 0: int8 weights, on layers that can have them.
};

// Paddle-Lite's four record files, as arrays of strings in file order. Line i of `kernels`
// ("conv2d,kARM,kFloat,kNCHW,def") is built from line i of `kernel_sources`.
typedef struct {
    GPtrArray *ops, *op_sources, *kernels, *kernel_sources;
} sp_paddle_records;

typedef struct {
    const char *path;
    sp_model_format format;
    GPtrArray *nodes; // Of sp_node, in the order in which they run.
    bool has_graph;   // Values link producers to consumers; without this, assume that any op feeds any other.
    bool has_subgraphs, has_local_functions, has_external_data;
    bool has_sparse_tensors, has_optional_values;
    bool has_runtime_optimizations; // An .ort whose fusions are replayed at load; their ops are nodes too.
    bool all_ops_required; // A config with no op lines and `!no_ops_specified_means_all_ops_are_required`.
    sp_type_set allowed_types; // A config's `!globally_allowed_types`, or 0.
    sp_paddle_records records; // SP_MODEL_PADDLE_LITE only.

    void *extra; // What else the reader has for its framework's target.
    GDestroyNotify free_extra;

    GPtrArray *values;     // Storage.
    GStringChunk *strings; // Storage.
} sp_model;

// All the uses of one op, across models.
typedef struct {
    const char *op, *domain, *name; // As in sp_node.
    GArray *opsets;                 // Of int: ascending, without 0.
    GPtrArray *nodes;               // Of sp_node.
    GPtrArray *models;              // Of sp_model: those that use the op.
} sp_model_op;

typedef struct {
    GPtrArray *models;   // Of sp_model, in the order given; a folder's in name order.
    GPtrArray *ops;      // Of sp_model_op, sorted bytewise by `op`.
    GPtrArray *warnings; // Of strings, for the user.
} sp_models;

// Reads files and folders of models. `paths` ends with NULL.
sp_models *sp_models_load(const char *const *paths, GError **error);
// The same for one model in memory.
sp_models *sp_models_parse(const char *path, const uint8_t *data, size_t size, GError **error);
void sp_models_free(sp_models *models); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_models, sp_models_free)

const sp_model_op *sp_models_find_op(const sp_models *models, const char *op); // NULL if none uses it.

// Reads one model from memory, telling its format by content. `path` only names it in messages.
sp_model *sp_model_parse(const char *path, const uint8_t *data, size_t size, GError **error);
void sp_model_free(sp_model *model); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_model, sp_model_free)

// "onnx", "ort", "ort-config", "ptl", "pdmodel", "paddle-lite", "ncnn" or "op-list".
const char *sp_model_format_name(sp_model_format format);
// The framework that runs the format: "onnxruntime", "pytorch", "paddle-lite" or "ncnn". NULL for a bare
// list.
const char *sp_model_format_framework(sp_model_format format);

// The types of one input or output. 0 means that the node omits it; a node without a graph, which cannot
// tell, gives SP_TYPES_UNKNOWN.
sp_type_set sp_node_input_types(const sp_node *node, size_t index);
sp_type_set sp_node_output_types(const sp_node *node, size_t index);
// The type that the op computes on: that of its first data input (for Where, the values), or of the first
// output for an op without one, such as Constant.
sp_type_set sp_node_data_types(const sp_node *node);

// The data types, united over every use of the op.
sp_type_set sp_model_op_data_types(const sp_model_op *op);

// How ONNX Runtime's configs spell a type ("float", "int8_t", "MLFloat16"); NULL where they have no name.
const char *sp_ort_type_name(sp_type type);
