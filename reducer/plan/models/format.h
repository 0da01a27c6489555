// A format of models, as its framework describes it. A file's content tells its format, never its name.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sp_builder;

// How sure a format's `detect` is. The surer ones are asked first, so the order of formats does not matter.
typedef enum { SP_BY_MAGIC, SP_BY_KEYWORD, SP_BY_GUESS, SP_BY_DEFAULT } sp_detection;

// A file that people take for a model that sizeprof reads.
typedef struct {
    const char *extension; // By which to name it as left out of a folder. May be NULL.
    const char *magic;     // By which to refuse it. May be NULL, as `cause` then is.
    size_t magic_offset;
    const char *cause; // Follows the file's name: "is a pickle of weights".
} sp_lookalike;

typedef struct sp_model_format {
    const char *name;      // For the user.
    const char *extension; // A file in a folder that has it must be a model. May be NULL.
    bool is_text;          // Then `detect` and `read` get UTF-8 that ends in a NUL.
    bool is_list;          // It names ops, and tells neither how often they run nor all their types.
    sp_detection detection;
    bool (*detect)(const uint8_t *data, size_t size); // NULL for a format that is no single file.
    // Whether a file that `detect` took and `read` refused is a model all the same. NULL if `detect` takes
    // nothing but models.
    bool (*is_meant)(const uint8_t *data, size_t size);
    void (*read)(struct sp_builder *builder);
    const sp_lookalike *lookalikes; // Ends in an empty one. May be NULL.

    // For a model that is several text files in a folder. Both lists end in NULL.
    const char *const *file_names;
    const char *const *stands_for; // The extensions of files beside them that hold the same model.
} sp_model_format;

// Whether a list that ends in NULL has the format.
bool sp_model_formats_have(const sp_model_format *const *formats, const sp_model_format *format);

// ".a, .b or .c", for messages. The caller frees it.
char *sp_model_formats_list_extensions(const sp_model_format *const *formats);

// "*.a", "*.b", then NULL. The caller frees them with g_strfreev.
char **sp_model_formats_globs(const sp_model_format *const *formats);
