#include "reducer/verify/run.h"

#include <string.h>

// The library shared a process with the writer, so nothing in the transcript is taken on trust.
static bool take_record(const uint8_t **at, const uint8_t *end, sp_run_output *record) {
    sp_record_header header;
    if ((size_t)(end - *at) < sizeof header)
        return false;
    memcpy(&header, *at, sizeof header);
    const uint8_t *text = *at + sizeof header;
    size_t left = (size_t)(end - text);
    if (header.kind > SP_RECORD_FLOAT64 || header.text_size == 0 || header.text_size > left ||
        header.data_size > left - header.text_size || text[header.text_size - 1] != '\0')
        return false;
    *record = (sp_run_output){.kind = (sp_record_kind)header.kind,
                              .text = (const char *)text,
                              .data = text + header.text_size,
                              .size = header.data_size};
    *at = record->data + record->size;
    return true;
}

static void add_record(sp_run *run, const sp_run_output *record) {
    sp_run_level *level = run->levels->len ? sp_run_level_at(run, run->levels->len - 1) : NULL;
    switch (record->kind) {
    case SP_RECORD_BAD_INPUT:
        run->bad_input = record->text;
        break;
    case SP_RECORD_SEEDED:
        run->is_seeded = true;
        break;
    case SP_RECORD_LEVEL: {
        sp_run_level next = {.name = record->text, .outputs = g_array_new(false, false, sizeof *record)};
        g_array_append_val(run->levels, next);
        break;
    }
    case SP_RECORD_ERROR:
        if (level)
            level->error = record->text;
        else
            run->error = record->text;
        break;
    case SP_RECORD_END:
        run->is_unloaded = true;
        break;
    default:
        if (level)
            g_array_append_vals(level->outputs, record, 1);
    }
}

static void clear_level(void *level) {
    g_array_unref(((sp_run_level *)level)->outputs);
}

sp_run *sp_run_of_transcript(GBytes *transcript) {
    sp_run *run = g_new0(sp_run, 1);
    run->transcript = g_bytes_ref(transcript);
    run->levels = g_array_new(false, false, sizeof(sp_run_level));
    g_array_set_clear_func(run->levels, clear_level);
    size_t size = 0;
    const uint8_t *at = g_bytes_get_data(transcript, &size), *end = size ? at + size : at;
    for (sp_run_output record; at != end && take_record(&at, end, &record);)
        add_record(run, &record);
    if (!run->is_unloaded)
        run->death = g_strdup("ended the process");
    return run;
}

static GStrv command_line(const sp_run_request *request) {
    g_autofree char *library = g_canonicalize_filename(request->library, NULL); // Or dlopen would search.
    g_autofree char *seed = g_strdup_printf("%u", request->seed);
    g_autofree char *open_length = g_strdup_printf("%u", request->open_length);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)request->launcher->emulator);
    g_strv_builder_add_many(words, "/proc/self/fd/4", library, request->model, request->last_level, seed,
                            open_length, NULL);
    g_strv_builder_addv(words, (const char **)request->inputs);
    return g_strv_builder_end(words);
}

// Returns how the driver died, or NULL.
static char *run_driver(const sp_run_request *request, int transcript, int log) {
    g_auto(GStrv) argv = command_line(request);
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "LD_LIBRARY_PATH", request->library_path, true);
    const int descriptors[] = {transcript, request->launcher->driver};
    sp_child child = {.argv = (const char **)argv,
                      .environment = (const char **)environment,
                      .log = log,
                      .descriptors = descriptors,
                      .descriptor_count = G_N_ELEMENTS(descriptors),
                      .seconds = request->seconds};
    g_autoptr(GError) death = NULL;
    if (sp_child_run(&child, &death))
        return NULL;
    g_autofree char *line = sp_log_last_line(log);
    return *line ? g_strdup_printf("%s, after \"%s\"", death->message, line) : g_strdup(death->message);
}

sp_run *sp_run_new(const sp_run_request *request, GError **error) {
    g_auto(sp_descriptor) transcript = sp_scratch_file_new(NULL, 0, error);
    g_auto(sp_descriptor) log = transcript < 0 ? -1 : sp_scratch_file_new(NULL, 0, error);
    if (log < 0)
        return NULL;
    g_autofree char *death = run_driver(request, transcript, log);
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(transcript, false, error);
    if (!file)
        return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    sp_run *run = sp_run_of_transcript(bytes);
    if (death) {
        g_free(run->death);
        run->death = g_steal_pointer(&death);
    }
    return run;
}

void sp_run_free(sp_run *run) {
    if (!run)
        return;
    g_array_unref(run->levels);
    g_free(run->death);
    g_bytes_unref(run->transcript);
    g_free(run);
}

bool sp_run_has_outputs(const sp_run *run) {
    for (unsigned i = 0; i < run->levels->len; i++)
        if (sp_run_level_at(run, i)->outputs->len > 0)
            return true;
    return false;
}
