// The pointers by which tables register kernels, and what the rules say may stand in their place.
#pragma once
#include "analyzer/profile/profile.h"

// What a framework takes for a row without a kernel.
typedef enum {
    SP_EMPTY_ROW_UNKNOWN,
    SP_EMPTY_ROW_NULL,      // A null pointer.
    SP_EMPTY_ROW_FIRST,     // The pointer in the table's first row, which is a placeholder.
    SP_EMPTY_ROW_NEIGHBOUR, // The pointer of a row beside it, since a kernel may be listed twice.
    SP_EMPTY_ROW_NO_CALL,   // The row is a call of a registrar, and can be left out.
    SP_EMPTY_ROW_RENAMED,   // A null pointer, under a name that nothing asks for.
    SP_EMPTY_ROW_COUNT
} sp_empty_row;

typedef struct {
    sp_id edge; // Among the base's, or SP_NONE for a kernel that is a root. It may also come from code.
    sp_id kernel, registration;
    sp_empty_row empty_row;
    int name_column;             // The rule's.
    const sp_argument *argument; // If the kernel is handed to a registrar. Otherwise NULL.
    const void *rule;            // Equal for the kernels that one entry of the rules has found.
} sp_row_pointer;

// In the order of their edges. There are none unless the profile has kept its base.
const sp_row_pointer *sp_profile_row_pointers(const sp_profile *profile, uint32_t *count);
