// The .npy and .pb files that the infer program reads.
// Seeds: \.(pb|npy):
#include "fuzz.h"
#include "program/tensors.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    bytes file = {0};
    bytes_append(&file, data, size);
    infer_tensor tensor;
    problem ignored;
    if (tensor_parse(&file, "tensor", &tensor, &ignored)) {
        bytes copy = tensor_encode(&tensor, "");
        bytes_clear(&copy);
        tensor_clear(&tensor);
    }
    bytes_clear(&file);
    return 0;
}
