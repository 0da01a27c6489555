// Tries the module rules on every item.
#include "analyzer/profile/labels/labelling.h"

#include "analyzer/facts/footprint.h"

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
    const sp_groups *groups;  // NULL unless there are ops.
    const sp_texts *asserted; // More sources, numbered after those. May be NULL.
    sp_module_matches *found;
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

// "*/io/*" is to match "io/file.c".
static void add_paths(GPtrArray *paths, const sp_texts *sources) {
    for (sp_id source = 0; sources && source < sources->all->len; source++) {
        const char *path = sources->all->pdata[source];
        g_ptr_array_add(paths, g_strconcat(path[0] == '/' ? "" : "/", path, NULL));
    }
}

static void try_all_texts(matcher *job) {
    const sp_profile *profile = job->work->profile;
    try_texts(job, SP_TEST_NAMESPACE, (const char **)job->namespaces->all->pdata, job->namespaces->all->len);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    add_paths(paths, job->sources);
    add_paths(paths, job->asserted);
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

static sp_id source_of(const matcher *job, sp_id item) {
    if (job->asserted && job->asserted->of_item[item] != SP_NONE)
        return job->sources->all->len + job->asserted->of_item[item];
    return job->work->own_sources[item];
}

static void match_run(void *context, sp_id start, sp_id end) {
    const matcher *job = context;
    candidate seen = {0};
    for (sp_id id = start; id < end; id++) {
        const sp_item *item = sp_facts_item(job->work->facts, id);
        if (item->flags & SP_ITEM_IMPORT)
            continue;
        sp_id group = job->groups ? job->groups->of_node[id] : SP_GROUP_UNREACHED;
        sp_subject_set(&seen.name, sp_name_in_turn(job->work->facts, id));
        sp_subject_set(&seen.text, item->text);
        seen.ids[SP_TEST_NAMESPACE] = item->name ? job->namespaces->of_item[id] : SP_NONE;
        seen.ids[SP_TEST_SOURCE] = source_of(job, id);
        seen.ids[SP_TEST_OBJECT] = item->object;
        seen.ids[SP_TEST_OP] = SP_NONE;
        job->found->of_item[id] = job->found->apart_from_ops[id] = first_rule_met(job, &seen);
        if (sp_is_group(group)) {
            const sp_profile *profile = job->work->profile;
            seen.ids[SP_TEST_OP] = MIN(job->groups->all[group].op, profile->op_count);
            seen.framework = profile->registrations[job->groups->all[group].first_user].framework;
            if (seen.ids[SP_TEST_SOURCE] == SP_NONE) // Its callers' source tells which ops share it.
                seen.ids[SP_TEST_SOURCE] = job->sources->of_item[id];
            job->found->of_item[id] = first_rule_met(job, &seen);
        }
    }
    sp_subject_clear(&seen.name);
    sp_subject_clear(&seen.text);
}

static bool has_folders(const sp_texts *sources) {
    for (sp_id source = 0; source < sources->all->len; source++)
        if (strchr(sources->all->pdata[source], '/'))
            return true;
    return false;
}

sp_module_matches sp_match_module_rules(sp_labelling *work) {
    const GArray *rules = work->rules->modules;
    sp_module_matches found = {.of_item = sp_ids_new(work->facts->items->len),
                               .apart_from_ops = sp_ids_new(work->facts->items->len),
                               .of_source = sp_ids_new(sp_sources(work)->all->len)};
    if (rules->len == 0)
        return found;
    // A symbol table gives a file's name at most, and rules go by folders.
    bool lacks_folders = !work->facts->binary.stripped && !has_folders(sp_sources(work));
    g_autoptr(sp_texts) asserted =
        lacks_folders && work->profile->framework ? sp_asserted_sources(work->facts) : NULL;
    matcher job = {.work = work,
                   .rules = (const sp_module_rule *)rules->data,
                   .rule_count = rules->len,
                   .namespaces = sp_namespaces(work),
                   .sources = sp_sources(work),
                   .asserted = asserted,
                   .found = &found};
    job.groups = work->profile->registration_count > 0 ? sp_profile_groups(work->profile) : NULL;
    try_all_texts(&job);
    sp_facts_shrink_footprint(work->facts);
    sp_parallel_runs(work->facts->items->len, match_run, &job);
    candidate file = {0};
    memset(file.ids, 0xff, sizeof file.ids);
    for (sp_id source = 0; source < job.sources->all->len; source++) {
        file.ids[SP_TEST_SOURCE] = source;
        found.of_source[source] = first_rule_met(&job, &file);
    }
    for (sp_test test = 0; test < SP_TEST_COUNT; test++)
        g_free(job.known[test].passes);
    return found;
}

void sp_module_matches_clear(sp_module_matches *found) {
    g_free(found->of_item);
    g_free(found->apart_from_ops);
    g_free(found->of_source);
}
