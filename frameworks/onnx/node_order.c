// ONNX asks for nodes in the order in which they run, but ONNX Runtime does not, and converters that append
// Cast or QuantizeLinear nodes leave models out of order. Types flow forward, so sort first.
#include "frameworks/onnx/proto.h"

typedef struct {
    rt_pb_cursor message;
    rt_pb_cursor unread; // The inputs that the walk has yet to follow.
    bool seen;
} node;

// Maps each output's name to its node.
static GHashTable *index_outputs(sp_builder *builder, GArray *nodes) {
    GHashTable *producers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < nodes->len; i++) {
        node *producer = &g_array_index(nodes, node, i);
        rt_pb_cursor rest = producer->message, output;
        while (sp_builder_pb_each(builder, &rest, ONNX_NODE_OUTPUT, &output))
            if (rt_pb_size(output))
                g_hash_table_insert(producers, (void *)sp_builder_pb_text(builder, output), producer);
    }
    return producers;
}

// Depth first, with its own stack: a chain may be as long as the graph.
static void append_after_inputs(sp_builder *builder, GHashTable *producers, node *start, GArray *sorted) {
    g_autoptr(GPtrArray) stack = g_ptr_array_new();
    start->seen = true;
    g_ptr_array_add(stack, start);
    while (stack->len) {
        node *top = stack->pdata[stack->len - 1];
        rt_pb_cursor input;
        if (!sp_builder_pb_each(builder, &top->unread, ONNX_NODE_INPUT, &input)) {
            g_array_append_val(sorted, top->message);
            g_ptr_array_remove_index(stack, stack->len - 1);
            continue;
        }
        node *producer = g_hash_table_lookup(producers, sp_builder_pb_text(builder, input));
        if (producer && !producer->seen) {
            producer->seen = true;
            g_ptr_array_add(stack, producer);
        }
    }
}

GArray *sp_onnx_sort_nodes(sp_builder *builder, rt_pb_cursor parent, uint32_t number) {
    g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(node));
    rt_pb_cursor message;
    while (sp_builder_pb_each(builder, &parent, number, &message) &&
           sp_builder_check_use_count(builder, nodes->len + 1))
        g_array_append_vals(nodes, &(node){.message = message, .unread = message}, 1);

    g_autoptr(GHashTable) producers = index_outputs(builder, nodes);
    GArray *sorted = g_array_sized_new(false, false, sizeof(rt_pb_cursor), nodes->len);
    for (guint i = 0; i < nodes->len; i++)
        if (!g_array_index(nodes, node, i).seen)
            append_after_inputs(builder, producers, &g_array_index(nodes, node, i), sorted);
    return sorted;
}
