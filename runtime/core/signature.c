// Matches a node to a kernel. Signatures are explained in registry.h.
#include "core/graph.h"

size_t rt_signature_length(const char *signature) {
    size_t length = strlen(signature);
    return length && signature[length - 1] == '*' ? length - 2 : length;
}

char rt_signature_at(const char *signature, size_t index) {
    return signature[rt_min(index, rt_signature_length(signature))];
}

infer_type rt_signature_type(const rt_node *node, char letter) {
    static const uint8_t fixed['z' - 'a' + 1] = {
        ['b' - 'a'] = INFER_BOOL,  ['f' - 'a'] = INFER_FLOAT32, ['l' - 'a'] = INFER_INT64,
        ['w' - 'a'] = INFER_INT32, ['u' - 'a'] = INFER_UINT8,
    };
    if (letter <= '9')
        return node->in[letter - '0']->type;
    int lower = letter | 0x20;
    return lower == 't' ? node->kernel->type : (infer_type)fixed[lower - 'a'];
}

static bool accepts(const rt_node *node, char letter, infer_type type) {
    switch (letter | 0x20) {
    case 'n':
        return infer_type_size(type) > 0;
    case 'i':
        return type == INFER_INT32 || type == INFER_INT64;
    case 'q':
        return type == INFER_INT8 || type == INFER_UINT8;
    default:
        return type == rt_signature_type(node, letter);
    }
}

static bool check_inputs(const rt_node *node) {
    const char *signature = node->kernel->op->inputs;
    for (size_t i = 0; i < rt_max(node->input_count, rt_signature_length(signature)); i++) {
        char letter = rt_signature_at(signature, i);
        bool required = letter && letter < 'a';
        if (node->in[i] ? !letter : required)
            return rt_fail(node->context, RT_BAD_ARITY);
        infer_type type = node->in[i] ? node->in[i]->type : INFER_UNDEFINED;
        if (type && !accepts(node, letter, type))
            return rt_fail_on(node->context, infer_type_size(type) ? RT_BAD_TYPE : RT_NO_KERNEL, NULL,
                              (int)type);
    }
    return true;
}

static rt_kernel_maker *maker_of(size_t row) {
#ifdef __wasm__
    return rt_kernels[row];
#else
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer to data cannot become one to code.
    return (rt_kernel_maker *)((uintptr_t)rt_kernels + (uintptr_t)rt_kernels[row]);
#endif
}

// Makes the kernel of a row, and returns its op.
static const rt_op *make_kernel(size_t row, rt_kernel *kernel) {
    *kernel = (rt_kernel){0};
    maker_of(row)(kernel);
    return kernel->op;
}

// The first row whose op does not come before this name.
static size_t first_row(rt_string name, rt_kernel *kernel) {
    size_t low = 0, length = rt_min(rt_pb_size(name), sizeof kernel->op->name);
    for (size_t high = length ? rt_kernels_count : 0; low < high;) {
        size_t middle = (low + high) / 2;
        if (memcmp(make_kernel(middle, kernel)->name, name.at, length) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool rt_node_bind(rt_scope *scope, rt_node *node) {
    rt_kernel *kernel = rt_keep(node->context, 1, sizeof *kernel);
    if (!kernel)
        return false;
    node->kernel = kernel;
    size_t row = first_row(node->op, kernel);
    const rt_op *op = row < rt_kernels_count ? make_kernel(row, kernel) : NULL;
    if (!op || !rt_pb_equals(node->op, op->name) || !rt_onnx_is_default_domain(node->domain)) {
        bool may_be_function = scope->loader->function_count && !rt_modules.inline_function;
        return rt_fail(node->context, may_be_function ? RT_NO_FUNCTIONS : RT_NO_OP);
    }
    if (node->opset < 1 || node->opset > RT_MAX_OPSET)
        return rt_fail_on(node->context, RT_NO_OPSET, NULL, node->opset);
    const char *key = strchr(op->inputs, 'T');
    if (key && !node->in[key - op->inputs])
        return rt_fail(node->context, RT_BAD_ARITY);
    infer_type type = key ? node->in[key - op->inputs]->type : INFER_UNDEFINED;
    for (; row < rt_kernels_count && make_kernel(row, kernel) == op; row++)
        if (kernel->type == type)
            return check_inputs(node);
    return rt_fail_on(node->context, RT_NO_KERNEL, NULL, (int)type);
}
