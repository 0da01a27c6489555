// Einsum folds its operands from the left, with one batch of matrix products for each. In "bij,bjk->bik",
// b is in both operands and still needed, so it is the batch; i and k are in one each, so they are the rows
// and the columns; j is no longer needed, so it is summed.
//
// An operand is a step for each label. A repeated label adds its steps, which walks a diagonal, and a label
// that is absent or broadcast has none.
#include "kernels/move.h"
#include "ops/algebra.h"

// Labels are numbered in the order of an implicit result: the axes of "...", then A to Z, then a to z.
enum {
    FIRST_LETTER = INFER_MAX_RANK,
    LABEL_COUNT = FIRST_LETTER + 'z' - 'A' + 1,
    MAX_AXES = 2 * INFER_MAX_RANK
};

typedef struct {
    size_t count;
    uint8_t at[MAX_AXES];
} label_list;

typedef struct {
    rt_tensor tensor;
    size_t steps[LABEL_COUNT];
    bool has[LABEL_COUNT];
} operand;

typedef struct {
    const rt_node *node;
    size_t sizes[LABEL_COUNT];
    size_t uses[LABEL_COUNT]; // By the result, and the operands that are yet to be folded in.
    size_t dots;              // The most axes that a "..." stands for.
} einsum;

static void add_label(const rt_node *node, label_list *list, size_t label) {
    if (rt_require(node, list->count < MAX_AXES, RT_RANK_LIMIT))
        list->at[list->count++] = (uint8_t)label;
}

static bool is_letter(uint8_t c) {
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

// The text up to the next comma or arrow, which is then skipped.
static rt_string take_term(rt_string *rest) {
    rt_string term = *rest;
    while (rest->at < rest->end && *rest->at != ',' && *rest->at != '>')
        rest->at++;
    term.end = rest->at;
    if (rest->at < rest->end && *rest->at++ == '>' && term.end > term.at && term.end[-1] == '-')
        term.end--;
    return term;
}

static size_t count_letters(rt_string term) {
    size_t count = 0;
    for (; term.at < term.end; term.at++)
        count += is_letter(*term.at);
    return count;
}

// The `dots` axes of a "..." line up at the end, as in broadcasting.
static label_list parse_term(const rt_node *node, rt_string term, size_t dots) {
    label_list labels = {0};
    size_t periods = 0;
    for (; term.at < term.end; term.at++)
        if (is_letter(*term.at))
            add_label(node, &labels, FIRST_LETTER + (size_t)(*term.at - 'A'));
        else if (*term.at != '.')
            rt_require_valid(node, *term.at == ' ', "equation");
        else if (++periods == 3)
            for (size_t label = FIRST_LETTER - dots; label < FIRST_LETTER; label++)
                add_label(node, &labels, label);
    rt_require_valid(node, periods == 0 || periods == 3, "equation");
    return labels;
}

static label_list read_operand(einsum *e, rt_string term, const rt_shape *shape) {
    size_t dots = shape->rank - rt_min(count_letters(term), shape->rank);
    label_list labels = parse_term(e->node, term, dots);
    e->dots = rt_max(e->dots, dots);
    for (size_t axis = 0;
         rt_require(e->node, labels.count == shape->rank, RT_BAD_SHAPE) && axis < shape->rank; axis++) {
        size_t *size = &e->sizes[labels.at[axis]], own = shape->dims[axis];
        if (e->uses[labels.at[axis]]++ == 0 || *size == 1)
            *size = own;
        rt_require(e->node, own == *size || own == 1, RT_BAD_SHAPE);
    }
    return labels;
}

// Without an arrow, the result has the axes of "..." and the letters that occur once.
static label_list read_result(einsum *e, rt_string term, bool has_arrow) {
    label_list labels = parse_term(e->node, term, e->dots);
    for (size_t label = 0; !has_arrow && label < LABEL_COUNT; label++)
        if (label < FIRST_LETTER ? e->uses[label] > 0 : e->uses[label] == 1)
            add_label(e->node, &labels, label);
    for (size_t i = 0; i < labels.count; i++)
        rt_require_valid(e->node, e->uses[labels.at[i]]++ > 0 && !memchr(labels.at, labels.at[i], i),
                         "equation");
    return labels;
}

static operand take_operand(einsum *e, const rt_tensor *tensor, const label_list *labels) {
    operand x = {.tensor = *tensor};
    for (size_t axis = 0; axis < labels->count; axis++) {
        x.steps[labels->at[axis]] += tensor->shape.dims[axis] == 1 ? 0 : rt_stride(&tensor->shape, axis);
        x.has[labels->at[axis]] = true;
        e->uses[labels->at[axis]]--;
    }
    return x;
}

static size_t size_of(const einsum *e, const label_list *labels) {
    size_t size = 1;
    for (size_t i = 0; i < labels->count; i++)
        rt_require(e->node, !__builtin_mul_overflow(size, e->sizes[labels->at[i]], &size), RT_SIZE_LIMIT);
    return size;
}

static label_list join(const einsum *e, label_list all, const label_list *second, const label_list *third) {
    for (size_t i = 0; i < second->count; i++)
        add_label(e->node, &all, second->at[i]);
    for (size_t i = 0; i < third->count; i++)
        add_label(e->node, &all, third->at[i]);
    return all;
}

static void copy_in_order(const einsum *e, void *to, const operand *x, const label_list *order) {
    rt_walk walk = RT_WALK;
    for (size_t i = 0; i < order->count; i++)
        rt_walk_add(&walk, e->sizes[order->at[i]], (ptrdiff_t)x->steps[order->at[i]]);
    rt_copy_walk(to, &x->tensor, &walk);
}

static uint8_t *pack(const einsum *e, const operand *x, label_list order) {
    uint8_t *packed = rt_scratch(e->node, size_of(e, &order), rt_element_size(&x->tensor));
    if (packed)
        copy_in_order(e, packed, x, &order);
    return packed;
}

// Dense and unset, with these labels.
static operand new_operand(const einsum *e, label_list labels) {
    operand x = {.tensor.type = e->node->in[0]->type};
    x.tensor.data = rt_scratch(e->node, size_of(e, &labels), rt_element_size(&x.tensor));
    for (size_t i = labels.count, step = 1; i-- > 0; step *= e->sizes[labels.at[i]]) {
        x.steps[labels.at[i]] = step;
        x.has[labels.at[i]] = true;
    }
    return x;
}

static operand contract(const einsum *e, const operand *a, const operand *b) {
    label_list batch = {0}, rows = {0}, columns = {0}, summed = {0};
    for (size_t label = 0; label < LABEL_COUNT; label++)
        if (e->uses[label] == 0 && (a->has[label] || b->has[label]))
            add_label(e->node, &summed, label);
        else if (a->has[label])
            add_label(e->node, b->has[label] ? &batch : &rows, label);
        else if (b->has[label])
            add_label(e->node, &columns, label);
    const uint8_t *left = pack(e, a, join(e, batch, &rows, &summed)),
                  *right = pack(e, b, join(e, batch, &summed, &columns));
    operand y = new_operand(e, join(e, batch, &rows, &columns));
    size_t m = size_of(e, &rows), n = size_of(e, &columns), k = size_of(e, &summed),
           size = rt_element_size(&y.tensor);
    for (size_t i = 0, count = size_of(e, &batch); y.tensor.data && i < count; i++)
        e->node->kernel->algebra->gemm(
            e->node, &(rt_matrices){.m = m,
                                    .n = n,
                                    .k = k,
                                    .a = {.data = left + i * m * k * size, .row_step = k, .column_step = 1},
                                    .b = {.data = right + i * k * n * size, .row_step = n, .column_step = 1},
                                    .c = rt_element(&y.tensor, i * m * n),
                                    .c_row_step = n,
                                    .alpha = 1});
    return y;
}

static void fold(einsum *e, const label_list *terms, const label_list *result) {
    const rt_node *node = e->node;
    operand so_far = take_operand(e, node->in[0], &terms[0]);
    if (node->input_count == 1) { // Its sums are a product with 1.
        operand one = new_operand(e, (label_list){0});
        if (one.tensor.data)
            node->kernel->algebra->codec->write(&(double){1}, one.tensor.data, 0, 1, 1);
        so_far = contract(e, &so_far, &one);
    }
    for (size_t i = 1; i < node->input_count; i++) {
        operand next = take_operand(e, node->in[i], &terms[i]);
        so_far = contract(e, &so_far, &next);
    }
    if (rt_ok(node->context))
        copy_in_order(e, node->out[0]->data, &so_far, result);
}

static void run_einsum(rt_node *node) {
    const rt_pb_cursor *attribute = rt_attribute_proto(node, "equation");
    label_list *terms = rt_scratch(node, node->input_count, sizeof *terms);
    if (!rt_require_valid(node, attribute != NULL, "equation"))
        return;
    const rt_string equation = rt_onnx_bytes(node->context, attribute, RT_ATTRIBUTE_STRING);
    rt_string rest = equation;
    einsum e = {.node = node};
    bool has_empty_operand = false;
    for (size_t i = 0; i < node->input_count; i++) {
        terms[i] = read_operand(&e, take_term(&rest), &node->in[i]->shape);
        has_empty_operand |= node->in[i]->count == 0;
    }
    bool has_arrow = rest.at != equation.at && rest.at[-1] == '>';
    rt_require_valid(node, has_arrow || rest.at == rest.end, "equation");
    label_list result = read_result(&e, rest, has_arrow);
    rt_shape shape = {0};
    for (size_t i = 0; i < result.count; i++)
        rt_add_dim(node, &shape, (int64_t)e.sizes[result.at[i]]);
    void *y = rt_output(node, 0, &shape);
    if (y && has_empty_operand)
        memset(y, 0, rt_tensor_bytes(node->out[0]));
    else if (y)
        fold(&e, terms, &result);
}

RT_OP(Einsum, "TT*", "T", run_einsum);
RT_SHARED_KERNELS(Einsum, algebra, algebra);
