#include "reducer/verify/verify.h"
#include "cli/command.h"
#include "frameworks/list.h"

#include <math.h>

static char **inputs;
static char *level, *seed, *timeout, *tolerance;

static const GOptionEntry options[] = {
    {"input", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs,
     "A .pb or .npy file, once for each input of the model", "FILE"},
    {"level", 0, 0, G_OPTION_ARG_FILENAME, &level,
     "The highest optimization level to try, if the library was made for less than all", "LEVEL"},
    {"seed", 0, 0, G_OPTION_ARG_FILENAME, &seed, "Make up other inputs (default 0)", "N"},
    {"tolerance", 0, 0, G_OPTION_ARG_FILENAME, &tolerance,
     "How far floats may differ, as a share of an output's largest value (default 0 for a trimmed copy, else "
     "1e-5)",
     "SHARE"},
    {"timeout", 0, 0, G_OPTION_ARG_FILENAME, &timeout, "The time for one model on one library (default 300)",
     "SECONDS"},
    {0},
};

static bool parse_count(const char *flag, const char *text, unsigned least, unsigned *count, GError **error) {
    guint64 number = 0;
    if (text && !g_ascii_string_to_unsigned(text, 10, least, G_MAXUINT, &number, NULL))
        return sp_fail(error, "%s takes a whole number from %u to %u, not '%s'", flag, least, G_MAXUINT,
                       text);
    *count = (unsigned)number;
    return true;
}

static bool parse_tolerance(sp_verify_request *request, GError **error) {
    if (!tolerance)
        return true;
    char *end;
    request->has_tolerance = true;
    request->tolerance = g_ascii_strtod(tolerance, &end);
    return (end != tolerance && !*end && isfinite(request->tolerance) && request->tolerance >= 0) ||
           sp_fail(error, "--tolerance takes a number such as 0 or 1e-4, not '%s'", tolerance);
}

static int run(const sp_call *call, GError **error) {
    sp_verify_request request = {.original = call->arguments[0],
                                 .smaller = call->arguments[1],
                                 .level = level,
                                 .inputs = (const char **)inputs};
    if (!call->models) {
        sp_set_error(error,
                     "verify needs --model, as in: sizeprof verify libfoo.so small.so --model model.onnx");
        return SP_EXIT_ERROR;
    }
    if (!parse_count("--seed", seed, 0, &request.seed, error) ||
        !parse_count("--timeout", timeout, 1, &request.seconds, error) || !parse_tolerance(&request, error))
        return SP_EXIT_ERROR;
    g_autoptr(sp_models) models = sp_models_load(sp_list_formats(), call->models, error);
    request.models = models;
    sp_verify_counts counts;
    g_autoptr(sp_table) table = models ? sp_verify(&request, &counts, error) : NULL;
    if (!table)
        return SP_EXIT_ERROR;
    for (unsigned i = 0; i < models->warnings->len; i++)
        sp_table_warn(table, "%s", (const char *)models->warnings->pdata[i]);
    if (sp_call_emit(call, table, error) != SP_EXIT_OK)
        return SP_EXIT_ERROR;
    return counts.same == models->models->len ? SP_EXIT_OK : SP_EXIT_FAILED;
}

const sp_command sp_verify_command = {
    .name = "verify",
    .usage = "ORIGINAL SMALLER --model MODEL...",
    .summary = "run models on two libraries, and compare the outputs",
    .description =
        "Runs each model on both libraries at every optimization level, and exits with 1 unless all "
        "outputs agree. The inputs are those of --input, or the input_N.pb files beside a model.onnx, or "
        "else made up from a seed.\n"
        "This runs the libraries' code, in a child process and with your rights. A library for another "
        "CPU needs qemu-user and a cross compiler.",
    .examples = "# Check a smaller library\nsizeprof verify libfoo.so small.so --model model.onnx\n"
                "# On an input of your own\n"
                "sizeprof verify libfoo.so small.so --model model.onnx --input image.npy\n",
    .min_arguments = 2,
    .max_arguments = 2,
    .flags = SP_FLAGS_TABLE | SP_FLAGS_MODEL,
    .options = options,
    .run = run,
};
