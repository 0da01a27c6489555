// Unique sorts the slices along an axis, so that equal ones become neighbours. Each run of those is a group,
// and is known by its first slice.
#include "kernels/heap.h"
#include "kernels/map.h"
#include "kernels/move.h"

enum { VALUES, FIRSTS, GROUPS, COUNTS };

typedef struct {
    rt_lanes lanes;
    uint64_t *keys;        // For each element.
    int *order, *first_of; // The slices as sorted; and for each slice, the first of its group.
} sorting;

static uint64_t key_at(const sorting *s, size_t lane, int slice) {
    return s->keys[rt_lane_start(s->lanes, lane) + (size_t)slice * s->lanes.inner];
}

// One stable sort for each element of a slice, the last first.
static void sort_slices(const sorting *s, rt_ranked *items, int *before) {
    size_t count = s->lanes.length;
    for (size_t i = 0; i < count; i++)
        s->order[i] = (int)i;
    for (size_t lane = count ? s->lanes.outer * s->lanes.inner : 0; lane-- > 0;) {
        memcpy(before, s->order, count * sizeof *before);
        for (size_t i = 0; i < count; i++)
            items[i] = (rt_ranked){.key = ~key_at(s, lane, before[i]), .index = i};
        rt_heap heap = rt_heap_of(items, count);
        for (size_t i = 0; i < count; i++)
            s->order[i] = before[rt_heap_pop(&heap)];
    }
}

static bool slices_equal(const sorting *s, int a, int b) {
    for (size_t lane = 0; lane < s->lanes.outer * s->lanes.inner; lane++)
        if (key_at(s, lane, a) != key_at(s, lane, b))
            return false;
    return true;
}

static void find_firsts(const sorting *s) {
    for (size_t i = 0; i < s->lanes.length; i++) {
        int slice = s->order[i];
        s->first_of[slice] =
            i && slices_equal(s, s->order[i - 1], slice) ? s->first_of[s->order[i - 1]] : slice;
    }
}

// `group_of` has the number of each group, at its first slice.
static void describe_groups(const rt_node *node, const sorting *s, rt_list firsts, const int *group_of) {
    const rt_shape per_group = {1, {firsts.count}};
    int64_t *indices = rt_output(node, FIRSTS, &per_group), *counts = rt_output(node, COUNTS, &per_group);
    int64_t *groups = rt_output(node, GROUPS, &(rt_shape){1, {s->lanes.length}});
    for (size_t i = 0; indices && i < firsts.count; i++)
        indices[i] = firsts.at[i];
    if (counts)
        memset(counts, 0, firsts.count * sizeof *counts);
    for (size_t slice = 0; slice < s->lanes.length; slice++) {
        int group = group_of[s->first_of[slice]];
        if (groups)
            groups[slice] = group;
        if (counts)
            counts[group]++;
    }
}

static void run_unique(rt_node *node) {
    rt_tensor x = *node->in[0];
    if (!rt_attribute_proto(node, "axis"))
        x.shape = (rt_shape){1, {x.count}};
    size_t axis = rt_axis(node, rt_int(node, "axis", 0), x.shape.rank), count = x.shape.dims[axis];
    bool sorted = rt_int(node, "sorted", 1);
    sorting s = {.lanes = rt_lanes_along(&x.shape, axis),
                 .keys = rt_scratch(node, x.count, sizeof(uint64_t)),
                 .order = rt_scratch(node, count, sizeof(int)),
                 .first_of = rt_scratch(node, count, sizeof(int))};
    rt_list firsts = {.at = rt_scratch(node, count, sizeof(int))};
    int *group_of = rt_scratch(node, count, sizeof *group_of);
    rt_ranked *items = rt_scratch(node, count, sizeof *items);
    if (!items)
        return;
    node->kernel->map(x.count, s.keys, x.data, NULL, NULL);
    sort_slices(&s, items, group_of);
    find_firsts(&s);
    for (size_t i = 0; i < count; i++) {
        int slice = sorted ? s.order[i] : (int)i;
        if (s.first_of[slice] == slice) {
            group_of[slice] = (int)firsts.count;
            firsts.at[firsts.count++] = slice;
        }
    }
    rt_shape shape = x.shape;
    shape.dims[axis] = firsts.count;
    void *y = rt_output(node, VALUES, &shape);
    if (y)
        rt_take(y, &x, axis, firsts, NULL);
    describe_groups(node, &s, firsts, group_of);
}

RT_OP(Unique, "T", "Tlll", run_unique);
RT_LOOP_KERNELS(Unique, map, RT_UNARY_LOOP, uint64_t, RT_KEY_OF(number, x));
