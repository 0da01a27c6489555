// libinfer's op list, runtime/ops.json, as built into the program.
#pragma once
#include "analyzer/profile/types.h"

#include <glib.h>

typedef struct {
    sp_type_set types;  // Zero if one kernel serves all.
    const char *module; // NULL if no switch removes it.
} sp_infer_op;

// Maps each op's name to its sp_infer_op.
GHashTable *sp_infer_ops(void);
