// Fuzzes one model reader. The input goes straight to it, so that no run is spent on finding a magic number.
#pragma once
#include "frameworks/list.h"
#include "reducer/plan/models/builder.h"
#include "tests/fuzz/fuzz.h"

static inline int check_model(sp_model *taken) {
    g_autoptr(sp_model) model = taken;
    for (guint i = 0; model && i < model->uses->len; i++) {
        const sp_use *use = model->uses->pdata[i];
        REQUIRE(*use->name && use->version >= 0 && sp_use_types(use));
    }
    return 0;
}

static inline int fuzz_format(const sp_model_format *format, const uint8_t *data, size_t size) {
    sp_builder builder = sp_builder_begin("input", format, data, size);
    builder.steps = SP_MODEL_MAX_STEPS - 1000000; // Reach the limit in a time that suits a sanitizer.
    format->read(&builder);
    return check_model(sp_builder_finish(&builder, NULL));
}
