#include "analyzer/profile/row_pointers.h"
#include "reducer/trim/passes.h"

#define USE_REDUCE "`sizeprof reduce` plans a smaller build"

static bool rules_know_empty_rows(const sp_profile *library) {
    uint32_t count;
    const sp_row_pointer *rows = sp_profile_row_pointers(library, &count);
    for (uint32_t i = 0; i < count; i++)
        if (rows[i].empty_row != SP_EMPTY_ROW_UNKNOWN)
            return true;
    return false;
}

static bool has_row_to_empty(const sp_profile *library) {
    uint32_t count;
    const sp_row_pointer *rows = sp_profile_row_pointers(library, &count);
    for (const sp_row_pointer *row = rows; row < rows + count; row++)
        if (row->argument ||
            (row->edge != SP_NONE && sp_facts_edge(library->base, row->edge)->kind == SP_EDGE_POINTER))
            return true;
    return false;
}

// A clause, or NULL.
static const char *find_obstacle(const sp_profile *library) {
    static const char *const cpus[] = {"x86-64", "aarch64", "arm", NULL};
    const sp_binary *binary = &library->facts->binary;
    if (binary->format == SP_BINARY_WASM)
        return "it is WebAssembly, whose pointers cannot be told from numbers surely enough to cut code out";
    if (binary->format != SP_BINARY_ELF || !sp_binary_is_linked(binary))
        return "it is not an ELF library or program";
    if (!binary->cpu || !g_strv_contains(cpus, binary->cpu))
        return "its CPU is none of x86-64, AArch64 and little-endian 32-bit Arm";
    if (library->base && library->base->contents->len == 0)
        return "it is a saved report or a debug file, which has no code";
    if (binary->platform == SP_PLATFORM_BARE_METAL)
        return "it is firmware, whose tables no loader describes";
    const char *obstacle = sp_claim_obstacle(library, SP_CLAIM_PREDICTION);
    if (obstacle)
        return obstacle;
    if (!library->base || library->registration_count == 0)
        return "no table of kernels was found in it; --rules can describe one";
    if (!has_row_to_empty(library))
        return "its code hands the kernels over one by one, so the file holds no table with rows to empty";
    return rules_know_empty_rows(library) ? NULL
                                          : "its rules have no \"empty_row\" to put in a kernel's place";
}

bool sp_trim_check(const sp_profile *library, GError **error) {
    const char *obstacle = find_obstacle(library);
    return !obstacle || sp_fail(error, "%s: cannot be trimmed: %s. " USE_REDUCE, library->path, obstacle);
}

static bool choose_page_size(const sp_profile *library, const sp_draft *draft, const sp_trim_options *options,
                             sp_trimmed *trimmed, GError **error) {
    sp_page_sizes sizes = sp_draft_page_sizes(draft);
    if (options->page_size > sizes.largest)
        return sp_fail(error,
                       "--page-size %" G_GUINT64_FORMAT " is more than the %" G_GUINT64_FORMAT
                       " that it loads with",
                       options->page_size, sizes.largest);
    if (library->facts->binary.platform == SP_PLATFORM_ANDROID && !options->keep_layout)
        g_ptr_array_add(trimmed->notes,
                        g_strdup("Android's loader has rules of its own, so the layout is kept."));
    else if (!options->keep_layout && sizes.smallest <= sizes.largest)
        trimmed->page_size = MAX(options->page_size ? options->page_size : sizes.usual, sizes.smallest);
    if (trimmed->page_size > sizes.smallest && !options->page_size)
        g_ptr_array_add(trimmed->notes,
                        g_strdup_printf("It still loads with pages of %" G_GUINT64_FORMAT " bytes. If "
                                        "`getconf PAGESIZE` says 4096 on every device, --page-size 4096 "
                                        "makes it smaller.",
                                        trimmed->page_size));
    return true;
}

static void list_ops(const sp_profile *library, const bool *wanted, const bool *emptied,
                     sp_trimmed *trimmed) {
    g_autofree bool *stays = g_new0(bool, library->op_count + 1),
                    *lost_some = g_new0(bool, library->op_count + 1);
    uint32_t stuck = 0;
    for (sp_id i = 0; i < library->registration_count; i++) {
        stays[library->registrations[i].op] |= !emptied[i];
        lost_some[library->registrations[i].op] |= emptied[i];
        trimmed->emptied_kernels += emptied[i];
        stuck += wanted[i] && !emptied[i];
    }
    for (sp_id op = 0; op < library->op_count; op++)
        g_ptr_array_add(lost_some[op] && !stays[op] ? trimmed->dropped_ops : trimmed->kept_ops,
                        (char *)library->ops[op]);
    if (stuck > 0)
        g_ptr_array_add(
            trimmed->notes,
            g_strdup_printf(
                "Kernels that the models do not need, but that have no row which can safely be emptied: %u.",
                stuck));
}

// A library that exports its kernels gets hardly smaller, and the user should learn why.
static void tell_of_exports(const sp_profile *library, const bool *emptied, sp_trimmed *trimmed) {
    const sp_facts *facts = library->base;
    sp_cut cut = {.registrations = emptied};
    g_autofree bool *unneeded = sp_profile_dropped(library, &cut);
    unsigned count = 0;
    for (sp_id i = 0; i < facts->roots->len; i++) {
        const sp_root *root = sp_facts_root(facts, i);
        count += root->kind == SP_ROOT_EXPORT && unneeded[root->item] &&
                 sp_facts_item(facts, root->item)->flags & SP_ITEM_FUNCTION;
    }
    if (count > 0)
        g_ptr_array_add(
            trimmed->notes,
            g_strdup_printf("Exported functions that serve only the ops that are gone: %u. They stay, with "
                            "all that they reach, since other files may call them. " USE_REDUCE ".",
                            count));
}

// The note's text: JSON, with each kernel that is kept.
static char *make_record(const sp_profile *library, const bool *emptied, const sp_trimmed *trimmed) {
    cJSON *record = cJSON_CreateObject();
    const char *build_id = library->facts->binary.build_id;
    cJSON_AddNumberToObject(record, "format", 1);
    cJSON_AddItemToObject(record, "build_id", build_id ? cJSON_CreateString(build_id) : cJSON_CreateNull());
    sp_json_add_integer(record, "original_bytes", (int64_t)trimmed->original_size);
    cJSON *kept = cJSON_AddObjectToObject(record, "kept"), *kernels = NULL;
    for (sp_id i = 0, last_op = SP_NONE; i < library->registration_count; i++) {
        const sp_registration *kernel = &library->registrations[i];
        if (emptied[i])
            continue;
        if (kernel->op != last_op)
            kernels = cJSON_AddArrayToObject(kept, library->ops[kernel->op]);
        last_op = kernel->op;
        g_autoptr(GString) text = g_string_new(kernel->type_suffix);
        if (kernel->first_version)
            g_string_append_printf(text, "%s%d-", text->len ? " " : "", kernel->first_version);
        if (kernel->last_version)
            g_string_append_printf(text, "%d", kernel->last_version);
        if (text->len)
            cJSON_AddItemToArray(kernels, cJSON_CreateString(text->str));
    }
    char *printed = cJSON_PrintUnformatted(record), *text = g_strdup(printed);
    cJSON_free(printed);
    cJSON_Delete(record);
    return text;
}

static bool trim(const sp_plan *plan, GBytes *original, const sp_trim_options *options, sp_trimmed *trimmed,
                 GError **error) {
    const sp_profile *library = plan->goal.library;
    g_autoptr(sp_draft) draft = sp_draft_new(original, library->base, error);
    g_autofree bool *wanted = g_memdup2(plan->cut.registrations, library->registration_count);
    if (!draft || !choose_page_size(library, draft, options, trimmed, error) ||
        !sp_trim_add_drops(plan, options->drop, wanted, error))
        return false;
    g_autofree bool *emptied = g_memdup2(wanted, library->registration_count);
    g_autoptr(GArray) repointings = sp_trim_empty_rows(library, emptied);
    g_autoptr(GArray) patches = sp_trim_leave_out_calls(library, wanted, emptied);
    g_autoptr(GArray) pinned = sp_draft_pinned(draft);
    g_autofree bool *gone = sp_trim_find_gone(library, repointings, patches, pinned);
    if (!sp_trim_check_drops(plan, options->drop, gone, error))
        return false;
    list_ops(library, wanted, emptied, trimmed);
    tell_of_exports(library, emptied, trimmed);
    g_autofree char *record = make_record(library, emptied, trimmed);
    sp_rewrite rewrite = {.gone = gone,
                          .repointings = repointings,
                          .patches = patches,
                          .page_size = trimmed->page_size,
                          .record = record};
    trimmed->bytes = sp_draft_rewrite(draft, &rewrite, &trimmed->cleared_bytes, error);
    return trimmed->bytes != NULL;
}

sp_trimmed *sp_trim(const sp_plan *plan, GBytes *original, const sp_trim_options *options, GError **error) {
    if (!sp_trim_check(plan->goal.library, error))
        return NULL;
    g_autoptr(sp_trimmed) trimmed = g_new(sp_trimmed, 1);
    *trimmed = (sp_trimmed){.original_size = g_bytes_get_size(original),
                            .kept_ops = g_ptr_array_new(),
                            .dropped_ops = g_ptr_array_new(),
                            .notes = g_ptr_array_new_with_free_func(g_free)};
    if (trim(plan, original, options, trimmed, error))
        return g_steal_pointer(&trimmed);
    g_prefix_error(error, "%s: cannot be trimmed: ", plan->goal.library->path);
    return NULL;
}

void sp_trimmed_free(sp_trimmed *trimmed) {
    if (!trimmed)
        return;
    g_clear_pointer(&trimmed->bytes, g_bytes_unref);
    g_ptr_array_unref(trimmed->kept_ops);
    g_ptr_array_unref(trimmed->dropped_ops);
    g_ptr_array_unref(trimmed->notes);
    g_free(trimmed);
}
