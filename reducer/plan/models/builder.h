// What the readers share: a model under construction, its limits, and the first error met. After an error
// every call is still safe, so a reader tests `sp_builder_ok` in its loops and not after each step.
#pragma once
#include "reducer/plan/models/model.h"
#include "runtime/protobuf/cursor.h"

enum {
    SP_MODEL_MAX_NODES = 1000000,
    SP_MODEL_MAX_VALUES = 4000000,
    SP_MODEL_MAX_NAME = 65536,
    SP_MODEL_MAX_DEPTH = 64,
    // Functions that call functions, and FlatBuffer tables that share their parts, let a small file stand
    // for a huge model. So reading is metered: about a step for each field, or for 8 bytes of a name.
    SP_MODEL_MAX_STEPS = 100000000,
};

typedef struct {
    sp_model *model;
    const uint8_t *data; // The file.
    size_t size;
    uint64_t steps;
    GError *error;
} sp_builder;

sp_builder sp_builder_begin(const char *path, sp_model_format format, const uint8_t *data, size_t size);
// Returns the model, or frees it and reports the error.
sp_model *sp_builder_finish(sp_builder *builder, GError **error);

static inline bool sp_builder_ok(const sp_builder *builder) {
    return !builder->error;
}

// Records "PATH: message", unless an error came before.
void sp_builder_fail(sp_builder *builder, const char *format, ...) G_GNUC_PRINTF(2, 3);
void sp_builder_fail_at(sp_builder *builder, size_t offset); // Damage in a binary file.

// These return whether reading may go on.
bool sp_builder_spend(sp_builder *builder, uint64_t steps);
bool sp_builder_check_node_count(sp_builder *builder, size_t count);
bool sp_builder_check_depth(sp_builder *builder, int depth);

// The model's copy of a name. Equal names give the same pointer.
const char *sp_builder_name(sp_builder *builder, const void *text, size_t size);

sp_node *sp_builder_add_node(sp_builder *builder, const char *domain, const char *name, int opset);
sp_value *sp_builder_add_value(sp_builder *builder, sp_type_set types);
// Gives the node these values, which it copies, and links them to it.
void sp_builder_connect(sp_builder *builder, sp_node *node, const GPtrArray *inputs,
                        const GPtrArray *outputs);

// Multiplies a constant's element count by one more dimension; a count that overflows is unknown.
void sp_value_add_dimension(sp_value *value, uint64_t dimension);

// The set of the one type with this ONNX element code.
sp_type_set sp_types_from_onnx(uint64_t code);

// Protobuf, metered, with damage recorded as the builder's error.
bool sp_builder_pb_next(sp_builder *builder, rt_pb_cursor *message, rt_pb_field *field);
// Reads on to the next string or message with this number.
bool sp_builder_pb_each(sp_builder *builder, rt_pb_cursor *message, uint32_t number, rt_pb_cursor *bytes);
// A field that does not repeat. An absent one is empty, or 0.
rt_pb_cursor sp_builder_pb_bytes(sp_builder *builder, rt_pb_cursor message, uint32_t number);
uint64_t sp_builder_pb_number(sp_builder *builder, rt_pb_cursor message, uint32_t number);
const char *sp_builder_pb_name(sp_builder *builder, rt_pb_cursor message, uint32_t number);

static inline const char *sp_builder_pb_text(sp_builder *builder, rt_pb_cursor bytes) {
    return sp_builder_name(builder, bytes.at, rt_pb_size(bytes));
}
