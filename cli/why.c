#include "reports/answers/why.h"
#include "cli/command.h"

enum { DEFAULT_CHAINS = 3, MOST_CHAINS = 10000 };

static int chain_count = DEFAULT_CHAINS;

static bool parse_subject(const char *text, sp_query *query, GError **error) {
    if (!strchr(text, '='))
        return sp_fail(error, "why needs DIM=NAME, such as op=%s or symbol=%s", text, text);
    if (!sp_query_add_filter(query, text, error))
        return false;
    return !query->filters[0].excludes || sp_fail(error, "why takes DIM=NAME, not DIM!=NAME");
}

static int run(const sp_call *call, GError **error) {
    sp_query query = {0};
    if (!parse_subject(call->arguments[1], &query, error))
        return SP_EXIT_ERROR;
    if (chain_count < 0) {
        sp_set_error(error, "-n takes a number of chains, or 0 for all");
        return SP_EXIT_ERROR;
    }
    const sp_filter *subject = &query.filters[0];
    g_autoptr(sp_survey) survey =
        sp_call_survey(call, call->arguments[0], sp_why_dimensions(subject), 0, error);
    unsigned most = chain_count == 0 ? MOST_CHAINS : MIN((unsigned)chain_count, MOST_CHAINS);
    g_autoptr(sp_table) table = survey ? sp_why(survey, subject, most, error) : NULL;
    return table ? sp_call_emit(call, table, error) : SP_EXIT_ERROR;
}

static const GOptionEntry options[] = {
    {"rows", 'n', 0, G_OPTION_ARG_INT, &chain_count, "Show this many chains (3); 0 shows all", "CHAINS"},
    G_OPTION_ENTRY_NULL,
};

const sp_command sp_why_command = {
    .name = "why",
    .usage = "FILE DIM=NAME",
    .summary = "show what keeps something alive, and what would go with it",
    .description =
        "Prints the shortest chains of references from a root to an op, symbol, module, source or any "
        "other row, and says what each root is: an export, the entry point or a static initializer. "
        "NAME may be a glob.\n"
        "The retained size is all that would go if this went, including what it alone pulls in.",
    .examples = "# What leaving out an op would save\nsizeprof why libinfer.so op=Conv\n"
                "# Who uses a function\nsizeprof why libinfer.so symbol=malloc\n"
                "# Why a static library is linked, and what it drags in\n"
                "sizeprof why libfoo.so module=libtrainer.a --map libfoo.map\n",
    .min_arguments = 2,
    .max_arguments = 2,
    .flags = SP_FLAGS_TABLE | SP_FLAGS_PROFILE,
    .options = options,
    .run = run,
};
