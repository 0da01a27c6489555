#include "reports/answers/diff.h"

#include "analyzer/profile/devices.h"
#include "reports/answers/breakdown.h"
#include "reports/answers/causes.h"
#include "reports/answers/compiler_flags.h"
#include "reports/answers/coverage.h"
#include "reports/answers/tally.h"
#include "reports/cells.h"
#include "reports/text.h"

enum {
    NAME,
    OLD,
    NEW = OLD + SP_MEASURE_COUNT,
    CHANGE = NEW + SP_MEASURE_COUNT,
    PERCENT = CHANGE + SP_MEASURE_COUNT,
    OTHER_CHANGE,
    STATUS,
    COLUMN_COUNT
};

// People see the query's measure, and the change in another, which may be why a row is listed. Those columns
// get their headings in sp_diff.
static const sp_column columns[COLUMN_COUNT] = {
    [NAME] = {.key = "name", .type = SP_COLUMN_NAME},
    [OLD + SP_MEASURE_FILE] = {.key = "old.file_bytes", .type = SP_COLUMN_BYTES},
    [OLD + SP_MEASURE_SHIP] = {.key = "old.ship_bytes", .type = SP_COLUMN_BYTES},
    [OLD + SP_MEASURE_VM] = {.key = "old.vm_bytes", .type = SP_COLUMN_BYTES},
    [OLD + SP_MEASURE_DOWNLOAD] = {.key = "old.download_bytes", .type = SP_COLUMN_BYTES},
    [NEW + SP_MEASURE_FILE] = {.key = "new.file_bytes", .type = SP_COLUMN_BYTES},
    [NEW + SP_MEASURE_SHIP] = {.key = "new.ship_bytes", .type = SP_COLUMN_BYTES},
    [NEW + SP_MEASURE_VM] = {.key = "new.vm_bytes", .type = SP_COLUMN_BYTES},
    [NEW + SP_MEASURE_DOWNLOAD] = {.key = "new.download_bytes", .type = SP_COLUMN_BYTES},
    [CHANGE + SP_MEASURE_FILE] = {.key = "file_bytes", .type = SP_COLUMN_CHANGE},
    [CHANGE + SP_MEASURE_SHIP] = {.key = "ship_bytes", .type = SP_COLUMN_CHANGE},
    [CHANGE + SP_MEASURE_VM] = {.key = "vm_bytes", .type = SP_COLUMN_CHANGE},
    [CHANGE + SP_MEASURE_DOWNLOAD] = {.key = "download_bytes", .type = SP_COLUMN_CHANGE},
    [PERCENT] = {.heading = "%", .type = SP_COLUMN_GROWTH},
    [OTHER_CHANGE] = {.type = SP_COLUMN_CHANGE},
    [STATUS] = {.key = "status", .type = SP_COLUMN_NAME},
};

typedef struct {
    sp_table *table;
    sp_measure measure, other_measure;
} builder;

static bool is_nothing(sp_sizes sizes) {
    return !sizes.file && !sizes.ship && !sizes.vm;
}

static void set_cells(const builder *self, sp_cell *cells, const sp_sizes sizes[2]) {
    sp_sizes change = sp_sizes_minus(sizes[1], sizes[0]);
    sp_cells_set_sizes(cells + OLD, sizes[0]);
    sp_cells_set_sizes(cells + NEW, sizes[1]);
    sp_cells_set_sizes(cells + CHANGE, change);
    cells[PERCENT].number =
        sp_ratio(sp_sizes_get(change, self->measure), sp_sizes_get(sizes[0], self->measure));
    cells[OTHER_CHANGE].number = sp_sizes_get(change, self->other_measure);
}

static void set_status(sp_cell *cells, const sp_sizes sizes[2]) {
    if (is_nothing(sizes[0])) {
        cells[STATUS].text = "added";
        cells[PERCENT].number = SP_GROWTH_ADDED;
    } else if (is_nothing(sizes[1])) {
        cells[STATUS].text = "removed";
        cells[PERCENT].number = SP_GROWTH_REMOVED;
    }
}

static void add_row(void *context, const sp_tally_row *row) {
    const builder *self = context;
    sp_cell *cells = sp_table_add_row(self->table, row->level);
    cells[NAME].text = row->others ? sp_table_printf(self->table, "%s", row->name) : row->name;
    set_cells(self, cells, row->sizes);
    set_status(cells, row->sizes);
}

// The causes have the columns of the rows, and these.
enum { CAUSE_DIMENSION = COLUMN_COUNT, CAUSE_NAME, CAUSE_COLUMN_COUNT };

static sp_table *causes_table_like(const sp_table *rows) {
    sp_column all[CAUSE_COLUMN_COUNT] = {[CAUSE_DIMENSION] = {.key = "dimension", .type = SP_COLUMN_NAME},
                                         [CAUSE_NAME] = {.key = "name", .type = SP_COLUMN_NAME}};
    memcpy(all, rows->columns, COLUMN_COUNT * sizeof *all);
    all[NAME] = (sp_column){.heading = "CAUSE", .type = SP_COLUMN_NAME};
    return sp_table_new("causes", all, CAUSE_COLUMN_COUNT);
}

static void add_causes(const builder *rows, const sp_query *query, const sp_selection sides[2]) {
    builder self = *rows;
    sp_table *table = self.table = rows->table->lead = causes_table_like(rows->table);
    g_autoptr(GArray) causes = sp_find_causes(query, sides);
    sp_sizes rest[2] = {sp_selection_total(&sides[0]), sp_selection_total(&sides[1])};
    for (guint i = 0; i < causes->len; i++) {
        const sp_cause *cause = &g_array_index(causes, sp_cause, i);
        sp_cell *cells = sp_table_add_row(table, 0);
        cells[CAUSE_DIMENSION].text = sp_dimension_names[cause->dimension];
        cells[CAUSE_NAME].text = cause->name;
        cells[NAME].text = sp_table_printf(table, "%s=%s%s", cells[CAUSE_DIMENSION].text, cause->name,
                                           cause->is_partial ? " (the rest)" : "");
        set_cells(&self, cells, cause->sizes);
        set_status(cells, cause->sizes);
        for (int side = 0; side < 2; side++)
            rest[side] = sp_sizes_minus(rest[side], cause->sizes[side]);
    }
    sp_cell *last = sp_table_add_total(table);
    last[NAME].text = "all else";
    set_cells(&self, last, rest);
}

static const char *describe_change(sp_table *table, int64_t old, int64_t new) {
    if (old == new)
        return sp_table_printf(table, "%s, unchanged", sp_table_bytes(table, new));
    g_autofree char *change = sp_format_change(new - old);
    g_autofree char *percent =
        sp_cell_format((sp_cell){.number = sp_ratio(new - old, old)}, SP_COLUMN_GROWTH);
    return sp_table_printf(table, "%s -> %s (%s%s%s)", sp_table_bytes(table, old), sp_table_bytes(table, new),
                           change, old ? ", " : "", percent);
}

// The index of the device with that name, or the number of devices.
static guint find_device(const GArray *devices, const char *name) {
    guint index = 0;
    while (index < devices->len && !g_str_equal(sp_device_at(devices, index)->name, name))
        index++;
    return index;
}

// What one device gets of a package: its own files, and those that are for none in particular.
static sp_selection select_for_device(const sp_survey *survey, const sp_query *query, const GArray *devices,
                                      guint chosen) {
    g_autoptr(GHashTable) foreign = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < devices->len; i++) {
        const sp_survey *other = sp_device_at(devices, i)->survey;
        for (unsigned part = 0; part < other->count; part++)
            g_hash_table_add(foreign, other->profiles[part]);
    }
    const sp_survey *own = sp_device_at(devices, chosen)->survey;
    for (unsigned part = 0; part < own->count; part++)
        g_hash_table_remove(foreign, own->profiles[part]);
    g_autofree bool *marked = g_new0(bool, sp_survey_piece_count(survey) + 1);
    for (unsigned part = 0; part < survey->count; part++)
        if (!g_hash_table_contains(foreign, survey->profiles[part]))
            memset(marked + survey->first_piece[part], true,
                   survey->first_piece[part + 1] - survey->first_piece[part]);
    return sp_select(survey, query, marked);
}

static bool filters_devices(const sp_query *query) {
    for (const sp_filter *filter = query->filters; filter < query->filters + query->filter_count; filter++)
        if (filter->dimension == SP_DIM_BINARY || filter->dimension == SP_DIM_ARCH)
            return true;
    return false;
}

// Headers add nothing to an app.
static int64_t linked_bytes(const sp_selection *selection) {
    const sp_survey *survey = selection->survey;
    sp_sizes sizes = {0};
    for (size_t i = 0; i < selection->count; i++)
        if (selection->pieces[i] < survey->first_piece[survey->binary_count])
            sp_sizes_add_piece(&sizes, sp_survey_piece(survey, selection->pieces[i]));
    return sizes.ship;
}

// A module of 3 MiB that is new in four ABIs costs nobody 12 MiB. So if the packages are for several devices,
// this adds the causes for the first that both have, and returns true.
static bool add_causes_for_device(const builder *rows, const sp_query *query, const sp_survey *old,
                                  const sp_survey *new) {
    if (!old->is_package || !new->is_package || filters_devices(query))
        return false;
    g_autoptr(GArray) before = sp_survey_devices(old), after = sp_survey_devices(new);
    if (before->len < 2 && after->len < 2)
        return false;
    for (guint in_new = 0; in_new < after->len; in_new++) {
        const char *name = sp_device_at(after, in_new)->name;
        guint in_old = find_device(before, name);
        if (in_old == before->len)
            continue;
        g_auto(sp_selection) was = select_for_device(old, query, before, in_old);
        g_auto(sp_selection) is = select_for_device(new, query, after, in_new);
        sp_sizes from = sp_selection_total(&was), to = sp_selection_total(&is);
        sp_table *table = rows->table;
        sp_table_summarize(table, "%s, on disk: %s", name, describe_change(table, from.file, to.file));
        if (old->has_download && new->has_download)
            sp_table_summarize(table, "%s, to download: %s", name,
                               describe_change(table, from.download, to.download));
        if (new->main->facts->binary.type == SP_BINARY_ARCHIVE && !sp_ship_is_unknown(old) &&
            !sp_ship_is_unknown(new))
            sp_table_summarize(table, "%s, linked: %s", name,
                               describe_change(table, linked_bytes(&was), linked_bytes(&is)));
        sp_table_summarize(table, "The causes are for that device too, with the common files.");
        cJSON_AddStringToObject(table->fields, "causes_device", name);
        add_causes(rows, query, (sp_selection[]){was, is});
        return true;
    }
    return false;
}

// The build type changes code, and little of a static library is code.
static void summarize_code(sp_table *table) {
    const sp_query code = {.filters = {{.dimension = SP_DIM_KIND, .glob = sp_kind_name(SP_KIND_CODE)}},
                           .filter_count = 1};
    const sp_survey *old = table->old_survey, *new = table->survey;
    g_auto(sp_selection) before = sp_select(old, &code, NULL);
    g_auto(sp_selection) after = sp_select(new, &code, NULL);
    int64_t old_code = sp_selection_total(&before).file, new_code = sp_selection_total(&after).file;
    sp_table_summarize(table, "Code: %s. That is %.1f%% of the old file and %.1f%% of the new.",
                       describe_change(table, old_code, new_code), sp_percent(old_code, old->total.file),
                       sp_percent(new_code, new->total.file));
}

bool sp_check_comparable(const sp_survey *old, const sp_survey *new, const sp_query *query, GError **error) {
    unsigned dimensions = sp_query_dimensions(query);
    for (sp_dimension dimension = 0; dimension < SP_DIM_COUNT; dimension++) {
        g_autofree char *obstacle = dimensions & SP_DIM_BIT(dimension)
                                        ? sp_covered_comparison_obstacle(old, new, query, dimension)
                                        : NULL;
        if (!obstacle)
            continue;
        bool only_new_has_objects = old->main->facts->objects->len == 0 && new->main->facts->objects->len > 0;
        bool needs_objects = dimension == SP_DIM_OBJECT || dimension == SP_DIM_MODULE;
        return sp_fail(error, "cannot compare by %s: %s%s", sp_dimension_names[dimension], obstacle,
                       only_new_has_objects && needs_objects
                           ? ". The older build needs its own --map or --libs: give that to 'sizeprof save'"
                           : "");
    }
    return true;
}

sp_dimension sp_finest_comparable(const sp_survey *old, const sp_survey *new) {
    const sp_query by_symbol = {.by = {SP_DIM_SYMBOL}, .depth = 1};
    return sp_check_comparable(old, new, &by_symbol, NULL) ? SP_DIM_SYMBOL : SP_DIM_SECTION;
}

static void summarize_totals(sp_table *table, const sp_query *query, const sp_sizes totals[2]) {
    const sp_survey *old = table->old_survey, *new = table->survey;
    bool is_archive = new->main->facts->binary.type == SP_BINARY_ARCHIVE;
    sp_table_summarize(table, "%s: %s", is_archive ? "Linked" : "Shipped",
                       sp_ship_is_unknown(old) || sp_ship_is_unknown(new)
                           ? "unknown"
                           : describe_change(table, totals[0].ship, totals[1].ship));
    if (old->has_download && new->has_download)
        sp_table_summarize(table, "Download: %s",
                           describe_change(table, totals[0].download, totals[1].download));
    if (is_archive && !query->filter_count)
        summarize_code(table);
}

static sp_measure other_measure(sp_measure first, bool has_download) {
    if (has_download && first != SP_MEASURE_DOWNLOAD)
        return SP_MEASURE_DOWNLOAD;
    return first == SP_MEASURE_FILE ? SP_MEASURE_SHIP : SP_MEASURE_FILE;
}

sp_table *sp_diff(const sp_survey *old, const sp_survey *new, const sp_query *query, bool leads_with_causes) {
    static const char *const headings[SP_MEASURE_COUNT][3] = {{"OLD FILE", "NEW FILE", "FILE"},
                                                              {"OLD SHIPPED", "NEW SHIPPED", "SHIPPED"},
                                                              {"OLD MEMORY", "NEW MEMORY", "MEMORY"},
                                                              {"OLD DOWNLOAD", "NEW DOWNLOAD", "DOWNLOAD"}};
    sp_table *table = sp_query_table(query, columns, COLUMN_COUNT);
    table->columns[OLD + query->measure].heading = headings[query->measure][0];
    table->columns[NEW + query->measure].heading = headings[query->measure][1];
    table->columns[CHANGE + query->measure].heading = "CHANGE";
    bool has_download = old->has_download && new->has_download;
    if (!has_download) {
        sp_table_hide(table, OLD + SP_MEASURE_DOWNLOAD);
        sp_table_hide(table, NEW + SP_MEASURE_DOWNLOAD);
        sp_table_hide(table, CHANGE + SP_MEASURE_DOWNLOAD);
    }
    sp_measure other = other_measure(query->measure, has_download);
    table->columns[OTHER_CHANGE].heading = headings[other][2];
    table->title = sp_table_printf(table, "%s -> %s", old->path, new->path);
    cJSON_AddStringToObject(table->fields, "file", new->path);
    cJSON_AddStringToObject(table->fields, "old_file", old->path);
    table->old_survey = old;
    for (int side = 0; side < 2; side++) {
        sp_table_set_survey(table, side ? new : old);
        sp_table_add_caveats(table, table->survey, sp_query_dimensions(query));
    }

    g_auto(sp_selection) before = sp_select(old, query, NULL);
    g_auto(sp_selection) after = sp_select(new, query, NULL);
    builder self = {.table = table, .measure = query->measure, .other_measure = other};
    sp_tally_changes(query, (sp_selection[]){before, after}, add_row, &self);
    sp_sizes totals[2] = {sp_selection_total(&before), sp_selection_total(&after)};
    sp_cell *total = sp_table_add_total(table);
    total[NAME].text = query->filter_count ? "TOTAL of what matches" : "TOTAL";
    set_cells(&self, total, totals);

    bool is_for_device = leads_with_causes && add_causes_for_device(&self, query, old, new);
    if (leads_with_causes && !is_for_device)
        add_causes(&self, query, (sp_selection[]){before, after});
    if (is_for_device)
        total[NAME].text = sp_table_printf(table, "%s, for all devices", total[NAME].text);
    else
        summarize_totals(table, query, totals);
    sp_table_compare_flags(table, old, new);
    if (!sp_table_row_count(table))
        sp_table_summarize(table, "No size has changed.");
    return table;
}
