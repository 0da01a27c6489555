#include "analyzer/profile/survey.h"

#include "analyzer/facts/adjacency.h"
#include "analyzer/profile/devices.h"
#include "analyzer/profile/piece_labels.h"

// One dimension of a survey with several parts. With one part, the labels are those of its profile.
struct sp_survey_rows {
    GPtrArray *texts;   // For each label. Borrowed from the profiles.
    sp_id *of_piece;    // The label of each piece.
    sp_id *first_label; // For each profile, where its labels start in `of_label`.
    GArray *of_label;   // sp_id: the survey's label for each label of each profile.
};

static bool speaks_better(const sp_profile *one, const sp_profile *other) {
    bool are_peers = one->file.in_package && (one->op_count > 0) == (other->op_count > 0);
    if (are_peers && sp_device_rank(one) != sp_device_rank(other))
        return sp_device_rank(one) > sp_device_rank(other);
    return one->op_count != other->op_count ? one->op_count > other->op_count
                                            : one->total.ship > other->total.ship;
}

static bool is_same_file(const sp_profile *one, const sp_profile *other) {
    return g_strcmp0(one->file.path, other->file.path) == 0;
}

sp_survey *sp_survey_new(const char *path, sp_profile *const *profiles, unsigned binary_count,
                         unsigned count) {
    sp_survey survey = {.path = g_strdup(path),
                        .profiles = g_memdup2(profiles, count * sizeof(sp_profile *)),
                        .binary_count = binary_count,
                        .count = count,
                        .main = profiles[0],
                        .has_download = true,
                        .first_piece = g_new0(sp_id, count + 1),
                        .rows = g_new0(struct sp_survey_rows, SP_DIM_COUNT)};
    g_autoptr(GHashTable) ops = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < count; i++) {
        const sp_profile *profile = profiles[i];
        survey.total = sp_sizes_plus(survey.total, profile->total);
        survey.first_piece[i + 1] = survey.first_piece[i] + profile->facts->pieces->len;
        for (sp_id op = 0; op < profile->op_count; op++)
            g_hash_table_add(ops, (char *)profile->ops[op]);
        survey.has_download &= !sp_lacks_download(profile->facts, &profile->file, i < binary_count);
        if (i < binary_count && speaks_better(profile, survey.main))
            survey.main = profile;
    }
    survey.is_package = binary_count == 0;
    for (unsigned i = 0; i < count; i++)
        survey.is_package |= !is_same_file(profiles[i], profiles[0]);
    survey.op_count = g_hash_table_size(ops);
    return g_memdup2(&survey, sizeof survey);
}

void sp_survey_free(sp_survey *survey) {
    if (!survey)
        return;
    for (struct sp_survey_rows *rows = survey->rows; rows < survey->rows + SP_DIM_COUNT; rows++) {
        g_clear_pointer(&rows->texts, g_ptr_array_unref);
        g_clear_pointer(&rows->of_label, g_array_unref);
        g_free(rows->of_piece);
        g_free(rows->first_label);
    }
    for (unsigned i = 0; i < survey->count && !survey->is_borrowed; i++)
        sp_profile_free(survey->profiles[i]);
    g_free(survey->rows);
    g_free(survey->first_piece);
    g_free(survey->profiles);
    g_free(survey->path);
    g_free(survey);
}

sp_survey *sp_survey_of_file(const sp_survey *survey, const sp_profile *binary) {
    g_autoptr(GPtrArray) profiles = g_ptr_array_new();
    unsigned binary_count = 0;
    for (unsigned i = 0; i < survey->count; i++) {
        if (!is_same_file(survey->profiles[i], binary))
            continue;
        g_ptr_array_add(profiles, survey->profiles[i]);
        binary_count += i < survey->binary_count;
    }
    sp_survey *own = sp_survey_new(binary->path, (sp_profile **)profiles->pdata, binary_count, profiles->len);
    own->is_borrowed = true;
    return own;
}

// ---- Rows

const sp_piece *sp_survey_piece(const sp_survey *survey, sp_id piece) {
    unsigned low = 0, high = survey->count;
    while (high - low > 1) {
        unsigned middle = low + (high - low) / 2;
        if (survey->first_piece[middle] <= piece)
            low = middle;
        else
            high = middle;
    }
    return sp_facts_piece(survey->profiles[low]->facts, piece - survey->first_piece[low]);
}

static sp_id label_in_survey(const struct sp_survey_rows *rows, unsigned index, sp_id label) {
    return g_array_index(rows->of_label, sp_id, rows->first_label[index] + label);
}

static const struct sp_survey_rows *rows_of(const sp_survey *survey, sp_dimension dimension) {
    struct sp_survey_rows *rows = &survey->rows[dimension];
    if (rows->texts)
        return rows;
    *rows = (struct sp_survey_rows){.texts = g_ptr_array_new(),
                                    .of_piece = g_new(sp_id, sp_survey_piece_count(survey)),
                                    .first_label = g_new(sp_id, survey->count),
                                    .of_label = g_array_new(false, false, sizeof(sp_id))};
    g_autoptr(GHashTable) by_text = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < survey->count; i++) {
        const sp_profile *profile = survey->profiles[i];
        rows->first_label[i] = rows->of_label->len;
        for (sp_id label = 0; label < sp_profile_label_count(profile, dimension); label++) {
            char *text = (char *)sp_profile_label_text(profile, dimension, label);
            void *known = NULL;
            if (!g_hash_table_lookup_extended(by_text, text, NULL, &known)) {
                known = GUINT_TO_POINTER(rows->texts->len);
                g_hash_table_insert(by_text, text, known);
                g_ptr_array_add(rows->texts, text);
            }
            sp_id common = GPOINTER_TO_UINT(known);
            g_array_append_val(rows->of_label, common);
        }
        for (sp_id piece = 0; piece < profile->facts->pieces->len; piece++)
            rows->of_piece[survey->first_piece[i] + piece] =
                label_in_survey(rows, i, sp_profile_label(profile, dimension, piece));
    }
    return rows;
}

uint32_t sp_survey_label_count(const sp_survey *survey, sp_dimension dimension) {
    return survey->count == 1 ? sp_profile_label_count(survey->main, dimension)
                              : rows_of(survey, dimension)->texts->len;
}

sp_packed_ids sp_survey_labels(const sp_survey *survey, sp_dimension dimension) {
    if (survey->count == 1)
        return sp_profile_labels(survey->main, dimension);
    return (sp_packed_ids){.data = rows_of(survey, dimension)->of_piece, .width = sizeof(sp_id)};
}

sp_id sp_survey_label(const sp_survey *survey, sp_dimension dimension, sp_id piece) {
    return sp_packed_id(sp_survey_labels(survey, dimension), piece);
}

const char *sp_survey_label_text(const sp_survey *survey, sp_dimension dimension, sp_id label) {
    return survey->count == 1 ? sp_profile_label_text(survey->main, dimension, label)
                              : rows_of(survey, dimension)->texts->pdata[label];
}

sp_match sp_survey_match(const sp_survey *survey, sp_dimension dimension, const char *typed, sp_fit least) {
    if (survey->count == 1)
        return sp_match_rows(survey->main, dimension, typed, least);
    sp_match all = {.fit = SP_FIT_NONE,
                    .labels = g_array_new(false, false, sizeof(sp_id)),
                    .ops = g_array_new(false, false, sizeof(sp_id))};
    for (unsigned i = 0; i < survey->count; i++) {
        g_auto(sp_match) match = sp_match_rows(survey->profiles[i], dimension, typed, MAX(least, all.fit));
        if (match.fit > all.fit) {
            all.fit = match.fit;
            g_array_set_size(all.labels, 0);
            g_array_set_size(all.ops, 0);
        }
        for (guint k = 0; k < match.labels->len; k++) {
            sp_id label =
                label_in_survey(rows_of(survey, dimension), i, g_array_index(match.labels, sp_id, k));
            g_array_append_val(all.labels, label);
        }
        g_array_append_vals(all.ops, match.ops->data, match.ops->len);
    }
    g_array_sort(all.labels, sp_ids_compare);
    return all;
}

void sp_survey_mark_pieces(const sp_survey *survey, unsigned index, const bool *items, bool *pieces) {
    const sp_facts *facts = survey->profiles[index]->facts;
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        sp_id item = sp_facts_piece(facts, id)->item;
        pieces[survey->first_piece[index] + id] = item != SP_NONE && items[item];
    }
}

// ---- Confidence

bool sp_survey_is_bystander(const sp_survey *survey, const sp_profile *binary, sp_dimension dimension) {
    return (dimension == SP_DIM_OP || dimension == SP_DIM_TYPE) && survey->is_package &&
           survey->op_count > 0 && !binary->framework && binary->op_count == 0;
}

char *sp_survey_name(const sp_survey *survey, unsigned index) {
    const sp_profile *profile = survey->profiles[index];
    const char *cpu = profile->facts->binary.cpu;
    bool is_slice = (index > 0 && is_same_file(profile, survey->profiles[index - 1])) ||
                    (index + 1 < survey->binary_count && is_same_file(profile, survey->profiles[index + 1]));
    return is_slice && cpu ? g_strdup_printf("%s (%s)", profile->path, cpu) : g_strdup(profile->path);
}

static sp_confidence lowest(const sp_survey *survey, sp_topic topic) {
    bool is_about_ops = topic == SP_TOPIC_OP || topic == SP_TOPIC_TYPE;
    sp_confidence confidence = survey->binary_count ? SP_EXACT : SP_UNKNOWN;
    for (unsigned i = 0; i < survey->binary_count; i++)
        if (!is_about_ops || !sp_survey_is_bystander(survey, survey->profiles[i], SP_DIM_OP))
            confidence = MIN(confidence, sp_profile_verdict(survey->profiles[i], topic).confidence);
    for (unsigned i = survey->binary_count; i < survey->count; i++)
        if (survey->profiles[i]->file.damage)
            confidence = MIN(confidence, SP_ESTIMATED);
    return confidence;
}

cJSON *sp_survey_confidence_json(const sp_survey *survey, const sp_survey *other) {
    sp_confidence of_topic[SP_TOPIC_COUNT];
    for (sp_topic topic = 0; topic < SP_TOPIC_COUNT; topic++) {
        of_topic[topic] = survey ? lowest(survey, topic) : SP_UNKNOWN;
        if (other)
            of_topic[topic] = MIN(of_topic[topic], lowest(other, topic));
    }
    return sp_confidence_json(of_topic);
}

const char *sp_survey_claim_obstacle(const sp_survey *survey, sp_claim claim) {
    bool is_about_ops = claim == SP_CLAIM_OPS || claim == SP_CLAIM_PREDICTION;
    const char *obstacle = survey->binary_count ? NULL : "it holds no binary";
    for (unsigned i = 0; i < survey->binary_count && !obstacle; i++)
        if (!is_about_ops || !sp_survey_is_bystander(survey, survey->profiles[i], SP_DIM_OP))
            obstacle = sp_claim_obstacle(survey->profiles[i], claim);
    return obstacle;
}
