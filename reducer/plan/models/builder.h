// What the readers share: a model under construction, its limits, and the first error met. After an error
// every call is still safe, so a reader tests `sp_builder_ok` in its loops and not after each step.
#pragma once
#include "reducer/plan/models/model.h"

enum {
    SP_MODEL_MAX_USES = 1000000,
    SP_MODEL_MAX_TENSORS = 4000000,
    SP_MODEL_MAX_NAME = 65536,
    SP_MODEL_MAX_DEPTH = 64,
    // Functions that call functions, and FlatBuffer tables that share their parts, let a small file stand
    // for a huge model. So reading is metered: about a step for each field, or for 8 bytes of a name.
    SP_MODEL_MAX_STEPS = 100000000,
};

typedef struct sp_builder {
    sp_model *model;
    const uint8_t *data; // The file.
    size_t size;
    const char *const *texts; // In its place, for a format of several files: their contents.
    uint64_t steps;
    GError *error;
} sp_builder;

sp_builder sp_builder_begin(const char *path, const sp_model_format *format, const uint8_t *data,
                            size_t size);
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
bool sp_builder_check_use_count(sp_builder *builder, size_t count);
bool sp_builder_check_depth(sp_builder *builder, int depth);

// The model's copy of a name. Equal names give the same pointer.
const char *sp_builder_name(sp_builder *builder, const void *text, size_t size);

sp_use *sp_builder_add_use(sp_builder *builder, const char *domain, const char *name, int version);
sp_tensor *sp_builder_add_tensor(sp_builder *builder, sp_type_set types);
// Gives the use these tensors. It copies the lists.
void sp_builder_connect(sp_builder *builder, sp_use *use, const GPtrArray *inputs, const GPtrArray *outputs);

// These copy the tag.
void sp_builder_tag_model(sp_builder *builder, const char *tag);
void sp_builder_tag_use(sp_builder *builder, sp_use *use, const char *tag);
