// Fits a C++ name into a narrow column by leaving out what says least. Cutting at a fixed place would show
// hundreds of rows as the same "onnxruntime::KernelCreateInfo onnxruntime::BuildKer...".
#pragma once
#include <glib.h>
#include <stdbool.h>

static inline bool sp_is_in_word(char character) {
    return g_ascii_isalnum(character) || character == '_';
}

// Printable text in at most `width` cells. Until it fits, a C++ name loses its return type, its parameters,
// its namespaces and its template arguments; a path its folders; and any text, at last, its middle. The
// caller frees the result.
char *sp_abbreviate(const char *printable, unsigned width);

// The same without the last resort, a cut in the middle. So the result may still be too wide.
char *sp_condense(const char *printable, unsigned width);
