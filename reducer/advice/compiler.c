// Advice from the flags that compilers recorded. What another code generator would make of the sources
// cannot be computed from its output, so none of it has a number.
#include "reducer/advice/adviser.h"

// The level that a producer records, such as "2"; or NULL if it records no flags. The caller frees it.
static char *optimization_level(const char *producer) {
    if (!strstr(producer, " -") || g_str_has_prefix(producer, "GNU AS") ||
        strstr(producer, " -fbuilding-libgcc"))
        return NULL;
    const char *last = g_strrstr(producer, " -O");
    if (!last)
        return g_strdup("0");
    size_t length = strcspn(last + 3, " ");
    return length ? g_strndup(last + 3, length) : g_strdup("1");
}

// The first level that is recorded, or NULL. One unit optimized for size shows that the project has chosen,
// since hot kernels and prebuilt libraries rightly differ.
static const char *level_in_use(const sp_advisee *subject, bool *for_size) {
    const char *found = NULL;
    const sp_text_set *producers = &subject->facts->binary.producers;
    for (unsigned i = 0; i < producers->count; i++) {
        g_autofree char *level = optimization_level(producers->texts[i]);
        *for_size |= level && (*level == 's' || *level == 'z');
        if (level && !found)
            found = sp_table_printf(subject->table, "-O%s", level);
    }
    return found;
}

bool sp_records_flags(const sp_advisee *subject) {
    bool for_size = false;
    return level_in_use(subject, &for_size) != NULL;
}

bool sp_advise_size_optimization(const sp_advisee *subject, sp_advice *advice) {
    bool for_size = false;
    const char *level = level_in_use(subject, &for_size);
    if (!level || for_size)
        return false;
    advice->found = sp_table_printf(
        subject->table, "%s of code compiled with %s",
        sp_table_bytes(subject->table, sp_kind_sizes(subject->facts, SP_KIND_CODE).ship), level);
    advice->compile = "-Os";
    advice->cmake = "cmake -DCMAKE_BUILD_TYPE=MinSizeRel";
    advice->cost =
        "Less inlining and no vectorizing, so keep the hot kernels at -O2 and measure their speed.";
    return true;
}

bool sp_advise_lto(const sp_advisee *subject, sp_advice *advice) {
    if (!subject->is_linked || !sp_records_flags(subject) ||
        sp_text_set_mentions(&subject->facts->binary.producers, " -flto") ||
        sp_text_set_mentions(&subject->facts->binary.producers, "GNU GIMPLE"))
        return false;
    advice->found = "recorded flags without link-time optimization";
    advice->compile = advice->link = "-flto";
    advice->cmake = "cmake -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON";
    advice->cost =
        "Links take longer. It saves most with -Os and hidden exports; with -O2 or -O3 the file may grow.";
    return true;
}
