// What the readers of lists know of frameworks. The page has a reader of its own, which gets the same
// knowledge as data, so these patterns keep to what both PCRE and JavaScript read alike.
#pragma once

// A path by its extension, in any letter case.
#define SP_GRAMMAR_MODEL_PATH "\\.(onnx|ort|ptl?|pdmodel|param)[\"'`)]?$"

// One such line makes a text a model, which says more than a list can. The page refuses it by name.
#define SP_GRAMMAR_NCNN_LINE "^[^\\S\\r\\n]*7767517\\b"
#define SP_GRAMMAR_TRACER_KEYS                                                                               \
    "include_all_\\w+|is_root_operator|is_used_for_training|kernel_metadata|custom_classes|build_features"
#define SP_GRAMMAR_TRACER_LINE "^[^#\\r\\n]*?\\b(" SP_GRAMMAR_TRACER_KEYS ")[\"']?[ \\t]*:"

// One such line makes a text a config: a directive, or the start of an op line.
// `blanks` matches a run of them, and `rest` one of anything but a separator: PCRE can be told not to
// backtrack.
#define SP_GRAMMAR_CONFIG_LINE(blanks, rest)                                                                 \
    "^" blanks "(![a-z]|ai\\.onnx" blanks ";|" rest ";" blanks "[-+]?\\d)"

// A config's line that has lost its semicolons, in any letter case.
#define SP_GRAMMAR_NOT_PROSE "^(ai\\.onnx|com\\.m)|[,{]|\\\\$"

// Types that a config's kernels have and its converter does not write: packed ones, and maps.
#define SP_GRAMMAR_RARE_TYPES "U?Int[24]x[24]|Float4E2M1x2|Float8E8M0|std::map<.*>"
