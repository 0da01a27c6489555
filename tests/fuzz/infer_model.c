// libinfer's loader, and whatever a model that loads then runs.
// Seeds: \.onnx:
#include "fuzz.h"
#include "runtime/try_model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    try_model(data, size);
    return 0;
}
