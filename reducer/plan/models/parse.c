// Tells a model's format from its content, and hands it to that format's reader.
#include "frameworks/pytorch/trace.h"
#include "reducer/plan/models/readers.h"
#include "support/file.h"

#include <string.h>

typedef struct {
    const char *name, *framework;
    bool is_text;
    bool (*detect)(const uint8_t *data, size_t size); // NULL for a format that is no single file.
    void (*read)(sp_builder *builder);
} reader;

static const reader readers[] = {
    [SP_MODEL_ORT] = {"ort", "onnxruntime", false, sp_ort_detect, sp_ort_read},
    [SP_MODEL_PTL] = {"ptl", "pytorch", false, sp_ptl_detect, sp_ptl_read},
    [SP_MODEL_ONNX] = {"onnx", "onnxruntime", false, sp_onnx_detect, sp_onnx_read},
    [SP_MODEL_PADDLE] = {"pdmodel", "paddle-lite", false, sp_paddle_detect, sp_paddle_read},
    [SP_MODEL_PADDLE_LITE] = {"paddle-lite", "paddle-lite", false, NULL, NULL},
    [SP_MODEL_NCNN] = {"ncnn", "ncnn", true, sp_ncnn_detect, sp_ncnn_read},
    [SP_MODEL_PYTORCH_TRACE] = {"pytorch-trace", "pytorch", true, sp_trace_detect, sp_trace_read},
    [SP_MODEL_ORT_CONFIG] = {"ort-config", "onnxruntime", true, sp_ort_config_detect, sp_ort_config_read},
    [SP_MODEL_OP_LIST] = {"op-list", NULL, true, sp_op_list_detect, sp_op_list_read},
};

// Files that people take for a model that sizeprof reads.
static const struct {
    size_t offset;
    const char *magic, *cause;
} mistakes[] = {
    {0, "version https://git-lfs", "is a Git LFS pointer, not the model; run git lfs pull"},
    {0, "\177ELF", "is a binary, not a model"},
    {0, "!<arch>\n", "is a static library, not a model"},
    {0, "\xdd\x85\x76", "is ncnn's binary .param.bin, which has no layer names; give the text .param"},
    {0, "\x80\x02", "is a pickle of weights, which has no op table"},
    {0, "{\"base_code\"", "is in Paddle 3's JSON format, which is not supported; export a .pdmodel"},
    {4, "TFL3", "is a TensorFlow Lite model, which is not supported"},
    {4, "ET12", "is an ExecuTorch model, which is not supported"},
};

const char *sp_model_format_name(sp_model_format format) {
    return readers[format].name;
}

const char *sp_model_format_framework(sp_model_format format) {
    return readers[format].framework;
}

static bool check_for_mistakes(const char *path, const uint8_t *data, size_t size, GError **error) {
    if (!size)
        return sp_fail(error, "%s: is empty", path);
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        size_t offset = mistakes[i].offset, length = strlen(mistakes[i].magic);
        if (size >= offset + length && memcmp(data + offset, mistakes[i].magic, length) == 0)
            return sp_fail(error, "%s: %s", path, mistakes[i].cause);
    }
    return true;
}

// The first in the order of sp_model_format.
static const reader *find_reader(bool is_text, const uint8_t *data, size_t size) {
    for (const reader *row = readers; row < readers + G_N_ELEMENTS(readers); row++)
        if (row->is_text == is_text && row->detect && row->detect(data, size))
            return row;
    return NULL;
}

sp_model *sp_model_parse(const char *path, const uint8_t *data, size_t size, GError **error) {
    if (!check_for_mistakes(path, data, size, error))
        return NULL;
    const reader *found = find_reader(false, data, size);
    g_autofree char *text = found ? NULL : sp_text_decode(data, size, error);
    if (!found && !text) {
        g_prefix_error(error, "%s: is no .onnx, .ort, .ptl or .pdmodel, and as a .param or a list of ops it ",
                       path);
        return NULL;
    }
    if (text) {
        data = (const uint8_t *)text;
        size = strlen(text);
        found = find_reader(true, data, size);
    }
    sp_builder builder = sp_builder_begin(path, (sp_model_format)(found - readers), data, size);
    found->read(&builder);
    return sp_builder_finish(&builder, error);
}
