// All that can go wrong. Code carries only a fault's number, so the words cost nothing in a build
// without error text. In them, $ stands for the failure's subject and # for its number, which @ spells
// as an element type and ! as an errno.
#pragma once

// clang-format off
#define RT_FAULTS(X) \
    X(NO_MEMORY,         NO_MEMORY,   "out of memory") \
    X(CANNOT_OPEN,       UNREADABLE,  "!") \
    X(NOT_A_FILE,        UNREADABLE,  "not a regular file") \
    X(NO_WEIGHTS,        UNREADABLE,  "cannot read the weights file $: !") \
    X(NO_FOLDER,         UNREADABLE,  "the weights are in $, but no folder was given") \
    X(WEIGHTS_NOT_A_FILE, UNREADABLE, "the weights file $ is not a regular file") \
    X(WEIGHTS_CUT_SHORT, BAD_MODEL,   "the weights file $ is shorter than the model says") \
    X(OUTSIDE_FOLDER,    BAD_MODEL,   "the weights file $ is outside the model's folder") \
    X(NOT_A_MODEL,       BAD_MODEL,   "not an ONNX model, or cut short") \
    X(DAMAGED,           BAD_MODEL,   "the protobuf encoding is damaged") \
    X(BAD_DATA,          BAD_MODEL,   "the data of tensor $ does not match its shape") \
    X(UNDEFINED,         BAD_MODEL,   "$ is not defined before its use: a cycle, or unsorted nodes") \
    X(REDEFINED,         BAD_MODEL,   "$ is defined twice") \
    X(BAD_ARITY,         BAD_MODEL,   "wrong number of inputs or outputs") \
    X(BAD_TYPE,          BAD_MODEL,   "the element types do not fit together") \
    X(BAD_OUTPUT_TYPE,   BAD_MODEL,   "output $ is @, which is not its declared type") \
    X(BAD_ATTRIBUTE,     BAD_MODEL,   "$ is missing or invalid") \
    X(BAD_SHAPE,         BAD_MODEL,   "the shapes do not fit together") \
    X(BAD_AXIS,          BAD_MODEL,   "an axis is out of range or repeated") \
    X(BAD_INDEX,         BAD_MODEL,   "an index is out of range") \
    X(INPUT_COUNT,       BAD_INPUT,   "wrong number of inputs: the model takes #") \
    X(INPUT_TYPE,        BAD_INPUT,   "input $ must be @") \
    X(INPUT_SHAPE,       BAD_INPUT,   "input $ does not have its declared shape") \
    X(INPUT_DATA,        BAD_INPUT,   "input $ has no data") \
    X(NO_OP,             UNSUPPORTED, "this build lacks the op") \
    X(NO_KERNEL,         UNSUPPORTED, "this build lacks the op for @") \
    X(NO_TYPE,           UNSUPPORTED, "$ has type @, which is not supported") \
    X(NO_TENSOR,         UNSUPPORTED, "$ is a sequence, map, optional or sparse tensor, which is not supported") \
    X(NO_OPSET,          UNSUPPORTED, "opset # is not supported; the newest is 27") \
    X(NO_MODE,           UNSUPPORTED, "this use of $ is not supported") \
    X(NO_FUNCTIONS,      UNSUPPORTED, "this build lacks the op, and model-local functions (INFER_FUNCTIONS)") \
    X(NO_EXTERNAL_DATA,  UNSUPPORTED, "tensor $ needs external data, which this build lacks (INFER_EXTERNAL_DATA)") \
    X(RANK_LIMIT,        PAST_LIMIT,  "a tensor has more than 8 dimensions") \
    X(WINDOW_LIMIT,      PAST_LIMIT,  "more than 3 spatial dimensions") \
    X(SIZE_LIMIT,        PAST_LIMIT,  "a tensor or work area would take 2 GiB or more") \
    X(GRAPH_LIMIT,       PAST_LIMIT,  "the graph is too large") \
    X(ATTRIBUTE_LIMIT,   PAST_LIMIT,  "more than 256 attributes") \
    X(NESTING_LIMIT,     PAST_LIMIT,  "subgraphs and function calls nest more than 32 deep") \
    X(ITERATION_LIMIT,   PAST_LIMIT,  "more Loop and Scan iterations than max_iterations allows")
// clang-format on

#define RT_FAULT_NAME(name, status, text) RT_##name,
typedef enum { RT_OK, RT_FAULTS(RT_FAULT_NAME) } rt_fault;

enum {
    RT_MAX_OPSET = 27,
    RT_MAX_NESTING = 32,
    RT_MAX_ATTRIBUTES = 256,
    RT_MAX_BYTES = 0x7fffffff, // So sizes and offsets within a tensor fit an int, on any CPU.
    RT_MAX_GRAPH_BYTES = 1 << 30,
    RT_DEFAULT_ITERATIONS = 1000000,
};
