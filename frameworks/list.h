// The one place that names every framework.
#pragma once
#include "reducer/plan/models/format.h"

// Ends in NULL.
extern const sp_model_format *const sp_model_formats[];
