#include "reports/answers/why.h"
#include "analyzer/profile/devices.h"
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

// Of a package, the answer is about the first device that has the subject. NULL for any other input.
static const sp_device *choose_device(const sp_survey *survey, const GArray *devices,
                                      const sp_filter *subject) {
    for (guint i = 0; survey->is_package && devices->len > 1 && i < devices->len; i++) {
        sp_filter filter = *subject;
        if (sp_filter_resolve(&filter, sp_device_at(devices, i)->survey, NULL))
            return sp_device_at(devices, i);
    }
    return NULL;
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
    if (!survey)
        return SP_EXIT_ERROR;
    g_autoptr(GArray) devices = sp_survey_devices(survey);
    const sp_device *device = choose_device(survey, devices, subject);
    g_autoptr(sp_table) table = sp_why(device ? device->survey : survey, subject, most, error);
    if (table && device) {
        cJSON_AddStringToObject(table->fields, "device", device->name);
        sp_table_note(table, "This is for %s. For another device, pick its files with --binary.",
                      device->name);
    }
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
