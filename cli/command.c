#include "cli/command.h"

#include "cli/terminal.h"
#include "support/output.h"
#include "support/progress.h"

#include <errno.h>

sp_survey *sp_call_survey_of(const sp_call *call, const char *const *paths, unsigned dimensions,
                             unsigned needs, GError **error) {
    sp_request request = call->request;
    request.dimensions = dimensions | call->renderer->dimensions;
    if (request.api) // Its names are checked against the exports, which a breakdown by section does not read.
        request.dimensions |= SP_DIM_BIT(SP_DIM_SYMBOL);
    request.needs |= needs | call->renderer->needs;
    if (call->renderer->predicts) // A page walks the graph.
        request.needs &= ~(unsigned)SP_NEED_ONLY_ROWS;
    sp_survey *survey = sp_read_survey_of(paths, &request, error);
    sp_progress("adding up");
    return survey;
}

sp_survey *sp_call_survey(const sp_call *call, const char *path, unsigned dimensions, unsigned needs,
                          GError **error) {
    return sp_call_survey_of(call, (const char *[]){path, NULL}, dimensions, needs, error);
}

sp_survey *sp_call_old_survey(const sp_call *call, const char *path, unsigned dimensions, unsigned needs,
                              GError **error) {
    sp_call for_old = *call;
    for_old.request.debug_file = for_old.request.map = NULL;
    for_old.request.libs = NULL;
    for_old.request.is_older_build = true;
    return sp_call_survey(&for_old, path, dimensions, needs, error);
}

// The whole answer is made first: its names point into the inputs, which must not have changed by its end.
static bool write_table(const sp_call *call, const sp_table *table, GError **error) {
    g_autofree char *text = NULL;
    size_t size = 0;
    sp_output output = call->output ? (sp_output){0} : sp_terminal_output();
    output.stream = open_memstream(&text, &size);
    if (output.stream)
        call->renderer->render(table, &output);
    if (!output.stream || ferror(output.stream) | fclose(output.stream))
        return sp_fail(error, "cannot hold the answer: %s", g_strerror(errno));
    sp_terminal_stop_progress();
    return sp_output_write(call->output ? call->output : "-", text, size, error);
}

// A package may have the same to say of dozens of files. Those warnings start with a name, and end alike.
static bool are_of_one_kind(const char *one, const char *other) {
    enum { ENDING = 40 };
    return strlen(one) > ENDING && g_str_has_suffix(other, one + strlen(one) - ENDING);
}

static void print_warnings(const sp_table *table) {
    enum { MOST_OF_A_KIND = 3 };
    const char *const *warnings = (const char *const *)table->warnings->pdata;
    unsigned count = table->warnings->len;
    bool is_package = table->survey && table->survey->is_package;
    g_autofree bool *is_told = g_new0(bool, count + 1);
    for (unsigned i = 0; i < count; i++) {
        if (is_told[i])
            continue;
        unsigned alike = 0;
        for (unsigned k = i + 1; is_package && k < count; k++)
            alike += are_of_one_kind(warnings[i], warnings[k]);
        if (alike < MOST_OF_A_KIND) {
            sp_warn("%s", warnings[i]);
            continue;
        }
        sp_warn("%s. Likewise %u more, which --format json lists", warnings[i], alike);
        for (unsigned k = i + 1; k < count; k++)
            is_told[k] |= are_of_one_kind(warnings[i], warnings[k]);
    }
}

int sp_call_emit(const sp_call *call, const sp_table *table, GError **error) {
    if (!write_table(call, table, error))
        return SP_EXIT_ERROR;
    print_warnings(table); // Last, so that a long table does not scroll them away.
    return SP_EXIT_OK;
}

void sp_warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sp_terminal_message("warning: ", message);
}
