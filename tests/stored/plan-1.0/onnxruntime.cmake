# An initial cache for ONNX Runtime, written by `sizeprof reduce`. build.sh passes it to `cmake -C`, after
# running reduce_op_kernels.py, without which the reduced sources do not exist.
set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "")
set(onnxruntime_BUILD_SHARED_LIB ON CACHE BOOL "")
set(onnxruntime_BUILD_UNIT_TESTS OFF CACHE BOOL "")
set(onnxruntime_REDUCED_OPS_BUILD ON CACHE BOOL "" FORCE)
set(onnxruntime_MINIMAL_BUILD OFF CACHE BOOL "" FORCE)
set(onnxruntime_EXTENDED_MINIMAL_BUILD OFF CACHE BOOL "" FORCE)
set(onnxruntime_DISABLE_ML_OPS ON CACHE BOOL "" FORCE)
set(onnxruntime_DISABLE_CONTRIB_OPS OFF CACHE BOOL "" FORCE)
set(onnxruntime_DISABLE_FLOAT8_TYPES OFF CACHE BOOL "" FORCE)
set(onnxruntime_DISABLE_SPARSE_TENSORS OFF CACHE BOOL "" FORCE)
set(onnxruntime_DISABLE_OPTIONAL_TYPE OFF CACHE BOOL "" FORCE)
