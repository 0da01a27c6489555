#include "reports/answers/overview.h"

#include "analyzer/facts/gpu.h"
#include "analyzer/profile/survey.h"
#include "reports/answers/breakdown.h"
#include "reports/answers/panels.h"

#include <string.h>

enum { MIN_ROWS = 5, PANELS = 4, REASONS_SHOWN = 4 };

static bool is_archive(const sp_survey *survey) {
    return survey->main->facts->binary.type == SP_BINARY_ARCHIVE;
}

static bool is_linked(const sp_survey *survey) {
    return sp_binary_is_linked(&survey->main->facts->binary);
}

static bool is_stripped(const sp_survey *survey) {
    return survey->main->facts->binary.stripped;
}

// ---- Summary

static bool is_cpu(const sp_tally_row *arch) {
    return *arch->name != '[' && !g_str_equal(arch->name, "unknown") && !sp_arch_is_gpu(arch->name);
}

// "libinfer.so: stripped x86-64 ELF library with 92 ops (infer)"
static void set_title(sp_table *table, const sp_ranking *arches) {
    const sp_survey *survey = table->survey;
    g_autofree char *name = g_path_get_basename(survey->main->path);
    g_autoptr(GString) title = g_string_new(name);
    g_string_append(title, is_stripped(survey) ? ": stripped" : ":");
    for (unsigned i = 0, named = 0; i < arches->rows->len; i++)
        if (is_cpu(sp_ranking_at(arches, i)))
            g_string_append_printf(title, named++ ? " + %s" : " %s", sp_ranking_at(arches, i)->name);
    const char *format = sp_binary_format_names[survey->main->facts->binary.format];
    const char *type = sp_binary_type_names[survey->main->facts->binary.type];
    if (is_archive(survey))
        type = "static library";
    g_autofree char *upper = g_ascii_strup(format ? format : "", -1);
    g_string_append_printf(title, " %s%s%s", g_str_equal(upper, "MACHO") ? "Mach-O" : upper,
                           format ? " " : "", type ? type : "file");
    if (survey->op_count)
        g_string_append_printf(title, " with %u op%s", survey->op_count, survey->op_count > 1 ? "s" : "");
    g_autofree char *frameworks = g_strjoinv(", ", (char **)survey->main->frameworks);
    if (*frameworks)
        g_string_append_printf(title, " (%s)", frameworks);
    table->title = sp_table_printf(table, "%s", title->str);
}

static int64_t unshipped(const sp_tally_row *row) {
    return row->sizes[0].file - row->sizes[0].ship;
}

static int compare_unshipped(const void *a, const void *b) {
    return (unshipped(a) < unshipped(b)) - (unshipped(a) > unshipped(b));
}

// " The rest: 301 MiB debug, 80.2 MiB relocations." Kinds under a hundredth of the file are left out.
static const char *describe_rest(sp_table *table) {
    g_auto(sp_ranking) kinds = sp_rank(table->survey, SP_DIM_KIND, SP_MEASURE_FILE, 0);
    g_array_sort(kinds.rows, compare_unshipped);
    g_autoptr(GString) text = g_string_new(NULL);
    for (unsigned i = 0; i < kinds.rows->len && (i < REASONS_SHOWN || !is_linked(table->survey)); i++)
        if (unshipped(sp_ranking_at(&kinds, i)) > table->survey->total.file / 100)
            g_string_append_printf(text, "%s%s %s", i ? ", " : " The rest: ",
                                   sp_table_bytes(table, unshipped(sp_ranking_at(&kinds, i))),
                                   sp_ranking_at(&kinds, i)->name);
    return sp_table_printf(table, "%s%s", text->str, text->len ? "." : "");
}

static void summarize_sizes(sp_table *table, const sp_ranking *arches) {
    const sp_survey *survey = table->survey;
    const char *file = sp_table_bytes(table, survey->total.file);
    const char *ship = sp_table_bytes(table, survey->total.ship);
    const char *verb = is_linked(survey) ? "shipped" : "would be linked";
    bool is_fat =
        arches->rows->len > 1 && is_cpu(sp_ranking_at(arches, 0)) && is_cpu(sp_ranking_at(arches, 1));
    if (survey->main->facts->binary.only_ir == SP_ONLY_IR_ALL)
        sp_table_summarize(table,
                           "%s on disk. The linked size is unknown: this is compiler IR, which only becomes "
                           "code in a link with LTO.",
                           file);
    else if (sp_ship_is_unknown(survey))
        sp_table_summarize(table,
                           "%s on disk, at least %s %s: the linked size of its compiler IR is unknown.%s",
                           file, ship, verb, describe_rest(table));
    else if (sp_survey_is_firmware(survey))
        sp_table_summarize(table, "%s of flash and %s of RAM. Initialized data counts in both.", ship,
                           sp_table_bytes(table, survey->total.ram));
    else if (is_fat) // The sum of the slices reaches no device.
        sp_table_summarize(table, "%s on disk. A %s the part for one CPU:", file,
                           is_linked(survey) ? "device loads" : "link takes");
    else if (survey->has_download && is_linked(survey))
        sp_table_summarize(table, "%s to download, %s on disk, %s %s.%s",
                           sp_table_bytes(table, survey->total.download), file, ship, verb,
                           describe_rest(table));
    else
        sp_table_summarize(table, "%s on disk, %s %s.%s", file, ship, verb, describe_rest(table));
    if (is_linked(survey) && !sp_survey_is_firmware(survey) &&
        survey->total.vm - survey->total.ship > survey->total.ship / 4 + 65536)
        sp_table_summarize(table, "Loaded, it takes %s of memory.", sp_table_bytes(table, survey->total.vm));

    for (unsigned i = 0; is_fat && i < arches->rows->len; i++) {
        const sp_tally_row *arch = sp_ranking_at(arches, i);
        if (is_cpu(arch))
            sp_table_summarize(
                table, "  %s: %s%s on disk, %s %s", arch->name,
                survey->has_download ? sp_table_printf(table, "%s to download, ",
                                                       sp_table_bytes(table, arch->sizes[0].download))
                                     : "",
                sp_table_bytes(table, arch->sizes[0].file), sp_table_bytes(table, arch->sizes[0].ship), verb);
    }
}

static void summarize_ops(sp_table *table) {
    sp_op_totals ops = sp_op_bytes(table->survey);
    sp_table_summarize(table, "Ops take %s (%.0f%%), of which %s is shared; the core takes %s.",
                       sp_table_bytes(table, ops.own + ops.shared),
                       sp_percent(ops.own + ops.shared, table->survey->total.ship),
                       sp_table_bytes(table, ops.shared), sp_table_bytes(table, ops.core));
}

// ---- Panels

static void summarize_gpu_code(sp_table *table, const sp_ranking *arches) {
    int64_t bytes = 0;
    unsigned count = 0;
    for (unsigned i = 0; i < arches->rows->len; i++)
        if (sp_arch_is_gpu(sp_ranking_at(arches, i)->name)) {
            bytes += sp_ranking_at(arches, i)->sizes[0].file;
            count++;
        }
    if (count > 0)
        sp_table_summarize(table, "%s is GPU code, for %u target%s: see --by arch.",
                           sp_table_bytes(table, bytes), count, count > 1 ? "s" : "");
}

static void add_panels(sp_table *table) {
    const sp_survey *survey = table->survey;
    const struct {
        sp_dimension dimension;
        bool is_wanted;
    } candidates[] = {
        {SP_DIM_KIND, !is_linked(survey)},
        {SP_DIM_OP, survey->op_count > 0},
        {SP_DIM_MODULE, true},
        {SP_DIM_OBJECT, is_archive(survey) && !survey->op_count},
        {SP_DIM_TYPE, survey->op_count > 0},
        {SP_DIM_TEMPLATE, !survey->op_count && !is_stripped(survey)},
        {SP_DIM_KIND, is_linked(survey)},
        {SP_DIM_SECTION, true},
    };
    unsigned room = SP_OVERVIEW_FREE_LINES - MIN(sp_summary_height(table), SP_OVERVIEW_FREE_LINES - MIN_ROWS),
             lower_rows = room * 2 / 5;
    for (size_t i = 0; i < G_N_ELEMENTS(candidates) && table->parts->len < PANELS; i++) {
        sp_dimension dimension = candidates[i].dimension;
        unsigned rows = table->parts->len < PANELS / 2 ? room - lower_rows : lower_rows;
        sp_table *panel = candidates[i].is_wanted ? sp_panel_new(survey, dimension, rows) : NULL;
        if (!panel)
            continue;
        if (dimension == SP_DIM_TEMPLATE)
            panel->columns[0].heading = "TOP SYMBOLS, TEMPLATES";
        g_ptr_array_add(table->parts, panel);
    }
}

// ---- Next steps

static sp_next_step first_step(const sp_survey *survey) {
    if (survey->op_count)
        return (sp_next_step){.before = "", .after = " --by op,type", .purpose = "all ops, by element type"};
    return is_archive(survey)
               ? (sp_next_step){.before = "",
                                .after = " --by object,kind",
                                .purpose = "what fills each member"}
               : (sp_next_step){.before = "", .after = " --by symbol", .purpose = "the largest symbols"};
}

static sp_next_step second_step(const sp_survey *survey) {
    if (!sp_survey_claim_obstacle(survey, SP_CLAIM_PREDICTION))
        return (sp_next_step){
            .before = "", .after = " --model MODEL", .purpose = "what a model can do without"};
    if (!is_stripped(survey))
        return (sp_next_step){
            .before = "why ", .after = " symbol=NAME", .purpose = "what keeps something alive"};
    return survey->main->facts->binary.format == SP_BINARY_PE
               ? (sp_next_step){.before = "", .after = " --map MAP", .purpose = "names, from link /MAP"}
               : (sp_next_step){
                     .before = "", .after = " --debug-file PATH", .purpose = "names that were stripped"};
}

static sp_table *next_steps(const sp_survey *survey, const char *flags) {
    const sp_next_step steps[] = {first_step(survey),
                                  second_step(survey),
                                  {.before = "advise ", .after = "", .purpose = "all flags that save bytes"}};
    return sp_next_steps(survey, flags, steps, G_N_ELEMENTS(steps));
}

sp_table *sp_overview(const sp_survey *survey, const char *remarks, const char *flags) {
    if (survey->is_package)
        return sp_package_overview(survey, remarks, flags);
    static const sp_column no_columns[] = {{.type = SP_COLUMN_NAME}};
    sp_table *table = sp_table_new(NULL, no_columns, 1);
    sp_table_set_survey(table, survey);
    g_auto(sp_ranking) arches = sp_rank(survey, SP_DIM_ARCH, SP_MEASURE_FILE, 0);
    set_title(table, &arches);
    summarize_sizes(table, &arches);
    summarize_gpu_code(table, &arches);
    if (survey->op_count)
        summarize_ops(table);
    if (survey->op_count)
        sp_table_add_caveats(table, survey, SP_DIM_BIT(SP_DIM_OP));
    else if (survey->main->framework)
        sp_table_summarize(table, "%s", sp_profile_caveat(survey->main, SP_DIM_OP));
    sp_summarize_lines(table, remarks);
    add_panels(table);
    g_ptr_array_add(table->parts, next_steps(survey, flags));
    return table;
}
