#include "reducer/advice/wording.h"

// An archive is linked by whatever builds the program, and an archive of Rust is made for a program in C.
static bool is_linked_by_rustc(const sp_advisee *subject) {
    return subject->tools.language == SP_LANGUAGE_RUST && subject->is_linked;
}

static void translate(const sp_advisee *subject, sp_advice *advice) {
    if (subject->tools.language == SP_LANGUAGE_RUST)
        advice->compile = NULL; // rustc gives each function a section anyway.
    if (!is_linked_by_rustc(subject) || !advice->link)
        return;
    g_auto(GStrv) words = g_strsplit(advice->link, " ", -1);
    g_autofree char *joined = g_strjoinv(" -Clink-arg=", words);
    advice->link = sp_table_printf(subject->table, "-Clink-arg=%s", joined);
}

static const char *how_to(const sp_advisee *subject, const sp_advice *advice) {
    g_autoptr(GString) steps = g_string_new(advice->other);
    if (advice->compile)
        g_string_append_printf(steps, "%scompile with %s", steps->len ? ", and " : "", advice->compile);
    if (advice->link)
        g_string_append_printf(steps,
                               is_linked_by_rustc(subject) ? "%sbuild with RUSTFLAGS='%s'" : "%slink with %s",
                               steps->len ? ", and " : "", advice->link);
    if (!advice->command)
        return sp_table_printf(subject->table, "%s", steps->str);
    return sp_table_printf(subject->table, "%s%s%s", advice->command, steps->len ? ", or " : "", steps->str);
}

// A bracket argument keeps a path from the binary as text.
static void append_cmake_word(GString *text, const char *word) {
    g_autoptr(GString) fence = g_string_new("=]");
    while (strstr(word, fence->str))
        g_string_prepend_c(fence, '=');
    if (strpbrk(word, " \t\n\"\\#$();[]"))
        g_string_append_printf(text, " [%.*s[%s]%s", (int)fence->len - 1, fence->str, word, fence->str);
    else
        g_string_append_printf(text, " %s", word);
}

static void append_cmake_options(GString *text, const char *command, const char *flags) {
    g_auto(GStrv) words = NULL;
    if (!flags || !g_shell_parse_argv(flags, NULL, &words, NULL))
        return;
    g_string_append_printf(text, "%s%s(TARGET PRIVATE", text->len ? " " : "", command);
    for (char **word = words; *word; word++)
        append_cmake_word(text, *word);
    g_string_append_c(text, ')');
}

static const char *cmake_for(const sp_advisee *subject, const sp_advice *advice) {
    if (is_linked_by_rustc(subject))
        return NULL;
    if (advice->cmake)
        return advice->cmake;
    g_autoptr(GString) text = g_string_new(NULL);
    append_cmake_options(text, "target_compile_options", advice->compile);
    append_cmake_options(text, "target_link_options", advice->link);
    return text->len ? sp_table_printf(subject->table, "%s", text->str) : NULL;
}

void sp_advice_put_into_words(const sp_advisee *subject, sp_advice *advice) {
    translate(subject, advice);
    advice->how = how_to(subject, advice);
    advice->cmake = cmake_for(subject, advice);
}
