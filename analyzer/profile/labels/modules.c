// The module dimension. An item's module is its archive, else the first rule that it meets, else its
// source folder, else its outermost namespace. An unnamed item takes that of the items that refer to it.
#include "analyzer/profile/labels/labelling.h"

#include "analyzer/profile/names/source_paths.h"

// The value of one test for many items is one of a few texts, so each rule is tried once on each text.
typedef struct {
    uint32_t text_count;
    bool *passes; // [rule * text_count + text]
} verdicts;

typedef struct {
    sp_labelling *work;
    const sp_module_rule *rules;
    uint32_t rule_count;
    verdicts known[SP_TEST_COUNT];
    const sp_texts *namespaces, *sources;
    const sp_groups *groups; // NULL unless there are ops.
    sp_id *rule_of_item;
} matcher;

static void try_texts(matcher *job, sp_test test, const char *const *texts, uint32_t count) {
    verdicts *known = &job->known[test];
    *known = (verdicts){.text_count = count, .passes = g_new0(bool, (count * (size_t)job->rule_count) + 1)};
    g_auto(sp_subject) subject = {0};
    for (sp_id rule = 0; rule < job->rule_count; rule++)
        for (sp_id text = 0; job->rules[rule].tests[test] && text < count; text++)
            known->passes[(size_t)rule * count + text] =
                sp_patterns_match(job->rules[rule].tests[test], sp_subject_set(&subject, texts[text]));
}

static void try_all_texts(matcher *job) {
    const sp_profile *profile = job->work->profile;
    try_texts(job, SP_TEST_NAMESPACE, (const char **)job->namespaces->all->pdata, job->namespaces->all->len);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (sp_id source = 0; source < job->sources->all->len; source++) { // "*/io/*" is to match "io/file.c".
        const char *path = job->sources->all->pdata[source];
        g_ptr_array_add(paths, g_strconcat(path[0] == '/' ? "" : "/", path, NULL));
    }
    try_texts(job, SP_TEST_SOURCE, (const char **)paths->pdata, paths->len);
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (sp_id object = 0; object < profile->facts->objects->len; object++)
        g_ptr_array_add(texts, (char *)sp_facts_object(profile->facts, object)->name);
    try_texts(job, SP_TEST_OBJECT, (const char **)texts->pdata, texts->len);
    g_ptr_array_set_size(texts, 0);
    for (sp_id op = 0; op <= profile->op_count; op++)
        g_ptr_array_add(texts, (char *)(op < profile->op_count ? profile->ops[op] : SP_ROW_SHARED));
    try_texts(job, SP_TEST_OP, (const char **)texts->pdata, texts->len);
}

// What the tests see of an item: a subject for the first three, and the index of a text for the rest.
typedef struct {
    sp_subject name, text;
    sp_id ids[SP_TEST_COUNT];
    const char *framework; // Whose ops need it. A framework's rules speak only of its own ops.
} candidate;

static bool meets(const matcher *job, sp_id rule, candidate *item) {
    const char *framework = job->rules[rule].framework;
    if (job->rules[rule].tests[SP_TEST_OP] && framework && framework != item->framework)
        return false;
    for (sp_test test = SP_TEST_COUNT; test-- > 0;) { // The cheapest first.
        const GPtrArray *patterns = job->rules[rule].tests[test];
        if (!patterns)
            continue;
        const verdicts *known = &job->known[test];
        sp_id id = item->ids[test];
        sp_subject *subject = test == SP_TEST_TEXT ? &item->text : &item->name;
        bool passes = known->passes ? id != SP_NONE && known->passes[(size_t)rule * known->text_count + id]
                                    : sp_patterns_match(patterns, subject);
        if (!passes)
            return false;
    }
    return true;
}

static sp_id first_rule_met(const matcher *job, candidate *item) {
    for (sp_id rule = 0; rule < job->rule_count; rule++)
        if (meets(job, rule, item))
            return rule;
    return SP_NONE;
}

static void match_run(void *context, sp_id start, sp_id end) {
    const matcher *job = context;
    candidate seen = {0};
    for (sp_id id = start; id < end; id++) {
        const sp_item *item = sp_facts_item(job->work->facts, id);
        if (item->flags & SP_ITEM_IMPORT)
            continue;
        sp_id group = job->groups ? job->groups->of_node[id] : SP_GROUP_UNREACHED;
        sp_subject_set(&seen.name, item->name);
        sp_subject_set(&seen.text, item->text);
        seen.ids[SP_TEST_NAMESPACE] = item->name ? job->namespaces->of_item[id] : SP_NONE;
        seen.ids[SP_TEST_SOURCE] = job->sources->of_item[id];
        seen.ids[SP_TEST_OBJECT] = item->object;
        seen.ids[SP_TEST_OP] = SP_NONE;
        if (sp_is_group(group)) {
            const sp_profile *profile = job->work->profile;
            seen.ids[SP_TEST_OP] = MIN(job->groups->all[group].op, profile->op_count);
            seen.framework = profile->registrations[job->groups->all[group].first_user].framework;
        }
        job->rule_of_item[id] = first_rule_met(job, &seen);
    }
    sp_subject_clear(&seen.name);
    sp_subject_clear(&seen.text);
}

// Finds the first rule that each item meets, and that each source does by itself.
static void match_rules(sp_labelling *work, sp_id *of_item, sp_id *of_source) {
    const GArray *rules = work->rules->modules;
    if (rules->len == 0)
        return;
    matcher job = {.work = work,
                   .rules = (const sp_module_rule *)rules->data,
                   .rule_count = rules->len,
                   .namespaces = sp_namespaces(work),
                   .sources = sp_sources(work),
                   .rule_of_item = of_item};
    job.groups = work->profile->registration_count > 0 ? sp_profile_groups(work->profile) : NULL;
    try_all_texts(&job);
    sp_parallel_runs(work->facts->items->len, match_run, &job);
    candidate file = {0};
    memset(file.ids, 0xff, sizeof file.ids);
    for (sp_id source = 0; source < job.sources->all->len; source++) {
        file.ids[SP_TEST_SOURCE] = source;
        of_source[source] = first_rule_met(&job, &file);
    }
    for (sp_test test = 0; test < SP_TEST_COUNT; test++)
        g_free(job.known[test].passes);
}

// ---- Labels. Each of these arrays holds a label or SP_NONE.

// The first folder that says more than "src" does, or else the first of all.
static sp_id label_folder(sp_labels *labels, const char *path) {
    static const char *const vague[] = {"src",         "source",   "sources", "lib",   "libs", "include",
                                        "third_party", "external", "vendor",  "_deps", NULL};
    g_auto(GStrv) parts = g_strsplit(path, "/", -1);
    if (!parts[0] || !parts[1] || !*parts[0] || sp_path_is_system(path))
        return SP_NONE;
    char **folder = parts;
    while (folder[1] && (strlen(*folder) == 1 || g_strv_contains(vague, *folder)))
        folder++;
    return sp_labels_intern(labels, folder[1] ? *folder : *parts);
}

static sp_id label_rule(sp_labelling *work, sp_labels *labels, sp_id rule) {
    return sp_labels_intern(labels, g_array_index(work->rules->modules, sp_module_rule, rule).name);
}

static void label_sources(sp_labelling *work, sp_labels *labels, sp_id *of_source) {
    g_auto(GStrv) paths = sp_source_labels(work);
    for (sp_id source = 0; paths[source]; source++)
        of_source[source] = of_source[source] != SP_NONE ? label_rule(work, labels, of_source[source])
                                                         : label_folder(labels, paths[source]);
}

static sp_id *label_namespaces(const sp_texts *namespaces, sp_labels *labels) {
    sp_id *of_namespace = sp_ids_new(namespaces->all->len);
    for (sp_id id = 0; id < namespaces->all->len; id++) {
        const char *whole = namespaces->all->pdata[id];
        g_autofree char *outermost = g_strndup(whole, strcspn(whole, ":"));
        if (*outermost)
            of_namespace[id] =
                sp_labels_intern(labels, g_str_equal(outermost, "__gnu_cxx") ? "std" : outermost);
    }
    return of_namespace;
}

static sp_id *label_archives(const sp_facts *facts, sp_labels *labels) {
    sp_id *of_object = sp_ids_new(facts->objects->len);
    if (facts->binary.type == SP_BINARY_ARCHIVE) // It would be the one and only module.
        return of_object;
    for (sp_id object = 0; object < facts->objects->len; object++)
        if (sp_facts_object(facts, object)->archive)
            of_object[object] = sp_labels_intern(labels, sp_facts_object(facts, object)->archive);
    return of_object;
}

static sp_id look_up(const sp_id *table, sp_id id) {
    return id == SP_NONE ? SP_NONE : table[id];
}

// `modules` comes in with each item's rule.
static void label_items(sp_labelling *work, sp_labels *labels, const sp_id *of_object, const sp_id *of_source,
                        sp_id *modules) {
    const sp_facts *facts = work->facts;
    g_autofree sp_id *of_namespace = label_namespaces(sp_namespaces(work), labels);
    g_autofree sp_id *of_rule = sp_ids_new(work->rules->modules->len);
    for (sp_id rule = 0; rule < work->rules->modules->len; rule++)
        of_rule[rule] = label_rule(work, labels, rule);
    g_autofree bool *unnamed = g_new(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        sp_id choices[] = {look_up(of_object, item->object), look_up(of_rule, modules[id]),
                           look_up(of_source, sp_sources(work)->of_item[id]),
                           item->name ? look_up(of_namespace, sp_namespaces(work)->of_item[id]) : SP_NONE};
        modules[id] = SP_NONE;
        for (size_t i = 0; i < G_N_ELEMENTS(choices) && modules[id] == SP_NONE; i++)
            modules[id] = choices[i];
        if (item->flags & SP_ITEM_IMPORT)
            modules[id] = sp_labels_intern(labels, "[imports]");
        unnamed[id] = !item->name;
    }
    const sp_id *owners = sp_owners(work);
    for (sp_id id = 0; id < facts->items->len; id++)
        if (look_up(modules, owners[id]) != SP_NONE &&
            look_up(of_object, sp_facts_item(facts, id)->object) == SP_NONE)
            modules[id] = modules[owners[id]];
    sp_spread(facts, modules, unnamed);
}

void sp_label_modules(sp_labelling *work, sp_labels *labels) {
    const sp_facts *facts = work->facts;
    g_autofree sp_id *of_item = sp_ids_new(facts->items->len),
                     *of_source = sp_ids_new(sp_sources(work)->all->len);
    g_autofree sp_id *of_object = label_archives(facts, labels);
    match_rules(work, of_item, of_source);
    label_sources(work, labels, of_source);
    label_items(work, labels, of_object, of_source, of_item);
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(facts, id);
        sp_id module = look_up(of_object, sp_object_of_piece(work, piece));
        if (module == SP_NONE)
            module = piece->item != SP_NONE ? of_item[piece->item]
                                            : look_up(of_source, sp_source_of_piece(work, piece));
        labels->of_piece[id] =
            module != SP_NONE ? module : sp_labels_intern(labels, sp_leftover_row(piece, "[no module]"));
    }
}
