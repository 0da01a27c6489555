#include "analyzer/image/image.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

typedef struct {
    uint64_t address, number;
} element;

static int by_address(const void *left, const void *right) {
    const element *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

// Against GLib's sort, which is stable too. Each round adds to an array that is sorted already.
static void a_growing_array_is_sorted_stably(void **state) {
    (void)state;
    g_autoptr(GArray) ours = g_array_new(false, false, sizeof(element));
    g_autoptr(GArray) expected = g_array_new(false, false, sizeof(element));
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 50; round++) {
        for (int left = g_rand_int_range(random, 1, 2 << round % 8); left > 0; left--) {
            element next = {.address = (uint64_t)g_rand_int_range(random, 0, 99) << round % 5 * 13,
                            .number = ours->len};
            g_array_append_val(ours, next);
            g_array_append_val(expected, next);
        }
        sp_sort_by_address(ours);
        g_array_sort(expected, by_address);
        assert_memory_equal(ours->data, expected->data, ours->len * sizeof(element));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_growing_array_is_sorted_stably)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
