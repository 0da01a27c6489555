// A survey is the profiles of all parts of one input, and is what answers are about. Each binary has its own
// graph, ops and confidence; a survey only lays their pieces end to end, and gives rows of the same name one
// label. So a breakdown of a fat file has one row "Conv", and `--by arch,op` has one for each slice.
#pragma once
#include "analyzer/profile/confidence.h"
#include "analyzer/profile/matcher.h"

#include <cJSON.h>

typedef struct {
    char *path;            // As the user gave it.
    sp_profile **profiles; // The binaries, of which a package may have none; then the other parts.
    unsigned binary_count, count;
    // The binary that speaks for the others where only one can: that with the most ops, then the largest.
    // In a package, one for a phone comes before one with more ops.
    // Without binaries, the first part.
    const sp_profile *main;
    bool is_package; // Whether it is of a package, a folder or several inputs, but for one binary picked from
                     // those.
    sp_sizes total;
    bool has_download;  // Whether sizes include that to download.
    sp_id *first_piece; // For each profile, and one more: where its pieces start among the survey's.
    uint32_t op_count;  // Of different names, in all binaries.

    bool is_borrowed;            // Its profiles are another survey's.
    struct sp_survey_rows *rows; // For each dimension.
} sp_survey;

// Takes the profiles, but not the array of them.
sp_survey *sp_survey_new(const char *path, sp_profile *const *profiles, unsigned binary_count,
                         unsigned count);
void sp_survey_free(sp_survey *survey); // Accepts NULL.
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_survey, sp_survey_free)

// The survey of just the file that one of the binaries is from, with all its slices. It borrows the profiles.
sp_survey *sp_survey_of_file(const sp_survey *survey, const sp_profile *binary);

// ---- Rows: as those of a profile, over the survey's pieces

static inline uint32_t sp_survey_piece_count(const sp_survey *survey) {
    return survey->first_piece[survey->count];
}

const sp_piece *sp_survey_piece(const sp_survey *survey, sp_id piece);

uint32_t sp_survey_label_count(const sp_survey *survey, sp_dimension dimension);
sp_id sp_survey_label(const sp_survey *survey, sp_dimension dimension, sp_id piece);
const char *sp_survey_label_text(const sp_survey *survey, sp_dimension dimension, sp_id label);

// The best fit in any part. The labels are the survey's; each op is an index in its own binary.
sp_match sp_survey_match(const sp_survey *survey, sp_dimension dimension, const char *typed, sp_fit least);

// Sets the survey's entry in `pieces` for each piece of profile `index` whose item is marked in `items`.
void sp_survey_mark_pieces(const sp_survey *survey, unsigned index, const bool *items, bool *pieces);

// ---- Confidence: as that of a profile, and only as good as in the worst binary

// Whether a binary has no bearing on a dimension: a package's other libraries say nothing of its framework's
// ops.
bool sp_survey_is_bystander(const sp_survey *survey, const sp_profile *binary, sp_dimension dimension);

// What to call a binary in a message: its path, and with that its CPU if it is a slice. The caller frees
// it.
char *sp_survey_name(const sp_survey *survey, unsigned index);

// The value of the key "confidence" in an answer about one survey or two: for each topic, the lowest of
// theirs. `other` may be NULL. Without a survey, all is unknown.
cJSON *sp_survey_confidence_json(const sp_survey *survey, const sp_survey *other);

const char *sp_survey_claim_obstacle(const sp_survey *survey, sp_claim claim);
