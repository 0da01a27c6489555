#include "reports/answers/check.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "support/file.h"
#include "support/output.h"

static char *budget_path, *baseline_path, *headroom;
static gboolean init, force;

static const GOptionEntry options[] = {
    {"budget", 'b', 0, G_OPTION_ARG_FILENAME, &budget_path, "The limits, as JSON", "PATH"},
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &baseline_path,
     "An earlier build or its saved report, to measure growth from", "PATH"},
    {"init", 0, 0, G_OPTION_ARG_NONE, &init, "Write the budget, from today's sizes", NULL},
    {"headroom", 0, 0, G_OPTION_ARG_FILENAME, &headroom, "What --init adds to each size (default: 5%)",
     "AMOUNT"},
    {"force", 0, 0, G_OPTION_ARG_NONE, &force, "Let --init replace a budget that exists", NULL},
    {0},
};

static bool write_draft(const sp_call *call, GError **error) {
    const char *path = call->output ? call->output : budget_path;
    sp_amount spare;
    sp_file_protect(baseline_path);
    if (!sp_amount_parse(headroom ? headroom : "5%", &spare, error))
        return false;
    g_autoptr(sp_survey) survey =
        sp_call_survey_of(call, call->arguments, SP_DRAFT_DIMENSIONS, SP_NEED_ONLY_ROWS, error);
    if (!survey)
        return false;
    path = path ? path : "-";
    if (!force && !sp_file_is_input(path) && sp_output_would_replace(path))
        return sp_fail(error, "%s: exists already; add --force to replace it", path);
    g_autofree char *text = sp_budget_draft(survey, spare);
    sp_terminal_stop_progress();
    if (!sp_output_write(path, text, strlen(text), error))
        return false;
    if (!g_str_equal(path, "-"))
        sp_terminal_message("wrote ", path);
    return true;
}

static sp_budget *read_budget(GError **error) {
    if (!budget_path || headroom || force) {
        sp_set_error(error, budget_path ? "--headroom and --force go with --init"
                                        : "check needs --budget PATH; add --init to write a first one");
        return NULL;
    }
    g_autofree char *text = sp_text_read(budget_path, error);
    sp_budget *budget = text ? sp_budget_parse(text, error) : NULL;
    if (text && !budget)
        g_prefix_error(error, "%s: ", budget_path);
    return budget;
}

static int run(const sp_call *call, GError **error) {
    if (init)
        return write_draft(call, error) ? SP_EXIT_OK : SP_EXIT_ERROR;
    g_autoptr(sp_budget) budget = read_budget(error);
    if (!budget)
        return SP_EXIT_ERROR;
    unsigned dimensions = sp_budget_dimensions(budget), needs = sp_budget_needs(budget) | SP_NEED_ONLY_ROWS;
    g_autoptr(sp_survey) survey = sp_call_survey_of(call, call->arguments, dimensions, needs, error);
    g_autoptr(sp_survey) baseline =
        survey && baseline_path ? sp_call_old_survey(call, baseline_path, dimensions, needs, error) : NULL;
    if (!survey || (baseline_path && !baseline))
        return SP_EXIT_ERROR;
    g_auto(sp_check_outcome) outcome = {0};
    g_autoptr(sp_table) table = sp_check(survey, baseline, budget, call->renderer->is_brief, &outcome);
    // On a screen, a table of nothing but errors would only repeat the messages below.
    bool is_needless =
        outcome.passes + outcome.failures == 0 && !call->output && g_str_equal(call->renderer->name, "table");
    if (!is_needless && sp_call_emit(call, table, error) != SP_EXIT_OK)
        return SP_EXIT_ERROR;
    // With the table in a file, the log should still say why the job failed.
    for (unsigned i = 0; call->output && i < table->summary->len; i++)
        sp_terminal_message("", table->summary->pdata[i]);
    for (unsigned i = 0; i < outcome.errors->len; i++) {
        g_autofree char *message = g_strconcat(budget_path, ": ", outcome.errors->pdata[i], NULL);
        sp_terminal_message("", message);
    }
    if (outcome.errors->len > 0)
        return SP_EXIT_ERROR;
    return outcome.failures > 0 ? SP_EXIT_FAILED : SP_EXIT_OK;
}

const sp_command sp_check_command = {
    .name = "check",
    .usage = "FILE... --budget BUDGET.json [--baseline OLD]",
    .summary = "fail when a size budget is exceeded, and name what grew",
    .description =
        "Holds FILE against limits on its total size or on any dimension, and exits with 1 if one is "
        "exceeded. A limit that cannot be judged, or that matches nothing, exits with 2; the "
        "others are still reported.\n"
        "A budget looks like {\"budgets\": [{\"max\": \"900 KiB\"}, {\"op\": \"Conv\", \"max\": 40000}, "
        "{\"module\": \"*\", \"max_growth\": \"2%\"}]}. A glob's limit holds for each row that it "
        "matches. Limits are on shipped bytes, unless \"measure\" is \"file\", \"vm\" or \"download\".",
    .examples = "# Start from today's sizes\n"
                "sizeprof check libinfer.so --budget budget.json --init\n"
                "# In CI, against the main branch\n"
                "sizeprof check libinfer.so --budget budget.json --baseline main.sizeprof\n"
                "# As test results\n"
                "sizeprof check libinfer.so --budget budget.json --format junit -o sizes.xml\n",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .flags = SP_FLAGS_TABLE | SP_FLAGS_PROFILE,
    .options = options,
    .run = run,
};
