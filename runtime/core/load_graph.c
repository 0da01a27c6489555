#include "core/graph.h"

static bool load_initializers(rt_scope *scope, const rt_pb_cursor *proto) {
    rt_context *context = scope->context;
    if (rt_onnx_count(context, proto, RT_GRAPH_SPARSE_INITIALIZERS)) {
        rt_string subject = rt_string_of("sparse_initializer");
        return rt_fail_on(context, RT_NO_MODE, &subject, 0);
    }
    rt_pb_field field;
    for (rt_pb_cursor rest = *proto; rt_onnx_next(context, &rest, RT_GRAPH_INITIALIZERS, &field);) {
        rt_tensor *tensor = rt_scope_new_tensor(scope);
        if (tensor && rt_onnx_tensor(context, &field.bytes, tensor))
            rt_scope_define(scope, rt_onnx_bytes(context, &field.bytes, RT_TENSOR_NAME), tensor);
    }
    return rt_ok(context);
}

static infer_type declared_type(rt_context *context, const rt_pb_cursor *info, const rt_string *name) {
    infer_port port;
    rt_onnx_port(context, info, &port);
    return rt_onnx_type(context, (int)port.type, name);
}

static bool load_inputs(rt_scope *scope, const rt_pb_cursor *proto, const rt_tensor *given, size_t count) {
    rt_context *context = scope->context;
    rt_graph *graph = scope->graph;
    graph->inputs = rt_keep(context, rt_onnx_count(context, proto, RT_GRAPH_INPUTS), sizeof(rt_port));
    rt_pb_field info;
    for (rt_pb_cursor rest = *proto; rt_onnx_next(context, &rest, RT_GRAPH_INPUTS, &info);) {
        rt_string name = rt_onnx_bytes(context, &info.bytes, RT_VALUE_NAME);
        if (rt_names_get(scope->names, name)) // Older models list their weights as inputs too.
            continue;
        rt_tensor *tensor = rt_scope_new_tensor(scope);
        if (!tensor || (given && graph->input_count == count))
            return rt_fail(context, RT_BAD_ARITY);
        tensor->type = given ? given[graph->input_count].type : declared_type(context, &info.bytes, &name);
        graph->inputs[graph->input_count++] = (rt_port){tensor, info.bytes};
        rt_scope_define(scope, name, tensor);
    }
    return given && graph->input_count != count ? rt_fail(context, RT_BAD_ARITY) : rt_ok(context);
}

static bool load_outputs(rt_scope *scope, const rt_pb_cursor *proto) {
    rt_context *context = scope->context;
    rt_graph *graph = scope->graph;
    graph->outputs = rt_keep(context, rt_onnx_count(context, proto, RT_GRAPH_OUTPUTS), sizeof(rt_port));
    rt_pb_field info;
    for (rt_pb_cursor rest = *proto; rt_onnx_next(context, &rest, RT_GRAPH_OUTPUTS, &info);) {
        rt_string name = rt_onnx_bytes(context, &info.bytes, RT_VALUE_NAME);
        rt_tensor *tensor = rt_scope_find(scope, name);
        if (!tensor)
            return rt_fail_on(context, RT_UNDEFINED, &name, 0);
        rt_onnx_type(context, (int)tensor->type, &name); // A narrow weight cannot leave its graph.
        rt_value *value = (rt_value *)tensor;
        if (value->graph == graph)
            value->last_use = NULL;
        else
            rt_note_use(tensor);
        graph->outputs[graph->output_count++] = (rt_port){tensor, info.bytes};
    }
    return rt_ok(context);
}

static void schedule_releases(const rt_graph *graph) {
    for (rt_value *value = graph->values; value; value = value->next)
        if (value->last_use) {
            value->next_dying = value->last_use->dying;
            value->last_use->dying = value;
        }
}

rt_graph *rt_graph_load(const rt_scope *outer, const rt_pb_cursor *proto, const rt_tensor *inputs,
                        size_t count) {
    rt_graph *graph = rt_keep(outer->context, 1, sizeof *graph);
    if (!graph)
        return NULL;
    graph->context = outer->context;
    rt_scope scope = *outer;
    scope.graph = graph;
    scope.outer = outer;
    scope.names = NULL;
    scope.depth++;
    if (!load_initializers(&scope, proto) || !load_inputs(&scope, proto, inputs, count) ||
        !rt_nodes_load(&scope, proto, RT_GRAPH_NODES) || !load_outputs(&scope, proto))
        return NULL;
    schedule_releases(graph);
    return graph;
}
