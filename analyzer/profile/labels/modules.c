// The module dimension. An item's module is the optional one that alone keeps it alive, else its archive,
// else the first rule that it meets, else its crate or Go package, else its source folder, else its outermost
// namespace. An unnamed item takes that of its neighbours, or of the items that refer to it.
#include "analyzer/profile/labels/labelling.h"

#include "analyzer/facts/footprint.h"
#include "analyzer/profile/names/go_names.h"
#include "analyzer/profile/names/source_paths.h"

// Each array of ids here holds a label or SP_NONE.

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

// A unit of Rust is "src/lib.rs/@/CRATE.HASH-cgu.0", and one of Go is a package's path.
static sp_id label_unit(sp_labels *labels, const char *unit, bool has_go) {
    const char *crate = strstr(unit, SP_RUST_UNIT_MARK);
    if (crate) {
        crate += strlen(SP_RUST_UNIT_MARK);
        g_autofree char *name = g_strndup(crate, strcspn(crate, "."));
        return crate[strlen(name)] == '.' ? sp_labels_intern(labels, name) : SP_NONE;
    }
    unit += g_str_has_prefix(unit, "./") ? strlen("./") : 0;
    bool is_package =
        has_go && *unit != '/' && !g_regex_match_simple("\\.(c|cc|cpp|cxx|m|go|s|S)$", unit, G_REGEX_RAW, 0);
    return is_package && *unit ? sp_labels_intern(labels, unit) : SP_NONE;
}

static sp_id *label_sources(sp_labelling *work, sp_labels *labels, const sp_id *rule_of_source, bool has_go) {
    g_auto(GStrv) paths = sp_source_labels(work);
    sp_id *of_source = sp_ids_new(sp_sources(work)->all->len);
    for (sp_id id = 0; id < work->facts->sources->len; id++)
        of_source[work->source_ids[id]] = label_unit(labels, work->facts->sources->pdata[id], has_go);
    for (sp_id source = 0; paths[source]; source++) {
        if (rule_of_source[source] != SP_NONE)
            of_source[source] = label_rule(work, labels, rule_of_source[source]);
        else if (of_source[source] == SP_NONE)
            of_source[source] = label_folder(labels, paths[source]);
    }
    return of_source;
}

static sp_id *label_namespaces(const sp_texts *namespaces, sp_labels *labels) {
    sp_id *of_namespace = sp_ids_new(namespaces->all->len);
    for (sp_id id = 0; id < namespaces->all->len; id++) {
        const char *whole = namespaces->all->pdata[id];
        g_autofree char *outermost = g_strndup(whole, strcspn(whole, ":"));
        if (*outermost && !strchr("${<'`", *outermost)) // Compilers start a lambda's name so.
            of_namespace[id] =
                sp_labels_intern(labels, g_str_equal(outermost, "__gnu_cxx") ? "std" : outermost);
    }
    return of_namespace;
}

// A crate's archive is "libCRATE-HASH.rlib".
static sp_id label_archive(sp_labels *labels, const char *archive) {
    if (!g_str_has_prefix(archive, "lib") || !g_str_has_suffix(archive, ".rlib"))
        return sp_labels_intern(labels, archive);
    archive += strlen("lib");
    g_autofree char *crate = g_strndup(archive, strcspn(archive, "-."));
    return sp_labels_intern(labels, crate);
}

static sp_id *label_archives(const sp_facts *facts, sp_labels *labels) {
    sp_id *of_object = sp_ids_new(facts->objects->len);
    if (facts->binary.type == SP_BINARY_ARCHIVE) // It would be the one and only module.
        return of_object;
    for (sp_id object = 0; object < facts->objects->len; object++)
        if (sp_facts_object(facts, object)->archive)
            of_object[object] = label_archive(labels, sp_facts_object(facts, object)->archive);
    return of_object;
}

static sp_id look_up(const sp_id *table, sp_id id) {
    return id == SP_NONE ? SP_NONE : table[id];
}

typedef struct {
    sp_labelling *work;
    sp_labels *labels;
    sp_module_matches rules_met;
    sp_id *of_object, *of_source, *of_namespace, *of_rule;
    sp_id *of_item;
    bool has_go;
    bool *guessed; // See sp_module_is_guessed.
} naming;

static const sp_module_rule *rule_at(const naming *job, sp_id rule) {
    return rule == SP_NONE ? NULL : &g_array_index(job->work->rules->modules, sp_module_rule, rule);
}

static bool is_weak(const naming *job, sp_id rule) {
    return rule != SP_NONE && rule_at(job, rule)->is_weak;
}

// The crate or Go package that an item's name starts with. A generic function is compiled in its user's unit.
static sp_id package_label(const naming *job, sp_id id) {
    uint8_t traits = sp_name_traits(job->work)[id];
    bool is_go = job->has_go && sp_facts_item(job->work->facts, id)->name && !(traits & SP_TRAIT_MANGLED);
    if (!is_go && !(traits & SP_TRAIT_RUST))
        return SP_NONE;
    return look_up(job->of_namespace, sp_namespaces(job->work)->of_item[id]);
}

// The label that an item's archive, a rule, its package or its source gives it.
static sp_id stated_label(const naming *job, sp_id id, sp_id rule) {
    sp_id label = look_up(job->of_object, sp_facts_item(job->work->facts, id)->object);
    if (label == SP_NONE)
        label = look_up(job->of_rule, rule);
    if (label == SP_NONE)
        label = package_label(job, id);
    if (label == SP_NONE)
        label = look_up(job->of_source, job->work->own_sources[id]);
    return label;
}

static void label_by_own_evidence(naming *job) {
    sp_labelling *work = job->work;
    for (sp_id id = 0; id < work->facts->items->len; id++) {
        const sp_item *item = sp_facts_item(work->facts, id);
        sp_id label = stated_label(job, id, job->rules_met.of_item[id]);
        if (label == SP_NONE && !sp_is_nameless(work, id))
            label = look_up(job->of_namespace, sp_namespaces(work)->of_item[id]);
        job->of_item[id] = item->flags & SP_ITEM_IMPORT ? sp_labels_intern(job->labels, "[imports]") : label;
    }
}

// The label that says where an item's code comes from, if its own evidence is firm. Who needs it is beside
// the point here, and a name that no rule knows is mostly that of a template, which may be anywhere.
static sp_id place_of(const naming *job, sp_id id) {
    sp_id rule = job->rules_met.apart_from_ops[id];
    return is_weak(job, rule) ? SP_NONE : stated_label(job, id, rule);
}

static bool is_optional(const naming *job, sp_id label) {
    for (sp_id rule = 0; rule < job->work->rules->modules->len; rule++)
        if (job->of_rule[rule] == label && rule_at(job, rule)->is_optional)
            return true;
    return false;
}

// Optional modules are left for later: the core may well use a template that lies in the midst of one.
static void label_by_neighbours(naming *job, const bool *unnamed) {
    const sp_facts *facts = job->work->facts;
    g_autofree sp_id *places = sp_ids_new(facts->items->len);
    for (sp_id id = 0; id < facts->items->len; id++)
        places[id] = place_of(job, id);
    sp_learn_from_classes(facts, places, unnamed);
    if (facts->binary.traced == SP_TRACED_FULLY) // Otherwise too few functions tell of themselves.
        sp_fill_between_neighbours(facts, places);
    for (sp_id id = 0; id < facts->items->len; id++) {
        bool is_open = job->of_item[id] == SP_NONE ? unnamed[id] : is_weak(job, job->rules_met.of_item[id]);
        if (!is_open || places[id] == SP_NONE || is_optional(job, places[id]) ||
            look_up(job->of_object, sp_facts_item(facts, id)->object) != SP_NONE)
            continue;
        job->of_item[id] = places[id];
        job->guessed[id] = true;
    }
}

// A class whose name tells nothing, such as a lambda's, is as open as an item without one.
static void label_by_referrers(naming *job) {
    const sp_facts *facts = job->work->facts;
    const sp_id *owners = sp_owners(job->work);
    for (sp_id id = 0; id < facts->items->len; id++) {
        sp_id owner = owners[id];
        if (look_up(job->of_item, owner) == SP_NONE ||
            look_up(job->of_object, sp_facts_item(facts, id)->object) != SP_NONE)
            continue;
        if (job->guessed[owner] && job->of_item[id] != SP_NONE) // A guess overrules no rule.
            continue;
        job->of_item[id] = job->of_item[owner];
        job->guessed[id] = job->guessed[owner];
    }
    g_autofree sp_id *firm = g_memdup2(job->of_item, facts->items->len * sizeof(sp_id));
    g_autofree bool *open = g_new(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++) {
        open[id] = sp_is_nameless(job->work, id) || sp_facts_item(facts, id)->flags & SP_ITEM_NAME_INFERRED;
        firm[id] = job->guessed[id] ? SP_NONE : firm[id];
    }
    sp_spread(facts, firm, open);
    sp_spread(facts, job->of_item, open);
    for (sp_id id = 0; id < facts->items->len; id++)
        job->guessed[id] = firm[id] != job->of_item[id];
}

// Rules that come before an optional module's, such as the user's, keep what they name.
static bool *label_optional_modules(naming *job) {
    const sp_facts *facts = job->work->facts;
    const GArray *modules = job->work->profile->detail->optional_modules;
    sp_id first_optional = 0;
    while (first_optional < job->work->rules->modules->len && !rule_at(job, first_optional)->is_optional)
        first_optional++;
    if (first_optional == job->work->rules->modules->len)
        first_optional = 0;
    g_autofree sp_id *holders = sp_find_optional_holders(job->work, job->rules_met.of_item, job->guessed);
    bool *held = g_new0(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++) {
        held[id] = holders[id] != SP_NONE && job->rules_met.of_item[id] >= first_optional &&
                   !(sp_facts_item(facts, id)->flags & SP_ITEM_IMPORT);
        if (held[id])
            job->of_item[id] =
                sp_labels_intern(job->labels, g_array_index(modules, sp_optional_module, holders[id]).name);
    }
    return held;
}

static void label_pieces(const naming *job, const bool *held) {
    sp_labelling *work = job->work;
    for (sp_id id = 0; id < work->facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(work->facts, id);
        bool is_held = piece->item != SP_NONE && held[piece->item];
        sp_id module = is_held ? SP_NONE : look_up(job->of_object, sp_object_of_piece(work, piece));
        if (module == SP_NONE)
            module = piece->item != SP_NONE ? job->of_item[piece->item]
                                            : look_up(job->of_source, sp_source_of_piece(work, piece));
        job->labels->of_piece[id] =
            module != SP_NONE ? module : sp_labels_intern(job->labels, sp_leftover_row(piece, "[no module]"));
    }
}

void sp_label_modules(sp_labelling *work, sp_labels *labels) {
    const sp_facts *facts = work->facts;
    const sp_texts *namespaces = sp_namespaces(work); // First, while there is room to find them.
    g_auto(sp_module_matches) rules_met = sp_match_module_rules(work);
    g_autofree sp_id *of_object = label_archives(facts, labels);
    bool has_go = sp_has_go_names(facts);
    sp_owners(work); // The last that reads names.
    sp_facts_shrink_footprint(facts);
    g_autofree sp_id *of_source = label_sources(work, labels, rules_met.of_source, has_go);
    g_autofree sp_id *of_namespace = label_namespaces(namespaces, labels);
    g_autofree sp_id *of_rule = sp_ids_new(work->rules->modules->len),
                     *of_item = sp_ids_new(facts->items->len);
    for (sp_id rule = 0; rule < work->rules->modules->len; rule++)
        of_rule[rule] = label_rule(work, labels, rule);
    g_autofree bool *unnamed = g_new(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++)
        unnamed[id] = !sp_facts_item(facts, id)->name;
    naming job = {.work = work,
                  .labels = labels,
                  .rules_met = rules_met,
                  .of_object = of_object,
                  .of_source = of_source,
                  .of_namespace = of_namespace,
                  .of_rule = of_rule,
                  .of_item = of_item,
                  .has_go = has_go};
    job.guessed = work->profile->detail->module_guessed = g_new0(bool, facts->items->len + 1);
    label_by_own_evidence(&job);
    label_by_neighbours(&job, unnamed);
    label_by_referrers(&job);
    g_autofree bool *held = label_optional_modules(&job);
    label_pieces(&job, held);
}
