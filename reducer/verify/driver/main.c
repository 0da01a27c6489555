#include "reducer/verify/driver/driver.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static FILE *transcript;

void sp_send(sp_record_kind kind, const char *text, const void *data, size_t size) {
    sp_record_header header = {.kind = kind, .text_size = strlen(text) + 1, .data_size = size};
    fwrite(&header, sizeof header, 1, transcript);
    fwrite(text, 1, header.text_size, transcript);
    if (size > 0)
        fwrite(data, 1, size, transcript);
    if (fflush(transcript) != 0 || ferror(transcript)) {
        perror("cannot send the outputs");
        _exit(EXIT_FAILURE);
    }
}

void sp_give_up(sp_record_kind kind, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sp_send(kind, text, NULL, 0);
    sp_send(SP_RECORD_END, "", NULL, 0);
    _exit(EXIT_SUCCESS);
}

void *sp_job_function(const sp_job *job, const char *name) {
    void *function = dlsym(job->library, name);
    if (!function)
        sp_give_up(SP_RECORD_ERROR, "it does not export %s", name);
    return function;
}

void *sp_zeros(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        sp_give_up(SP_RECORD_ERROR, "out of memory");
    return memory;
}

char *sp_printf(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        sp_give_up(SP_RECORD_ERROR, "out of memory");
    return text;
}

static const sp_runner *find_runner(void *library) {
    for (const sp_runner *const *runner = sp_runners; *runner; runner++)
        if (dlsym(library, (*runner)->entry))
            return *runner;
    sp_give_up(SP_RECORD_ERROR, "it exports no API through which sizeprof can run a model");
}

int main(int argc, char **argv) {
    enum { LIBRARY = 1, MODEL, LEVEL, SEED, OPEN_LENGTH, FIRST_INPUT };
    transcript = fdopen(SP_TRANSCRIPT_FD, "w");
    if (!transcript || argc < FIRST_INPUT)
        return EXIT_FAILURE;
    sp_job job = {.library = dlopen(argv[LIBRARY], RTLD_NOW),
                  .model = argv[MODEL],
                  .last_level = argv[LEVEL],
                  .seed = strtoull(argv[SEED], NULL, 10),
                  .open_length = strtoll(argv[OPEN_LENGTH], NULL, 10),
                  .inputs = argv + FIRST_INPUT,
                  .input_count = (size_t)(argc - FIRST_INPUT)};
    if (!job.library)
        sp_give_up(SP_RECORD_ERROR, "it does not load: %s", dlerror());
    find_runner(job.library)->run(&job);
    dlclose(job.library);
    sp_send(SP_RECORD_END, "", NULL, 0);
    return EXIT_SUCCESS;
}
