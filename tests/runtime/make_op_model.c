// Writes a model to stdout that has one node for each argument, such as Add:float32 or Shape. It is for
// `sizeprof reduce` to read, and would not run: a node has only the inputs that give it its type.
#include "kernels/narrow.h"
#include "runtime/builder.h"

#include <stdio.h>

int main(int argc, char **argv) {
    bytes graph = {0};
    for (infer_type type = INFER_FLOAT32; type <= INFER_UINT64; type++)
        if (infer_type_size(type))
            graph = JOIN(graph, input(type_name(type), type, ""));
#define NARROW_WEIGHTS(T, code, width)                                                                       \
    graph = JOIN(graph, field(RT_GRAPH_INITIALIZERS, JOIN(text_field(RT_TENSOR_NAME, &#T[strlen("rt_")]),    \
                                                          number_field(RT_TENSOR_TYPE, code))));
    RT_NARROW_TYPES(NARROW_WEIGHTS)
    for (int i = 1; i < argc; i++) {
        char op[32] = "", type[16] = "float32", inputs[48], name[16];
        sscanf(argv[i], "%31[^:]:%15s", op, type);
        snprintf(inputs, sizeof inputs, strcmp(op, "Where") == 0 ? "bool %s" : "%s", type);
        snprintf(name, sizeof name, "%d", i);
        graph = JOIN(graph, OP(op, inputs, name));
    }
    return write_to_stdout(model(RT_MAX_OPSET, graph));
}
