#include "analyzer/profile/attribution/attribute.h"

#include "analyzer/facts/builder.h"
#include "analyzer/facts/footprint.h"
#include "analyzer/profile/attribution/passes.h"
#include "analyzer/profile/labels/labelling.h"
#include "analyzer/profile/names/msvc_names.h"
#include "support/progress.h"

// All that lives as long as the profile, since rows are labelled on first use.
typedef struct {
    sp_rules *rules;
    sp_kernel_search *search;
    sp_overlay *overlay; // NULL if there are no registrations.
    sp_labelling *labelling;
} attribution;

static void label(void *context, sp_dimension dimension, sp_labels *labels) {
    sp_progress("naming rows");
    sp_labelling *labelling = ((attribution *)context)->labelling;
    sp_label(labelling, dimension, labels);
    sp_facts_shrink_footprint(labelling->facts);
}

static char *name_item(void *context, sp_id item) {
    return sp_name_item(((attribution *)context)->labelling, item);
}

static void forget(void *context) {
    sp_labelling_forget(((attribution *)context)->labelling);
}

static void attribution_free(void *context) {
    attribution *work = context;
    sp_labelling_free(work->labelling);
    sp_overlay_free(work->overlay);
    sp_kernel_search_free(work->search);
    sp_rules_free(work->rules);
    g_free(work);
}

static const char *warning_of_msvc_names(const sp_facts *facts) {
    const char *warning = sp_msvc_names_missing();
    for (sp_id id = 0; warning && id < facts->items->len; id++)
        if (sp_facts_item(facts, id)->name && sp_facts_item(facts, id)->name[0] == '?')
            return warning;
    return NULL;
}

// A name in the kernel's own row is as good as one in its symbol, where the file has symbols.
static bool is_told_by_symbols(const sp_facts *facts, const sp_kernel *kernel) {
    return kernel->rule->finder == SP_FINDER_SYMBOL ||
           (kernel->rule->name_column != 0 && !facts->binary.stripped &&
            sp_facts_item(facts, kernel->item)->name);
}

static bool reads_versions(const sp_registration_rule *rule) {
    return rule->stored_versions || sp_rule_has_role(rule, SP_ROLE_FIRST) ||
           (rule->name && sp_pattern_has_group(rule->name, "first")) ||
           (rule->text && sp_pattern_has_group(rule->text, "first"));
}

static void note_evidence(sp_evidence *evidence, const sp_kernel_search *search) {
    evidence->ops_sought = search->rules->registrations->len > 0;
    evidence->modules_from_rules = search->rules->modules->len > 0;
    evidence->hidden_calls = search->rules->hidden_calls;
    evidence->unnamed_kernels = search->unnamed_kernels;
    evidence->suspected_ops = search->suspected_ops;
    for (sp_id i = 0; i < search->rules->registrations->len; i++)
        evidence->ops_have_versions |= reads_versions(sp_registration_rule_at(search->rules, i));
    for (sp_id i = 0; i < search->kernels->len; i++)
        evidence->ops_from_strings |= !is_told_by_symbols(search->facts, sp_kernel_at(search->kernels, i));
}

// Nobody will ask for the base again, so the view inherits its arrays. Copies take a third more memory.
static void drop_base(sp_profile *profile) {
    sp_measure_code(profile);
    sp_facts_drop_graph(profile->detail->base);
    profile->base = NULL;
}

// Returns the overlay that the profile now looks through. Without one, it sees the plain facts.
static sp_overlay *register_kernels(sp_profile *profile, const sp_kernel_search *search,
                                    const sp_request *request) {
    struct sp_profile_detail *detail = profile->detail;
    g_autofree bool *roots_before = g_memdup2(detail->counting_roots, profile->base->roots->len + 1);
    g_autoptr(sp_overlay) overlay = sp_overlay_new(profile->base);
    profile->facts = &overlay->view;
    sp_separate_unlinked_kernels(profile, overlay, search->kernels);
    g_autofree bool *core = sp_find_core(profile, search->kernels);
    g_autoptr(GArray) entrances = sp_find_entrances(profile, search->kernels, core);
    detail->evidence.misreading = sp_find_misreading(profile, search, entrances, core);
    if (detail->evidence.misreading) {
        profile->facts = profile->base;
        detail->follow = SP_FOLLOW_ALL;
        profile->ops = g_new0(const char *, 1);
        memcpy(detail->counting_roots, roots_before, profile->base->roots->len);
        return NULL;
    }
    sp_list_registrations(profile, search, entrances);
    sp_read_declared_types(profile, search, entrances);
    if (request->needs & (SP_NEED_SITES | SP_NEED_CONTENTS))
        sp_overlay_copy_all(overlay);
    else
        drop_base(profile);
    sp_add_rows(profile, overlay, entrances);
    sp_overlay_finish(overlay);
    return g_steal_pointer(&overlay);
}

static void find_ops(sp_profile *profile, attribution *work, const sp_request *request) {
    sp_progress("finding ops");
    work->search = sp_find_kernels(profile->base, work->rules);
    sp_set_optional_kernels_aside(profile, work->search);
    note_evidence(&profile->detail->evidence, work->search);
    if (work->search->kernels->len > 0 || work->search->unnamed_kernels > 0) {
        work->overlay = register_kernels(profile, work->search, request);
    } else {
        g_autoptr(GArray) no_entrances = g_array_new(false, false, sizeof(sp_entrance));
        sp_list_registrations(profile, work->search, no_entrances); // Inlined kernels still are ops.
    }
}

static void name_frameworks(sp_profile *profile, const sp_rules *rules) {
    profile->frameworks = (const char *const *)rules->names->pdata;
    profile->framework = profile->frameworks[0];
    profile->default_domain = rules->default_domain;
    for (const char *const *name = profile->frameworks; *name; name++)
        if (sp_profile_registrations_of(profile, *name) >
            sp_profile_registrations_of(profile, profile->framework))
            profile->framework = *name;
}

// Only a pattern of the user's can fail, and it should do so now rather than when a row is first asked for.
static bool check_user_rules(const sp_profile *profile, const sp_rules *rules, const sp_request *request,
                             GError **error) {
    if (request->dimensions & SP_DIM_BIT(SP_DIM_MODULE))
        sp_profile_label_count(profile, SP_DIM_MODULE);
    if (sp_rules_check(rules, error))
        return true;
    g_prefix_error(error, "%s: ", request->rules);
    return false;
}

sp_profile *sp_attribute_with(sp_facts *facts, const char *path, sp_rules *rules, const sp_request *request,
                              GError **error) {
    g_autoptr(sp_profile) profile = sp_profile_new(facts, path);
    attribution *work = g_new0(attribution, 1);
    work->rules = rules;
    profile->detail->namer = (sp_namer){
        .context = work, .label = label, .name_item = name_item, .forget = forget, .free = attribution_free};
    profile->warning = warning_of_msvc_names(facts);
    if (!sp_narrow_roots(profile, rules, request, error))
        return NULL;
    find_ops(profile, work, request);
    sp_facts_shrink_footprint(profile->facts);
    name_frameworks(profile, rules);
    work->labelling = sp_labelling_new(profile, work->search);
    sp_count_inlined_kernels(work->labelling);
    if (request->rules && !check_user_rules(profile, rules, request, error))
        return NULL;
    return g_steal_pointer(&profile);
}

sp_profile *sp_attribute(sp_facts *facts, const char *path, const sp_request *request, GError **error) {
    sp_rules *rules = sp_rules_choose(facts, request->rules, error);
    if (rules)
        return sp_attribute_with(facts, path, rules, request, error);
    sp_facts_free(facts);
    return NULL;
}
