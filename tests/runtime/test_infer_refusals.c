// A model that is damaged, inconsistent or past a limit gets an error that says so.
#include "runtime/expect.h"

#include <stdio.h>

#define X weights("x", INFER_FLOAT32, "2 3", "1 2 3 4 5 6")
#define INTS(name, dims, values) weights(name, INFER_INT64, dims, values)
#define Y output("y")

TEST(not_a_model) {
    expect_refusal(NOTHING, INFER_BAD_MODEL, "not an ONNX model");
    bytes cut = MODEL(17, X, OP("Relu", "x", "y"), Y);
    cut.size--;
    expect_refusal(cut, INFER_BAD_MODEL, "cut short");
    bytes no_data = JOIN(text_field(RT_TENSOR_NAME, "y"), number_field(RT_TENSOR_TYPE, INFER_INT8),
                         number_field(RT_TENSOR_DIMS, 4));
    expect_refusal(MODEL(17, field(RT_GRAPH_INITIALIZERS, no_data), Y), INFER_BAD_MODEL,
                   "tensor \"y\" does not match");
}

TEST(inconsistent_graphs) {
    expect_refusal(MODEL(17, OP("Relu", "y", "a"), OP("Relu", "a", "y"), Y), INFER_BAD_MODEL, "a cycle");
    expect_refusal(MODEL(17, X, OP("Relu", "x", "x"), output("x")), INFER_BAD_MODEL,
                   "\"x\" is defined twice");
    expect_refusal(MODEL(17, X, OP("Add", "x -", "y"), Y), INFER_BAD_MODEL, "number of inputs");
    expect_refusal(MODEL(17, X, OP("Relu", "x", "y z"), Y), INFER_BAD_MODEL, "number of inputs or outputs");
    expect_refusal(MODEL(17, X, INTS("n", "", "1"), OP("Add", "x n", "y"), Y), INFER_BAD_MODEL,
                   "(inputs: float32, int64)");
}

TEST(bad_shapes_and_indices) {
    expect_refusal(MODEL(17, X, OP("MatMul", "x x", "y"), Y), INFER_BAD_MODEL,
                   "MatMul node: the shapes do not fit together (inputs: float32[2,3], float32[2,3])");
    expect_refusal(MODEL(17, X, INTS("shape", "2", "4 -1"), OP("Reshape", "x shape", "y"), Y),
                   INFER_BAD_MODEL, "shapes");
    expect_refusal(MODEL(17, X, INTS("i", "", "2"), OP("Gather", "x i", "y"), Y), INFER_BAD_MODEL,
                   "index is out of range");
    expect_refusal(MODEL(17, X, INTS("i", "", "-3"), OP("Gather", "x i", "y"), Y), INFER_BAD_MODEL,
                   "index is out of range");
    expect_refusal(MODEL(17, X, INTS("i", "", "4294967296"), OP("Gather", "x i", "y"), Y), INFER_BAD_MODEL,
                   "index is out of range");
    expect_refusal(MODEL(17, X, OP_WITH("Transpose", "x", "y", with_ints("perm", "1 1")), Y), INFER_BAD_MODEL,
                   "repeated");
}

TEST(bad_attributes) {
    expect_refusal(MODEL(17, X, OP_WITH("LeakyRelu", "x", "y", with_int("alpha", 1)), Y), INFER_BAD_MODEL,
                   "alpha");
    expect_refusal(MODEL(17, X, OP_WITH("Softmax", "x", "y", with_float("axis", 1)), Y), INFER_BAD_MODEL,
                   "axis");
    expect_refusal(MODEL(11, X, OP_WITH("ReduceSum", "x", "y", with_int("axes", 1)), Y), INFER_BAD_MODEL,
                   "axes");
    expect_refusal(MODEL(17, X, OP("Concat", "x x", "y"), Y), INFER_BAD_MODEL, "axis");
    expect_refusal(MODEL(17, weights("x", INFER_UINT8, "", "1"), OP("BitShift", "x x", "y"), Y),
                   INFER_BAD_MODEL, "direction");
    expect_refusal(MODEL(17, weights("x", INFER_FLOAT32, "1 1 2", "1 2"),
                         OP_WITH("Conv", "x x", "y", with_ints("kernel_shape", "1")), Y),
                   INFER_BAD_MODEL, "kernel_shape");
}

TEST(what_is_missing_is_named) {
    expect_refusal(MODEL(17, X, OP("Det", "x", "y"), Y), INFER_UNSUPPORTED,
                   "Det node: this build lacks the op");
    expect_refusal(MODEL(17, INTS("x", "", "1"), OP("Sin", "x", "y"), Y), INFER_UNSUPPORTED,
                   "Sin node: this build lacks the op for int64");
    expect_refusal(MODEL(28, X, OP("Relu", "x", "y"), Y), INFER_UNSUPPORTED, "opset 28");
    expect_refusal(MODEL(17, X, OP_WITH("Cast", "x", "y", with_int("to", 16)), Y), INFER_UNSUPPORTED,
                   "bfloat16");
    expect_refusal(MODEL(17, X, OP("A\n\033[2J", "x", "y"), Y), INFER_UNSUPPORTED, "A??[2J node");
}

TEST(sizes_past_the_limits) {
    expect_refusal(
        MODEL(17, INTS("shape", "4", "65536 65536 65536 65536"), OP("ConstantOfShape", "shape", "y"), Y),
        INFER_PAST_LIMIT, "2 GiB");
    expect_refusal(MODEL(17, INTS("shape", "9", "1 1 1 1 1 1 1 1 1"), OP("ConstantOfShape", "shape", "y"), Y),
                   INFER_PAST_LIMIT, "8 dimensions");
    expect_refusal(MODEL(17, weights("go", INFER_BOOL, "", "1"),
                         OP_WITH("Loop", "- go go", "y",
                                 WITH_GRAPH("body", input("i", INFER_INT64, ""), input("c", INFER_BOOL, ""),
                                            input("v", INFER_BOOL, ""), output("c"), output("v"))),
                         Y),
                   INFER_PAST_LIMIT, "max_iterations");
}

static bytes nested_ifs(int depth) {
    bytes graph = output("x");
    while (depth-- > 0)
        graph = JOIN(OP_WITH("If", "go", "y", with_graph("then_branch", graph),
                             WITH_GRAPH("else_branch", output("x"))),
                     Y);
    return MODEL(17, X, weights("go", INFER_BOOL, "", "1"), graph);
}

TEST(nesting_past_the_limit) {
    expect_output(nested_ifs(RT_MAX_NESTING), INFER_FLOAT32, "2 3", "1 2 3 4 5 6");
    expect_refusal(nested_ifs(RT_MAX_NESTING + 1), INFER_PAST_LIMIT, "nest more than 32");
    expect_refusal(
        JOIN(MODEL(17, X, OP("local:Self", "x", "y"), Y),
             function("Self", "a", "b", field(RT_FUNCTION_NODES, node("local:Self", "a", "b", NOTHING)))),
        INFER_PAST_LIMIT, "nest more than 32");
}

// Each of 30 functions calls the next twice.
TEST(functions_that_multiply) {
    bytes whole = JOIN(MODEL(17, X, OP("local:F30", "x", "y"), Y), function("F0", "a", "a", NOTHING));
    for (int i = 1; i <= 30; i++) {
        char name[16], callee[32];
        snprintf(name, sizeof name, "F%d", i);
        snprintf(callee, sizeof callee, "local:F%d", i - 1);
        whole = JOIN(whole, function(name, "a", "c",
                                     JOIN(field(RT_FUNCTION_NODES, node(callee, "a", "b", NOTHING)),
                                          field(RT_FUNCTION_NODES, node(callee, "b", "c", NOTHING)))));
    }
    expect_refusal(whole, INFER_PAST_LIMIT, "too large");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(not_a_model),
        cmocka_unit_test(inconsistent_graphs),
        cmocka_unit_test(bad_shapes_and_indices),
        cmocka_unit_test(bad_attributes),
        cmocka_unit_test(what_is_missing_is_named),
        cmocka_unit_test(sizes_past_the_limits),
        cmocka_unit_test(nesting_past_the_limit),
        cmocka_unit_test(functions_that_multiply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
