#include "cli/package.h"

#include "analyzer/inputs/package.h"
#include "analyzer/inputs/paths.h"
#include "analyzer/profile/devices.h"
#include "frameworks/list.h"
#include "reports/text.h"
#include "support/file.h"

enum { CHOICES_SHOWN = 8 };

GPtrArray *sp_package_libraries(const sp_survey *survey) {
    bool any_kernels = false;
    for (unsigned i = 0; i < survey->binary_count; i++)
        any_kernels |= sp_has_kernels(survey->profiles[i]);
    GPtrArray *libraries = g_ptr_array_new();
    const char *last = NULL;
    for (unsigned i = 0; i < survey->binary_count; i++) {
        sp_profile *binary = survey->profiles[i];
        if ((any_kernels && !sp_has_kernels(binary)) || g_strcmp0(last, binary->file.path) == 0)
            continue;
        g_ptr_array_add(libraries, binary);
        last = binary->file.path;
    }
    return libraries;
}

sp_survey *sp_package_library(const sp_survey *survey, const char *otherwise, GError **error) {
    g_autoptr(GPtrArray) libraries = sp_package_libraries(survey);
    if (libraries->len == 1)
        return sp_survey_of_file(survey, libraries->pdata[0]);
    g_autoptr(GString) choices = g_string_new(NULL);
    for (guint i = 0; i < MIN(libraries->len, CHOICES_SHOWN); i++) {
        g_autofree char *choice = sp_survey_choice(survey, libraries->pdata[i]);
        g_autofree char *word = sp_text_shell_word(choice);
        g_string_append_printf(choices, "%s%s", i ? ", " : "", word);
    }
    if (libraries->len == 0)
        sp_set_error(error, "%s: holds no binary", survey->path);
    else
        sp_set_error(error, "%s: holds %u libraries; pick one with --binary and one of %s%s%s", survey->path,
                     libraries->len, choices->str, libraries->len > CHOICES_SHOWN ? ", ..." : "", otherwise);
    return NULL;
}

GBytes *sp_package_read_file(const char *input, const sp_part_file *file, GError **error) {
    if (!file->in_package)
        return sp_file_read(input, error);
    g_autoptr(GPtrArray) files = sp_read_files_in(input, (const char *[]){file->path, NULL}, error);
    for (guint i = 0; files && i < files->len; i++) {
        const sp_unpacked_file *found = files->pdata[i];
        if (found->bytes && g_str_equal(found->file.path, file->path))
            return g_bytes_ref(found->bytes);
    }
    if (files)
        sp_set_error(error, "%s: cannot tell which of its files is %s", input, file->path);
    return NULL;
}

char *sp_package_mention_models(const sp_survey *survey) {
    g_auto(GStrv) globs = sp_model_formats_globs(sp_list_formats());
    const sp_profile *first = NULL;
    unsigned count = 0;
    int64_t bytes = 0;
    for (unsigned i = survey->binary_count; i < survey->count; i++) {
        const sp_profile *file = survey->profiles[i];
        if (!file->file.is_opaque ||
            !sp_path_is_chosen((const char *const *)globs, sp_part_file_name(&file->file)))
            continue;
        first = first ? first : file;
        count++;
        bytes += file->total.file;
    }
    if (!first)
        return NULL;
    g_autofree char *name = sp_text_printable(sp_part_file_name(&first->file)),
                    *size = sp_format_bytes(bytes);
    g_autofree char *which =
        count == 1 ? g_strdup_printf("the model %s", name) : g_strdup_printf("%u models", count);
    return g_strdup_printf("It holds %s (%s)%s.", which, size,
                           survey->op_count ? "; name the package as --model too, to see what could go" : "");
}
