// Op lists, ONNX Runtime's configs and ncnn's .param, with the code that tells all formats apart.
// Seeds: \.(config|param|yaml):|/(lists|forms)/
#include "tests/fuzz/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    return check_model(sp_model_parse(sp_list_formats(), "input", data, size, NULL));
}
