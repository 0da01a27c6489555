#include "reports/answers/budget.h"
#include "reports/render/abbreviate.h"
#include "reports/render/render.h"
#include "reports/text.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void expect_text(char *actual, const char *expected) {
    assert_string_equal(actual, expected);
    g_free(actual);
}

static void sizes_keep_three_digits(G_GNUC_UNUSED void **state) {
    expect_text(sp_format_bytes(1023), "1023 B");
    expect_text(sp_format_bytes(1024), "1.00 KiB");
    expect_text(sp_format_bytes(10239), "10.0 KiB");
    expect_text(sp_format_bytes((1 << 20) - 1), "1.00 MiB");
    expect_text(sp_format_bytes(INT64_MAX), "8.00 EiB");
    expect_text(sp_format_change(-1536), "-1.50 KiB");
    expect_text(sp_format_change(1), "+1 B");
    expect_text(sp_format_exact(-123456), "-123,456 bytes");
    expect_text(sp_format_exact(1234567), "1,234,567 bytes");
}

static void text_is_fitted_by_cells(G_GNUC_UNUSED void **state) {
    expect_text(sp_text_printable("é\t\xc3"), "é\\x09\\xc3");
    expect_text(sp_text_shorten("abcdefghijklmnop", 8), "abc...op");
    expect_text(sp_text_shorten("卷积卷积卷积卷积", 10), "卷积...积");
    expect_text(sp_text_wrap("one two three", 2, 9), "one two\n  three");
}

static void names_lose_what_says_least(G_GNUC_UNUSED void **state) {
    const char *name =
        "  -> op table: engine::Info<a, b> const& engine::cpu::Build<engine::Add>(void (*)(int), long)";
    expect_text(sp_abbreviate(name, 100), name);
    expect_text(sp_abbreviate(name, 70),
                "  -> op table: engine::cpu::Build<engine::Add>(void (*)(int), long)");
    expect_text(sp_abbreviate(name, 60), "  -> op table: engine::cpu::Build<engine::Add>(...)");
    expect_text(sp_abbreviate(name, 50), "  -> op table: ...::Build<Add>(...)");
    expect_text(sp_abbreviate("vtable for engine::detail::Pool", 25), "vtable for ...::Pool");
    expect_text(sp_abbreviate("libengine.a(convolution.o)", 23), "libengine....olution.o)");
    expect_text(sp_abbreviate("lib/armeabi-v7a/libc++_shared.so", 31), "...v7a/libc++_shared.so");
    expect_text(sp_abbreviate("lib/armeabi-v7a/libc++_shared.so", 22), ".../libc++_shared.so");
    expect_text(sp_abbreviate("a::b((((((((", 10), "a::b(...");
    expect_text(sp_abbreviate("TreeEnsembleCommon::ComputeAgg", 22), "Tree...mon::ComputeAgg");
    expect_text(sp_abbreviate("z.lib(CMakeFiles\\zlibstatic.dir\\deflate.c.obj)", 30),
                "z.lib(...\\deflate.c.obj)");
    expect_text(
        sp_abbreviate("at::native::(anonymous namespace)::_scaled_dot_product(at::Tensor const&)", 20),
        "_scaled_dot_product");
    expect_text(sp_abbreviate("torch::native::opt_le_scalar_out(Context&)::$_1::operator()() const::"
                              "{lambda()#3}::operator()() const",
                              30),
                "opt_le_scalar_out::{lambda}");
    expect_text(
        sp_abbreviate(
            "void at::native::loop<c10::Half, at::native::add(at::Tensor&)::{lambda(long)#2}>(long)", 12),
        "loop<add>");
}

static void amounts_have_decimal_and_binary_units(G_GNUC_UNUSED void **state) {
    static const struct {
        const char *text;
        int64_t of_1000;
    } cases[] = {
        {"900 KiB", 921600}, {"1.5MB", 1500000}, {"1.001 kb", 1001}, {"3 GiB", 3221225472}, {"2.5 %", 25}};
    sp_amount amount;
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_true(sp_amount_parse(cases[i].text, &amount, NULL));
        assert_int_equal(sp_amount_of(amount, 1000), cases[i].of_1000);
    }
    for (const char *const *bad =
             (const char *[]){"", ".", "MB", "-1", "1.5", "1.2.3 MB", "1e3", "1 2", NULL};
         *bad; bad++)
        assert_false(sp_amount_parse(*bad, &amount, NULL));
}

static void json_integers_are_exact(G_GNUC_UNUSED void **state) {
    static const sp_column columns[] = {{"name", NULL, SP_COLUMN_NAME},
                                        {"old.bytes", NULL, SP_COLUMN_BYTES},
                                        {"types", NULL, SP_COLUMN_TEXTS}};
    g_autoptr(sp_table) table = sp_table_new("rows", columns, G_N_ELEMENTS(columns));
    sp_table_add_row(table, 0)[0].text = "a";
    sp_table_add_row(table, 1)[1].number = (INT64_C(1) << 53) + 1;
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    sp_render_json(table, &(sp_output){.stream = stream});
    fclose(stream);
    cJSON_Minify(text);
    expect_text(text, "{\"format\":1,\"rows\":[{\"name\":\"a\",\"types\":null,\"rows\":[{\"old\":{\"bytes\":"
                      "9007199254740993},\"types\":null}]}],\"warnings\":[]}");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_keep_three_digits),    cmocka_unit_test(text_is_fitted_by_cells),
        cmocka_unit_test(names_lose_what_says_least), cmocka_unit_test(amounts_have_decimal_and_binary_units),
        cmocka_unit_test(json_integers_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
