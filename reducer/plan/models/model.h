// What models ask of a library. Every reader, whatever its format, yields an sp_model: a list of uses, each
// an op with its version, its types and its tags. An sp_models holds several and their union, op by op.
// Everything here is read-only to callers and lives until sp_models_free.
//
// A tag is a word that a reader leaves for its framework's target, such as "int8" on a layer with quantized
// weights. Each framework names its own; those below are shown to the user.
#pragma once
#include "analyzer/profile/types.h"
#include "reducer/plan/models/format.h"

#include <glib.h>

#define SP_TAG_SUBGRAPHS "subgraphs"
#define SP_TAG_LOCAL_FUNCTIONS "local functions"
#define SP_TAG_EXTERNAL_WEIGHTS "external weights"
#define SP_TAG_DELEGATE "delegate " // And then the name of a backend that runs a part of the model.

// In a set of types, this bit says that some use's type could not be told: keep every type then.
#define SP_TYPES_UNKNOWN SP_TYPE_BIT(SP_TYPE_UNKNOWN)

// An input or output. Uses share it, so a type that a reader learns late reaches them all. A sequence or an
// optional counts as the tensors that it holds.
typedef struct {
    sp_type_set types; // One in a graph (maybe SP_TYPES_UNKNOWN); a list of ops may give several.
} sp_tensor;

// One use of an op. Subgraphs are flattened into their model, and calls of local functions are replaced
// by the functions' bodies, as a runtime does at load.
typedef struct {
    const char *op;     // As reports spell it: "Conv", "com.example:Conv", "example::add.Tensor".
    const char *domain; // "" for the default domain and for frameworks that have none.
    const char *name;   // `op` without the domain.
    int version;        // Of the op or of its set of ops; 0 where the format has none.
    size_t input_count, output_count;
    sp_tensor **inputs, **outputs; // An omitted optional one is NULL.
    bool lists_all_tensors;        // False in a list of ops, which tells of some tensors, or of none.
    int data_input;                // The input that the op computes on, or -1 if none is data.
    GSList *tags;
} sp_use;

typedef struct {
    const char *path;
    const sp_model_format *format;
    GPtrArray *uses; // Of sp_use, in the order in which they run.
    GSList *tags;
    bool needs_all_ops;        // A list may say so in place of naming them.
    sp_type_set allowed_types; // What a list says of the types that its uses leave open, or 0.

    void *extra; // What else the reader has for its framework's target.
    GDestroyNotify free_extra;

    GPtrArray *tensors;    // Storage.
    GStringChunk *strings; // Storage.
} sp_model;

// The code of the error for a file whose content shows that it is meant as a model.
enum { SP_ERROR_DAMAGED_MODEL = 2 };

// Reads one model from memory, telling by its content which of the formats it has. `formats` ends in NULL,
// and `path` only names the model in messages.
sp_model *sp_model_parse(const sp_model_format *const *formats, const char *path, const uint8_t *data,
                         size_t size, GError **error);
// The same for a format of several files, with a text for each of its `file_names`.
sp_model *sp_model_parse_files(const sp_model_format *format, const char *path, const char *const *texts,
                               GError **error);
void sp_model_free(sp_model *model); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_model, sp_model_free)

bool sp_model_has_tag(const sp_model *model, const char *tag);
bool sp_use_has_tag(const sp_use *use, const char *tag);

// The types of one input or output. 0 means that the use omits it; one that cannot tell gives
// SP_TYPES_UNKNOWN.
sp_type_set sp_use_input_types(const sp_use *use, size_t index);
sp_type_set sp_use_output_types(const sp_use *use, size_t index);
// The types that the op computes on: those of its data input, or else of its first output.
sp_type_set sp_use_types(const sp_use *use);

// ---- Several models

// All the uses of one op, across models.
typedef struct {
    const char *op, *domain, *name; // As in sp_use.
    GArray *versions;               // Of int: ascending, without 0.
    GPtrArray *uses;                // Of sp_use.
} sp_model_op;

typedef struct {
    GPtrArray *models;   // Of sp_model, in the order given; a folder's in name order.
    GPtrArray *ops;      // Of sp_model_op, sorted bytewise by `op`.
    GPtrArray *warnings; // Of strings, for the user.
} sp_models;

// Reads files and folders of models. Both lists end in NULL.
sp_models *sp_models_load(const sp_model_format *const *formats, const char *const *paths, GError **error);
void sp_models_free(sp_models *models); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_models, sp_models_free)

const sp_model_op *sp_models_find_op(const sp_models *models, const char *op); // NULL if none uses it.

// The types of sp_use_types, united over every use of the op.
sp_type_set sp_model_op_types(const sp_model_op *op);
