#include "reducer/verify/recipe_run.h"

#include "reducer/verify/child.h"
#include "reports/text.h"
#include "support/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

char *sp_recipe_log_path(const sp_saved_plan *plan) {
    return g_build_filename(plan->folder, "sizeprof-build.log", NULL);
}

// The lock is on a descriptor of its own, or a compiler's daemon would inherit it with the log.
static int lock_folder(const char *path, GError **error) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        sp_set_error(error, "%s: %s", path, g_strerror(errno));
    } else if (flock(folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        sp_set_error(error, "%s: another sizeprof is building this plan", path);
        close(folder);
        return -1;
    }
    return folder;
}

// Ninja starts its lines with "[12/345]", and make with "[ 42%]".
static void show_progress(int log) {
    g_autofree char *line = sp_log_last_line(log);
    size_t length = *line == '[' ? strspn(line + 1, "0123456789/% ") : 0;
    if (length == 0 || line[length + 1] != ']')
        return;
    g_autofree char *step = g_strdup_printf("building %.*s", (int)length + 2, line);
    sp_progress(g_intern_string(step));
}

// The first line from `start` on that reports an error, or else the last line. CMake puts the cause below.
static char *find_cause(int log, off_t start) {
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(log, false, NULL);
    g_autoptr(GRegex) pattern =
        g_regex_new("^(CMake Error.*(\n+ .*){0,8}|.*\\berror: .*)", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    off_t size = file ? (off_t)g_mapped_file_get_length(file) : 0;
    if (size <= start || !g_regex_match_full(pattern, g_mapped_file_get_contents(file) + start, size - start,
                                             0, 0, &match, NULL))
        return sp_log_last_line(log);
    g_autofree char *lines = g_match_info_fetch(match, 0);
    g_auto(GStrv) words = g_regex_split_simple("\\s+", lines, G_REGEX_RAW, 0);
    return g_strjoinv(" ", words);
}

static bool run_command(char **words, char **environment, int log, const char *log_path, GError **error) {
    g_autoptr(GString) line = g_string_new("$");
    for (char **word = words; *word; word++) {
        g_autofree char *shown = sp_text_shell_word(*word);
        g_string_append_printf(line, " %s", shown);
    }
    g_string_append_c(line, '\n');
    if (write(log, line->str, line->len) < 0)
        return sp_fail(error, "%s: cannot write: %s", log_path, g_strerror(errno));
    off_t start = lseek(log, 0, SEEK_END);
    sp_child child = {.argv = (const char **)words,
                      .environment = (const char **)environment,
                      .log = log,
                      .watch_log = show_progress};
    g_autoptr(GError) death = NULL;
    if (sp_child_run(&child, &death))
        return true;
    g_autofree char *cause = find_cause(log, start);
    return sp_fail(error, "the build failed: %s %s; see %s, which says: %.400s", words[0], death->message,
                   log_path, cause);
}

// CMake caches its arguments, so a mistyped one would also fail every later run. A cache that has made build
// files stays, since it may be all that remembers the toolchain of a long build.
static bool run_commands(const sp_saved_plan *plan, int log, const char *log_path, GError **error) {
    g_autofree char *cores = g_strdup_printf("%u", g_get_num_processors());
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "CMAKE_BUILD_PARALLEL_LEVEL", cores, false);
    g_autofree char *cache = g_build_filename(plan->build_folder, "CMakeCache.txt", NULL);
    g_autofree char *generated =
        g_build_filename(plan->build_folder, "CMakeFiles", "TargetDirectories.txt", NULL);
    bool had_cache = g_file_test(cache, G_FILE_TEST_EXISTS);
    for (unsigned i = 0; i < plan->commands->len; i++) {
        g_autoptr(GError) failure = NULL;
        if (run_command(plan->commands->pdata[i], environment, log, log_path, &failure))
            continue;
        if (had_cache)
            return sp_fail(error, "%s (earlier runs' arguments still hold, until you remove %s)",
                           failure->message, cache);
        if (!g_file_test(generated, G_FILE_TEST_EXISTS))
            unlink(cache);
        return sp_fail(error, "%s", failure->message);
    }
    return true;
}

const char *sp_recipe_run(const sp_saved_plan *plan, GError **error) {
    g_auto(sp_descriptor) lock = lock_folder(plan->folder, error);
    if (lock < 0)
        return NULL;
    g_autofree char *log_path = sp_recipe_log_path(plan);
    g_auto(sp_descriptor) log =
        open(log_path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (log < 0) {
        sp_set_error(error, "%s: cannot write: %s", log_path, g_strerror(errno));
        return NULL;
    }
    sp_progress("building");
    if (!run_commands(plan, log, log_path, error))
        return NULL;
    for (char **artifact = plan->artifacts; *artifact; artifact++)
        if (g_file_test(*artifact, G_FILE_TEST_IS_REGULAR))
            return *artifact;
    sp_set_error(error, "the build ended without leaving %s; see %s", plan->artifacts[0], log_path);
    return NULL;
}
