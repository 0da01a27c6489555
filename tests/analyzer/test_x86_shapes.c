#include "analyzer/cpu/x86_common_shapes.h"
#include "analyzer/cpu/x86_skim.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static const char *const starts[] = {
    "",         "\x66",     "\x48",         "\x66\x48",     "\x41",         "\x0f",     "\x66\x41",
    "\x66\x0f", "\xf2\x0f", "\xf3\x48\x0f", "\x66\x0f\x38", "\x66\x0f\x3a", "\xc5",     "\x64\x48",
    "\x65",     "\xc4\xe1", "\xc4\xe2",     "\xc4\xe3",     "\x62\xf1",     "\x62\xf2", "\x62\xf3"};

// Random bytes after each kind of prefix. Wherever the tables answer and Zydis finds an instruction, they
// agree.
static void the_tables_agree_with_zydis(void **state) {
    (void)state;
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

static bool may_refer(const sp_x86_shape *shape, bool absolute) {
    return shape->is_branch || shape->rip_relative || shape->immediate_size == 8 ||
           (absolute && (shape->displacement_size > 0 || shape->immediate_size == 4));
}

static void a_skim_passes_whole_instructions_and_notes_those_that_may_refer(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t round = 0; round < 20000 * G_N_ELEMENTS(starts); round++) {
        const char *start = starts[round / 2 % G_N_ELEMENTS(starts)];
        uint32_t words[4] = {g_rand_int(random), g_rand_int(random), g_rand_int(random), 0};
        const uint8_t *bytes = memcpy(words, start, strlen(start));
        bool absolute = round % 2;
        sp_x86_shape shape;
        sp_x86_skim skim;
        if (!sp_x86_shape_of_common(bytes, true, &shape)) {
            sp_x86_skim_code(bytes, sizeof words, absolute, &skim);
            assert_int_equal(skim.length + skim.count, 0);
            continue;
        }
        sp_x86_skim_code(bytes, shape.length - 1, absolute, &skim);
        assert_int_equal(skim.length + skim.count, 0);
        sp_x86_skim_code(bytes, shape.length, absolute, &skim);
        assert_int_equal(skim.length, shape.length);
        assert_true(skim.count > 0 || !may_refer(&shape, absolute));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tables_agree_with_zydis),
        cmocka_unit_test(a_skim_passes_whole_instructions_and_notes_those_that_may_refer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
