#include "analyzer/analyzer.h"

#include "analyzer/inputs/paths.h"
#include "analyzer/profile/attribution/attribute.h"
#include "analyzer/profile/condense.h"
#include "support/parallel.h"
#include "support/progress.h"

static unsigned needs_of(const sp_request *request) {
    static const unsigned by_dimension[SP_DIM_COUNT] = {
        [SP_DIM_OP] = SP_NEED_ITEMS | SP_NEED_SOURCES | SP_NEED_INLINES,
        [SP_DIM_TYPE] = SP_NEED_ITEMS | SP_NEED_SOURCES | SP_NEED_INLINES,
        [SP_DIM_MODULE] = SP_NEED_ITEMS | SP_NEED_SOURCES,
        [SP_DIM_KIND] = SP_NEED_ITEMS,
        [SP_DIM_SYMBOL] = SP_NEED_ITEMS,
        [SP_DIM_TEMPLATE] = SP_NEED_ITEMS,
        [SP_DIM_NAMESPACE] = SP_NEED_ITEMS,
        [SP_DIM_SOURCE] = SP_NEED_ITEMS | SP_NEED_SOURCES,
        [SP_DIM_INLINE] = SP_NEED_ITEMS | SP_NEED_SOURCES | SP_NEED_INLINES,
        [SP_DIM_OBJECT] = SP_NEED_ITEMS,
        [SP_DIM_ARCH] = SP_NEED_GPU_ARCHES,
    };
    unsigned needs = request->needs;
    for (int dimension = 0; dimension < SP_DIM_COUNT; dimension++)
        if (request->dimensions & SP_DIM_BIT(dimension))
            needs |= by_dimension[dimension];
    if (request->map || (request->libs && *request->libs))
        needs |= SP_NEED_ITEMS;
    return needs;
}

sp_parts *sp_read_parts(const char *const *paths, const sp_request *request, GError **error) {
    sp_progress("reading the file");
    sp_request complete = *request;
    complete.needs = needs_of(request);
    return sp_read_paths(paths, &complete, error);
}

// One part on its way to being a profile.
typedef struct {
    sp_part *part;
    const char *input; // Its name.
    sp_request request;
    sp_profile *profile;
    GError *error;
} attribution;

static void attribution_free(void *pointer) {
    attribution *one = pointer;
    sp_profile_free(one->profile);
    g_clear_error(&one->error);
    g_free(one);
}

// Attributes a binary and condenses it, before the next is read.
static void digest(sp_part *part, const sp_request *request) {
    attribution *one = g_new0(attribution, 1);
    one->profile = sp_attribute(g_steal_pointer(&part->facts), part->file.path, request, &one->error);
    if (one->profile)
        sp_profile_condense(one->profile, request);
    part->digest = one;
    part->free_digest = attribution_free;
}

// Whether an API is refused depends on all of the binaries, and only one thread can read rules from a pipe.
static bool can_digest(const sp_request *request) {
    const char *rules = request->rules;
    bool may_be_pipe = rules && (g_str_equal(rules, "-") || (g_file_test(rules, G_FILE_TEST_EXISTS) &&
                                                             !g_file_test(rules, G_FILE_TEST_IS_REGULAR)));
    return request->needs & SP_NEED_ONLY_ROWS && !request->api && !may_be_pipe;
}

static void attribute_part(void *context, size_t index) {
    attribution *one = (attribution *)context + index, *done = one->part->digest;
    const sp_part_file *file = &one->part->file;
    const char *name = file->in_package ? file->path : one->input;
    if (done) {
        one->profile = g_steal_pointer(&done->profile);
        one->error = g_steal_pointer(&done->error);
    } else {
        one->profile = sp_attribute(g_steal_pointer(&one->part->facts), name, &one->request, &one->error);
    }
    if (!one->profile)
        return;
    g_free((char *)one->profile->path); // Among several inputs, it has since got that of its package too.
    one->profile->path = g_strdup(name);
    one->profile->file = sp_part_file_copy(file);
}

// In a package, --api is about the binaries that export some of it.
static bool takes_api(const sp_part *part, const sp_request *request) {
    return !part->file.in_package || sp_exports_any(part->facts, request->api);
}

// The binaries come first. The user's rules and API are only about those.
static GArray *list_attributions(const sp_parts *parts, const char *input, const sp_request *request,
                                 unsigned *binary_count) {
    GArray *list = g_array_new(false, false, sizeof(attribution));
    bool has_api = false;
    for (unsigned i = 0; i < parts->len; i++) {
        attribution one = {.part = sp_parts_at(parts, i), .input = input, .request = *request};
        if (!one.part->is_binary)
            continue;
        if (request->api && !takes_api(one.part, request))
            one.request.api = NULL;
        has_api |= one.request.api != NULL;
        g_array_append_val(list, one);
    }
    if (!has_api && list->len > 0) // Then it is refused as for one binary.
        g_array_index(list, attribution, 0).request.api = request->api;
    *binary_count = list->len;
    for (unsigned i = 0; i < parts->len; i++) {
        attribution one = {
            .part = sp_parts_at(parts, i), .input = input, .request.dimensions = request->dimensions};
        if (!one.part->is_binary)
            g_array_append_val(list, one);
    }
    return list;
}

sp_survey *sp_read_survey_of(const char *const *paths, const sp_request *request, GError **error) {
    sp_request reading = *request;
    reading.digest = can_digest(request) ? digest : NULL;
    g_autoptr(sp_parts) parts = sp_read_parts(paths, &reading, error);
    if (!parts)
        return NULL;
    g_autofree char *name = sp_paths_name(paths);
    unsigned binary_count = 0;
    g_autoptr(GArray) list = list_attributions(parts, name, request, &binary_count);
    attribute_part(list->data, 0); // Alone, since the user's rules may come from a pipe.
    sp_parallel_few(list->len - 1, attribute_part, &g_array_index(list, attribution, 1));

    g_autoptr(GPtrArray) profiles = g_ptr_array_new_with_free_func((GDestroyNotify)sp_profile_free);
    g_autoptr(GError) first_error = NULL;
    for (guint i = 0; i < list->len; i++) {
        attribution *one = &g_array_index(list, attribution, i);
        g_ptr_array_add(profiles, one->profile);
        if (!first_error)
            first_error = g_steal_pointer(&one->error);
        g_clear_error(&one->error);
    }
    if (first_error) {
        g_propagate_error(error, g_steal_pointer(&first_error));
        return NULL;
    }
    g_ptr_array_set_free_func(profiles, NULL);
    return sp_survey_new(name, (sp_profile **)profiles->pdata, binary_count, profiles->len);
}

sp_survey *sp_read_survey(const char *path, const sp_request *request, GError **error) {
    return sp_read_survey_of((const char *[]){path, NULL}, request, error);
}
