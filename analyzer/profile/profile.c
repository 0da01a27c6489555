#include "analyzer/profile/confidence.h"
#include "analyzer/profile/detail.h"
#include "analyzer/profile/matcher.h"
#include "analyzer/profile/piece_labels.h"
#include "support/order.h"

#include <stdlib.h>

const char *const sp_dimension_names[SP_DIM_COUNT + 1] = {
    "op",        "type",   "module", "kind",   "section", "segment", "symbol", "template",
    "namespace", "source", "inline", "object", "arch",    "binary",  NULL,
};

sp_profile *sp_profile_new(sp_facts *facts, const char *path) {
    struct sp_profile_detail detail = {.base = facts,
                                       .counting_roots = g_new(bool, facts->roots->len + 1),
                                       .first_row = facts->items->len,
                                       .follow = SP_FOLLOW_ALL};
    memset(detail.counting_roots, true, facts->roots->len);
    sp_profile profile = {
        .path = g_strdup(path ? path : ""),
        .base = facts,
        .facts = facts,
        .total = sp_facts_total(facts),
        .detail = g_memdup2(&detail, sizeof detail),
    };
    return g_memdup2(&profile, sizeof profile);
}

void sp_profile_free(sp_profile *profile) {
    if (!profile)
        return;
    struct sp_profile_detail *detail = profile->detail;
    g_clear_pointer(&detail->optional_modules, g_array_unref);
    g_free(detail->module_guessed);
    if (detail->namer.free)
        detail->namer.free(detail->namer.context);
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++) {
        sp_row_index_free(detail->row_indexes[dimension]);
        sp_labels_free(detail->labels[dimension]);
    }
    sp_groups_free(detail->groups);
    sp_graph_free(detail->graph);
    g_free(detail->inlined_sizes);
    g_free(detail->op_needs);
    g_free(detail->counting_roots);
    g_free(detail->table_of_row);
    g_clear_pointer(&profile->row_pointers, g_array_unref);
    g_free(detail->evidence.misreading);
    sp_facts_free(detail->base);
    g_free(detail);
    g_free(profile->registrations);
    g_free(profile->ops);
    g_free((char *)profile->path);
    sp_part_file_clear(&profile->file);
    g_free(profile);
}

const sp_graph *sp_profile_graph(const sp_profile *profile) {
    struct sp_profile_detail *detail = profile->detail;
    g_assert(!detail->is_condensed);
    if (!detail->graph)
        detail->graph =
            sp_graph_new(profile->facts, detail->follow, detail->counting_roots, detail->first_row);
    return detail->graph;
}

const sp_groups *sp_profile_groups(const sp_profile *profile) {
    if (!profile->detail->groups)
        profile->detail->groups = sp_groups_new(profile, sp_profile_graph(profile), NULL);
    return profile->detail->groups;
}

static sp_labels *labels_of(const sp_profile *profile, sp_dimension dimension) {
    struct sp_profile_detail *detail = profile->detail;
    if (!detail->labels[dimension]) {
        g_assert(!(detail->lost_dimensions & SP_DIM_BIT(dimension)));
        detail->labels[dimension] = sp_labels_new(profile->facts->pieces->len);
        detail->namer.label(detail->namer.context, dimension, detail->labels[dimension]);
        sp_labels_finish(detail->labels[dimension], profile->facts->pieces->len);
    }
    return detail->labels[dimension];
}

uint32_t sp_profile_label_count(const sp_profile *profile, sp_dimension dimension) {
    return labels_of(profile, dimension)->texts->len;
}

sp_id sp_profile_label(const sp_profile *profile, sp_dimension dimension, sp_id piece) {
    return sp_packed_id(labels_of(profile, dimension)->packed, piece);
}

sp_packed_ids sp_profile_labels(const sp_profile *profile, sp_dimension dimension) {
    return labels_of(profile, dimension)->packed;
}

const char *sp_profile_label_text(const sp_profile *profile, sp_dimension dimension, sp_id label) {
    sp_labels *labels = labels_of(profile, dimension);
    if (!labels->texts->pdata[label])
        labels->texts->pdata[label] =
            sp_profile_item_name(profile, g_array_index(labels->items, sp_id, label));
    return labels->texts->pdata[label];
}

// A verdict's reason as a sentence, or NULL.
static const char *explain(const sp_profile *profile, sp_topic topic) {
    const char *reason = sp_profile_verdict(profile, topic).reason;
    if (!reason)
        return NULL;
    g_autofree char *sentence = g_strdup_printf("%c%s.", g_ascii_toupper(reason[0]), reason + 1);
    return g_intern_string(sentence);
}

const char *sp_profile_caveat(const sp_profile *profile, sp_dimension dimension) {
    switch (dimension) {
    case SP_DIM_OP:
        return explain(profile, SP_TOPIC_OP);
    case SP_DIM_TYPE:
        return explain(profile, SP_TOPIC_TYPE);
    case SP_DIM_MODULE:
        return explain(profile, SP_TOPIC_MODULE);
    default:
        return labels_of(profile, dimension)->caveat;
    }
}

char *sp_profile_item_name(const sp_profile *profile, sp_id item) {
    return profile->detail->namer.name_item(profile->detail->namer.context, item);
}

sp_id sp_profile_find_op(const sp_profile *profile, const char *name) {
    if (profile->op_count == 0)
        return SP_NONE;
    const char **found =
        bsearch(&name, profile->ops, profile->op_count, sizeof *profile->ops, sp_compare_strings);
    return found ? (sp_id)(found - profile->ops) : SP_NONE;
}

uint32_t sp_profile_registrations_of(const sp_profile *profile, const char *framework) {
    uint32_t count = 0;
    for (sp_id i = 0; i < profile->registration_count; i++)
        count += g_strcmp0(profile->registrations[i].framework, framework) == 0;
    return count;
}

bool sp_item_is_64_bit(const sp_facts *facts, sp_id item) {
    sp_id section = sp_facts_item(facts, item)->section;
    const char *arch = section == SP_NONE ? NULL : sp_facts_section(facts, section)->arch;
    return !arch || strstr(arch, "64") || g_str_equal(arch, "s390x");
}
