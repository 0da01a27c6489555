#include "reports/answers/diff.h"
#include "cli/command.h"
#include "reports/answers/causes.h"

enum { ROWS_UNDER_CAUSES = 8 };

static sp_dimension default_dimension(const sp_survey *old, const sp_survey *new) {
    if (old->is_package || new->is_package)
        return SP_DIM_BINARY;
    if (new->main->facts->binary.type == SP_BINARY_ARCHIVE)
        return SP_DIM_KIND; // Most of a static library is not code, and that is the first thing to know.
    if (sp_check_comparable(old, new, &(sp_query){.by = {SP_DIM_OP}, .depth = 1}, NULL))
        return SP_DIM_OP;
    return sp_finest_comparable(old, new);
}

static int run(const sp_call *call, GError **error) {
    sp_query query = *call->query;
    unsigned dimensions = sp_query_dimensions(&query);
    bool leads_with_causes = !query.depth;
    if (leads_with_causes)
        dimensions |= sp_cause_dimensions() | SP_DIM_BIT(SP_DIM_SYMBOL);
    if (leads_with_causes && call->renderer->is_brief && !call->has_row_flags)
        query.rows = ROWS_UNDER_CAUSES;
    unsigned needs = SP_NEED_SOURCES | SP_NEED_ONLY_ROWS | call->renderer->download_needs;
    g_autoptr(sp_survey) old = sp_call_old_survey(call, call->arguments[0], dimensions, needs, error);
    if (!old)
        return SP_EXIT_ERROR;
    g_autoptr(sp_survey) new = sp_call_survey(call, call->arguments[1], dimensions, needs, error);
    if (!new)
        return SP_EXIT_ERROR;
    // Each row's share of the symbol table would look like growth, unless the rows are those that set it
    // apart.
    bool only_one_is_stripped = old->main->facts->binary.stripped != new->main->facts->binary.stripped;
    unsigned layout = SP_DIM_BIT(SP_DIM_KIND) | SP_DIM_BIT(SP_DIM_SECTION) | SP_DIM_BIT(SP_DIM_SEGMENT);
    if (only_one_is_stripped && !call->has_sort && !(query.depth && SP_DIM_BIT(query.by[0]) & layout))
        query.measure = SP_MEASURE_SHIP;
    if (!query.depth)
        query.by[query.depth++] =
            query.filter_count ? sp_finest_comparable(old, new) : default_dimension(old, new);
    if (!sp_check_comparable(old, new, &query, error) || !sp_query_resolve(&query, new, old, error))
        return SP_EXIT_ERROR;
    g_autoptr(sp_table) table = sp_diff(old, new, &query, leads_with_causes);
    return sp_call_emit(call, table, error);
}

const sp_command sp_diff_command = {
    .name = "diff",
    .usage = "OLD NEW [--by DIM[,DIM...]]",
    .summary = "show what grew and what shrank between two builds",
    .description =
        "Lists the rows that changed, largest change first, and the compiler flags that differ. A "
        "compiler's clones and parts of a function count with it, and a different build folder is no "
        "change.\n"
        "Without --by, it leads with the few changes that explain most of the difference, be they modules, "
        "ops, templates or symbols. "
        "The rows below those are files for packages, ops where both files have them, kinds for static "
        "libraries, and "
        "otherwise symbols, or sections if only one file is stripped. OLD and NEW may be reports from "
        "'sizeprof save'. --debug-file, --map and --libs are those of NEW; to give OLD its own, save it with "
        "them.",
    .examples = "# Which ops changed, and which symbols in them\n"
                "sizeprof diff old/libinfer.so new/libinfer.so --by op,symbol\n"
                "# Release against MinSizeRel, in shipped bytes\n"
                "sizeprof diff release/libinfer.so minsize/libinfer.so --by module --sort ship\n"
                "# A comment for a pull request\n"
                "sizeprof diff main.sizeprof libinfer.so --format markdown\n",
    .min_arguments = 2,
    .max_arguments = 2,
    .flags = SP_FLAGS_ROWS | SP_FLAGS_TABLE | SP_FLAGS_PROFILE,
    .run = run,
};
