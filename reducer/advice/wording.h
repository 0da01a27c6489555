// Turns what an adviser found into the texts that a user follows.
#pragma once
#include "reducer/advice/adviser.h"

// Respells the flags for the file's language, and fills in `how` and, where it can be derived, `cmake`.
void sp_advice_put_into_words(const sp_advisee *subject, sp_advice *advice);
