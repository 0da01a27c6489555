// How far a profile's reading can be trusted, and what a command may claim from it.
//
// Commands print the verdicts, but never reason from them: they ask for the obstacle to what they are about
// to say. An obstacle is NULL, or a clause for the user with no capital or full stop, as in
// "libfoo.so: no prediction: its code could not be decoded". It lives as long as the profile.
#pragma once
#include "analyzer/profile/profile.h"

#include <cJSON.h>

typedef enum { SP_UNKNOWN, SP_ESTIMATED, SP_EXACT } sp_confidence;

typedef enum { SP_TOPIC_REFERENCES, SP_TOPIC_OP, SP_TOPIC_TYPE, SP_TOPIC_MODULE, SP_TOPIC_COUNT } sp_topic;

typedef struct {
    sp_confidence confidence;
    const char *reason; // A clause, like an obstacle. NULL if the confidence is exact.
} sp_verdict;

sp_verdict sp_profile_verdict(const sp_profile *profile, sp_topic topic);

// "unknown", "estimated" or "exact".
const char *sp_confidence_name(sp_confidence confidence);

// The value of the key "confidence" in an answer.
cJSON *sp_confidence_json(const sp_confidence of_topic[SP_TOPIC_COUNT]);

typedef enum {
    SP_CLAIM_UNREACHABLE, // What the roots do not reach is dead.
    SP_CLAIM_SAVING,      // Cutting items, objects or exports saves what the walk says.
    SP_CLAIM_OPS,         // The profile's ops are the file's. If not, the profile has none.
    SP_CLAIM_PREDICTION,  // Cutting registrations saves what the walk says.
} sp_claim;

const char *sp_claim_obstacle(const sp_profile *profile, sp_claim claim);

static inline bool sp_may_claim(const sp_profile *profile, sp_claim claim) {
    return sp_claim_obstacle(profile, claim) == NULL;
}

// How far from the walk's figure a rebuild may be, as a share of it, because references are guesses. Mostly
// 0.
double sp_prediction_margin(const sp_profile *profile);

// Against saying that the file has no kernel for an op, where the profile shows none.
const char *sp_absence_obstacle(const sp_profile *profile, const char *op);

// Against saying that a kernel which shows no type takes every type.
const char *sp_untyped_obstacle(const sp_profile *profile);

// Against judging a budget by a dimension's rows. Without an obstacle, a row that is absent has no bytes.
const char *sp_budget_obstacle(const sp_profile *profile, sp_dimension dimension);

// Against saying that the file lacks a module, whose name may be that of a folder.
const char *sp_module_ban_obstacle(const sp_profile *profile);

// Against subtracting one profile's rows of a dimension from the other's, as when only one file is stripped.
// This clause names the file at fault, and the caller frees it.
char *sp_comparison_obstacle(const sp_profile *one, const sp_profile *other, sp_dimension dimension);
