// What every part of a model shares: its memory, and the first thing that went wrong.
//
// A failure is sticky. Helpers return harmless values after one and all allocation stops, so code checks
// its arguments in a straight line and has one way out: the NULL from its next allocation.
#pragma once
#include "core/fault.h"
#include "infer.h"
#include "protobuf/cursor.h"

#include <string.h>

typedef rt_pb_cursor rt_string;
typedef struct rt_node rt_node;

typedef struct {
    rt_fault fault;
    rt_string subject;
    int number;
    const rt_node *node; // The innermost one that was being loaded or run.
    bool running;        // So the node's inputs have shapes.
} rt_failure;

// The header of every allocation.
typedef union rt_block {
    union rt_block *next; // In the arena and the scratch stack.
    size_t users;         // Of a tensor's data.
    max_align_t alignment;
} rt_block;

typedef struct rt_mapping {
    struct rt_mapping *next;
    void *data;
    size_t size;
} rt_mapping;

typedef struct {
    infer_options options;
    rt_failure failure;
    rt_block *arena, *scratch;
    uint8_t *arena_next;
    size_t arena_room, arena_size;
    rt_mapping *mappings;
    struct rt_names *weight_files;
    uint64_t iterations; // Of Loop and Scan bodies, in this run.
    size_t simd_slot;    // The instruction set in use: see core/registry.h.
    uint8_t quant_slot;  // The same for quantized ops, of which the first to run finds it.
    bool has_quant_slot;
} rt_context;

static inline bool rt_ok(const rt_context *context) {
    return context->failure.fault == RT_OK;
}

static inline rt_string rt_string_of(const char *text) {
    return rt_pb_open(text, strlen(text));
}

static inline bool rt_string_equals(rt_string a, rt_string b) {
    size_t size = rt_pb_size(a);
    return size == rt_pb_size(b) && (size == 0 || memcmp(a.at, b.at, size) == 0);
}

static inline size_t rt_min(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t rt_max(size_t a, size_t b) {
    return a > b ? a : b;
}

// Both return false.
bool rt_fail(rt_context *context, rt_fault fault);
bool rt_fail_on(rt_context *context, rt_fault fault, const rt_string *subject, int number);

// A block with room for count * size bytes after its header.
rt_block *rt_block_new(rt_context *context, size_t count, size_t size);
void rt_block_free(rt_context *context, rt_block *block);

// Frees the blocks of a list that are newer than `until`.
void rt_blocks_free(rt_context *context, rt_block **list, const rt_block *until);

// Zeroed memory that lasts as long as the model.
void *rt_keep(rt_context *context, size_t count, size_t size);
const char *rt_keep_string(rt_context *context, rt_string text);

// Maps a regular file for as long as the model lasts.
bool rt_map_file(rt_context *context, const char *path, rt_string *bytes);

void rt_context_clear(rt_context *context);
