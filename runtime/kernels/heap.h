// Hands out items from the largest key down, and of equal keys the lowest index first. Taking the first
// k of n costs n + k log n, and unlike qsort it never allocates behind the caller's back.
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t key;
    size_t index;
} rt_ranked;

typedef struct {
    rt_ranked *items;
    size_t count;
} rt_heap;

rt_heap rt_heap_of(rt_ranked *items, size_t count);
size_t rt_heap_pop(rt_heap *heap); // Returns the index. The heap must not be empty.

// A key that orders as the value does, with NaN above all.
uint64_t rt_key_of_real(double value);

// The same for an element of any type T.
#define RT_KEY_OF(T, x)                                                                                      \
    (RT_IS_FLOAT(T) ? rt_key_of_real((double)(x)) : (uint64_t)(x) ^ (uint64_t)RT_IS_SIGNED(T) << 63)
