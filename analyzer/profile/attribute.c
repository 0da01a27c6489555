#include "analyzer/profile/attribute.h"

#include "analyzer/profile/names/msvc_names.h"
#include "analyzer/profile/passes.h"
#include "support/progress.h"

static void label(void *work, sp_dimension dimension, sp_labels *labels) {
    static sp_labeller *const labellers[SP_DIM_COUNT] = {
        [SP_DIM_OP] = sp_label_ops,
        [SP_DIM_TYPE] = sp_label_types,
        [SP_DIM_MODULE] = sp_label_modules,
        [SP_DIM_KIND] = sp_label_kinds,
        [SP_DIM_SECTION] = sp_label_sections,
        [SP_DIM_SEGMENT] = sp_label_segments,
        [SP_DIM_SYMBOL] = sp_label_symbols,
        [SP_DIM_TEMPLATE] = sp_label_templates,
        [SP_DIM_NAMESPACE] = sp_label_namespaces,
        [SP_DIM_SOURCE] = sp_label_sources,
        [SP_DIM_INLINE] = sp_label_inlines,
        [SP_DIM_OBJECT] = sp_label_objects,
        [SP_DIM_ARCH] = sp_label_arches,
    };
    sp_progress("naming rows");
    labellers[dimension](work, labels);
}

static char *name_item(void *work, sp_id item) {
    return sp_name_item(work, item);
}

static void attribution_free(void *context) {
    sp_attribution *work = context;
    sp_rules_free(work->rules);
    g_free(work->table_of_row);
    g_hash_table_unref(work->op_names);
    g_ptr_array_unref(work->strings);
    g_array_unref(work->inlined);
    g_free(work->inlined_kernel);
    g_free(work->owners);
    sp_texts_free(work->namespaces);
    sp_texts_free(work->sources);
    g_free(work->source_ids);
    g_free(work);
}

static sp_attribution *attribution_new(sp_profile *profile) {
    sp_attribution *work = g_new0(sp_attribution, 1);
    work->profile = profile;
    work->facts = profile->facts;
    work->evidence = &profile->detail->evidence;
    work->evidence->code_decoded = work->facts->binary.traced == SP_TRACED_FULLY;
    work->op_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    work->strings = g_ptr_array_new_with_free_func((GDestroyNotify)g_string_chunk_free);
    g_ptr_array_add(work->strings, g_string_chunk_new(1024));
    work->inlined = g_array_new(false, false, sizeof(sp_kernel));
    profile->detail->namer = (sp_namer){work, label, name_item, attribution_free};
    return work;
}

static void warn_of_msvc_names(sp_facts *facts) {
    const char *warning = sp_msvc_names_missing();
    for (sp_id id = 0; warning && id < facts->items->len; id++)
        if (sp_facts_item(facts, id)->name && sp_facts_item(facts, id)->name[0] == '?') {
            sp_facts_warn(facts, "%s", warning);
            return;
        }
}

static void find_ops(sp_attribution *work) {
    work->evidence->ops_sought = work->rules->registrations->len > 0;
    work->evidence->hidden_calls = work->rules->hidden_calls;
    sp_progress("finding ops");
    sp_list_op_names(work);
    g_autoptr(GArray) kernels = sp_kernels_by_name(work);
    if (kernels->len == 0) {
        g_array_unref(kernels);
        kernels = sp_kernels_by_text(work);
        work->evidence->ops_from_strings = kernels->len > 0;
    }
    sp_separate_unlinked_kernels(work, kernels);
    sp_find_inlined_kernels(work);
    sp_register_kernels(work, kernels);
    sp_count_inlined_kernels(work);
}

// Only a pattern of the user's can fail, and it should do so now rather than when a row is first asked for.
static bool check_user_rules(sp_attribution *work, const sp_request *request, GError **error) {
    if (request->dimensions & SP_DIM_BIT(SP_DIM_MODULE))
        sp_profile_label_count(work->profile, SP_DIM_MODULE);
    if (sp_rules_check(work->rules, error))
        return true;
    g_prefix_error(error, "%s: ", request->rules);
    return false;
}

sp_profile *sp_attribute_with(sp_facts *facts, const char *path, sp_rules *rules, const sp_request *request,
                              GError **error) {
    g_autoptr(sp_profile) profile = sp_profile_new(facts, path);
    sp_attribution *work = attribution_new(profile);
    work->rules = rules;
    work->evidence->items_read = facts->items->len > 0;
    if (!sp_narrow_roots(work, request, error))
        return NULL;
    profile->framework = work->rules->name;
    warn_of_msvc_names(facts);
    find_ops(work);
    if (request->rules && !check_user_rules(work, request, error))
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
