#include "analyzer/debug/dwarf/dwarf.h"
#include "cli/flags.h"
#include "cli/help.h"
#include "cli/terminal.h"
#include "support/file.h"
#include "support/spelling.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>

static const sp_command *find_command(const char *name) {
    for (const sp_command *const *command = sp_commands + 1; *command; command++)
        if (g_strcmp0(name, (*command)->name) == 0)
            return *command;
    return NULL;
}

// The first word is a file unless it names a command, so a mistyped command looks like a missing file.
static bool check_not_a_command(const char *word, GError **error) {
    if (!word || g_file_test(word, G_FILE_TEST_EXISTS) || strpbrk(word, "./") || *word == '-')
        return true;
    if (find_command(word))
        return sp_fail(error, "put the command before the flags: sizeprof %s ...", word);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const sp_command *const *command = sp_commands + 1; *command; command++)
        g_ptr_array_add(names, (char *)(*command)->name);
    g_ptr_array_add(names, NULL);
    g_autofree char *hint = sp_spelling_hint(word, (const char *const *)names->pdata);
    return sp_fail(error, "%s: no such file or command%s", word, *hint ? hint : "; see 'sizeprof --help'");
}

static bool check_arguments(const sp_command *command, const sp_call *call, GError **error) {
    g_autofree char *usage = sp_help_usage(command);
    if (call->argument_count < command->min_arguments)
        return sp_fail(error, "too few arguments; usage: %s (see --help)", usage);
    if (call->argument_count > command->max_arguments)
        return sp_fail(error, "unexpected argument '%s'; usage: %s", call->arguments[command->max_arguments],
                       usage);
    return true;
}

// A command may not need to open all that it is given, and must not write over those files either.
static void protect_inputs(const sp_call *call) {
    const char *const *lists[] = {call->arguments, call->models, call->request.libs};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *path = lists[i]; path && *path; path++)
            sp_file_protect(*path);
    sp_file_protect(call->request.debug_file);
    sp_file_protect(call->request.map);
    sp_file_protect(call->request.rules);
}

static int run_command(char **words, GError **error) {
    const sp_command *command = find_command(words[0]);
    if (!command && !check_not_a_command(words[0], error))
        return SP_EXIT_ERROR;
    bool is_named = command != NULL;
    command = is_named ? command : sp_commands[0];
    g_auto(sp_flags) flags = {0};
    if (!sp_flags_parse(&flags, command, words + is_named, error))
        return SP_EXIT_ERROR;
    if (flags.wants_help) {
        sp_help_print(command);
        return SP_EXIT_OK;
    }
    if ((!is_named && !check_not_a_command(flags.call.arguments[0], error)) ||
        !check_arguments(command, &flags.call, error))
        return SP_EXIT_ERROR;
    protect_inputs(&flags.call);
    sp_terminal_start_progress();
    int status = command->run(&flags.call, error);
    sp_terminal_stop_progress();
    return status;
}

static int run(char **words, GError **error) {
    if (g_strcmp0(words[0], "--version") == 0 || g_strcmp0(words[0], "-V") == 0) {
        printf("sizeprof %s\nlibdwarf %s\n", SIZEPROF_VERSION, sp_dwarf_version());
        return SP_EXIT_OK;
    }
    if (g_strcmp0(words[0], "help") == 0)
        return run_command(words[1] ? (char *[]){words[1], "--help", NULL} : (char *[]){"--help", NULL},
                           error);
    return run_command(words, error);
}

// Left alone, malloc soon puts even the largest arrays on the heap, where they are copied as they grow and
// leave holes when they go. Smaller blocks are better kept for the next pass than handed back to the system.
static void tune_malloc(void) {
#ifdef __GLIBC__
    mallopt(M_MMAP_THRESHOLD, 256 << 10);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

int main(int argc, char **argv) {
    tune_malloc();
    signal(SIGXFSZ, SIG_IGN); // Past a limit on file size, fail the write and clean up.
    sp_inputs_catch_faults("sizeprof: ", SP_EXIT_ERROR);
    g_autoptr(GError) error = NULL;
    int status = run(argv + (argc > 0), &error);
    // A file that is being rewritten looks damaged in any number of ways. Name the true cause.
    if (error && !sp_inputs_check_unchanged(NULL)) {
        g_clear_error(&error);
        sp_inputs_check_unchanged(&error);
    }
    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        sp_set_error(&error, "standard output: cannot write: %s", g_strerror(errno));
    if (error)
        sp_terminal_message("", error->message);
    return error ? SP_EXIT_ERROR : status;
}
