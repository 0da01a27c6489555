// A plan for people: the sizes, the choices and the next command; and each op with its reason, if asked.
#include "reducer/plan/plan_table.h"

#include "analyzer/profile/confidence.h"
#include "reducer/plan/target.h"
#include "reports/text.h"

enum { OP, TYPES, BECAUSE, COLUMN_COUNT };

static void summarize_sizes(sp_table *table, const sp_plan *plan) {
    const sp_survey *library = plan->goal.input;
    if (!library) {
        sp_table_summarize(table, "Name the library too, to check it for these ops%s.",
                           plan->cut.verdict.confidence == SP_UNKNOWN ? "" : " and to predict its size");
        return;
    }
    if (!sp_plan_predicts(plan))
        return;
    int64_t saving = library->total.ship - plan->prediction.ship_bytes;
    sp_table_summarize(table, "%s ships %s. Predicted: %s%s, which saves %s (%.0f%%).", library->path,
                       sp_table_bytes(table, library->total.ship),
                       plan->cut.not_counted->len ? "at most " : "",
                       sp_table_bytes(table, plan->prediction.ship_bytes), sp_table_bytes(table, saving),
                       100.0 * (double)saving / (double)MAX(library->total.ship, 1));
    if (sp_prediction_is_range(&plan->prediction))
        sp_table_summarize(table, "Expect %s to %s.", sp_table_bytes(table, plan->prediction.low),
                           sp_table_bytes(table, plan->prediction.high));
    if (plan->prediction.basis)
        sp_table_summarize(table, "%s", plan->prediction.basis);
    if (sp_plan_predicts_download(plan)) {
        sp_download_prediction download = sp_plan_download(plan);
        sp_table_summarize(table, "Stripped, it is %s to download. Predicted: about %s, which saves %.0f%%.",
                           sp_table_bytes(table, download.today), sp_table_bytes(table, download.predicted),
                           sp_percent(download.today - download.predicted, download.today));
    }
    if (plan->prediction.verdict.confidence == SP_ESTIMATED)
        sp_table_summarize(table, "This is an estimate: %s.", plan->prediction.verdict.reason);
}

// A table with a name, the two sizes, and two columns of words. JSON has the plan's own keys for these.
enum { NAME, SHIP, MARGIN, DOWNLOAD, HOW, GIVES_UP, SIZED_COLUMN_COUNT };

static sp_table *new_sized_table(const char *name, const char *how, const char *gives_up) {
    const sp_column columns[SIZED_COLUMN_COUNT] = {
        [NAME] = {.heading = name, .type = SP_COLUMN_TEXT},
        [SHIP] = {.type = SP_COLUMN_BYTES},
        [MARGIN] = {.type = SP_COLUMN_BYTES},
        [DOWNLOAD] = {.type = SP_COLUMN_BYTES},
        [HOW] = {.heading = how, .type = SP_COLUMN_TEXT},
        [GIVES_UP] = {.heading = gives_up, .type = SP_COLUMN_TEXT},
    };
    return sp_table_new(NULL, columns, SIZED_COLUMN_COUNT);
}

// A size gets its column with the first row that has it.
static sp_cell *add_sized_row(sp_table *table, const char *name, int64_t ship, int64_t download) {
    sp_cell *row = sp_table_add_row(table, 0);
    row[NAME].text = name;
    row[SHIP].number = ship;
    row[MARGIN].number = SP_NO_NUMBER;
    row[DOWNLOAD].number = download;
    if (ship != SP_NO_NUMBER)
        table->columns[SHIP].heading = "SHIPS";
    if (download != SP_NO_NUMBER)
        table->columns[DOWNLOAD].heading = "DOWNLOAD";
    return row;
}

static sp_table *tabulate_alternatives(const GArray *alternatives) {
    sp_table *table = new_sized_table("CHOICE", "EFFORT", "GIVES UP");
    for (unsigned i = 0; i < alternatives->len; i++) {
        const sp_alternative *choice = &g_array_index(alternatives, sp_alternative, i);
        sp_cell *row = add_sized_row(table, choice->name, choice->ship_bytes, choice->download_bytes);
        row[HOW].text = choice->effort;
        row[GIVES_UP].text = choice->gives_up;
        if (choice->margin) {
            row[MARGIN].number = choice->margin;
            table->columns[MARGIN].heading = "+/-";
        }
    }
    return table;
}

static sp_table *tabulate_module_costs(const GArray *costs) {
    sp_table *table = new_sized_table("ACCELERATOR", "IF THE APP NEVER ASKS FOR IT", NULL);
    for (unsigned i = 0; i < costs->len; i++) {
        const sp_module_cost *cost = &g_array_index(costs, sp_module_cost, i);
        sp_cell *row = add_sized_row(table, cost->name, cost->ship_bytes, cost->download_bytes);
        row[HOW].text = sp_table_printf(table, "--drop %s", cost->name);
    }
    return table;
}

static void add_keeps(sp_table *table, const sp_keeps *keeps) {
    bool any_typed = false;
    for (unsigned i = 0; i < keeps->list->len; i++) {
        const sp_keep *keep = sp_keeps_at(keeps, i);
        g_autofree char *types = sp_types_text(keep->types, ", ");
        bool typed = !(keep->types & SP_TYPES_UNKNOWN);
        sp_cell *row = sp_table_add_row(table, 0);
        row[OP].text = keep->op;
        row[TYPES].text = typed ? sp_table_printf(table, "%s", types) : "all";
        row[BECAUSE].text = keep->because;
        any_typed |= typed;
    }
    if (!any_typed)
        table->columns[TYPES].heading = NULL;
}

static void add_kept_modules(sp_table *table, const GArray *modules) {
    for (unsigned i = 0; i < modules->len; i++) {
        const sp_kept_module *module = &g_array_index(modules, sp_kept_module, i);
        sp_cell *row = sp_table_add_row(table, 0);
        row[OP].text = module->name;
        row[TYPES].text = "all";
        row[BECAUSE].text = module->because;
    }
}

static void note_uncounted(sp_table *table, const sp_plan *plan) {
    if (sp_plan_predicts(plan) && plan->cut.not_counted->len) {
        g_autoptr(GString) list = g_string_new(NULL);
        for (unsigned i = 0; i < plan->cut.not_counted->len; i++)
            g_string_append_printf(list, "%s%s", i ? "; " : "",
                                   (const char *)plan->cut.not_counted->pdata[i]);
        sp_table_note(table, "Savings that the prediction does not count: %s.", list->str);
    }
}

static void note_next_step(sp_table *table, const sp_plan *plan, const char *folder) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (unsigned i = 0; i < plan->recipe.files->len; i++)
        g_string_append_printf(names, "%s%s", i ? ", " : "",
                               ((sp_plan_file *)plan->recipe.files->pdata[i])->name);
    sp_table_note(table, "Wrote %s and plan.json into %s.%s", names->str, folder,
                  plan->recipe.commands->len ? " To build:" : "");
    g_autofree char *line = sp_recipe_command_line(&plan->recipe, folder);
    if (!*line)
        return;
    g_autofree char *word = sp_text_shell_word(folder);
    sp_table_note(table, "  sizeprof build %s %s", word, plan->recipe.source_name);
    sp_table_note(table, "That also measures and verifies the library. Without sizeprof:");
    sp_table_note(table, "  %s", line);
}

// Each choice is a paragraph. A line that is laid out belongs to the one above it.
static void note_choices(sp_table *table, const GPtrArray *notes) {
    for (unsigned i = 0; i < notes->len; i++) {
        sp_table_note(table, "%s", (const char *)notes->pdata[i]);
        if (i + 1 == notes->len || *(const char *)notes->pdata[i + 1] != ' ')
            sp_table_note(table, "%s", "");
    }
}

static sp_table *start_table(const sp_plan *plan) {
    static const sp_column columns[COLUMN_COUNT] = {
        [OP] = {"op", "KEEP", SP_COLUMN_NAME},
        [TYPES] = {"types", "TYPES", SP_COLUMN_NAME},
        [BECAUSE] = {"because", "BECAUSE", SP_COLUMN_TEXT},
    };
    sp_table *table = sp_table_new(NULL, columns, COLUMN_COUNT);
    table->title = sp_table_printf(table, "Plan for target %s", plan->target->name);
    if (plan->selection.dropped_ops->len)
        table->title = sp_table_printf(table, "%s: drops %u of the library's %u ops", table->title,
                                       plan->selection.dropped_ops->len, plan->goal.library->op_count);
    if (plan->goal.library)
        sp_table_set_survey(table, plan->goal.input);
    for (unsigned i = 0; i < plan->warnings->len; i++)
        sp_table_warn(table, "%s", (const char *)plan->warnings->pdata[i]);
    summarize_sizes(table, plan);
    if (plan->alternatives->len > 1)
        table->lead = tabulate_alternatives(plan->alternatives);
    if (plan->module_costs->len > 0)
        g_ptr_array_add(table->parts, tabulate_module_costs(plan->module_costs));

    // The renderer writes these two keys itself.
    cJSON_Delete(table->fields);
    table->fields = sp_plan_json(plan);
    cJSON_DeleteItemFromObject(table->fields, "format");
    cJSON_DeleteItemFromObject(table->fields, "warnings");
    return table;
}

sp_table *sp_plan_brief(const sp_plan *plan, const char *folder) {
    sp_table *table = start_table(plan);
    bool has_ops = plan->selection.ops->list->len > 0;
    bool lacks_download = sp_plan_predicts(plan) && !plan->goal.input->has_download &&
                          sp_binary_is_linked(&plan->goal.library->facts->binary);
    sp_table_summarize(table, "Add --why for each %s that stays and its reason%s.", has_ops ? "op" : "module",
                       lacks_download ? ", and --download for download sizes" : "");
    note_choices(table, plan->notes);
    note_next_step(table, plan, folder);
    return table;
}

sp_table *sp_plan_table(const sp_plan *plan, const char *folder) {
    sp_table *table = start_table(plan);
    add_keeps(table, plan->selection.ops);
    add_kept_modules(table, plan->selection.kept_modules);
    note_uncounted(table, plan);
    note_choices(table, plan->notes);
    note_next_step(table, plan, folder);
    return table;
}
