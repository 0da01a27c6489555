#include "analyzer/profile/labels/labelling.h"

sp_labelling *sp_labelling_new(const sp_profile *profile, const sp_kernel_search *search) {
    sp_labelling *work = g_new(sp_labelling, 1);
    *work =
        (sp_labelling){.profile = profile, .facts = profile->facts, .rules = search->rules, .search = search};
    return work;
}

void sp_labelling_forget(sp_labelling *work) {
    g_clear_pointer(&work->name_traits, g_free);
    g_clear_pointer(&work->owners, g_free);
    g_clear_pointer(&work->namespaces, sp_texts_free);
    g_clear_pointer(&work->sources, sp_texts_free);
    g_clear_pointer(&work->own_sources, g_free);
    g_clear_pointer(&work->source_ids, g_free);
}

void sp_labelling_free(sp_labelling *work) {
    if (work)
        sp_labelling_forget(work);
    g_free(work);
}

void sp_label(sp_labelling *work, sp_dimension dimension, sp_labels *labels) {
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
        [SP_DIM_BINARY] = sp_label_binaries,
    };
    if (work->profile->file.is_opaque && dimension != SP_DIM_KIND && dimension != SP_DIM_BINARY)
        sp_label_all(work, labels, SP_ROW_OTHER_FILES);
    else
        labellers[dimension](work, labels);
}
