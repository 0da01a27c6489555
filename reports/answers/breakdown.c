#include "reports/answers/breakdown.h"

#include "analyzer/profile/devices.h"
#include "reports/answers/coverage.h"
#include "reports/answers/tally.h"

sp_table *sp_query_table(const sp_query *query, const sp_column *columns, unsigned column_count) {
    sp_table *table = sp_table_new("rows", columns, column_count);
    g_ptr_array_add(table->storage, g_memdup2(query, sizeof *query));
    table->query = table->storage->pdata[table->storage->len - 1];
    const char *names[SP_DIM_COUNT + 1] = {0};
    for (unsigned level = 0; level < query->depth; level++)
        names[level] = sp_dimension_names[query->by[level]];
    table->levels = sp_table_list(table, names, query->depth);
    cJSON_AddItemToObject(table->fields, "by", cJSON_CreateStringArray(names, (int)query->depth));
    g_autofree char *joined = g_strjoinv(" / ", (char **)names), *heading = g_ascii_strup(joined, -1);
    table->columns[0].heading = sp_table_printf(table, "%s", heading);
    return table;
}

static const char *caveat_of(const sp_table *table, const sp_survey *survey, unsigned index,
                             sp_dimension dimension) {
    const sp_profile *binary = survey->profiles[index];
    bool matters =
        sp_query_covers(table->query, binary) && !sp_survey_is_bystander(survey, binary, dimension);
    return matters ? sp_profile_caveat(binary, dimension) : NULL;
}

// Each caveat is said once, and names its binaries only where the others differ from them.
static void add_caveat(sp_table *table, const sp_survey *survey, sp_dimension dimension) {
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < survey->binary_count; i++) {
        const char *caveat = caveat_of(table, survey, i, dimension);
        if (!caveat || !g_hash_table_add(said, (char *)caveat))
            continue;
        unsigned alike = 0;
        for (unsigned k = i; k < survey->binary_count; k++)
            alike += g_strcmp0(caveat_of(table, survey, k, dimension), caveat) == 0;
        g_autofree char *name = sp_survey_name(survey, i);
        if (alike == survey->binary_count)
            sp_table_warn(table, "%s: %s", survey->path, caveat);
        else if (alike == 1)
            sp_table_warn(table, "%s: %s", name, caveat);
        else
            sp_table_warn(table, "%s and %u more: %s", name, alike - 1, caveat);
    }
}

void sp_table_add_caveats(sp_table *table, const sp_survey *survey, unsigned dimensions) {
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++)
        if (dimensions & SP_DIM_BIT(dimension))
            add_caveat(table, survey, dimension);
}

enum {
    NAME,
    SIZES,
    RAM = SIZES + SP_MEASURE_COUNT,
    NEEDS,
    SHARE,
    NEEDED,
    DROPPABLE,
    NEEDED_FILE,
    DROPPABLE_FILE,
    NEEDED_DOWNLOAD,
    DROPPABLE_DOWNLOAD
};

static const sp_column columns[] = {
    [NAME] = {.key = "name", .type = SP_COLUMN_NAME},
    [SIZES + SP_MEASURE_FILE] = {.key = "file_bytes", .heading = "FILE", .type = SP_COLUMN_BYTES},
    [SIZES + SP_MEASURE_SHIP] = {.key = "ship_bytes", .heading = "SHIPPED", .type = SP_COLUMN_BYTES},
    [SIZES + SP_MEASURE_VM] = {.key = "vm_bytes", .heading = "MEMORY", .type = SP_COLUMN_BYTES},
    [SIZES + SP_MEASURE_DOWNLOAD] = {.key = "download_bytes", .heading = "DOWNLOAD", .type = SP_COLUMN_BYTES},
    [RAM] = {.key = "ram_bytes", .heading = "RAM", .type = SP_COLUMN_BYTES},
    [NEEDS] = {.key = "needs_ship_bytes", .heading = "NEEDS", .type = SP_COLUMN_BYTES},
    [SHARE] = {.heading = "SHARE", .type = SP_COLUMN_SHARE},
    [NEEDED] = {.key = "needed_ship_bytes", .heading = "NEEDED", .type = SP_COLUMN_BYTES},
    [DROPPABLE] = {.key = "droppable_ship_bytes", .heading = "DROPPABLE", .type = SP_COLUMN_BYTES},
    [NEEDED_FILE] = {.key = "needed_file_bytes", .type = SP_COLUMN_BYTES},
    [DROPPABLE_FILE] = {.key = "droppable_file_bytes", .type = SP_COLUMN_BYTES},
    [NEEDED_DOWNLOAD] = {.key = "needed_download_bytes", .type = SP_COLUMN_BYTES},
    [DROPPABLE_DOWNLOAD] = {.key = "droppable_download_bytes", .type = SP_COLUMN_BYTES},
};

typedef struct {
    sp_table *table;
    const sp_query *query;
    int64_t whole;    // What shares are of.
    bool shows_needs; // What an op needs is known for the whole op only, not for a part of its row.
} builder;

static void set_cells(const builder *self, sp_cell *cells, const sp_sizes sizes[2]) {
    sp_cells_set_sizes(cells + SIZES, sizes[0]);
    cells[RAM].number = sizes[0].ram;
    if (self->table->column_count <= NEEDED)
        return;
    cells[NEEDED].number = sizes[0].ship - sizes[1].ship;
    cells[DROPPABLE].number = sizes[1].ship;
    cells[NEEDED_FILE].number = sizes[0].file - sizes[1].file;
    cells[DROPPABLE_FILE].number = sizes[1].file;
    cells[NEEDED_DOWNLOAD].number = sizes[0].download - sizes[1].download;
    cells[DROPPABLE_DOWNLOAD].number = sizes[1].download;
}

static void add_row(void *context, const sp_tally_row *row) {
    const builder *self = context;
    const sp_survey *survey = self->table->survey;
    sp_cell *cells = sp_table_add_row(self->table, row->level);
    cells[NAME].text = row->others ? sp_table_printf(self->table, "%s", row->name) : row->name;
    cells[SHARE].number = sp_ratio(sp_sizes_get(row->sizes[0], self->query->measure), self->whole);
    set_cells(self, cells, row->sizes);
    sp_sizes needs;
    if (self->shows_needs && row->level == 0 && sp_covered_op_needs(survey, self->query, row->name, &needs))
        cells[NEEDS].number = needs.ship;
}

// A column is left out where it would say little: it crowds out the names.
static void choose_columns(const builder *self, const sp_sizes *total, bool has_model) {
    sp_column *shown = self->table->columns;
    static const char *const shares[] = {"OF FILE", "OF SHIPPED", "OF MEMORY", "OF DOWNLOAD"};
    shown[SHARE].heading = has_model ? NULL : shares[self->query->measure];
    if (!self->table->survey->has_download) {
        sp_table_hide(self->table, SIZES + SP_MEASURE_DOWNLOAD);
        for (unsigned column = NEEDED_DOWNLOAD; column < self->table->column_count; column++)
            sp_table_hide(self->table, column);
    }
    if (!self->shows_needs)
        shown[NEEDS].key = NULL;
    if (!self->shows_needs || has_model)
        shown[NEEDS].heading = NULL;
    bool memory_differs = llabs(total->vm - total->ship) > total->ship / 20;
    sp_dimension outer = self->query->by[0];
    if (self->query->measure != SP_MEASURE_VM && outer != SP_DIM_SECTION && outer != SP_DIM_SEGMENT &&
        (has_model || !memory_differs))
        shown[SIZES + SP_MEASURE_VM].heading = NULL;
}

// What firmware ships is its flash, and its memory is of two sorts, with initialized data in both.
static void show_flash_and_ram(const builder *self) {
    sp_column *shown = self->table->columns;
    if (!sp_survey_is_firmware(self->table->survey)) {
        sp_table_hide(self->table, RAM);
        return;
    }
    shown[SIZES + SP_MEASURE_SHIP].heading = "FLASH";
    if (self->query->measure != SP_MEASURE_VM)
        shown[SIZES + SP_MEASURE_VM].heading = NULL;
}

static void explain(const builder *self, const sp_sizes totals[2], bool has_model) {
    sp_table *table = self->table;
    if (has_model && table->survey->has_download &&
        !sp_survey_claim_obstacle(table->survey, SP_CLAIM_PREDICTION))
        sp_table_note(table, "Of %s to download, about %s (%.0f%%) could be dropped.",
                      sp_table_bytes(table, totals[0].download), sp_table_bytes(table, totals[1].download),
                      sp_percent(totals[1].download, totals[0].download));
    if (has_model && sp_survey_claim_obstacle(table->survey, SP_CLAIM_PREDICTION))
        sp_table_warn(table, "%s: the droppable bytes are not a prediction, since %s", table->survey->path,
                      sp_survey_claim_obstacle(table->survey, SP_CLAIM_PREDICTION));
    else if (has_model)
        sp_table_note(table, "Of %s shipped, %s is needed and %s (%.0f%%) could be dropped.",
                      sp_table_bytes(table, totals[0].ship),
                      sp_table_bytes(table, totals[0].ship - totals[1].ship),
                      sp_table_bytes(table, totals[1].ship), sp_percent(totals[1].ship, totals[0].ship));
    double margin = has_model && table->survey->main ? sp_prediction_margin(table->survey->main) : 0;
    if (margin > 0)
        sp_table_note(table, "What is needed may be %.0f%% more or less, since %s.", 100 * margin,
                      sp_profile_verdict(table->survey->main, SP_TOPIC_REFERENCES).reason);
    else if (self->shows_needs)
        sp_table_note(table,
                      "An op's row is what it alone keeps alive. NEEDS adds what it shares with others.");
}

// Unless the rows or the filters tell devices apart, the sizes are those of nothing that anybody installs.
static void note_devices(sp_table *table, const sp_query *query) {
    unsigned apart = SP_DIM_BIT(SP_DIM_BINARY) | SP_DIM_BIT(SP_DIM_ARCH);
    if (!table->survey->is_package || sp_query_dimensions(query) & apart)
        return;
    g_autoptr(GArray) devices = sp_survey_devices(table->survey);
    g_autofree char *choice = sp_survey_choice(table->survey, table->survey->main);
    if (devices->len > 1)
        sp_table_note(table, "These rows add up %u kinds of device. For one, add --binary %s.", devices->len,
                      choice);
}

sp_table *sp_breakdown(const sp_survey *survey, const sp_query *query, const bool *dropped) {
    sp_table *table = sp_query_table(query, columns, dropped ? G_N_ELEMENTS(columns) : NEEDED);
    cJSON_AddStringToObject(table->fields, "file", survey->path);
    sp_table_set_survey(table, survey);
    table->dropped = dropped;
    sp_table_add_caveats(table, survey, sp_query_dimensions(query) | (dropped ? SP_DIM_BIT(SP_DIM_OP) : 0));

    g_auto(sp_selection) all = sp_select(survey, query, NULL);
    g_auto(sp_selection) droppable = dropped ? sp_select(survey, query, dropped) : (sp_selection){0};
    sp_sizes totals[2] = {sp_selection_total(&all), sp_selection_total(&droppable)};
    builder self = {.table = table,
                    .query = query,
                    .whole = sp_sizes_get(totals[0], query->measure),
                    .shows_needs = query->by[0] == SP_DIM_OP && survey->op_count > 0};
    sp_tally_sizes(query, (sp_selection[]){all, droppable}, add_row, &self);

    sp_cell *total = sp_table_add_total(table);
    total[NAME].text = query->filter_count ? "TOTAL of what matches" : "TOTAL";
    set_cells(&self, total, totals);
    choose_columns(&self, &totals[0], dropped != NULL);
    show_flash_and_ram(&self);
    explain(&self, totals, dropped != NULL);
    note_devices(table, query);
    return table;
}
