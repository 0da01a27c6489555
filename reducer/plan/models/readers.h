// The readers behind sp_model_parse. `detect` looks at the content alone, and `read` fills the builder.
// Text formats get the file as UTF-8 text that ends with a NUL.
#pragma once
#include "reducer/plan/models/builder.h"

bool sp_onnx_detect(const uint8_t *data, size_t size);
void sp_onnx_read(sp_builder *builder);

bool sp_ort_detect(const uint8_t *data, size_t size);
void sp_ort_read(sp_builder *builder);

bool sp_ptl_detect(const uint8_t *data, size_t size);
void sp_ptl_read(sp_builder *builder);

bool sp_paddle_detect(const uint8_t *data, size_t size);
void sp_paddle_read(sp_builder *builder);

bool sp_ncnn_detect(const uint8_t *data, size_t size);
void sp_ncnn_read(sp_builder *builder);

bool sp_ort_config_detect(const uint8_t *data, size_t size);
void sp_ort_config_read(sp_builder *builder);

bool sp_op_list_detect(const uint8_t *data, size_t size);
void sp_op_list_read(sp_builder *builder);

// Paddle-Lite's records are four files, given here in the order of sp_paddle_records.
enum { SP_PADDLE_LITE_FILES = 4 };
extern const char *const sp_paddle_lite_file_names[SP_PADDLE_LITE_FILES];
sp_model *sp_paddle_lite_parse(const char *path, const char *const texts[SP_PADDLE_LITE_FILES],
                               GError **error);
