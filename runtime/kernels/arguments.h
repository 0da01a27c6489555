// What a driver asks of its node. After a failure each of these still returns something that is safe to
// use, and rt_output and rt_scratch return NULL: see core/context.h.
#pragma once
#include "core/graph.h"

// Fails unless `condition` holds. Returns whether all is still well.
static inline bool rt_require(const rt_node *node, bool condition, rt_fault fault) {
    if (!condition)
        rt_fail(node->context, fault);
    return condition && rt_ok(node->context);
}

// The same, naming an attribute or input as invalid, or as unsupported.
bool rt_require_valid(const rt_node *node, bool condition, const char *name);
bool rt_require_supported(const rt_node *node, bool condition, const char *name);

// Fails unless the tensor has this shape, or is left out.
void rt_require_shape(const rt_node *node, const rt_tensor *tensor, const rt_shape *shape);

// Attributes. Integers are saturated to an int.
const rt_pb_cursor *rt_attribute_proto(const rt_node *node, const char *name); // NULL if absent.
int rt_int(const rt_node *node, const char *name, int otherwise);
float rt_float(const rt_node *node, const char *name, float otherwise);
infer_type rt_type_attribute(const rt_node *node, const char *name, infer_type otherwise); // Also if it is 0.

// The place of a string attribute among `choices`, each ended by a space; 0 if it is absent.
int rt_choice(const rt_node *node, const char *name, const char *choices);
int rt_find_choice(rt_string text, const char *choices); // -1 if it is none of them.

// Saturated integers in scratch memory, which the driver may change.
typedef struct {
    size_t count;
    int *at;
} rt_list;

rt_list rt_tensor_ints(const rt_node *node, const rt_tensor *tensor); // Of int32 or int64.
rt_list rt_attribute_ints(const rt_node *node, const char *name);     // Empty if absent.

// Many lists were an attribute before they became an input. This reads whichever is there.
rt_list rt_ints(const rt_node *node, size_t input, const char *name);

static inline int rt_list_at(rt_list list, size_t index, int otherwise) {
    return index < list.count ? list.at[index] : otherwise;
}

// Parameters of any type: one element; the only element; all of them, in scratch memory.
double rt_real_at(const rt_tensor *tensor, size_t index);
double rt_scalar(const rt_node *node, const rt_tensor *tensor, double otherwise);
double *rt_reals(const rt_node *node, const rt_tensor *tensor);

// A negative axis or index counts from the end.
size_t rt_axis(const rt_node *node, int axis, size_t rank);
size_t rt_axis_attribute(const rt_node *node, int otherwise);         // "axis", of the first input.
unsigned rt_axis_set(const rt_node *node, rt_list axes, size_t rank); // A bit for each.
size_t rt_index(const rt_node *node, int index, size_t size);

// Appends to a shape: one dimension, the dimensions [from, to) of another, or a list.
static inline void rt_add_dim(const rt_node *node, rt_shape *shape, int64_t dim) {
    rt_shape_append(node->context, shape, dim);
}
void rt_add_dims(const rt_node *node, rt_shape *shape, const rt_shape *source, size_t from, size_t to);
rt_shape rt_shape_of(const rt_node *node, rt_list dims);

// Allocates an output. NULL also if the model leaves it out or it is empty.
void *rt_output(const rt_node *node, size_t index, const rt_shape *shape);

// Makes the first output the first input in another shape, without a copy.
void rt_output_view(const rt_node *node, const rt_shape *shape);

// Unset memory that is freed when the node has run.
void *rt_scratch(const rt_node *node, size_t count, size_t size);
void *rt_scratch_tensor(const rt_node *node, rt_tensor *tensor, infer_type type, const rt_shape *shape);

// A tensor seen as outer * inner lanes along one axis. A lane's elements lie `inner` apart.
typedef struct {
    size_t outer, length, inner;
} rt_lanes;

rt_lanes rt_lanes_along(const rt_shape *shape, size_t axis);

static inline size_t rt_lane_start(rt_lanes lanes, size_t lane) {
    return lane / lanes.inner * lanes.length * lanes.inner + lane % lanes.inner;
}
