#include "support/glob.h"
#include "support/sieve.h"
#include "support/typo.h"

#include <fnmatch.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static void fill(GRand *random, char *text, size_t size, const char *alphabet) {
    size_t length = (size_t)g_rand_int_range(random, 0, (int)size);
    for (size_t i = 0; i < length; i++)
        text[i] = alphabet[g_rand_int_range(random, 0, (int)strlen(alphabet))];
    text[length] = '\0';
}

static void agrees_with_fnmatch(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 100000; i++) {
        char glob[7], text[9];
        fill(random, glob, sizeof glob, "ab/*?");
        fill(random, text, sizeof text, "ab/*");
        assert_int_equal(sp_glob_matches(glob, text), fnmatch(glob, text, 0) == 0);
    }
}

static void brackets_and_backslashes(void **state) {
    (void)state;
    assert_true(sp_glob_matches("[*]", "[core]"));
    assert_false(sp_glob_matches("[core]", "c"));
    assert_true(sp_glob_matches("operator\\*", "operator*"));
    assert_false(sp_glob_matches("operator\\*", "operator+"));
    assert_true(sp_glob_matches("src\\*", "src\\io\\file.c"));
    assert_true(sp_glob_matches("mod?le", "modèle"));
}

static void the_sieve_keeps_every_match(void **state) {
    (void)state;
    enum { COUNT = 1500 };
    static char texts[COUNT][12];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(sp_sieve) sieve = sp_sieve_new(COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        fill(random, texts[i], sizeof texts[i], "abcAB_*");
        sp_sieve_add(sieve, i, texts[i], strlen(texts[i]));
    }
    for (int round = 0; round < 1000; round++) {
        char one[8], two[8];
        fill(random, one, sizeof one, "abcAB_**?");
        fill(random, two, sizeof two, "abcAB_**?");
        g_autoptr(GArray) numbers = sp_sieve_candidates(sieve, (const char *[]){one, two}, 2);
        guint next = 0;
        for (uint32_t i = 0; i < COUNT; i++) {
            if (next < numbers->len && g_array_index(numbers, uint32_t, next) == i)
                next++;
            else
                assert_true(fnmatch(one, texts[i], FNM_CASEFOLD) && fnmatch(two, texts[i], FNM_CASEFOLD));
        }
        assert_int_equal(next, numbers->len);
    }
}

static void the_sieve_holds_back_most_else(void **state) {
    (void)state;
    g_autoptr(sp_sieve) sieve = sp_sieve_new(10000);
    for (uint32_t i = 0; i < 10000; i++) {
        g_autofree char *text =
            i == 7777 ? g_strdup("net::operator*(int)") : g_strdup_printf("net::layer%u", i);
        sp_sieve_add(sieve, i, text, strlen(text));
    }
    g_autoptr(GArray) numbers = sp_sieve_candidates(sieve, (const char *[]){"net::op?rator\\**"}, 1);
    assert_in_range(numbers->len, 1, 100);
    assert_in_range(7777, g_array_index(numbers, uint32_t, 0),
                    g_array_index(numbers, uint32_t, numbers->len - 1));
}

static bool is_slip(const char *typed, const char *real) {
    g_autoptr(sp_typos) typos = sp_typos_new(typed);
    g_autoptr(sp_sieve) sieve = sp_sieve_new(1);
    sp_sieve_add(sieve, 0, real, strlen(real));
    g_autoptr(GArray) candidates = sp_typos_candidates(typos, sieve);
    return candidates->len == 1 && sp_typos_match(typos, real, strlen(real));
}

static void slips_are_not_other_names(void **state) {
    (void)state;
    assert_true(is_slip("Cnov", "Conv"));
    assert_true(is_slip("Softmx", "Softmax"));
    assert_true(is_slip("Softmaxx", "Softmax"));
    assert_true(is_slip("*trian*", "net::train_step"));
    assert_false(is_slip("Gelu", "Relu"));
    assert_false(is_slip("Elu", "Relu"));
    assert_false(is_slip("malloc", "calloc"));
    assert_false(is_slip("Conv2D", "Conv3D"));
    assert_false(is_slip("*train*", "char_traits"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_fnmatch),         cmocka_unit_test(brackets_and_backslashes),
        cmocka_unit_test(the_sieve_keeps_every_match), cmocka_unit_test(the_sieve_holds_back_most_else),
        cmocka_unit_test(slips_are_not_other_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
