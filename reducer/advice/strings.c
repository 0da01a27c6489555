// Advice on the strings that assertions and logging macros leave behind.
#include "reducer/advice/adviser.h"
#include "reports/text.h"

// The string that an item holds. One that starts inside a longer string has no bytes of its own to save.
static const char *own_text(const sp_facts *facts, sp_id id) {
    const sp_item *item = sp_facts_item(facts, id);
    if (!item->text || id == 0)
        return item->text;
    const sp_item *before = item - 1;
    uint64_t distance = item->address - before->address;
    bool is_tail = before->text && before->section == item->section &&
                   strnlen(before->text, MIN(distance, 1 << 16)) == distance;
    return is_tail ? NULL : item->text;
}

// ---- __FILE__

// Counts the path towards each folder above it.
static void count_folders(GHashTable *counts, const char *path, size_t length) {
    for (size_t i = 1; i < length; i++) {
        if (path[i] != '/' && path[i] != '\\')
            continue;
        char *folder = g_strndup(path, i + 1);
        g_hash_table_insert(counts, folder,
                            GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(counts, folder)) + 1));
    }
}

// The folder whose removal from the paths saves most, or NULL.
static const char *best_folder(GHashTable *counts, size_t *paths) {
    const char *best = NULL;
    size_t most = 0;
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, counts);
    for (gpointer folder, count; g_hash_table_iter_next(&entries, &folder, &count);) {
        size_t bytes = strlen(folder) * GPOINTER_TO_SIZE(count);
        if (bytes > most || (bytes == most && g_strcmp0(folder, best) < 0)) {
            most = bytes;
            best = folder;
            *paths = GPOINTER_TO_SIZE(count);
        }
    }
    return best;
}

// cmd.exe knows only double quotes, and expands some characters even there. A backslash would escape the
// closing one.
static bool spell_for_msvc(const sp_advisee *subject, const char *folder, sp_advice *advice) {
    if (strpbrk(folder, "\"%!$`^&|<>;[]\r\n"))
        return false;
    if (strpbrk(folder, " \t(),="))
        advice->compile = sp_table_printf(subject->table, "\"/d1trimfile:%s%s\"", folder,
                                          g_str_has_suffix(folder, "\\") ? "\\" : "");
    else
        advice->compile = sp_table_printf(subject->table, "/d1trimfile:%s", folder);
    advice->cmake = sp_table_printf(subject->table,
                                    "target_compile_options(TARGET PRIVATE [=[/d1trimfile:%s]=])", folder);
    return true;
}

bool sp_advise_file_strings(const sp_advisee *subject, sp_advice *advice) {
    g_autoptr(GRegex) source_path =
        g_regex_new("^(/|[A-Za-z]:[\\\\/"
                    "])[^\\n\"%]{1,1000}?\\.(c|cc|cpp|cxx|cu|mm?|h|hh|hpp|hxx|inc|inl|ipp|tcc)(?=$|[:( ])",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (sp_id i = 0; i < subject->facts->items->len; i++) {
        const char *text = own_text(subject->facts, i);
        g_autoptr(GMatchInfo) match = NULL;
        int length = 0;
        if (text && text[0] && (text[0] == '/' || text[1] == ':') &&
            g_regex_match(source_path, text, 0, &match) && g_match_info_fetch_pos(match, 0, NULL, &length))
            count_folders(counts, text, (size_t)length);
    }
    size_t paths = 0;
    const char *folder = best_folder(counts, &paths);
    if (!folder)
        return false;
    advice->saves = (int64_t)(paths * strlen(folder));
    advice->once_linked = !subject->is_linked;
    advice->found = sp_table_printf(subject->table, "%zu __FILE__ strings that start with %s", paths, folder);
    advice->cost = "Messages name files from that folder on.";
    if (subject->tools.driver == SP_DRIVER_MSVC && folder[1] == ':')
        return spell_for_msvc(subject, folder, advice);
    g_autofree char *flag = g_strdup_printf("-fmacro-prefix-map=%s=", folder);
    g_autofree char *word = sp_text_shell_word(flag);
    advice->compile = sp_table_printf(subject->table, "%s", word);
    return true;
}

// ---- __PRETTY_FUNCTION__

// A signature has a result type or a scope, then a name and parameters, and perhaps template arguments.
// An asserted condition such as "a::b(c) == d" has operators that no signature has.
#define SIGNATURE                                                                                            \
    "^(?=[^(]*(::|\\w[ *&]+\\w))[A-Za-z_{(][\\w:<>,*&~(){}\\[\\] ]*?(?<name>~?\\w+|operator\\W{1,3})"        \
    "\\([\\w:<>,*&.(){}\\[\\] ]*\\)( const)?( &&?)?(?<arguments> \\[.* = .*\\])?$"

// The length that __func__ would have, or zero if the text is no signature.
static size_t plain_name_length(const GRegex *signature, const sp_item *item, const char *text) {
    enum { LONGEST = 1 << 14 };
    size_t length = strnlen(text, LONGEST);
    g_autoptr(GMatchInfo) match = NULL;
    if (length == LONGEST || !strchr(text, '(') || !g_regex_match(signature, text, 0, &match))
        return 0;
    g_autofree char *name = g_match_info_fetch_named(match, "name");
    bool is_cpp = strstr(text, "::") || text[length - 1] == ']' ||
                  (item->name && strstr(item->name, "__PRETTY_FUNCTION__"));
    return is_cpp ? strlen(name) : 0;
}

bool sp_advise_function_strings(const sp_advisee *subject, sp_advice *advice) {
    if (subject->tools.driver == SP_DRIVER_MSVC)
        return false;
    g_autoptr(GRegex) signature = g_regex_new(SIGNATURE, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    unsigned count = 0;
    advice->saves = 0;
    for (sp_id i = 0; i < subject->facts->items->len; i++) {
        const char *text = own_text(subject->facts, i);
        size_t plain = text ? plain_name_length(signature, sp_facts_item(subject->facts, i), text) : 0;
        count += plain > 0;
        advice->saves += plain > 0 ? (int64_t)(strlen(text) - plain) : 0;
    }
    advice->is_estimate = true;
    advice->once_linked = !subject->is_linked;
    advice->found = sp_table_printf(subject->table, "%u whole signatures from __PRETTY_FUNCTION__", count);
    advice->compile = "-D__PRETTY_FUNCTION__=__func__";
    advice->cost = "Messages give only a function's own name. Code that parses the signature to name a type "
                   "breaks. If only assert uses them, -DNDEBUG saves more.";
    return true;
}
