#include "analyzer/profile/names/msvc_names.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void expect_parts(const char *mangled, const char *full, const char *template_name, const char *scope,
                         const char *arguments) {
    if (sp_msvc_names_missing())
        skip();
    g_auto(sp_msvc_name) name = {0};
    assert_true(sp_msvc_name_parse(mangled, SP_MSVC_FULL | SP_MSVC_ARGUMENTS, &name));
    g_autofree char *scopes = g_strjoinv("|", name.scope), *all_arguments = g_strjoinv("|", name.arguments);
    assert_string_equal(name.full, full);
    assert_string_equal(name.template_name, template_name);
    assert_string_equal(scopes, scope);
    assert_string_equal(all_arguments, arguments);
}

static void names_come_apart(void **state) {
    (void)state;
    expect_parts("??$run@$03@?$Add@M@ops@@SAXH@Z", "ops::Add<float>::run<4>(int)", "ops::Add<>::run<>",
                 "ops|Add", "float|4");
    expect_parts("??0?$Add@M@ops@@QEAA@XZ", "ops::Add<float>::Add<float>(void)", "ops::Add<>::Add", "ops|Add",
                 "float");
    expect_parts("??6Log@@QEAAXH@Z", "Log::operator<<(int)", "Log::operator<<", "Log", "");
    expect_parts("??_R0?AUKernel@ops@@@8", "ops::Kernel `RTTI Type Descriptor'", "`RTTI Type Descriptor'", "",
                 "");
}

static void malformed_and_explosive_names_are_refused(void **state) {
    (void)state;
    sp_msvc_name name;
    assert_false(sp_msvc_name_parse("?", SP_MSVC_FULL, &name));
    g_autoptr(GString) pairs = g_string_new("V?$Pair@HH@@"); // Each level holds the one below it twice.
    for (int level = 0; level < 60; level++)
        g_string_append(g_string_prepend(pairs, "V?$Pair@"), "V1@@@");
    g_string_append(g_string_prepend(pairs, "?x@@3"), "A");
    assert_false(sp_msvc_name_parse(pairs->str, SP_MSVC_FULL, &name));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_come_apart),
                                       cmocka_unit_test(malformed_and_explosive_names_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
