// A command is one file that defines an sp_command, and one row in commands.c. Parsing, --help, the manual
// page and shell completion all come from that definition. A command only wires steps together:
//
//     static int run(const sp_call *call, GError **error) {
//         g_autoptr(sp_survey) survey = sp_call_survey(call, call->arguments[0], dimensions, 0, error);
//         if (!survey)
//             return SP_EXIT_ERROR;
//         g_autoptr(sp_table) table = sp_something(survey);
//         return sp_call_emit(call, table, error);
//     }
#pragma once
#include "analyzer/analyzer.h"
#include "reports/output/renderers.h"

enum {
    SP_EXIT_OK,
    SP_EXIT_FAILED, // A budget is exceeded, the library lacks an op that a model needs, or outputs differ.
    SP_EXIT_ERROR,  // Bad usage or input. The error is set.
};

// The groups of common flags that a command takes.
enum {
    SP_FLAGS_FORMAT = 1 << 0,  // --format
    SP_FLAGS_OUTPUT = 1 << 1,  // -o PATH, where the table goes. For another meaning, define your own -o.
    SP_FLAGS_PROFILE = 1 << 2, // --binary, --debug-file, --map, --libs, --rules, --api, --download, --jobs
    SP_FLAGS_MODEL = 1 << 3,   // --model
    SP_FLAGS_ROWS = 1 << 4,    // --by, -n, --filter, --sort
    SP_FLAGS_TABLE = SP_FLAGS_FORMAT | SP_FLAGS_OUTPUT,
};

// One run of a command: its arguments and common flags. Lists end in NULL, and are NULL when not given.
typedef struct {
    const char *const *arguments; // Never NULL.
    unsigned argument_count;
    const sp_renderer *renderer;
    const char *output;
    sp_request request; // With no dimensions yet, and no needs but SP_NEED_DOWNLOAD.
    const char *const *models;
    const struct sp_query *query; // From SP_FLAGS_ROWS; see reports/answers/query.h.
    bool has_sort;
    bool has_row_flags; // Whether -n or --sort was given.
} sp_call;

typedef struct {
    const char *name;
    const char *usage;       // What follows the name: "FILE DIM=NAME".
    const char *summary;     // One line, in lower case, without a full stop.
    const char *description; // Sentences, unwrapped; "\n" starts a paragraph.
    const char *examples;    // Lines, each ending in "\n": "# What it does\nsizeprof ...\n".
    // Append to those two what the list of frameworks tells. Either may be NULL.
    void (*add_description)(GString *text), (*add_examples)(GString *text);
    unsigned min_arguments, max_arguments;
    unsigned flags; // SP_FLAGS_*
    // Its own flags, or NULL. They point at static variables; use the FILENAME kinds for all text, since
    // those leave the bytes alone. The values are freed after `run`. An arg_description such as "a|b|c"
    // is offered by shell completion.
    const GOptionEntry *options;
    void (*add_options)(GArray *entries); // Appends any that are not known at compile time. May be NULL.
    int (*run)(const sp_call *call, GError **error); // Returns an SP_EXIT_*.
} sp_command;

// Ends in NULL. The first is the breakdown, which runs when no command is named.
extern const sp_command *const sp_commands[];

extern const sp_command sp_breakdown_command, sp_diff_command, sp_check_command, sp_why_command,
    sp_advise_command, sp_ops_command, sp_reduce_command, sp_trim_command, sp_build_command,
    sp_verify_command, sp_save_command;

// Reads one input under the common flags. `dimensions` are SP_DIM_BITs, to which those of
// the renderer are added, and `needs` are SP_NEED_*.
sp_survey *sp_call_survey(const sp_call *call, const char *path, unsigned dimensions, unsigned needs,
                          GError **error);

// The same for several inputs together. `paths` ends in NULL.
sp_survey *sp_call_survey_of(const sp_call *call, const char *const *paths, unsigned dimensions,
                             unsigned needs, GError **error);

// The same for the older of two builds, to which --debug-file, --map and --libs do not belong.
sp_survey *sp_call_old_survey(const sp_call *call, const char *path, unsigned dimensions, unsigned needs,
                              GError **error);

// Prints the table's warnings to stderr, and the table in the chosen format to stdout or, all at once, to
// the file of -o. Returns SP_EXIT_OK or SP_EXIT_ERROR.
int sp_call_emit(const sp_call *call, const sp_table *table, GError **error);

// A warning on stderr, for a command that has no table to carry it.
void sp_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
