#include "analyzer/image/internal.h"

typedef struct {
    uint8_t length;
    const char *bytes;
} pattern;

// x86's no-operations after their prefixes and its int3; then the nop of AArch64, ARM and Thumb,
// and lld's trap for those.
static const pattern patterns[] = {
    {1, "\x90"},
    {1, "\xcc"},
    {3, "\x0f\x1f\x00"},
    {4, "\x0f\x1f\x40\x00"},
    {5, "\x0f\x1f\x44\x00\x00"},
    {7, "\x0f\x1f\x80\x00\x00\x00\x00"},
    {8, "\x0f\x1f\x84\x00\x00\x00\x00\x00"},
    {4, "\x1f\x20\x03\xd5"},
    {4, "\x00\xf0\x20\xe3"},
    {4, "\xaf\xf3\x00\x80"},
    {2, "\x00\xbf"},
    {2, "\xc0\x46"},
    {2, "\xd4\xd4"},
};

static uint64_t one_filler(const uint8_t *bytes, uint64_t size) {
    enum { MOST_PREFIXES = 8 };
    uint64_t prefixes = 0;
    while (prefixes < MIN(size - 1, MOST_PREFIXES) && (bytes[prefixes] == 0x66 || bytes[prefixes] == 0x2e))
        prefixes++;
    for (const pattern *p = patterns; p < patterns + G_N_ELEMENTS(patterns); p++)
        if (bytes[prefixes] == (uint8_t)p->bytes[0] && p->length <= size - prefixes &&
            memcmp(bytes + prefixes, p->bytes, p->length) == 0)
            return prefixes + p->length;
    return 0;
}

uint64_t sp_fill_length(const uint8_t *bytes, uint64_t size, bool zeros_too) {
    uint64_t length = 0;
    while (length < size) {
        uint64_t step = one_filler(bytes + length, size - length);
        if (step == 0 && !(zeros_too && bytes[length] == 0))
            break;
        length += MAX(step, 1);
    }
    return length;
}
