#include "analyzer/profile/types.h"

#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void a_new_name_becomes_a_type(G_GNUC_UNUSED void **state) {
    assert_int_equal(sp_type_from_name("qint8"), SP_TYPE_UNKNOWN);
    sp_type qint8 = sp_type_intern("qint8");
    assert_int_equal(sp_type_from_name("QInt8"), qint8);
    assert_int_equal(sp_type_intern("int8"), SP_TYPE_INT8);
    sp_type_names list =
        sp_type_names_of(SP_TYPE_BIT(qint8) | SP_TYPE_BIT(SP_TYPE_BOOL) | SP_TYPE_BIT(SP_TYPE_UNKNOWN));
    g_autofree char *text = g_strjoinv(",", (char **)list.names);
    assert_string_equal(text, "bool,qint8");
}

static void names_past_the_limit_are_unknown(G_GNUC_UNUSED void **state) {
    for (int i = 0; i < SP_MAX_TYPES; i++) {
        g_autofree char *name = g_strdup_printf("bits%d", i);
        assert_in_range(sp_type_intern(name), 0, SP_MAX_TYPES - 1);
    }
    assert_int_equal(sp_type_intern("one_more"), SP_TYPE_UNKNOWN);
    assert_int_equal(sp_type_intern("float32"), SP_TYPE_FLOAT32);
    assert_int_equal(sp_type_names_of(SP_EVERY_TYPE).count, SP_MAX_TYPES - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_name_becomes_a_type),
        cmocka_unit_test(names_past_the_limit_are_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
