// The overview of a package is that of one device, beside the totals of the others.
#include "analyzer/profile/devices.h"
#include "reports/answers/overview.h"
#include "reports/answers/panels.h"
#include "reports/text.h"

enum { FEWEST_ROWS = 3, MOST_DEVICES = 6, LONGEST_CHOICE = 20 };

static unsigned count_files(const sp_survey *survey, unsigned from, unsigned to, bool opaque) {
    unsigned count = 0;
    for (unsigned i = from; i < to; i++) {
        const sp_part_file *file = &survey->profiles[i]->file;
        count += file->is_opaque == opaque && !g_str_equal(sp_part_file_name(file), SP_ROW_FOLDERS) &&
                 (i == from || !g_str_equal(file->path, survey->profiles[i - 1]->file.path));
    }
    return count;
}

// "app.apk: 8 binaries for 4 kinds of device, and 22 other files"
static void set_title(sp_table *table, const GArray *devices) {
    const sp_survey *survey = table->survey;
    unsigned binaries = count_files(survey, 0, survey->binary_count, false);
    unsigned others = count_files(survey, survey->binary_count, survey->count, true);
    g_autofree char *name = g_path_get_basename(survey->path);
    g_autoptr(GString) title = g_string_new(name);
    g_string_append_printf(title, ": %u binar%s", binaries, binaries == 1 ? "y" : "ies");
    if (devices->len == 1)
        g_string_append_printf(title, " for %s", sp_device_at(devices, 0)->name);
    else if (devices->len > 1)
        g_string_append_printf(title, " for %u kinds of device", devices->len);
    if (others)
        g_string_append_printf(title, ", and %u other file%s", others, others == 1 ? "" : "s");
    table->title = sp_table_printf(table, "%s", title->str);
}

// What static libraries add to an app is known only once it is linked, and their headers add nothing.
static bool is_static(const sp_survey *device) {
    for (unsigned i = 0; i < device->binary_count; i++)
        if (sp_binary_is_linked(&device->profiles[i]->facts->binary))
            return false;
    return device->binary_count > 0;
}

static int64_t installed(const sp_survey *device) {
    int64_t bytes = 0;
    for (unsigned i = 0; i < device->binary_count; i++)
        bytes += device->profiles[i]->total.ship;
    return is_static(device) ? bytes : device->total.file;
}

static const char *describe_sizes(sp_table *table, sp_sizes sizes) {
    const char *file = sp_table_bytes(table, sizes.file);
    if (!table->survey->has_download)
        return sp_table_printf(table, "%s on disk", file);
    return sp_table_printf(table, "%s to download, %s on disk", sp_table_bytes(table, sizes.download), file);
}

static void summarize_device(sp_table *table, const sp_device *device, sp_sizes common) {
    const sp_survey *own = device->survey;
    if (is_static(own))
        sp_table_summarize(table, "%s: %s would be linked into an app, of %s on disk.", device->name,
                           sp_table_bytes(table, installed(own)), sp_table_bytes(table, own->total.file));
    else
        sp_table_summarize(table, "%s gets %s%s.", device->name, describe_sizes(table, own->total),
                           common.file ? ", besides common files" : "");
    const sp_profile *library = own->main;
    sp_op_totals ops = sp_op_bytes(own);
    if (library->op_count)
        sp_table_summarize(table, "%s has %u ops, which take %s on disk.", sp_part_file_name(&library->file),
                           library->op_count, sp_table_bytes(table, ops.own + ops.shared));
}

static sp_table *list_devices(const sp_survey *survey, const GArray *devices, sp_sizes common) {
    enum { NAME, DOWNLOAD, DISK, LINKED };
    bool any_static = false, all_static = true;
    for (guint i = 0; i < devices->len; i++) {
        any_static |= is_static(sp_device_at(devices, i)->survey);
        all_static &= is_static(sp_device_at(devices, i)->survey);
    }
    const sp_column columns[] = {
        [NAME] = {.heading = "EACH DEVICE", .type = SP_COLUMN_NAME},
        [DOWNLOAD] = {.heading = survey->has_download && !all_static ? "DOWNLOAD" : NULL,
                      .type = SP_COLUMN_BYTES},
        [DISK] = {.heading = all_static ? NULL : "ON DISK", .type = SP_COLUMN_BYTES},
        [LINKED] = {.heading = any_static ? "LINKED" : NULL, .type = SP_COLUMN_BYTES},
    };
    sp_table *panel = sp_table_new(NULL, columns, G_N_ELEMENTS(columns));
    panel->is_panel = true;
    guint shown = devices->len > MOST_DEVICES ? MOST_DEVICES - 1 : devices->len;
    for (guint i = 0; i < shown; i++) {
        const sp_device *device = sp_device_at(devices, i);
        sp_cell *row = sp_table_add_row(panel, 0);
        row[NAME].text = sp_table_printf(panel, "%s", device->name);
        row[DOWNLOAD].number = device->survey->total.download;
        row[DISK].number = device->survey->total.file;
        if (is_static(device->survey))
            row[LINKED].number = installed(device->survey);
    }
    if (shown < devices->len)
        sp_table_add_row(panel, 0)[NAME].text = sp_table_printf(panel, "[%u more]", devices->len - shown);
    if (common.file && !all_static) {
        sp_cell *row = sp_table_add_row(panel, 0);
        row[NAME].text = SP_ROW_COMMON_FILES;
        row[DOWNLOAD].number = common.download;
        row[DISK].number = common.file;
    }
    return panel;
}

// Fills two rows of two panels. The device's files are one unless a single library is nearly all of it.
static void add_panels(sp_table *table, const sp_survey *device) {
    enum { PANELS = 4 };
    unsigned room =
        SP_OVERVIEW_FREE_LINES - MIN(sp_summary_height(table), SP_OVERVIEW_FREE_LINES - FEWEST_ROWS);
    unsigned upper = table->parts->len ? sp_table_row_count(table->parts->pdata[0]) : room * 3 / 5;
    upper = MAX(upper, FEWEST_ROWS);
    unsigned lower = room - MIN(upper, room);
    bool is_one_library = device->binary_count > 0 && device->main->total.file > device->total.file / 10 * 9;
    const struct {
        sp_dimension dimension;
        bool is_wanted;
    } candidates[] = {
        {.dimension = SP_DIM_BINARY, .is_wanted = !is_one_library},
        {.dimension = SP_DIM_MODULE, .is_wanted = true},
        {.dimension = SP_DIM_OP, .is_wanted = device->op_count > 0},
        {.dimension = SP_DIM_KIND, .is_wanted = device->binary_count > 0},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(candidates) && table->parts->len < PANELS; i++) {
        unsigned rows = table->parts->len < PANELS / 2 ? upper : lower;
        sp_table *panel =
            candidates[i].is_wanted ? sp_panel_new(device, candidates[i].dimension, rows) : NULL;
        if (panel)
            g_ptr_array_add(table->parts, panel);
    }
}

static sp_table *next_steps(const sp_survey *survey, const sp_profile *library, const char *flags) {
    g_autofree char *choice = library ? sp_survey_choice(survey, library) : NULL;
    if (choice && strlen(choice) > LONGEST_CHOICE)
        g_strlcpy(choice, "NAME", LONGEST_CHOICE);
    g_autofree char *word = choice ? sp_text_shell_word(choice) : NULL;
    g_autofree char *pick =
        g_strconcat(" --binary ", word, library && library->op_count ? " --by op" : "", NULL);
    const sp_next_step steps[] = {
        {.before = "", .after = " --by binary", .purpose = "every file"},
        {.before = "advise ", .after = "", .purpose = "all findings"},
        {.before = "", .after = pick, .purpose = library && library->op_count ? "its ops" : "one library"},
    };
    return sp_next_steps(survey, flags, steps, library ? G_N_ELEMENTS(steps) : 1);
}

sp_table *sp_package_overview(const sp_survey *survey, const char *remarks, const char *flags) {
    static const sp_column no_columns[] = {{.type = SP_COLUMN_NAME}};
    sp_table *table = sp_table_new(NULL, no_columns, 1);
    sp_table_set_survey(table, survey);
    g_autoptr(GArray) devices = sp_survey_devices(survey);
    const sp_device *device = devices->len ? sp_device_at(devices, 0) : NULL;
    g_autoptr(sp_survey) common_files = sp_survey_common_files(survey, devices);
    sp_sizes common = common_files ? common_files->total : (sp_sizes){0};
    set_title(table, devices);
    if (device)
        summarize_device(table, device, common);
    else
        sp_table_summarize(table, "%s.", describe_sizes(table, survey->total));
    sp_summarize_lines(table, remarks);
    if (devices->len > 1)
        g_ptr_array_add(table->parts, list_devices(survey, devices, common));
    add_panels(table, device ? device->survey : survey);
    g_ptr_array_add(table->parts, next_steps(survey, device ? device->survey->main : NULL, flags));
    return table;
}
