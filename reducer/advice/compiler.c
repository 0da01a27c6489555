// Advice on how the code is generated. What another optimizer would make of the sources cannot be computed
// from this one's output, so only the unwind tables have a number.
#include "reducer/advice/measure.h"
#include "reports/answers/compiler_flags.h"

// The level that a producer records, such as "2"; or NULL if it records no flags. The caller frees it.
static char *optimization_level(const char *producer) {
    if (!*sp_producer_flags(producer) || g_str_has_prefix(producer, "GNU AS") ||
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
    if (!level || for_size || subject->tools.driver == SP_DRIVER_MSVC)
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
    if (!subject->is_linked || subject->tools.driver == SP_DRIVER_MSVC || !sp_records_flags(subject) ||
        sp_text_set_mentions(&subject->facts->binary.producers, " -flto") ||
        sp_text_set_mentions(&subject->facts->binary.producers, "GNU GIMPLE"))
        return false;
    advice->found = "recorded flags without link-time optimization";
    advice->compile = "-flto";
    advice->link = "-flto";
    advice->cmake = "cmake -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON";
    advice->cost =
        "Links take longer. It saves most with -Os and hidden exports; with -O2 or -O3 the file may grow.";
    return true;
}

// An exception cannot pass a function without unwind data, even one that neither throws nor catches. A
// stripped file with its own runtime has none of these names, but it has RTTI or exception tables.
static bool may_unwind(const sp_advisee *subject) {
    static const char *const signs[] = {
        "__gxx_personality_v0",   "__gcc_personality_v0", "__cxa_throw", "_Unwind_Resume",
        "_Unwind_RaiseException", "_Unwind_Backtrace",    "backtrace",   "__gnu_Unwind_Find_exidx",
        "dl_unwind_find_exidx"};
    const sp_facts *facts = subject->facts;
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (sp_find_item(facts, signs[i]) != SP_NONE)
            return true;
    return sp_section_bytes(facts, ".gcc_except_table") > 0 || sp_has_own_cpp_runtime(facts) ||
           (subject->tools.has_cpp && !sp_text_set_mentions(&subject->binary->producers, "-fno-exceptions"));
}

bool sp_advise_unwind_tables(const sp_advisee *subject, sp_advice *advice) {
    if (subject->binary->format != SP_BINARY_ELF || !subject->is_linked || may_unwind(subject) ||
        sp_hides_prebuilt_code(subject))
        return false;
    g_autofree bool *prebuilt = sp_prebuilt_items(subject);
    advice->like = sp_kind_sizes(subject->facts, SP_KIND_UNWIND);
    advice->saves = sp_kind_sizes(subject->facts, SP_KIND_UNWIND).file -
                    sp_linked_bytes_of_set(subject, prebuilt, SP_KIND_BIT(SP_KIND_UNWIND));
    advice->found = "unwind tables in code that has no exceptions";
    advice->compile = "-fno-asynchronous-unwind-tables -fno-unwind-tables";
    advice->cost =
        "Profilers and backtraces cannot walk through this code, and an exception from a callback ends the "
        "program. Once the file is stripped, sizeprof finds its functions less exactly.";
    return true;
}
