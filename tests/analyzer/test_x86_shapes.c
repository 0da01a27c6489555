#include "analyzer/cpu/x86_common_shapes.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

// Random bytes after each kind of prefix. Wherever the tables answer and Zydis finds an instruction, they
// agree.
static void the_tables_agree_with_zydis(void **state) {
    (void)state;
    static const char *const starts[] = {
        "",         "\x66",     "\x48",         "\x66\x48",     "\x41",         "\x0f",
        "\x66\x0f", "\xf2\x0f", "\xf3\x48\x0f", "\x66\x0f\x38", "\x66\x0f\x3a", "\xc5",
        "\xc4\xe1", "\xc4\xe2", "\xc4\xe3",     "\x62\xf1",     "\x62\xf2",     "\x62\xf3"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t start = 0; start < G_N_ELEMENTS(starts); start++) {
        int compared = 0;
        for (int round = 0; round < 60000; round++) {
            uint32_t words[4] = {g_rand_int(random), g_rand_int(random), g_rand_int(random), 0};
            const uint8_t *bytes = memcpy(words, starts[start], strlen(starts[start]));
            bool is_64 = round % 2;
            sp_x86_shape fast, exact;
            if (!sp_x86_shape_of_common(bytes, is_64, &fast) ||
                !sp_x86_shape_of_any(bytes, sizeof words, is_64, &exact))
                continue;
            if (memcmp(&fast, &exact, sizeof fast) != 0)
                fail_msg("%08x%08x", GUINT32_TO_BE(words[0]), GUINT32_TO_BE(words[1]));
            compared++;
        }
        assert_true(compared > 100);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_tables_agree_with_zydis)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
