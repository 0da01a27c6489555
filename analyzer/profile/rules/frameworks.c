// Picks the rules for a file: the user's own, or those of the built-in frameworks that it shows signs of.
#include "analyzer/profile/rules/rules.h"

#include "analyzer/profile/names/texts.h"
#include "support/embedded.h"
#include "support/file.h"
#include "support/json.h"
#include "support/spelling.h"

extern const sp_embedded sp_frameworks[];

enum { MAX_RULES_SIZE = 1 << 20 };

// Only a framework's "detect" is compiled until it is known to be the one.
static sp_rules *read_signs(const sp_embedded *framework) {
    g_autoptr(cJSON) document = cJSON_Parse(framework->text), signs = cJSON_CreateObject();
    cJSON_AddItemToObject(signs, "detect", cJSON_DetachItemFromObject(document, "detect"));
    g_autofree char *text = cJSON_PrintUnformatted(signs);
    sp_rules *rules = sp_rules_new();
    sp_rules_add(rules, text, NULL);
    return rules;
}

typedef struct {
    const sp_facts *facts;
    GPtrArray *signs;                   // sp_rules, for each built-in framework
    atomic_bool *shown;                 // Likewise.
    GPtrArray *name_signs, *text_signs; // sp_pattern: those of all frameworks together.
} detection;

static bool shows_sign(const sp_rules *signs, sp_subject *name, sp_subject *text) {
    for (sp_test test = 0; test < SP_TEST_COUNT; test++)
        if (signs->detect[test] && sp_patterns_match(signs->detect[test], test == SP_TEST_TEXT ? text : name))
            return true;
    return false;
}

// A program that merely calls a framework imports its names, so imports are no sign.
static void detect_in_run(void *context, sp_id start, sp_id end) {
    const detection *job = context;
    g_auto(sp_subject) name = {0}, text = {0};
    for (sp_id id = start; id < end; id++) {
        const sp_item *item = sp_facts_item(job->facts, id);
        sp_subject_set(&name, sp_name_in_turn(job->facts, id));
        sp_subject_set(&text, item->text);
        if (item->flags & SP_ITEM_IMPORT ||
            (!sp_patterns_match(job->name_signs, &name) && !sp_patterns_match(job->text_signs, &text)))
            continue;
        for (guint i = 0; i < job->signs->len; i++)
            if (!job->shown[i] && shows_sign(job->signs->pdata[i], &name, &text))
                job->shown[i] = true;
    }
}

// For each framework, whether the file shows any of its signs.
static atomic_bool *detect(const sp_facts *facts, GPtrArray *signs) {
    g_autoptr(GPtrArray) of_names = g_ptr_array_new(), of_texts = g_ptr_array_new();
    for (guint i = 0; i < signs->len; i++) {
        const sp_rules *framework = signs->pdata[i];
        for (sp_test test = 0; test < SP_TEST_COUNT; test++)
            if (framework->detect[test])
                g_ptr_array_extend(test == SP_TEST_TEXT ? of_texts : of_names, framework->detect[test], NULL,
                                   NULL);
    }
    detection job = {.facts = facts,
                     .signs = signs,
                     .shown = g_new0(atomic_bool, signs->len + 1),
                     .name_signs = of_names,
                     .text_signs = of_texts};
    sp_parallel_runs(facts->items->len, detect_in_run, &job);
    return job.shown;
}

static bool add_detected(sp_rules *rules, const sp_facts *facts, GError **error) {
    g_autoptr(GPtrArray) signs = g_ptr_array_new_with_free_func((GDestroyNotify)sp_rules_free);
    for (const sp_embedded *framework = sp_frameworks; facts->items->len > 0 && framework->name; framework++)
        g_ptr_array_add(signs, read_signs(framework));
    g_autofree atomic_bool *shown = detect(facts, signs);
    guint users_roots = rules->roots->len, count = 0;
    for (guint i = 0; i < signs->len; i++) {
        count += shown[i];
        if (shown[i] && !sp_rules_add(rules, sp_frameworks[i].text, error))
            return false;
    }
    if (count > 1) // One framework's API would leave the others unreachable.
        g_ptr_array_set_size(rules->roots, (int)users_roots);
    return true;
}

static bool add_file(sp_rules *rules, const char *path, GError **error) {
    g_autoptr(GBytes) bytes = sp_file_read(path, error);
    if (!bytes)
        return false;
    size_t size = 0;
    const void *data = g_bytes_get_data(bytes, &size);
    if (size > MAX_RULES_SIZE)
        return sp_fail(error, "%s: larger than the 1 MiB that a rules file may be", path);
    g_autofree char *text = sp_text_decode(data, size, error);
    if (!text || !sp_rules_add(rules, text, error)) {
        g_prefix_error(error, "%s: ", path);
        return false;
    }
    for (guint i = 0; i < rules->patterns->len; i++)
        sp_pattern_count_slow_matches(rules->patterns->pdata[i], &rules->slow_matches);
    return true;
}

// For a word that is no file, and so was probably meant as the name of built-in rules.
static bool check_not_a_framework(const char *word, GError **error) {
    if (strpbrk(word, "./") || g_file_test(word, G_FILE_TEST_EXISTS))
        return true;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const sp_embedded *framework = sp_frameworks; framework->name; framework++) {
        g_autofree char *folder = g_path_get_dirname(framework->name);
        g_autofree char *name = g_path_get_basename(folder);
        g_strv_builder_add(builder, name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    g_autofree char *hint = sp_spelling_hint(word, (const char *const *)names);
    g_autofree char *list = g_strjoinv(", ", names);
    return sp_fail(error, "%s: no such rules file or framework%s%s", word, *hint ? hint : "; built in are ",
                   *hint ? "" : list);
}

sp_rules *sp_rules_choose(const sp_facts *facts, const char *choice, GError **error) {
    g_autoptr(sp_rules) rules = sp_rules_new();
    const sp_embedded *framework = NULL;
    if (choice && !g_file_test(choice, G_FILE_TEST_IS_REGULAR)) {
        g_autofree char *file = g_strdup_printf("frameworks/%s/rules.json", choice);
        framework = sp_embedded_find(sp_frameworks, file);
    }
    if (choice && !framework && !(check_not_a_framework(choice, error) && add_file(rules, choice, error)))
        return NULL;
    if (framework && !sp_rules_add(rules, framework->text, error))
        return NULL;
    if (rules->registrations->len == 0 && !add_detected(rules, facts, error))
        return NULL;
    return g_steal_pointer(&rules);
}
