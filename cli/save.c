#include "analyzer/formats/saved/gzip.h"
#include "analyzer/formats/saved/report.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "support/output.h"
#include "support/progress.h"

static char *report_path;

static bool write_report(const sp_parts *parts, GError **error) {
    sp_progress("writing the report");
    g_autoptr(GBytes) text = g_string_free_to_bytes(sp_report_write(parts));
    g_autoptr(GBytes) report = g_str_has_suffix(report_path, ".gz") ? sp_gzip_pack(text) : g_bytes_ref(text);
    sp_terminal_stop_progress();
    return sp_output_write(report_path, g_bytes_get_data(report, NULL), g_bytes_get_size(report), error);
}

static int run(const sp_call *call, GError **error) {
    if (!report_path) {
        sp_set_error(error, "save needs -o REPORT, the file to write");
        return SP_EXIT_ERROR;
    }
    sp_request request = call->request;
    request.needs |= SP_NEED_ALL | SP_NEED_DOWNLOAD_OF_PACKAGE;
    g_autoptr(sp_parts) parts = sp_read_parts(call->arguments, &request, error);
    if (!parts || !write_report(parts, error))
        return SP_EXIT_ERROR;
    if (request.rules || request.api)
        sp_warn("a report does not hold --rules or --api; give them to the commands that read it");
    sp_text_set warnings = {0};
    for (unsigned i = 0; i < parts->len; i++)
        sp_text_set_add_all(&warnings, &sp_parts_at(parts, i)->facts->binary.warnings);
    for (unsigned i = 0; i < warnings.count; i++)
        sp_warn("%s", warnings.texts[i]);
    sp_text_set_clear(&warnings);
    return SP_EXIT_OK;
}

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &report_path, "The report to write; a name in .gz packs it",
     "REPORT"},
    G_OPTION_ENTRY_NULL,
};

const sp_command sp_save_command = {
    .name = "save",
    .usage = "FILE... -o REPORT",
    .summary = "save all that is known of a file, as a baseline or to pass on",
    .description = "Writes a report that every command but trim and verify takes in place of the file, and "
                   "that gives the same "
                   "answers. It holds names, sizes, references and strings, and no code. The same input "
                   "always gives the same bytes.\n"
                   "Debug info is read now. Rules are applied each time the report is read, so better rules "
                   "never show as growth against an old baseline.",
    .examples = "# Keep today's sizes\nsizeprof save libinfer.so -o baseline.jsonl\n"
                "# Compare a later build with them\nsizeprof diff baseline.jsonl libinfer.so\n",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .flags = SP_FLAGS_PROFILE,
    .options = options,
    .run = run,
};
