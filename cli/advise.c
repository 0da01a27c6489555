#include "cli/command.h"
#include "reducer/advice/advice.h"

static int run(const sp_call *call, GError **error) {
    g_autoptr(sp_survey) survey = sp_call_survey_of(call, call->arguments, SP_ADVICE_DIMENSIONS,
                                                    SP_ADVICE_NEEDS | call->renderer->download_needs, error);
    if (!survey)
        return SP_EXIT_ERROR;
    g_autoptr(sp_table) table = sp_advise(survey);
    return sp_call_emit(call, table, error);
}

const sp_command sp_advise_command = {
    .name = "advise",
    .usage = "FILE...",
    .summary = "list the flags that would save bytes, largest first",
    .description = "Lists what compiler and linker flags alone would save, with the bytes measured from this "
                   "file, the exact spelling for the compiler, the linker and CMake, and what each costs. "
                   "Advice that the file already follows is left out.\n"
                   "For a static library it also lists the members that a plain link would silently drop.",
    .examples =
        "# What to try first\nsizeprof advise libinfer.so\n"
        "# What hiding all but these exports would save\nsizeprof advise libinfer.so --api 'infer_*'\n",
    .min_arguments = 1,
    .max_arguments = G_MAXUINT,
    .flags = SP_FLAGS_TABLE | SP_FLAGS_PROFILE,
    .run = run,
};
