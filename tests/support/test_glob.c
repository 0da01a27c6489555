#include "support/glob.h"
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

static bool is_slip(const char *typed, const char *real) {
    g_autoptr(sp_typos) typos = sp_typos_new(typed);
    return sp_typos_match(typos, real, strlen(real));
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
        cmocka_unit_test(agrees_with_fnmatch),
        cmocka_unit_test(brackets_and_backslashes),
        cmocka_unit_test(slips_are_not_other_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
