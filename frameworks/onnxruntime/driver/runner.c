// Runs a model on ONNX Runtime's CPU provider at each optimization level, since each fuses other ops.
#include "frameworks/onnx/driver/tensor.h"
#include "frameworks/onnxruntime/driver/api.h"

#include <stdlib.h>
#include <string.h>

#define ENTRY "OrtGetApiBase"

static const ort_api *api;
static ort_allocator *allocator;

// For the calls that a model can fail at one level and pass at the next.
static bool succeeds(ort_status *status) {
    if (!status)
        return true;
    sp_send(SP_RECORD_ERROR, api->GetErrorMessage(status), NULL, 0);
    api->ReleaseStatus(status);
    return false;
}

static void check(ort_status *status) {
    if (status)
        sp_give_up(SP_RECORD_ERROR, "%s", api->GetErrorMessage(status));
}

static sp_onnx_tensor describe(const ort_shape *shape) {
    sp_onnx_tensor tensor = {0};
    check(api->GetTensorElementType(shape, &tensor.type));
    check(api->GetDimensionsCount(shape, &tensor.rank));
    if (tensor.rank > SP_ONNX_MAX_RANK)
        sp_give_up(SP_RECORD_ERROR, "a tensor has more than %d dimensions", SP_ONNX_MAX_RANK);
    check(api->GetDimensions(shape, tensor.dims, tensor.rank));
    return tensor;
}

// ---- Inputs

static sp_onnx_port describe_input(const ort_session *session, size_t index, const char *name) {
    sp_onnx_port port = {.name = name};
    ort_type *type;
    int kind;
    check(api->SessionGetInputTypeInfo(session, index, &type));
    check(api->GetOnnxTypeFromTypeInfo(type, &kind));
    if (kind == ORT_TENSOR) {
        const ort_shape *shape;
        check(api->CastTypeInfoToTensorInfo(type, &shape));
        port.tensor = describe(shape);
    } else if (kind == ORT_SEQUENCE || kind == ORT_OPTIONAL) {
        port.kind = kind == ORT_SEQUENCE ? SP_ONNX_SEQUENCE : SP_ONNX_OPTIONAL;
    } else {
        sp_give_up(SP_RECORD_ERROR, "sizeprof cannot feed input %s, a map or a sparse tensor", name);
    }
    api->ReleaseTypeInfo(type);
    return port;
}

static ort_value *new_tensor(const sp_onnx_tensor *tensor) {
    ort_value *value;
    check(api->CreateTensorAsOrtValue(allocator, tensor->dims, tensor->rank, tensor->type, &value));
    if (tensor->type == SP_ONNX_STRING) {
        const char *text = tensor->data;
        for (size_t i = 0, count = sp_onnx_element_count(tensor); i < count; i++, text += strlen(text) + 1)
            check(api->FillStringTensorElement(value, text, i));
    } else if (tensor->size > 0) {
        void *data;
        check(api->GetTensorMutableData(value, &data));
        memcpy(data, tensor->data, tensor->size);
    }
    return value;
}

static ort_value *new_value(const sp_onnx_input *input) {
    if (!input->is_sequence)
        return new_tensor(input->tensors);
    ort_value *sequence, **parts = sp_zeros(input->count, sizeof(ort_value *));
    for (size_t i = 0; i < input->count; i++)
        parts[i] = new_tensor(&input->tensors[i]);
    check(api->CreateValue(parts, input->count, ORT_SEQUENCE, &sequence));
    for (size_t i = 0; i < input->count; i++)
        api->ReleaseValue(parts[i]);
    free(parts);
    return sequence;
}

// The inputs or the outputs of a run.
typedef struct {
    char **names;
    ort_value **values;
    size_t count;
} named_values;

static named_values new_named_values(size_t room) {
    return (named_values){.names = sp_zeros(room, sizeof(char *)),
                          .values = sp_zeros(room, sizeof(ort_value *))};
}

static void clear_named_values(named_values *list) {
    for (size_t i = 0; i < list->count; i++) {
        check(api->AllocatorFree(allocator, list->names[i]));
        api->ReleaseValue(list->values[i]);
    }
    free(list->names);
    free(list->values);
}

static named_values make_inputs(const sp_job *job, const ort_session *session) {
    size_t count;
    check(api->SessionGetInputCount(session, &count));
    named_values inputs = new_named_values(count);
    for (size_t i = 0; i < count; i++) {
        char *name;
        check(api->SessionGetInputName(session, i, allocator, &name));
        sp_onnx_port port = describe_input(session, i, name);
        sp_onnx_input input = sp_onnx_input_new(job, i, count, &port);
        if (input.is_sequence || input.count > 0) {
            inputs.names[inputs.count] = name;
            inputs.values[inputs.count++] = new_value(&input);
        } else {
            check(api->AllocatorFree(allocator, name));
        }
        sp_onnx_input_clear(&input);
    }
    return inputs;
}

// ---- Outputs

static named_values name_outputs(const ort_session *session) {
    size_t count;
    check(api->SessionGetOutputCount(session, &count));
    named_values outputs = new_named_values(count);
    for (; outputs.count < count; outputs.count++)
        check(api->SessionGetOutputName(session, outputs.count, allocator, &outputs.names[outputs.count]));
    return outputs;
}

static void send_strings(const char *name, const ort_value *value, sp_onnx_tensor *tensor) {
    size_t count = sp_onnx_element_count(tensor), length;
    for (size_t i = 0; i < count; i++) {
        check(api->GetStringTensorElementLength(value, i, &length));
        tensor->size += length + 1;
    }
    char *at = tensor->data = sp_zeros(tensor->size, 1);
    for (size_t i = 0; i < count; i++, at += length + 1) {
        check(api->GetStringTensorElementLength(value, i, &length));
        check(api->GetStringTensorElement(value, length, i, at));
    }
    sp_onnx_send(name, tensor);
    free(tensor->data);
}

static void send_tensor(const char *name, ort_value *value) {
    ort_shape *shape;
    check(api->GetTensorTypeAndShape(value, &shape));
    sp_onnx_tensor tensor = describe(shape);
    api->ReleaseTensorTypeAndShapeInfo(shape);
    if (tensor.type == SP_ONNX_STRING) {
        send_strings(name, value, &tensor);
        return;
    }
    tensor.size = sp_onnx_dense_size(&tensor);
    check(api->GetTensorMutableData(value, &tensor.data));
    sp_onnx_send(name, &tensor);
}

// A sequence's parts are its elements, and a map's are its keys and its values.
static void send_value(const char *name, ort_value *value) {
    int is_present, kind = ORT_OPTIONAL;
    check(api->HasValue(value, &is_present));
    if (is_present)
        check(api->GetValueType(value, &kind));
    if (kind == ORT_TENSOR) {
        send_tensor(name, value);
        return;
    }
    size_t count = 0;
    if (is_present)
        check(api->GetValueCount(value, &count));
    char *text = sp_printf("output %s (%zu parts)", name, count);
    sp_send(SP_RECORD_BYTES, text, &is_present, sizeof is_present);
    free(text);
    for (size_t i = 0; i < count; i++) {
        ort_value *part;
        check(api->GetValue(value, (int)i, allocator, &part));
        char *part_name = sp_printf("%s[%zu]", name, i);
        send_value(part_name, part);
        free(part_name);
        api->ReleaseValue(part);
    }
}

// ---- Sessions

static void run_session(const sp_job *job, ort_session *session) {
    named_values inputs = make_inputs(job, session), outputs = name_outputs(session);
    if (succeeds(api->Run(session, NULL, inputs.names, inputs.values, inputs.count, outputs.names,
                          outputs.count, outputs.values)))
        for (size_t i = 0; i < outputs.count; i++)
            send_value(outputs.names[i], outputs.values[i]);
    clear_named_values(&inputs);
    clear_named_values(&outputs);
}

static void run_level(const sp_job *job, const ort_env *env, int level) {
    ort_options *options;
    check(api->CreateSessionOptions(&options));
    check(api->SetSessionGraphOptimizationLevel(options, level));
    // More than one, so that the thread pool is tried, and the same on every machine.
    check(api->SetIntraOpNumThreads(options, 2));
    ort_session *session;
    if (succeeds(api->CreateSession(env, job->model, options, &session))) {
        run_session(job, session);
        api->ReleaseSession(session);
    }
    api->ReleaseSessionOptions(options);
}

static const struct {
    const char *name;
    int number;
} levels[] = {{.name = "disable", .number = 0},
              {.name = "basic", .number = 1},
              {.name = "extended", .number = 2},
              {.name = "all", .number = 99}};

static size_t count_levels(const char *last) {
    size_t count = sizeof levels / sizeof *levels;
    while (*last && count > 0 && strcasecmp(levels[count - 1].name, last) != 0)
        count--;
    if (count == 0)
        sp_give_up(SP_RECORD_BAD_INPUT, "--level takes disable, basic, extended or all, not '%s'", last);
    return count;
}

static void run(const sp_job *job) {
    size_t level_count = count_levels(job->last_level);
    setenv("ORT_DISABLE_TELEMETRY", "1", true); // Newer releases would report each run to their maker.
    const ort_api_base *(*get_base)(void) = sp_job_function(job, ENTRY);
    api = get_base()->GetApi(ORT_API_VERSION);
    if (!api)
        sp_give_up(SP_RECORD_ERROR, "it is older than ONNX Runtime 1.%d", ORT_API_VERSION);
    ort_env *env;
    check(api->CreateEnv(ORT_LOG_FATAL, "sizeprof", &env));
    check(api->DisableTelemetryEvents(env));
    check(api->GetAllocatorWithDefaultOptions(&allocator));
    for (size_t i = 0; i < level_count; i++) {
        sp_send(SP_RECORD_LEVEL, levels[i].name, NULL, 0);
        run_level(job, env, levels[i].number);
    }
    api->ReleaseEnv(env);
}

const sp_runner sp_onnxruntime_runner = {.entry = ENTRY, .run = run};
