// The part of ONNX Runtime's C API that the runner calls. The API is one table of functions that only ever
// grows at its end, so a function's place is the same in every release. Those that are not called are left as
// gaps, each named for the place where it starts.
#pragma once
#include <stddef.h>
#include <stdint.h>

enum { ORT_API_VERSION = 10 }; // That of release 1.10, which added HasValue.
enum { ORT_LOG_FATAL = 4 };
enum { ORT_TENSOR = 1, ORT_SEQUENCE = 2, ORT_MAP = 3, ORT_OPTIONAL = 6 }; // Kinds of value.

typedef struct ort_status ort_status; // NULL is success.
typedef struct ort_env ort_env;
typedef struct ort_options ort_options;
typedef struct ort_session ort_session;
typedef struct ort_allocator ort_allocator;
typedef struct ort_value ort_value;
typedef struct ort_type ort_type;
typedef struct ort_shape ort_shape;

typedef struct {
    void *gap_0[2];
    const char *(*GetErrorMessage)(const ort_status *);
    ort_status *(*CreateEnv)(int log_level, const char *log_name, ort_env **);
    void *gap_4[2];
    ort_status *(*DisableTelemetryEvents)(const ort_env *);
    ort_status *(*CreateSession)(const ort_env *, const char *model, const ort_options *, ort_session **);
    void *gap_8[1];
    ort_status *(*Run)(ort_session *, const void *run_options, char *const *input_names,
                       ort_value *const *inputs, size_t input_count, char *const *output_names,
                       size_t output_count, ort_value **outputs);
    ort_status *(*CreateSessionOptions)(ort_options **);
    void *gap_11[12];
    ort_status *(*SetSessionGraphOptimizationLevel)(ort_options *, int level);
    ort_status *(*SetIntraOpNumThreads)(ort_options *, int count);
    void *gap_25[5];
    ort_status *(*SessionGetInputCount)(const ort_session *, size_t *);
    ort_status *(*SessionGetOutputCount)(const ort_session *, size_t *);
    void *gap_32[1];
    ort_status *(*SessionGetInputTypeInfo)(const ort_session *, size_t index, ort_type **);
    void *gap_34[2];
    ort_status *(*SessionGetInputName)(const ort_session *, size_t index, ort_allocator *, char **);
    ort_status *(*SessionGetOutputName)(const ort_session *, size_t index, ort_allocator *, char **);
    void *gap_38[10];
    ort_status *(*CreateTensorAsOrtValue)(ort_allocator *, const int64_t *dims, size_t rank, int type,
                                          ort_value **);
    void *gap_49[2];
    ort_status *(*GetTensorMutableData)(ort_value *, void **);
    void *gap_52[3];
    ort_status *(*CastTypeInfoToTensorInfo)(const ort_type *, const ort_shape **);
    ort_status *(*GetOnnxTypeFromTypeInfo)(const ort_type *, int *kind);
    void *gap_57[3];
    ort_status *(*GetTensorElementType)(const ort_shape *, int *type);
    ort_status *(*GetDimensionsCount)(const ort_shape *, size_t *);
    ort_status *(*GetDimensions)(const ort_shape *, int64_t *dims, size_t rank);
    void *gap_63[2];
    ort_status *(*GetTensorTypeAndShape)(const ort_value *, ort_shape **);
    void *gap_66[1];
    ort_status *(*GetValueType)(const ort_value *, int *kind);
    void *gap_68[8];
    ort_status *(*AllocatorFree)(ort_allocator *, void *);
    void *gap_77[1];
    ort_status *(*GetAllocatorWithDefaultOptions)(ort_allocator **);
    void *gap_79[1];
    ort_status *(*GetValue)(const ort_value *, int index, ort_allocator *, ort_value **);
    ort_status *(*GetValueCount)(const ort_value *, size_t *);
    ort_status *(*CreateValue)(ort_value *const *parts, size_t count, int kind, ort_value **);
    void *gap_83[9];
    void (*ReleaseEnv)(ort_env *);
    void (*ReleaseStatus)(ort_status *);
    void *gap_94[1];
    void (*ReleaseSession)(ort_session *);
    void (*ReleaseValue)(ort_value *);
    void *gap_97[1];
    void (*ReleaseTypeInfo)(ort_type *);
    void (*ReleaseTensorTypeAndShapeInfo)(ort_shape *);
    void (*ReleaseSessionOptions)(ort_options *);
    void *gap_101[26];
    ort_status *(*GetStringTensorElementLength)(const ort_value *, size_t index, size_t *);
    ort_status *(*GetStringTensorElement)(const ort_value *, size_t length, size_t index, void *);
    ort_status *(*FillStringTensorElement)(ort_value *, const char *text, size_t index);
    void *gap_130[62];
    ort_status *(*HasValue)(const ort_value *, int *);
} ort_api;
_Static_assert(offsetof(ort_api, HasValue) == 192 * sizeof(void *), "a gap has the wrong length");

// What OrtGetApiBase returns.
typedef struct {
    const ort_api *(*GetApi)(uint32_t version); // NULL if the library is older.
} ort_api_base;
