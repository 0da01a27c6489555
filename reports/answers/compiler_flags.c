#include "reports/answers/compiler_flags.h"

#include <string.h>

enum { FLAGS_SHOWN = 12 };

// The NDK's Clang has none in "Android (12896553, +pgo, -bolt, based on r530567c) clang version 19.0.0".
const char *sp_producer_flags(const char *producer) {
    int depth = 0;
    for (; *producer && (depth > 0 || !g_str_has_prefix(producer, " -")); producer++)
        depth += (*producer == '(') - (*producer == ')');
    return producer;
}

static GHashTable *producers_of(const sp_survey *survey) {
    GHashTable *producers = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < survey->binary_count; i++) {
        const sp_text_set *own = &survey->profiles[i]->facts->binary.producers;
        for (unsigned k = 0; k < own->count; k++)
            g_hash_table_add(producers, own->texts[k]);
    }
    return producers;
}

static gboolean has_flags(G_GNUC_UNUSED void *key, void *producer, G_GNUC_UNUSED void *unused) {
    return *sp_producer_flags(producer) != '\0';
}

// Those that name files differ from folder to folder, and do not change the code.
static bool names_a_file(const char *flag) {
    return strpbrk(flag, "/\\") || g_str_has_prefix(flag, "frandom-seed") || *flag == 'M' ||
           g_str_has_prefix(flag, "o ") || g_str_has_prefix(flag, "c ");
}

// "GNU C17 12.2.0 -mtune=generic --param x=1" gives the compiler and two flags.
static void add_words(GHashTable *words, const char *producer) {
    const char *flags = sp_producer_flags(producer);
    g_hash_table_add(words, g_strndup(producer, (size_t)(flags - producer)));
    g_auto(GStrv) parts = g_strsplit(flags, " -", -1);
    for (char **part = parts; *part; part++)
        if (**part && !names_a_file(*part))
            g_hash_table_add(words, g_strconcat("-", *part, NULL));
}

// The words of the producers that the other file lacks. Those that both have are set aside if possible,
// or the -O2 of the C library's start-up code would hide a change from -O2 to -Os.
static GHashTable *words_of(GHashTable *producers, GHashTable *other) {
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree const char **all = (const char **)g_hash_table_get_keys_as_array(producers, NULL);
    for (int with_shared = 0; with_shared < 2 && g_hash_table_size(words) == 0; with_shared++)
        for (const char **producer = all; *producer; producer++)
            if (with_shared || !g_hash_table_contains(other, *producer))
                add_words(words, *producer);
    return words;
}

static void report_side(sp_table *table, cJSON *json, const char *side, GHashTable *words,
                        GHashTable *other) {
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(words), (GCompareFunc)strcmp);
    g_autoptr(GString) line = g_string_new(NULL);
    cJSON *list = cJSON_AddArrayToObject(json, side);
    unsigned count = 0;
    for (const GList *word = sorted; word; word = word->next) {
        if (g_hash_table_contains(other, word->data))
            continue;
        cJSON_AddItemToArray(list, cJSON_CreateString(word->data));
        if (++count <= FLAGS_SHOWN)
            g_string_append_printf(line, "%s%s", count > 1 ? ", " : "", (const char *)word->data);
    }
    if (count > FLAGS_SHOWN)
        g_string_append_printf(line, " and %u more", count - FLAGS_SHOWN);
    if (count)
        sp_table_summarize(table, "Only the %s build has: %s", side, line->str);
}

void sp_table_compare_flags(sp_table *table, const sp_survey *old, const sp_survey *new) {
    g_autoptr(GHashTable) old_producers = producers_of(old);
    g_autoptr(GHashTable) new_producers = producers_of(new);
    // A build without debug info does not lack its flags: it only does not say.
    bool old_has_flags = g_hash_table_find(old_producers, has_flags, NULL);
    bool new_has_flags = g_hash_table_find(new_producers, has_flags, NULL);
    if (!g_hash_table_size(old_producers) || !g_hash_table_size(new_producers) ||
        old_has_flags != new_has_flags)
        return;
    g_autoptr(GHashTable) old_words = words_of(old_producers, new_producers);
    g_autoptr(GHashTable) new_words = words_of(new_producers, old_producers);
    cJSON *json = cJSON_AddObjectToObject(table->fields, "flags");
    report_side(table, json, "old", old_words, new_words);
    report_side(table, json, "new", new_words, old_words);
}
