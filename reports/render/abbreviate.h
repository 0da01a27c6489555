// Fits a C++ name into a narrow column by leaving out what says least. Cutting at a fixed place would show
// hundreds of rows as the same "onnxruntime::KernelCreateInfo onnxruntime::BuildKer...".
#pragma once

// Printable text in at most `width` cells. Until it fits, a C++ name loses its return type, its parameters,
// its namespaces and, like any other text, its middle. The caller frees the result.
char *sp_abbreviate(const char *printable, unsigned width);
