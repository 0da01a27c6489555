#pragma once
#include "reducer/plan/models/builder.h"

extern const sp_model_format sp_pte_format;
