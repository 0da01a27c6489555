// Data files that the build puts into the program (sizeprof_embed in cmake/Layers.cmake).
// Each list is sorted by name and ends with a row whose name is NULL.
#pragma once
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *name; // The file's path from the top of the project.
    const char *text; // Ends in a NUL, which `size` does not count.
    size_t size;
} sp_embedded;

static inline const sp_embedded *sp_embedded_find(const sp_embedded *list, const char *name) {
    for (; list->name; list++)
        if (strcmp(list->name, name) == 0)
            return list;
    return NULL;
}
