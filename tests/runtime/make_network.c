// Writes a network with made-up weights to stdout, as exporters write it: batch normalization is folded into
// the convolutions, ReLU6 is Clip, and attention and GELU are spelled out.
//
//     mobilenet     MobileNetV2, 224x224
//     resnet        ResNet-18, 224x224
//     transformer   the encoder of BERT-Mini: 4 layers, 256 wide, 4 heads, on 128 tokens
//     quantized     four 3x3 and 1x1 QLinearConv layers on 64 channels of 56x56, and a depthwise one
//
// With _int8 after its name, a network is quantized. A convolution is a QLinearConv with a scale for each
// filter, which also does the activation; what else there is works in float32. In the transformer, a product
// with weights is a MatMulInteger after DynamicQuantizeLinear.
#include "runtime/builder.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A tensor is named by the number of the node that makes it.
typedef struct {
    bytes graph;
    int last;
    size_t channels;
    bool is_int8;
} network;

static void add(network *net, bytes part) {
    bytes_append(&net->graph, part.data, part.size);
    bytes_clear(&part);
}

static void add_node(network *net, const char *op, const char *other_inputs, bytes attributes) {
    char inputs[96], name[16];
    snprintf(inputs, sizeof inputs, "%d %s", net->last, other_inputs);
    snprintf(name, sizeof name, "%d", ++net->last);
    add(net, OP_WITH(op, inputs, name, attributes));
}

// Scaled so that activations keep their size from layer to layer.
static void add_weights(network *net, const char *name, infer_shape shape) {
    infer_tensor tensor;
    problem p;
    if (!tensor_make_up(&(infer_port){name, INFER_FLOAT32, shape}, 1, &tensor, &p))
        exit(give_up(&p));
    size_t count = tensor_count(&tensor), fan_in = shape.rank > 1 ? count / shape.dims[0] : 100;
    for (size_t i = 0; i < count; i++)
        ((float *)tensor.data)[i] *= sqrtf(4 / (float)fan_in);
    add(net, weights_of(name, &tensor));
    tensor_clear(&tensor);
}

static void add_layer(network *net, const char *op, infer_shape shape, bytes attributes) {
    char weight[16], bias[16], both[32];
    snprintf(weight, sizeof weight, "w%d", net->last);
    snprintf(bias, sizeof bias, "b%d", net->last);
    snprintf(both, sizeof both, "%s %s", weight, bias);
    add_weights(net, weight, shape);
    add_weights(net, bias, (infer_shape){1, {shape.dims[0]}});
    add_node(net, op, both, attributes);
    net->channels = shape.dims[0];
}

// Makes an earlier tensor the last one again, without a copy.
static void go_back_to(network *net, int tensor, size_t channels) {
    char from[16], name[16];
    snprintf(from, sizeof from, "%d", tensor);
    snprintf(name, sizeof name, "%d", ++net->last);
    add(net, OP("Identity", from, name));
    net->channels = channels;
}

static void combine_with(network *net, const char *op, int tensor) {
    char other[16];
    snprintf(other, sizeof other, "%d", tensor);
    add_node(net, op, other, NOTHING);
}

static bytes with_window(size_t kernel, size_t stride) {
    char pads[96];
    snprintf(pads, sizeof pads, "%zu %zu %zu %zu", kernel / 2, kernel / 2, kernel / 2, kernel / 2);
    return JOIN(with_ints("pads", pads), with_ints("strides", stride == 2 ? "2 2" : "1 1"));
}

// Codes of activations have the scale "step" and the zero point "mid".
static void add_image(network *net, const char *dims, size_t channels) {
    add(net, input("0", INFER_FLOAT32, dims));
    net->channels = channels;
    if (!net->is_int8)
        return;
    add(net, JOIN(weights("step", INFER_FLOAT32, "", "0.01"), weights("mid", INFER_UINT8, "", "128"),
                  weights("none", INFER_INT8, "", "0")));
    add_node(net, "QuantizeLinear", "step mid", NOTHING);
}

// Adds weights whose name is `letter` and the last tensor's number.
static void add_codes(network *net, char letter, infer_type type, infer_shape shape) {
    char name[16];
    snprintf(name, sizeof name, "%c%d", letter, net->last);
    infer_tensor tensor;
    problem p;
    if (!tensor_make_up(&(infer_port){name, type, shape}, 1, &tensor, &p))
        exit(give_up(&p));
    uint32_t state = (uint32_t)net->last;
    for (size_t i = 0; i < tensor_count(&tensor); i++) {
        state = state * 1664525 + 1013904223;
        if (type == INFER_INT8)
            ((int8_t *)tensor.data)[i] = (int8_t)((int)(state >> 16) % 255 - 127);
        else if (type == INFER_FLOAT32)
            ((float *)tensor.data)[i] = (float)(128 + (state >> 25)) * 4e-6F;
    }
    add(net, weights_of(name, &tensor));
    tensor_clear(&tensor);
}

static void add_conv(network *net, size_t channels, size_t kernel, size_t stride, size_t groups) {
    infer_shape shape = {4, {channels, net->channels / groups, kernel, kernel}}, filters = {1, {channels}};
    bytes attributes = JOIN(with_int("group", (int64_t)groups), with_window(kernel, stride));
    if (!net->is_int8) {
        add_layer(net, "Conv", shape, attributes);
        return;
    }
    char inputs[80];
    snprintf(inputs, sizeof inputs, "step mid w%d s%d none step mid b%d", net->last, net->last, net->last);
    add_codes(net, 'w', INFER_INT8, shape);
    add_codes(net, 's', INFER_FLOAT32, filters);
    add_codes(net, 'b', INFER_INT32, filters);
    add_node(net, "QLinearConv", inputs, attributes);
    net->channels = channels;
}

static void add_activation(network *net, const char *op, const char *bounds) {
    if (!net->is_int8)
        add_node(net, op, bounds, NOTHING);
}

static void add_shortcut(network *net, int tensor) {
    if (!net->is_int8) {
        combine_with(net, "Add", tensor);
        return;
    }
    add_node(net, "DequantizeLinear", "step mid", NOTHING);
    int branch = net->last;
    go_back_to(net, tensor, net->channels);
    add_node(net, "DequantizeLinear", "step mid", NOTHING);
    combine_with(net, "Add", branch);
    add_node(net, "QuantizeLinear", "step mid", NOTHING);
}

static void add_classifier(network *net) {
    if (net->is_int8)
        add_node(net, "DequantizeLinear", "step mid", NOTHING);
    add_node(net, "GlobalAveragePool", "", NOTHING);
    add_node(net, "Flatten", "", NOTHING);
    add_layer(net, "Gemm", (infer_shape){2, {1000, net->channels}}, with_int("transB", 1));
}

static void add_conv_relu6(network *net, size_t channels, size_t kernel, size_t stride, size_t groups) {
    add_conv(net, channels, kernel, stride, groups);
    add_activation(net, "Clip", "zero six");
}

static void add_inverted_residual(network *net, size_t expansion, size_t channels, size_t stride) {
    int shortcut = net->last;
    size_t before = net->channels;
    if (expansion > 1)
        add_conv_relu6(net, before * expansion, 1, 1, 1);
    add_conv_relu6(net, net->channels, 3, stride, net->channels);
    add_conv(net, channels, 1, 1, 1);
    if (stride == 1 && before == channels)
        add_shortcut(net, shortcut);
}

static void add_mobilenet(network *net) {
    static const struct {
        size_t expansion, channels, blocks, stride;
    } stages[] = {{1, 16, 1, 1}, {6, 24, 2, 2},  {6, 32, 3, 2}, {6, 64, 4, 2},
                  {6, 96, 3, 1}, {6, 160, 3, 2}, {6, 320, 1, 1}};
    if (!net->is_int8)
        add(net, JOIN(weights("zero", INFER_FLOAT32, "", "0"), weights("six", INFER_FLOAT32, "", "6")));
    add_image(net, "1 3 224 224", 3);
    add_conv_relu6(net, 32, 3, 2, 1);
    for (size_t s = 0; s < sizeof stages / sizeof *stages; s++)
        for (size_t i = 0; i < stages[s].blocks; i++)
            add_inverted_residual(net, stages[s].expansion, stages[s].channels, i ? 1 : stages[s].stride);
    add_conv_relu6(net, 1280, 1, 1, 1);
    add_classifier(net);
}

static void add_residual(network *net, size_t channels) {
    int other = net->last;
    size_t before = net->channels, stride = channels / before;
    add_conv(net, channels, 3, stride, 1);
    add_activation(net, "Relu", "");
    add_conv(net, channels, 3, 1, 1);
    if (stride > 1) {
        int shortcut = other;
        other = net->last;
        go_back_to(net, shortcut, before);
        add_conv(net, channels, 1, stride, 1);
    }
    add_shortcut(net, other);
    add_activation(net, "Relu", "");
}

static void add_resnet(network *net) {
    add_image(net, "1 3 224 224", 3);
    add_conv(net, 64, 7, 2, 1);
    add_activation(net, "Relu", "");
    add_node(net, "MaxPool", "", JOIN(with_ints("kernel_shape", "3 3"), with_window(3, 2)));
    for (size_t block = 0; block < 8; block++)
        add_residual(net, (size_t)64 << block / 2);
    add_classifier(net);
}

static void add_weighted(network *net, const char *op, infer_shape shape) {
    char name[16];
    snprintf(name, sizeof name, "w%d", net->last);
    add_weights(net, name, shape);
    add_node(net, op, name, NOTHING);
}

static void add_dynamic_matmul(network *net, infer_shape shape) {
    char x[16], outputs[64], inputs[64], factors[64], scale[16];
    int id = net->last;
    add_codes(net, 'w', INFER_INT8, shape);
    add_codes(net, 's', INFER_FLOAT32, (infer_shape){0});
    snprintf(x, sizeof x, "%d", id);
    snprintf(outputs, sizeof outputs, "%d step%d zero%d", ++net->last, id, id);
    snprintf(inputs, sizeof inputs, "w%d zero%d", id, id);
    snprintf(factors, sizeof factors, "step%d s%d", id, id);
    snprintf(scale, sizeof scale, "scale%d", id);
    add(net, JOIN(OP("DynamicQuantizeLinear", x, outputs), OP("Mul", factors, scale)));
    add_node(net, "MatMulInteger", inputs, NOTHING);
    add_node(net, "Cast", "", with_int("to", INFER_FLOAT32));
    add_node(net, "Mul", scale, NOTHING);
}

static void add_linear(network *net, size_t channels) {
    infer_shape shape = {2, {net->channels, channels}};
    if (net->is_int8)
        add_dynamic_matmul(net, shape);
    else
        add_weighted(net, "MatMul", shape);
    add_weighted(net, "Add", (infer_shape){1, {channels}});
    net->channels = channels;
}

static int add_heads(network *net, int tokens, const char *order) {
    go_back_to(net, tokens, 256);
    add_linear(net, 256);
    add_node(net, "Reshape", "split", NOTHING);
    add_node(net, "Transpose", "", with_ints("perm", order));
    return net->last;
}

static void add_encoder(network *net) {
    int tokens = net->last, values = add_heads(net, tokens, "0 2 1 3");
    int keys = add_heads(net, tokens, "0 2 3 1");
    add_heads(net, tokens, "0 2 1 3");
    combine_with(net, "MatMul", keys);
    add_node(net, "Div", "eight", NOTHING);
    add_node(net, "Softmax", "", NOTHING);
    combine_with(net, "MatMul", values);
    add_node(net, "Transpose", "", with_ints("perm", "0 2 1 3"));
    add_node(net, "Reshape", "joined", NOTHING);
    add_linear(net, 256);
    combine_with(net, "Add", tokens);
    add_layer(net, "LayerNormalization", (infer_shape){1, {256}}, NOTHING);

    int attended = net->last;
    add_linear(net, 1024);
    int wide = net->last;
    add_node(net, "Div", "root_two", NOTHING);
    add_node(net, "Erf", "", NOTHING);
    add_node(net, "Add", "one", NOTHING);
    combine_with(net, "Mul", wide);
    add_node(net, "Mul", "half", NOTHING);
    add_linear(net, 256);
    combine_with(net, "Add", attended);
    add_layer(net, "LayerNormalization", (infer_shape){1, {256}}, NOTHING);
}

static void add_transformer(network *net) {
    add(net, JOIN(input("0", INFER_FLOAT32, "1 128 256"), weights("split", INFER_INT64, "4", "1 128 4 64"),
                  weights("joined", INFER_INT64, "3", "1 128 256"), weights("eight", INFER_FLOAT32, "", "8"),
                  weights("root_two", INFER_FLOAT32, "", "1.4142135"), weights("one", INFER_FLOAT32, "", "1"),
                  weights("half", INFER_FLOAT32, "", "0.5")));
    for (size_t layer = 0; layer < 4; layer++)
        add_encoder(net);
}

static void add_quantized(network *net) {
    net->is_int8 = true;
    add_image(net, "1 64 56 56", 64);
    for (size_t layer = 0; layer < 4; layer++)
        add_conv(net, 64, layer % 2 ? 1 : 3, 1, 1);
    add_conv(net, 64, 3, 1, 64);
    add_node(net, "DequantizeLinear", "step mid", NOTHING);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*add)(network *net);
    } networks[] = {{"mobilenet", add_mobilenet},
                    {"resnet", add_resnet},
                    {"transformer", add_transformer},
                    {"quantized", add_quantized}};
    for (size_t i = 0; argc == 2 && i < sizeof networks / sizeof *networks; i++) {
        size_t length = strlen(networks[i].name);
        if (strncmp(argv[1], networks[i].name, length) != 0)
            continue;
        network net = {.is_int8 = strcmp(argv[1] + length, "_int8") == 0};
        if (argv[1][length] && !net.is_int8)
            break;
        networks[i].add(&net);
        char name[16];
        snprintf(name, sizeof name, "%d", net.last);
        return write_to_stdout(MODEL(17, net.graph, output(name)));
    }
    fputs("usage: make_network mobilenet[_int8]|resnet[_int8]|transformer[_int8]|quantized\n", stderr);
    return 2;
}
