// Names, patterns and source paths.
#include "analyzer/profile/names/go_names.h"
#include "analyzer/profile/names/made_up_names.h"
#include "analyzer/profile/names/source_paths.h"
#include "analyzer/profile/rules/pattern.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void expect_form(const char *name, sp_name_form form, const char *expected) {
    g_autoptr(GString) text = g_string_new("left over");
    sp_name_print(name, form, text);
    assert_string_equal(text->str, expected);
}

static void forms_of_a_name(void **state) {
    (void)state;
    const char *name = "_ZN3ops3AddIfE3runILi4EEEvi.constprop.0.cold";
    expect_form(name, SP_NAME_RAW, "_ZN3ops3AddIfE3runILi4EEEvi");
    expect_form(name, SP_NAME_PLAIN, "ops::Add<float>::run<4>");
    expect_form(name, SP_NAME_FULL, "void ops::Add<float>::run<4>(int)");
    expect_form(name, SP_NAME_TEMPLATE, "ops::Add<>::run<>");
    expect_form("_ZTVN3ops3AddIfEE", SP_NAME_TEMPLATE, "vtable for ops::Add<>");
    expect_form("_ZZ1fIiEvvENKUlT_E0_clIfEEDaS0_", SP_NAME_TEMPLATE, "f<>::{lambda#2}::operator()<>");
    expect_form("_Z3addii@@V1", SP_NAME_FULL, "add(int, int)");
    expect_form("_Znonsense", SP_NAME_FULL, "_Znonsense");
    expect_form("sum.isra.0.llvm.123", SP_NAME_FULL, "sum");
    expect_form("_GLOBAL__sub_I_conv.cc.lto_priv.0", SP_NAME_FULL, "_GLOBAL__sub_I_conv.cc");
}

// The names are from Clang 19 and GCC, and the texts from llvm-cxxfilt 19 and c++filt.
static void names_with_expressions(void **state) {
    (void)state;
    const char *negate = "std::enable_if<std::is_integral<int>::value, int>::type ops::Neg<int>(int)";
    for (int round = 0; round < 2; round++) { // Neither spelling may depend on what was read before it.
        expect_form("_ZN3ops3NegIiEENSt9enable_ifIXsr3std11is_integralIT_EE5valueEiE4typeES2_", SP_NAME_FULL,
                    negate);
        expect_form("_Z1fIiE1BIXsr1AIT_E1xEEv", SP_NAME_FULL, "B<A<int>::x> f<int>()");
    }
    const char *add = "_ZN3ops3AddIiTnNSt9enable_ifIXsr3std11is_integralIT_EE5valueEiE4typeELi0EEEiS2_";
    expect_form(add, SP_NAME_FULL, "int ops::Add<int, 0>(int)");
    expect_form(add, SP_NAME_PLAIN, "ops::Add<int, 0>");
    expect_form(add, SP_NAME_TEMPLATE, "ops::Add<>");
    expect_form("_ZN3ops3SumITpTnDaJLi1ELi2EEEEiv", SP_NAME_FULL, "int ops::Sum<1, 2>()");
    expect_form("_ZN3ops6GemmTnIfTnNSt9enable_ifIXeqstT_Li4EEiE4typeELi0EdEET1_S2_S5_", SP_NAME_FULL,
                "double ops::GemmTn<float, 0, double>(float, double)");
    const char *wrong[] = {"_Z1fITnEvv", "_Z1fITniEvv", "_Z1fITpTniEvv", "_Z1fTni"};
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        expect_form(wrong[i], SP_NAME_FULL, wrong[i]);
}

static void suffixes_and_made_up_names(void **state) {
    (void)state;
    const char *clones[] = {
        "sum.cfi",         "sum.cfi_jt",         "sum.__uniq.1234",
        "sum._omp_fn.0",   "sum.cold.1",         "sum.avx2.0",
        "sum.arch_x86_64", "sum.omp_outlined.2", "sum.0123456789abcdef0123456789abcdef.cfi"};
    for (size_t i = 0; i < G_N_ELEMENTS(clones); i++)
        expect_form(clones[i], SP_NAME_FULL, "sum");
    const char *made_up[] = {"OUTLINED_FUNCTION_12",
                             ".str.3.llvm.77",
                             ".L.str",
                             "CSWTCH.4",
                             "l_switch.table.f",
                             "anon.0123456789abcdef0123456789abcdef.1.llvm.2",
                             ".Lalloc_0123456789abcdef01"};
    for (size_t i = 0; i < G_N_ELEMENTS(made_up); i++)
        assert_true(sp_name_is_made_up(made_up[i]));
    const char *written[] = {"alloc_pages", "str", "C", "l_str", "runtime.clone", "a/b.(*T).cold", "_RINGS"};
    for (size_t i = 0; i < G_N_ELEMENTS(written); i++) {
        assert_false(sp_name_is_made_up(written[i]));
        expect_form(written[i], SP_NAME_FULL, written[i]);
    }
}

static void expect_scope(const char *name, const char *expected) {
    g_autoptr(GString) text = g_string_new("left over");
    sp_name_scope(name, text);
    assert_string_equal(text->str, expected);
}

static void names_of_rust(void **state) {
    (void)state;
    const char *generic = "_RINvCs1aFG2b3c_3dep5widenfECs4d5e_3app.llvm.123";
    expect_form(generic, SP_NAME_FULL, "dep::widen::<f32>");
    expect_form(generic, SP_NAME_TEMPLATE, "dep::widen::<>");
    expect_scope(generic, "dep");
    expect_form("_RNvCs1_3dep12CFGFILE_NAME", SP_NAME_FULL, "dep::CFGFILE_NAME");
    const char *method = "_ZN38_$LT$dep..Grid$u20$as$u20$dep..Run$GT$5start17h0123456789abcdefE.llvm.1";
    expect_form(method, SP_NAME_FULL, "<dep::Grid as dep::Run>::start");
    expect_scope(method, "dep");
    expect_scope("_RNvXCs1_5serdeINtNtCs2_5alloc3vec3VechENtCs1_5serde3Ser3put", "serde");
    expect_scope("_RNCNvNtCs1_3app2io4main0", "app::io");
    const char *endless = "_RNvMINvC1a1bFGzzzzzzzzzz_EuEh1c"; // It declares 62^10 lifetimes.
    expect_form(endless, SP_NAME_FULL, endless);
}

static void packages_of_go(void **state) {
    (void)state;
    const char *cases[][2] = {{"fmt.Println", "fmt"},
                              {"net/http.(*Server).Serve.func1", "net/http"},
                              {"gopkg.in/yaml%2ev3.Marshal", "gopkg.in/yaml.v3"},
                              {"slices.Sort[go.shape.[]a/b.T]", "slices"},
                              {"type:.eq.[2]os.File", "os"},
                              {"go:itab.*os.File,io.Writer", "os"},
                              {"go:string.*", ""},
                              {"go.string.*", ""},
                              {"counter.1", ""}};
    g_autoptr(GString) package = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        sp_go_package(cases[i][0], package);
        assert_string_equal(package->str, cases[i][1]);
    }
}

// Each argument is a pair of the one before, so in full the name would take 2^30 bytes.
static void a_name_that_explodes_stays_raw(void **state) {
    (void)state;
    g_autoptr(GString) name = g_string_new("_Z1f1PIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRST"; *digit; digit++)
        g_string_append_printf(name, "S_IS%c_S%c_E", *digit, *digit);
    expect_form(name->str, SP_NAME_FULL, name->str);
    expect_form(name->str, SP_NAME_PLAIN, "f");
}

static void the_prefilter_changes_no_match(void **state) {
    (void)state;
    const char *regexes[] = {"^abc",    "abc?d",      "ab*c",     "abc{0,2}d", "a|bcd",
                             "(abc)?d", "^(?:a|b)cd", "[abc]d",   "(?i)ABC",   "\\x61bcd",
                             "a\\wcd$", "[]ab]cd",    "(?!abc)b", "^ab{2}",    "[[:alpha:]]d",
                             "ab\\.?c", "^ab\\.?cd",  "^ab\\.c",  "^abc|d",    "^a b+c"};
    const char *texts[] = {"",    "a",    "d",    "ac",  "abd", "abc",  "bcd",
                           "acd", "abcd", "xabc", "abb", "]cd", "ab.c", "a bbc"};
    for (size_t i = 0; i < G_N_ELEMENTS(regexes); i++) {
        g_autoptr(sp_pattern) pattern = sp_pattern_new(regexes[i], SP_PATTERN_TEXT, NULL);
        for (size_t k = 0; k < G_N_ELEMENTS(texts); k++)
            assert_int_equal(sp_pattern_match(pattern, sp_subject_set(&(sp_subject){0}, texts[k]), NULL),
                             g_regex_match_simple(regexes[i], texts[k], 0, 0));
    }
}

static bool glob_matches(const char *glob, const char *name) {
    g_autoptr(sp_pattern) pattern = sp_pattern_new_glob(glob, SP_PATTERN_SYMBOL);
    g_auto(sp_subject) subject = {0};
    sp_subject_set(&subject, name);
    return sp_pattern_match(pattern, &subject, NULL);
}

static void globs_see_every_form(void **state) {
    (void)state;
    const char *name = "_ZNSt6vectorIfSaIfEEixEm";
    assert_true(glob_matches("std::vector<float, std::allocator<float> >::operator[]", name));
    assert_true(glob_matches("*(unsigned long)", name));
    assert_true(glob_matches("_ZNSt*", name));
    assert_true(glob_matches("s?d*vec*flo*]", name));
    assert_false(glob_matches("vector*", name));
    assert_false(
        glob_matches("*a*a*a*a*a*a*a*a*a*a*b", "baaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"));
}

static void expect_shortened(const char *folders, const char *paths, const char *expected) {
    GPtrArray *lists[2];
    for (int i = 0; i < 2; i++) {
        g_auto(GStrv) words = g_strsplit(i ? paths : folders, " ", -1);
        lists[i] = g_ptr_array_new_with_free_func(g_free);
        for (char **word = words; *word; word++)
            g_ptr_array_add(lists[i], sp_path_tidy(*word));
    }
    g_auto(GStrv) shortened = sp_paths_shorten(lists[1], lists[0]);
    g_autofree char *joined = g_strjoinv(" ", shortened);
    assert_string_equal(joined, expected);
    g_ptr_array_unref(lists[0]);
    g_ptr_array_unref(lists[1]);
}

static void paths_lose_the_folders_of_the_build(void **state) {
    (void)state;
    const char *expected = "io/a.c math/b.c gen/c.c";
    expect_shortened("/t/p", "/t/p/io/a.c /t/p/./math/b.c /t/p/gen/c.c", expected);
    expect_shortened("/t/p/out", "/t/p/out/../io/a.c /t/p/math/b.c /t/p/out/gen/c.c", expected);
    expect_shortened("/t/p-out /build/gcc", "/t/p/io/a.c /t/p/math/b.c /t/p-out/gen/c.c", expected);
    expect_shortened("C:\\out", "C:\\p\\io\\a.c C:\\p\\math\\b.c C:\\out\\gen\\c.c", expected);
    expect_shortened(".", "../../io/a.c ./math/b.c gen/c.c", expected);
    expect_shortened("/usr/p", "/usr/p/a.c /usr/lib/gcc/../../include/stdio.h", "a.c /usr/include/stdio.h");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forms_of_a_name),
        cmocka_unit_test(names_with_expressions),
        cmocka_unit_test(suffixes_and_made_up_names),
        cmocka_unit_test(names_of_rust),
        cmocka_unit_test(packages_of_go),
        cmocka_unit_test(a_name_that_explodes_stays_raw),
        cmocka_unit_test(the_prefilter_changes_no_match),
        cmocka_unit_test(globs_see_every_form),
        cmocka_unit_test(paths_lose_the_folders_of_the_build),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
