// Attributes facts, which it takes over. Every piece must then have a row in every dimension.
#pragma once
#include "analyzer/profile/attribution/attribute.h"
#include "tests/fuzz/fuzz.h"

static inline void label_all(sp_facts *facts, const sp_request *request) {
    g_autoptr(sp_profile) profile = sp_attribute(facts, "input", request, NULL);
    for (sp_dimension dimension = 0; profile && dimension < SP_DIM_COUNT; dimension++)
        for (sp_id piece = 0; piece < profile->facts->pieces->len; piece++)
            REQUIRE(sp_profile_label_text(profile, dimension, sp_profile_label(profile, dimension, piece)));
}
