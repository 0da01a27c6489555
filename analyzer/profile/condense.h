// Shrinks a profile to its rows, so that a package of any number of binaries costs little more memory than
// its largest few.
#pragma once
#include "analyzer/facts/request.h"
#include "analyzer/profile/profile.h"

// Afterwards the profile answers as before for the request's dimensions, for those that its sections and file
// decide, and about its confidence and the needs of its ops. It has no graph, so it cannot be walked.
void sp_profile_condense(sp_profile *profile, const sp_request *request);
