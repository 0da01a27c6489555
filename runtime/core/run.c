#include "core/graph.h"

static void run_node(rt_node *node) {
    rt_context *context = node->context;
    const rt_kernel *kernel = node->kernel;
    const rt_block *outer_scratch = context->scratch;
    if (node->is_fused)
        rt_tensor_share(context, node->out[0], node->in[0]);
    else if (kernel->adapt)
        kernel->adapt(node);
    else if (kernel->op->run)
        kernel->op->run(node);
    node->is_fused = false;
    rt_blocks_free(context, &context->scratch, outer_scratch);
    for (rt_value *value = node->dying; value; value = value->next_dying)
        rt_tensor_release(context, &value->tensor);
    if (!rt_ok(context) && !context->failure.node) {
        context->failure.node = node;
        context->failure.running = true;
    }
}

bool rt_graph_run(rt_graph *graph, const rt_tensor *inputs, rt_tensor *outputs) {
    rt_context *context = graph->context;
    for (size_t i = 0; rt_ok(context) && i < graph->input_count; i++)
        rt_tensor_share(context, graph->inputs[i].tensor, &inputs[i]);
    for (rt_node *node = graph->first; node && rt_ok(context); node = node->next)
        run_node(node);
    for (size_t i = 0; rt_ok(context) && i < graph->output_count; i++)
        rt_tensor_share(context, &outputs[i], graph->outputs[i].tensor);
    for (rt_value *value = graph->values; value; value = value->next)
        rt_tensor_release(context, &value->tensor);
    return rt_ok(context);
}
