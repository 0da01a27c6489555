// Advice on kernels for CPUs that a library may never meet. They are told by their names, and the graph adds
// what only they keep alive. `gemm_avx2` and `gemm_avx512` are wide copies; `gemm` or `gemm_sse2` is their
// baseline. One wide set with no baseline is no copy, and `cpu_has_avx2` is no kernel.
#include "reducer/advice/measure.h"
#include "support/order.h"

// A whole word of a name, or what target_clones appends. In a mangled name, digits or an E follow a word.
#define INSTRUCTION_SET(wide, baseline, camel_case)                                                          \
    "(?<![A-Za-z])(?:(?<wide>(?i)" wide ")|(?i:default|scalar|generic|" baseline "))(?![a-z])|"              \
    "(?<=[a-z])(?<camel>" camel_case ")"

static const char x86_sets[] = INSTRUCTION_SET("avx512|avx2|avxvnni|avx|amx|fma|xop|sse4|ssse3", "sse2?",
                                               "Avx512|Avx2|Avx|Amx|Fma3|Sse41");
static const char arm_sets[] =
    INSTRUCTION_SET("sve2?|sme2?|i8mm|dotprod|asimddp|asimdhp|arm82", "neon", "Sve|I8mm");

typedef struct {
    GRegex *pattern;
    GHashTable *sets;  // The names of the instruction sets seen, in lower case.
    GHashTable *plain; // The names of the wide functions, without the part that names the set.
    bool has_baseline;
} kernel_survey;

static bool is_wide_kernel(kernel_survey *survey, const char *name) {
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(survey->pattern, name, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = -1, end = -1;
        g_match_info_fetch_named_pos(match, "wide", &start, &end);
        if (start < 0)
            g_match_info_fetch_named_pos(match, "camel", &start, &end);
        survey->has_baseline |= start < 0;
        if (start < 0 || start == 0)
            continue;
        g_hash_table_add(survey->sets, g_ascii_strdown(name + start, end - start));
        g_hash_table_add(survey->plain, g_strdup_printf("%.*s%s", start - 1, name, name + end));
        return true;
    }
    return false;
}

static bool asks_the_cpu(const char *name) {
    return strstr(name, "has_") || strstr(name, "support") || strstr(name, "cpuinfo");
}

// The C library picks among its own copies of memcpy, whatever the flags.
static bool *find_wide_kernels(const sp_advisee *subject, kernel_survey *survey) {
    const sp_facts *facts = subject->facts;
    g_autofree bool *prebuilt = sp_prebuilt_items(subject);
    bool *wide = g_new0(bool, facts->items->len + 1);
    for (sp_id i = 0; i < facts->items->len; i++) {
        const sp_item *item = sp_facts_item(facts, i);
        wide[i] = item->name && item->flags & SP_ITEM_FUNCTION && !prebuilt[i] && !asks_the_cpu(item->name) &&
                  is_wide_kernel(survey, item->name);
    }
    for (sp_id i = 0; i < facts->items->len && !survey->has_baseline; i++) {
        const char *name = sp_facts_item(facts, i)->name;
        survey->has_baseline = name && g_hash_table_contains(survey->plain, name);
    }
    return wide;
}

// The functions with which target_clones chooses a copy.
static int64_t resolver_bytes(const sp_advisee *subject) {
    const sp_facts *facts = subject->facts;
    g_autofree bool *resolvers = g_new0(bool, facts->items->len + 1);
    for (sp_id i = 0; i < facts->items->len; i++)
        resolvers[i] =
            sp_facts_item(facts, i)->name && g_str_has_suffix(sp_facts_item(facts, i)->name, ".resolver");
    for (sp_id i = 0; i < facts->aliases->len; i++)
        resolvers[sp_facts_alias(facts, i)->item] |=
            g_str_has_suffix(sp_facts_alias(facts, i)->name, ".resolver");
    return sp_linked_bytes_of_set(subject, resolvers, SP_ALL_KINDS);
}

bool sp_advise_instruction_sets(const sp_advisee *subject, sp_advice *advice) {
    if (!sp_may_claim(subject->profile, SP_CLAIM_UNREACHABLE))
        return false;
    g_autoptr(GRegex) pattern = g_regex_new(sp_advisee_is_x86(subject) ? x86_sets : arm_sets,
                                            G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autoptr(GHashTable) sets = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) plain = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    kernel_survey survey = {.pattern = pattern, .sets = sets, .plain = plain};
    g_autofree bool *wide = find_wide_kernels(subject, &survey);
    guint count = 0;
    g_autofree const char **names = (const char **)g_hash_table_get_keys_as_array(sets, &count);
    if (count + survey.has_baseline < 2)
        return false;
    qsort(names, count, sizeof *names, sp_compare_strings);
    g_autofree char *list = g_strjoinv(", ", (char **)names);
    advice->like = sp_sizes_of_set(subject, wide, SP_ALL_KINDS);
    advice->saves = sp_bytes_leaving_with(subject, wide) + resolver_bytes(subject);
    advice->is_estimate = true;
    advice->once_linked = !subject->is_linked;
    advice->found = sp_table_printf(subject->table, "further copies of kernels for %s", list);
    advice->other = "build each kernel once, for the device's CPU (-march=...), without target_clones";
    advice->cmake = "leave those sources out of the target";
    advice->cost = "With the baseline kernels alone, newer CPUs run slower; with the newest alone, older "
                   "ones do not run.";
    return true;
}
