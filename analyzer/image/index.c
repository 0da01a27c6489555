#include "analyzer/image/internal.h"

static uint64_t address_of(const char *element) {
    uint64_t address;
    memcpy(&address, element, sizeof address);
    return address;
}

// Copies an element. Most are a few words, for which a call of memcpy costs more than the copying.
static void copy(char *to, const char *from, size_t width) {
    size_t at = 0;
    for (; at + sizeof(uint64_t) <= width; at += sizeof(uint64_t))
        memcpy(to + at, from + at, sizeof(uint64_t));
    if (at < width)
        memcpy(to + at, from + at, width - at);
}

// A radix sort, since millions of addresses differ in only a few bytes. It leaves the elements in `spare`.
static void sort_into(char *spare, char *elements, size_t bytes, size_t width) {
    enum { BITS = 11, DIGITS = 1 << BITS };
    uint64_t varying = 0;
    for (size_t at = 0; at < bytes; at += width)
        varying |= address_of(elements) ^ address_of(elements + at);
    char *from = elements, *to = spare;
    for (unsigned shift = 0; shift < 64; shift += BITS) {
        if ((varying >> shift) % DIGITS == 0)
            continue;
        size_t next[DIGITS + 1] = {0};
        for (size_t at = 0; at < bytes; at += width)
            next[(address_of(from + at) >> shift) % DIGITS + 1] += width;
        for (size_t digit = 1; digit < DIGITS; digit++)
            next[digit] += next[digit - 1];
        for (size_t at = 0; at < bytes; at += width) {
            size_t *place = &next[(address_of(from + at) >> shift) % DIGITS];
            copy(to + *place, from + at, width);
            *place += width;
        }
        char *emptied = from;
        from = to;
        to = emptied;
    }
    if (from != spare)
        memcpy(spare, from, bytes);
}

// An array has often only grown since it was last sorted. So what is in order stays, and the rest is sorted
// and merged in from the back.
void sp_sort_by_address(GArray *array) {
    size_t width = g_array_get_element_size(array), bytes = array->len * width, head = width;
    char *all = array->data;
    while (head < bytes && address_of(all + head - width) <= address_of(all + head))
        head += width;
    if (head >= bytes)
        return;
    size_t rest = bytes - head;
    g_autofree char *sorted = g_malloc(rest);
    sort_into(sorted, all + head, rest, width);
    for (; rest > 0; rest -= width) {
        const char *last = sorted + rest - width;
        for (; head > 0 && address_of(all + head - width) > address_of(last); head -= width)
            copy(all + head + rest - width, all + head - width, width);
        copy(all + head + rest - width, last, width);
    }
}

void sp_address_index_clear(sp_address_index *index) {
    g_free(index->addresses);
    g_free(index->buckets);
    *index = (sp_address_index){0};
}

void sp_address_index_build(sp_address_index *index, GArray *sorted) {
    sp_address_index_clear(index);
    uint32_t count = index->count = sorted->len;
    if (count == 0)
        return;
    size_t width = g_array_get_element_size(sorted);
    uint64_t *addresses = index->addresses = g_new(uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        addresses[i] = address_of(sorted->data + i * width);
    uint64_t range = addresses[count - 1] - addresses[0];
    enum { LEAST_BUCKETS = 4096 }; // Regions are few but very uneven, and are looked up most of all.
    while (range >> index->shift > MAX(count, LEAST_BUCKETS))
        index->shift++;
    size_t bucket_count = (range >> index->shift) + 2;
    index->buckets = g_new0(uint32_t, bucket_count);
    for (uint32_t i = 0; i < count; i++)
        index->buckets[((addresses[i] - addresses[0]) >> index->shift) + 1]++;
    for (size_t bucket = 1; bucket < bucket_count; bucket++)
        index->buckets[bucket] += index->buckets[bucket - 1];
}
