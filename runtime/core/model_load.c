#include "core/model.h"

#include <stdlib.h>

infer_status rt_report(const rt_failure *failure, infer_error *error) {
#define STATUS(name, status, text) INFER_##status,
    static const uint8_t statuses[] = {INFER_OK, RT_FAULTS(STATUS)};
    if (error)
        error->text[0] = '\0';
    if (error && failure->fault && rt_modules.describe_failure)
        rt_modules.describe_failure(failure, error);
    return (infer_status)statuses[failure->fault];
}

static void *default_allocate(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void default_release(void *user, void *memory) {
    (void)user;
    free(memory);
}

static infer_model *model_new(const infer_options *given) {
    infer_options options = given ? *given : (infer_options){0};
    if (!options.allocate || !options.release) {
        options.allocate = default_allocate;
        options.release = default_release;
    }
    if (!options.max_iterations)
        options.max_iterations = RT_DEFAULT_ITERATIONS;
    infer_model *model = options.allocate(options.user, sizeof *model);
    if (model)
        *model = (infer_model){.context.options = options};
    return model;
}

void infer_free(infer_model *model) {
    if (!model)
        return;
    if (model->has_outputs)
        rt_tensors_release(&model->context, model->results, model->graph->output_count);
    rt_context_clear(&model->context);
    model->context.options.release(model->context.options.user, model);
}

static infer_port *describe_ports(rt_context *context, const rt_port *ports, size_t count) {
    infer_port *described = rt_keep(context, count, sizeof *described);
    for (size_t i = 0; rt_ok(context) && i < count; i++) {
        rt_string name = rt_onnx_bytes(context, &ports[i].info, RT_VALUE_NAME);
        infer_type type = ports[i].tensor->type;
        rt_onnx_port(context, &ports[i].info, &described[i]);
        if (described[i].type && described[i].type != type)
            rt_fail_on(context, RT_BAD_OUTPUT_TYPE, &name, (int)type);
        described[i].type = type;
        described[i].name = rt_keep_string(context, name);
    }
    return described;
}

static void load_model(infer_model *model, rt_pb_cursor proto) {
    rt_context *context = &model->context;
    rt_pb_field main_graph = rt_onnx_field(context, &proto, RT_MODEL_GRAPH);
    if (!rt_ok(context) || main_graph.wire != RT_PB_BYTES) {
        context->failure.fault = RT_NOT_A_MODEL;
        return;
    }
    rt_loader loader = {.model = proto, .function_count = rt_onnx_count(context, &proto, RT_MODEL_FUNCTIONS)};
    rt_scope scope = {.context = context,
                      .loader = &loader,
                      .opset = rt_onnx_opset(context, &proto, RT_MODEL_OPSETS, 0),
                      .depth = -1};
    const rt_graph *graph = model->graph = rt_graph_load(&scope, &main_graph.bytes, NULL, 0);
    if (!graph)
        return;
    model->input_ports = describe_ports(context, graph->inputs, graph->input_count);
    model->output_ports = describe_ports(context, graph->outputs, graph->output_count);
    model->arguments = rt_keep(context, graph->input_count, sizeof(rt_tensor));
    model->results = rt_keep(context, graph->output_count, sizeof(rt_tensor));
    model->older_results = rt_keep(context, graph->output_count, sizeof(rt_tensor));
    model->outputs = rt_keep(context, graph->output_count, sizeof(infer_tensor));
}

static const char *folder_of(rt_context *context, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? rt_keep_string(context, rt_pb_open(path, (size_t)(slash - path) + 1)) : ".";
}

// Loads the file at `path`, or else `bytes`.
static infer_status load(const char *path, rt_pb_cursor bytes, const infer_options *options,
                         infer_model **result, infer_error *error) {
    infer_model *model = model_new(options);
    *result = NULL;
    if (!model)
        return rt_report(&(rt_failure){.fault = RT_NO_MEMORY}, error);
    rt_context *context = &model->context;
    for (size_t slot = 1; slot < RT_SIMD_SLOTS; slot++)
        if (rt_simd_runs_here[slot] && rt_simd_runs_here[slot]())
            context->simd_slot = slot;
    if (path && !context->options.folder)
        context->options.folder = folder_of(context, path);
    if (!path || rt_map_file(context, path, &bytes))
        load_model(model, bytes);
    infer_status status = rt_report(&context->failure, error);
    if (status == INFER_OK)
        *result = model;
    else
        infer_free(model);
    return status;
}

infer_status infer_load_file(const char *path, const infer_options *options, infer_model **model,
                             infer_error *error) {
    return load(path, rt_pb_open(NULL, 0), options, model, error);
}

infer_status infer_load_memory(const void *data, size_t size, const infer_options *options,
                               infer_model **model, infer_error *error) {
    return load(NULL, rt_pb_open(data, size), options, model, error);
}
