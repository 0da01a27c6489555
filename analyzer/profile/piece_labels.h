// The labels of all pieces at once, for a loop that would spend its time asking for each.
#pragma once
#include "analyzer/profile/labels.h"
#include "analyzer/profile/survey.h"

sp_packed_ids sp_profile_labels(const sp_profile *profile, sp_dimension dimension);
sp_packed_ids sp_survey_labels(const sp_survey *survey, sp_dimension dimension);
