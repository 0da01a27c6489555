// Reads many files in one process, and checks that each adds up by op and by module.
// Usage: read_all <LIST      where LIST has one path a line
#include "analyzer/analyzer.h"

#include <stdio.h>
#include <sys/stat.h>

static bool check(const char *path) {
    sp_request request = {.dimensions = SP_DIM_BIT(SP_DIM_OP) | SP_DIM_BIT(SP_DIM_MODULE)};
    g_autoptr(GError) error = NULL;
    g_autoptr(sp_survey) survey = sp_read_survey(path, &request, &error);
    struct stat status;
    if (!survey || stat(path, &status) != 0) {
        printf("%s\n", error ? error->message : path);
        return false;
    }
    sp_sizes total = {0};
    for (sp_id piece = 0; piece < sp_survey_piece_count(survey); piece++)
        if (sp_survey_label(survey, SP_DIM_OP, piece) != SP_NONE &&
            sp_survey_label(survey, SP_DIM_MODULE, piece) != SP_NONE)
            sp_sizes_add_piece(&total, sp_survey_piece(survey, piece));
    if (total.file != status.st_size)
        printf("%s: the rows do not add up to the file\n", path);
    return total.file == status.st_size;
}

int main(void) {
    char path[4096];
    int failures = 0, count = 0;
    for (; fgets(path, sizeof path, stdin); count++)
        failures += !check(g_strchomp(path));
    printf("%d files read, %d wrongly\n", count, failures);
    return failures > 0 || count == 0;
}
