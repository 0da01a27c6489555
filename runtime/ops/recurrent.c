// LSTM, GRU and RNN. Each sequence of the batch runs on its own, in each direction. The products go through
// the GEMM in the tensors' type; the gates and the state are doubles.
#include "ops/algebra.h"
#include "ops/recurrent_activation.h"

enum { X, W, R, BIAS, LENGTHS, INITIAL_STATE, PEEPHOLES = 7 };
enum { FORWARD, REVERSE, BIDIRECTIONAL };

typedef struct cell cell;

typedef struct {
    size_t gates, states, activations; // For each direction.
    void (*step)(const cell *c);
} cell_kind;

struct cell {
    const rt_node *node;
    const cell_kind *kind;
    const rt_algebra *algebra;
    bool batch_first;
    bool variant; // input_forget for an LSTM, linear_before_reset for a GRU.
    int heading;
    size_t steps, batch, width, hidden, directions, direction;
    rt_activation activations[6];
    const double *bias, *peepholes; // Of all directions; NULL if absent.
    double *state;                  // h, then an LSTM's c.
    double *from_x, *from_h;        // Each gate's two parts, with their biases.
    void *projected;                // X times W for every step of a sequence.
    void *operand, *product;
};

static void add_bias(const cell *c, double *gates, size_t first, size_t n) {
    for (size_t i = 0; c->bias && i < n; i++)
        gates[i] += c->bias[c->direction * 2 * c->kind->gates * c->hidden + first + i];
}

// Sets `from_h`, for `count` gates from `gate` on, to h times R plus the bias.
static void recur(const cell *c, const double *h, size_t gate, size_t count) {
    size_t size = c->hidden, first = gate * size, n = count * size, all = c->kind->gates * size;
    const void *weights = rt_element(c->node->in[R], (c->direction * all + first) * size);
    c->algebra->codec->write(h, c->operand, 0, 1, size);
    c->algebra->gemm(
        c->node,
        &(rt_matrices){1, n, size, {c->operand, size, 1}, {weights, 1, size}, c->product, n, .alpha = 1});
    c->algebra->codec->read(c->from_h + first, c->product, 0, 1, n);
    add_bias(c, c->from_h + first, all + first, n);
}

static double gate_input(const cell *c, size_t gate, size_t i) {
    return c->from_x[gate * c->hidden + i] + c->from_h[gate * c->hidden + i];
}

static double peephole(const cell *c, size_t gate, size_t i) {
    return c->peepholes ? c->peepholes[(c->direction * 3 + gate) * c->hidden + i] : 0;
}

static void step_lstm(const cell *c) {
    enum { INPUT, OUTPUT, FORGET, CANDIDATE };
    const rt_activation *f = &c->activations[3 * c->direction], *g = f + 1, *squash = f + 2;
    double *h = c->state, *memory = h + c->hidden;
    recur(c, h, 0, 4);
    for (size_t i = 0; i < c->hidden; i++) {
        double input = rt_activate_gate(f, gate_input(c, INPUT, i) + peephole(c, INPUT, i) * memory[i]);
        double forget =
            c->variant ? 1 - input
                       : rt_activate_gate(f, gate_input(c, FORGET, i) + peephole(c, FORGET, i) * memory[i]);
        memory[i] = forget * memory[i] + input * rt_activate_gate(g, gate_input(c, CANDIDATE, i));
        double output = rt_activate_gate(f, gate_input(c, OUTPUT, i) + peephole(c, OUTPUT, i) * memory[i]);
        h[i] = output * rt_activate(squash, memory[i]);
    }
}

static void step_gru(const cell *c) {
    enum { UPDATE, RESET, CANDIDATE };
    const rt_activation *f = &c->activations[2 * c->direction], *g = f + 1;
    double *h = c->state, *reset = c->from_x + RESET * c->hidden;
    bool reset_last = c->variant;
    recur(c, h, 0, reset_last ? 3 : 2);
    for (size_t i = 0; i < c->hidden; i++)
        reset[i] = rt_activate_gate(f, gate_input(c, RESET, i)) * (reset_last ? 1 : h[i]);
    if (!reset_last)
        recur(c, reset, CANDIDATE, 1);
    for (size_t i = 0; i < c->hidden; i++) {
        if (reset_last)
            c->from_h[CANDIDATE * c->hidden + i] *= reset[i];
        double update = rt_activate_gate(f, gate_input(c, UPDATE, i));
        h[i] = (1 - update) * rt_activate_gate(g, gate_input(c, CANDIDATE, i)) + update * h[i];
    }
}

static void step_rnn(const cell *c) {
    recur(c, c->state, 0, 1);
    for (size_t i = 0; i < c->hidden; i++)
        c->state[i] = rt_activate_gate(&c->activations[c->direction], gate_input(c, 0, i));
}

static void project_sequence(const cell *c, size_t item, size_t length) {
    size_t n = c->kind->gates * c->hidden, k = c->width;
    rt_matrix x = {rt_element(c->node->in[X], item * k * (c->batch_first ? c->steps : 1)),
                   c->batch_first ? k : c->batch * k, 1};
    rt_matrix weights = {rt_element(c->node->in[W], c->direction * n * k), 1, k};
    c->algebra->gemm(c->node, &(rt_matrices){length, n, k, x, weights, c->projected, n, .alpha = 1});
}

static void run_sequence(const cell *c, size_t item, size_t length) {
    const rt_node *node = c->node;
    const rt_codec *codec = c->algebra->codec;
    size_t size = c->hidden, all = c->kind->gates * size;
    size_t slot = c->batch_first ? item * c->directions + c->direction : c->direction * c->batch + item;
    if (length == 0)
        return;
    memset(c->state, 0, c->kind->states * size * sizeof *c->state);
    for (size_t s = 0; s < c->kind->states; s++)
        if (node->in[INITIAL_STATE + s])
            codec->read(c->state + s * size, node->in[INITIAL_STATE + s]->data, slot * size, 1, size);
    project_sequence(c, item, length);
    for (size_t i = 0; i < length; i++) {
        size_t t = c->heading == REVERSE || c->direction == 1 ? length - 1 - i : i;
        codec->read(c->from_x, c->projected, t * all, 1, all);
        add_bias(c, c->from_x, 0, all);
        c->kind->step(c);
        size_t row = c->batch_first ? (item * c->steps + t) * c->directions + c->direction
                                    : t * c->directions * c->batch + slot;
        codec->write(c->state, node->out[0]->data, row * size, 1, size);
    }
    for (size_t s = 0; s < c->kind->states; s++)
        codec->write(c->state + s * size, node->out[1 + s]->data, slot * size, 1, size);
}

static void require_shape(const rt_node *node, size_t input, rt_shape shape) {
    rt_require_shape(node, node->in[input], &shape);
}

// What lies past the end of a sequence stays zero.
static void zero_output(const rt_node *node, size_t index, rt_shape shape) {
    void *y = rt_output(node, index, &shape);
    if (y)
        memset(y, 0, rt_tensor_bytes(node->out[index]));
}

static bool check_shapes_and_allocate(const cell *c) {
    const rt_node *node = c->node;
    size_t d = c->directions, h = c->hidden, all = c->kind->gates * h;
    rt_shape state = c->batch_first ? (rt_shape){3, {c->batch, d, h}} : (rt_shape){3, {d, c->batch, h}};
    rt_require(node, node->in[X]->shape.rank == 3 && h > 0, RT_BAD_SHAPE);
    require_shape(node, W, (rt_shape){3, {d, all, c->width}});
    require_shape(node, R, (rt_shape){3, {d, all, h}});
    require_shape(node, BIAS, (rt_shape){2, {d, 2 * all}});
    require_shape(node, LENGTHS, (rt_shape){1, {c->batch}});
    require_shape(node, PEEPHOLES, (rt_shape){2, {d, 3 * h}});
    zero_output(node, 0,
                c->batch_first ? (rt_shape){4, {c->batch, c->steps, d, h}}
                               : (rt_shape){4, {c->steps, d, c->batch, h}});
    for (size_t s = 0; s < c->kind->states; s++) {
        require_shape(node, INITIAL_STATE + s, state);
        zero_output(node, 1 + s, state);
    }
    return rt_ok(node->context);
}

static bool allocate_buffers(cell *c) {
    const rt_node *node = c->node;
    size_t all = c->kind->gates * c->hidden, size = rt_element_size(node->in[X]);
    c->bias = node->in[BIAS] ? rt_reals(node, node->in[BIAS]) : NULL;
    c->peepholes = node->in[PEEPHOLES] ? rt_reals(node, node->in[PEEPHOLES]) : NULL;
    c->state = rt_scratch(node, c->kind->states * c->hidden, sizeof(double));
    c->from_x = rt_scratch(node, all, sizeof(double));
    c->from_h = rt_scratch(node, all, sizeof(double));
    c->projected = rt_scratch(node, c->steps, all * size);
    c->operand = rt_scratch(node, c->hidden, size);
    c->product = rt_scratch(node, all, size);
    return c->product;
}

static void run_cells(const rt_node *node, const cell_kind *kind, bool variant) {
    const size_t *dims = node->in[X]->shape.dims;
    cell c = {node,
              kind,
              node->kernel->algebra,
              .batch_first = rt_int(node, "layout", 0),
              .variant = variant,
              .heading = rt_choice(node, "direction", "forward reverse bidirectional ")};
    c.steps = dims[c.batch_first];
    c.batch = dims[!c.batch_first];
    c.width = dims[2];
    c.hidden = node->in[R]->shape.dims[2];
    c.directions = c.heading == BIDIRECTIONAL ? 2 : 1;
    rt_activations_read(node, c.activations, kind->activations, c.directions);
    rt_list lengths = rt_ints(node, LENGTHS, "sequence_lens");
    if (!check_shapes_and_allocate(&c) || !allocate_buffers(&c))
        return;
    for (c.direction = 0; c.direction < c.directions; c.direction++)
        for (size_t item = 0; item < c.batch; item++) {
            size_t length = (size_t)rt_list_at(lengths, item, (int)c.steps);
            if (rt_require_valid(node, length <= c.steps, "sequence_lens"))
                run_sequence(&c, item, length);
        }
}

static void run_lstm(rt_node *node) {
    static const cell_kind lstm = {.gates = 4, .states = 2, .activations = 3, .step = step_lstm};
    run_cells(node, &lstm, rt_int(node, "input_forget", 0));
}

RT_OP(LSTM, "TTTtwttt", "TTT", run_lstm);
RT_SHARED_KERNELS(LSTM, algebra, algebra);

static void run_gru(rt_node *node) {
    static const cell_kind gru = {.gates = 3, .states = 1, .activations = 2, .step = step_gru};
    run_cells(node, &gru, rt_int(node, "linear_before_reset", 0));
}

RT_OP(GRU, "TTTtwt", "TT", run_gru);
RT_SHARED_KERNELS(GRU, algebra, algebra);

static void run_rnn(rt_node *node) {
    static const cell_kind rnn = {.gates = 1, .states = 1, .activations = 1, .step = step_rnn};
    run_cells(node, &rnn, false);
}

RT_OP(RNN, "TTTtwt", "TT", run_rnn);
RT_SHARED_KERNELS(RNN, algebra, algebra);
