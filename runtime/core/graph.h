// A loaded graph: a list of nodes that point straight at their tensors. Loading settles every name,
// element type and kernel, and when each tensor can be freed. Shapes are worked out in each run.
#pragma once
#include "core/names.h"
#include "core/onnx.h"
#include "core/registry.h"

typedef struct rt_graph rt_graph;

typedef struct rt_value {
    rt_tensor tensor; // First, so that a node's tensor leads back to its value.
    rt_graph *graph;
    rt_node *last_use; // In `graph`: a use in a subgraph counts for the node that holds the subgraph.
    struct rt_value *next, *next_dying;
} rt_value;

typedef struct rt_attribute {
    const struct rt_attribute *next;
    rt_string name;
    rt_pb_cursor proto;
} rt_attribute;

struct rt_node {
    rt_context *context;
    const rt_kernel *kernel;
    // With an entry for each letter of the op's signature, which is NULL if it is left out.
    rt_tensor **in, **out;
    size_t input_count, output_count;
    const rt_attribute *attributes;
    int opset;
    bool is_fused; // In this run, the node that made its first input has done its work too.
    rt_graph *subgraphs[2];
    rt_value *dying; // Last used here.
    rt_node *next;
    rt_pb_cursor proto;
    rt_string op, domain;
};

// How many entries a node's `in` has.
static inline size_t rt_input_slots(size_t input_count) {
    return rt_max(input_count, sizeof(((rt_op *)NULL)->inputs));
}

typedef struct {
    rt_tensor *tensor;
    rt_pb_cursor info; // Its ValueInfoProto.
} rt_port;

struct rt_graph {
    rt_context *context;
    rt_port *inputs, *outputs;
    size_t input_count, output_count;
    rt_node *first, *last;
    rt_value *values;
};

// What all scopes share while a model loads.
typedef struct {
    rt_pb_cursor model;
    size_t function_count;
    rt_names *functions;
    size_t inlined_bytes;
} rt_loader;

// The names of one graph or one function call.
struct rt_scope {
    rt_context *context;
    rt_loader *loader;
    rt_graph *graph;       // Where its nodes go.
    const rt_scope *outer; // Whose names it also sees.
    rt_names *names;
    const rt_attribute *arguments; // Of the function call that it is in.
    int opset, depth;
};

// Loads a GraphProto inside `outer`. A subgraph's `count` inputs take their types from `inputs`; for the
// main graph that is NULL, and they have their declared types. Returns NULL on failure.
rt_graph *rt_graph_load(const rt_scope *outer, const rt_pb_cursor *proto, const rt_tensor *inputs,
                        size_t count);

// Shares the results into `outputs`, which may overlap `inputs`, and keeps no data afterwards.
bool rt_graph_run(rt_graph *graph, const rt_tensor *inputs, rt_tensor *outputs);

// Loads the NodeProtos in field `number` of a graph or function.
bool rt_nodes_load(rt_scope *scope, const rt_pb_cursor *message, uint32_t number);

// Puts the AttributeProtos in field `number` before the list `rest`.
const rt_attribute *rt_attributes_load(const rt_scope *scope, const rt_pb_cursor *message, uint32_t number,
                                       const rt_attribute *rest);
const rt_attribute *rt_attributes_find(const rt_attribute *list, rt_string name);

// Picks the kernel for a node whose inputs are known, and checks them against its signature.
bool rt_node_bind(rt_scope *scope, rt_node *node);

// The letter of a signature for one position; 0 past its end. And how many letters must be looked at.
char rt_signature_at(const char *signature, size_t index);
size_t rt_signature_length(const char *signature);
infer_type rt_signature_type(const rt_node *node, char letter);

rt_tensor *rt_scope_new_tensor(rt_scope *scope);
// `tensor` may be NULL, for an input that a function's caller left out. An empty name defines nothing.
void rt_scope_define(rt_scope *scope, rt_string name, rt_tensor *tensor);
rt_tensor *rt_scope_find(const rt_scope *scope, rt_string name);

// Keeps a tensor until the node that its graph is loading has run.
static inline void rt_note_use(rt_tensor *tensor) {
    rt_value *value = (rt_value *)tensor;
    value->last_use = value->graph->last;
}
