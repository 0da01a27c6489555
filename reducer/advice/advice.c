#include "reducer/advice/advice.h"

#include "reducer/advice/package.h"
#include "reducer/advice/wording.h"
#include "reducer/plan/data.h"
#include "reports/text.h"

#include <math.h>

enum {
    ONLY_C = SP_LANGUAGE_C,
    C_AND_RUST = SP_LANGUAGE_C | SP_LANGUAGE_RUST, // They share their linkers.
    ANY_LANGUAGE = C_AND_RUST | SP_LANGUAGE_GO,
};

typedef struct {
    const char *id; // Part of the JSON, so it never changes.
    sp_adviser *advise;
    unsigned languages;
    bool is_quick; // It needs no hashes, debug info or walk.
} adviser;

static const adviser advisers[] = {
    {.id = "strip", .advise = sp_advise_strip, .languages = ANY_LANGUAGE, .is_quick = true},
    {.id = "hide-exports", .advise = sp_advise_hidden_exports, .languages = ONLY_C},
    {.id = "gc-sections", .advise = sp_advise_gc_sections, .languages = ONLY_C},
    {.id = "icf", .advise = sp_advise_folding, .languages = C_AND_RUST},
    {.id = "pack-relocations",
     .advise = sp_advise_packed_relocations,
     .languages = C_AND_RUST,
     .is_quick = true},
    {.id = "page-padding", .advise = sp_advise_page_padding, .languages = C_AND_RUST, .is_quick = true},
    {.id = "relro-padding", .advise = sp_advise_relro_padding, .languages = C_AND_RUST},
    {.id = "unwind-tables", .advise = sp_advise_unwind_tables, .languages = ONLY_C},
    {.id = "file-strings", .advise = sp_advise_file_strings, .languages = ONLY_C},
    {.id = "function-strings", .advise = sp_advise_function_strings, .languages = ONLY_C},
    {.id = "shared-runtime", .advise = sp_advise_shared_runtime, .languages = ONLY_C},
    {.id = "isa-copies", .advise = sp_advise_instruction_sets, .languages = ONLY_C},
    {.id = "cuda-archs", .advise = sp_advise_gpu_architectures, .languages = ANY_LANGUAGE},
    {.id = "no-codeview", .advise = sp_advise_z7, .languages = ONLY_C, .is_quick = true},
    {.id = "pdb-types", .advise = sp_advise_zi, .languages = ONLY_C, .is_quick = true},
    {.id = "compiler-ir", .advise = sp_advise_compiler_ir, .languages = C_AND_RUST, .is_quick = true},
    {.id = "opt-ref-icf", .advise = sp_advise_opt_ref_icf, .languages = C_AND_RUST},
    {.id = "duplicate-templates", .advise = sp_advise_templates, .languages = ONLY_C},
    {.id = "whole-archive", .advise = sp_advise_whole_archive, .languages = C_AND_RUST},
    {.id = "optimize-size", .advise = sp_advise_size_optimization, .languages = ONLY_C},
    {.id = "lto", .advise = sp_advise_lto, .languages = ONLY_C},
};

typedef struct {
    const char *id;
    sp_package_adviser *advise;
    bool is_per_device, is_quick;
} package_adviser;

static const package_adviser package_advisers[] = {
    {.id = "page-size-16k", .advise = sp_advise_page_alignment, .is_quick = true},
    {.id = "zip-align-16k", .advise = sp_advise_zip_alignment, .is_quick = true},
    {.id = "emulator-abis", .advise = sp_advise_emulator_abis, .is_quick = true},
    {.id = "duplicate-library", .advise = sp_advise_duplicates, .is_per_device = true, .is_quick = true},
    {.id = "library-variants", .advise = sp_advise_variants, .is_per_device = true, .is_quick = true},
    {.id = "repeated-code", .advise = sp_advise_repeated_code, .is_per_device = true},
};

// One row of the answer. Its figures are those of one device, since no device gets a sum over several.
typedef struct {
    sp_advice advice;
    const sp_device *device;  // NULL if it is about the whole package.
    const sp_profile *binary; // The one that `found` speaks of. NULL for a finding of a package.
    GPtrArray *files;         // The paths of that device's binaries that it is for.
    GPtrArray *elsewhere;     // "Android x86: 1.20 MiB", for each other device that it is for.
} entry;

enum { NAMES_SHOWN = 10, REMARKS = 3 };

// ---- Collecting

static sp_advisee subject_of(const sp_profile *profile, sp_table *table) {
    const sp_binary *binary = &profile->facts->binary;
    const char *cpu = binary->cpu ? binary->cpu : "";
    return (sp_advisee){
        .profile = profile,
        .facts = profile->facts,
        .binary = binary,
        .tools = sp_toolchain_of(profile->facts),
        .table = table,
        .cpu = cpu,
        .word = strstr(cpu, "64") || g_str_has_prefix(cpu, "s390x") ? 8 : 4,
        .is_linked = sp_binary_is_linked(binary),
    };
}

// A framework's advice.json, or NULL. Under an id it has "cmake", the framework's own switches; or
// "breaks", the reason never to give that advice.
static cJSON *framework_notes(const sp_profile *profile) {
    if (!profile->framework)
        return NULL;
    g_autofree char *path = g_strdup_printf("frameworks/%s/advice.json", profile->framework);
    return sp_data_exists(path) ? sp_data_table(path) : NULL;
}

static void clear_entry(void *pointer) {
    g_clear_pointer(&((entry *)pointer)->files, g_ptr_array_unref);
    g_clear_pointer(&((entry *)pointer)->elsewhere, g_ptr_array_unref);
}

static GArray *new_entries(void) {
    GArray *entries = g_array_new(false, false, sizeof(entry));
    g_array_set_clear_func(entries, clear_entry);
    return entries;
}

static void add_entry(GArray *entries, const sp_advice *advice, const sp_device *device,
                      const sp_profile *binary) {
    entry one = {.advice = *advice,
                 .device = device,
                 .binary = binary,
                 .files = g_ptr_array_new(),
                 .elsewhere = g_ptr_array_new()};
    if (binary)
        g_ptr_array_add(one.files, binary->file.path);
    g_array_append_val(entries, one);
}

static int most_pressing_first(const void *left, const void *right) {
    const sp_advice *a = &((const entry *)left)->advice, *b = &((const entry *)right)->advice;
    if (a->is_blocker != b->is_blocker)
        return b->is_blocker - a->is_blocker;
    return (a->saves < b->saves) - (a->saves > b->saves);
}

static int64_t add_known(int64_t a, int64_t b) {
    return a == SP_NO_NUMBER || b == SP_NO_NUMBER ? SP_NO_NUMBER : a + b;
}

// The same advice for several of a device's binaries is one entry. The largest of them comes first.
static void add_or_merge(GArray *entries, const sp_advice *advice, const sp_device *device,
                         const sp_profile *binary) {
    for (guint i = 0; i < entries->len; i++) {
        entry *known = &g_array_index(entries, entry, i);
        if (known->advice.id != advice->id || !g_str_equal(known->advice.how, advice->how))
            continue;
        known->advice.saves = add_known(known->advice.saves, advice->saves);
        known->advice.adds = add_known(known->advice.adds, advice->adds);
        known->advice.is_estimate |= advice->is_estimate;
        known->advice.loses_devices |= advice->loses_devices;
        g_ptr_array_add(known->files, binary->file.path);
        known->advice.saves_download = add_known(known->advice.saves_download, advice->saves_download);
        return;
    }
    add_entry(entries, advice, device, binary);
}

// What is linked into another file is deflated as part of that one.
static int64_t download_saving(bool has_download, const sp_advice *advice) {
    if (!has_download || advice->saves == SP_NO_NUMBER || advice->once_linked || !advice->like.file)
        return SP_NO_NUMBER;
    return llround((double)advice->saves * (double)advice->like.download / (double)advice->like.file);
}

static bool ask(const sp_advisee *subject, const adviser *whom, const cJSON *notes, sp_advice *advice) {
    const cJSON *note = cJSON_GetObjectItem(notes, whom->id);
    *advice = (sp_advice){.id = whom->id, .saves = SP_NO_NUMBER, .adds = SP_NO_NUMBER};
    if (!(whom->languages & subject->tools.language) || cJSON_HasObjectItem(note, "breaks") ||
        !whom->advise(subject, advice))
        return false;
    advice->saves_download = download_saving(subject->binary->has_download, advice);
    const char *switches = sp_data_string(note, "cmake");
    if (switches)
        advice->cmake = sp_table_printf(subject->table, "%s", switches);
    sp_advice_put_into_words(subject, advice);
    return advice->saves == SP_NO_NUMBER || advice->saves >= SP_LEAST_SAVING;
}

static void ask_package(const sp_package_advisee *subject, bool only_quick, GArray *entries) {
    for (size_t i = 0; i < G_N_ELEMENTS(package_advisers); i++) {
        const package_adviser *whom = &package_advisers[i];
        sp_advice advice = {.id = whom->id, .saves = SP_NO_NUMBER, .adds = SP_NO_NUMBER};
        if (whom->is_per_device == (subject->device != NULL) && (whom->is_quick || !only_quick) &&
            whom->advise(subject, &advice)) {
            advice.saves_download = download_saving(subject->survey->has_download, &advice);
            add_entry(entries, &advice, subject->device, NULL);
        }
    }
}

static GArray *collect_for_device(const sp_package_advisee *package, bool only_quick) {
    GArray *entries = new_entries();
    g_autoptr(GPtrArray) binaries = sp_device_binaries(package->device);
    for (guint k = 0; k < binaries->len; k++) {
        sp_advisee subject = subject_of(binaries->pdata[k], package->table);
        g_autoptr(cJSON) notes = framework_notes(subject.profile);
        for (size_t i = 0; i < G_N_ELEMENTS(advisers); i++) {
            sp_advice advice;
            if ((advisers[i].is_quick || !only_quick) && ask(&subject, &advisers[i], notes, &advice))
                add_or_merge(entries, &advice, package->device, subject.profile);
        }
    }
    if (binaries->len > 1)
        ask_package(package, only_quick, entries);
    return entries;
}

// The index of the first `count` entries' one with the same remedy, or else with the same ID; or `count`.
static guint find_alike(const GArray *all, guint count, const sp_advice *advice) {
    guint found = count;
    for (guint i = 0; i < count; i++) {
        const sp_advice *known = &g_array_index(all, entry, i).advice;
        if (known->id == advice->id && g_str_equal(known->how, advice->how))
            return i;
        if (known->id == advice->id)
            found = MIN(found, i);
    }
    return found;
}

// The first device with some advice has its row, and later ones are mentioned there.
static void add_device(GArray *all, GArray *own, sp_table *texts) {
    guint earlier = all->len;
    for (entry *one = (entry *)own->data; one && one < (entry *)own->data + own->len; one++) {
        guint known = find_alike(all, earlier, &one->advice);
        if (known == earlier) {
            g_array_append_vals(all, one, 1);
            one->files = one->elsewhere = NULL;
            continue;
        }
        const char *name = one->device->name;
        if (one->advice.saves != SP_NO_NUMBER)
            name = sp_table_printf(texts, "%s: %s", name, sp_table_bytes(texts, one->advice.saves));
        g_ptr_array_add(g_array_index(all, entry, known).elsewhere, (char *)name);
    }
}

// Of entry. They point into `devices`.
static GArray *collect(const sp_survey *survey, const GArray *devices, sp_table *texts, bool only_quick) {
    GArray *all = new_entries();
    sp_package_advisee package = {.survey = survey, .devices = devices, .table = texts};
    if (survey->main->file.in_package)
        ask_package(&package, only_quick, all);
    for (guint i = 0; i < devices->len; i++) {
        package.device = sp_device_at(devices, i);
        g_autoptr(GArray) own = collect_for_device(&package, only_quick);
        add_device(all, own, texts);
    }
    g_array_sort(all, most_pressing_first);
    return all;
}

// What was found, and where, as far as the title does not say.
static const char *found_where(const entry *one, const sp_survey *survey, const GArray *devices,
                               sp_table *texts) {
    g_autoptr(GString) text = g_string_new(one->advice.found);
    if (one->binary && survey->is_package)
        g_string_append_printf(text, ", in %s", sp_part_file_name(&one->binary->file));
    if (one->files->len > 1)
        g_string_append_printf(text, "; likewise %u more", one->files->len - 1);
    if (one->device && one->device != sp_device_at(devices, 0))
        g_string_append_printf(text, ", for %s", one->device->name);
    return sp_table_printf(texts, "%s", text->str);
}

// ---- The table

enum {
    ID,
    SAVES,
    DOWNLOAD,
    SHARE,
    ADDS,
    MEASURE,
    BASIS,
    FOUND,
    SUMMARY,
    HOW,
    COMPILE,
    LINK,
    CMAKE,
    COST,
    NAMES,
    COMMAND,
    DEVICE,
    FILES,
    COLUMN_COUNT
};

// A script that reads only "how" still learns what it is about.
static const char *how_and_for_whom(const sp_advisee *subject, const sp_advice *advice) {
    g_autoptr(GString) how = g_string_new(advice->how);
    for (size_t i = 0; advice->names && advice->names[i] && i < NAMES_SHOWN; i++)
        g_string_append_printf(how, "%s%s", i == 0 ? "; this is for " : ", ", advice->names[i]);
    return sp_table_printf(subject->table, "%s", how->str);
}

// Which of an archive's two sizes the advice is about.
static const char *scope_of(const sp_advisee *subject, const sp_advice *advice) {
    if (subject->is_linked)
        return "";
    return advice->once_linked ? "once linked: " : "on disk only: ";
}

static void add_row(const sp_advisee *subject, const entry *one) {
    const sp_advice *advice = &one->advice;
    static const char *const no_names[] = {NULL};
    sp_table *table = subject->table;
    bool is_whole = !one->device || table->survey->binary_count == 1;
    sp_sizes total = is_whole ? table->survey->total : one->device->survey->total;
    sp_cell *row = sp_table_add_row(table, 0);
    row[ID].text = advice->id;
    row[SAVES].number = advice->saves;
    row[DOWNLOAD].number = advice->saves_download;
    row[ADDS].number = advice->adds;
    if (advice->saves != SP_NO_NUMBER)
        row[SHARE].number = sp_ratio(advice->saves, advice->once_linked ? total.ship : total.file);
    row[FOUND].text = row[SUMMARY].text = advice->found;
    if (advice->saves != SP_NO_NUMBER || advice->adds != SP_NO_NUMBER) {
        row[MEASURE].text = advice->once_linked ? "ship" : "file";
        row[BASIS].text = advice->is_estimate ? "estimated" : "measured";
        row[SUMMARY].text = sp_table_printf(table, "%s%s%s", scope_of(subject, advice), advice->found,
                                            advice->is_estimate ? " (estimate)" : "");
    }
    row[HOW].text = how_and_for_whom(subject, advice);
    row[COMMAND].text = advice->command;
    row[COMPILE].text = advice->compile;
    row[LINK].text = advice->link;
    row[CMAKE].text = advice->cmake;
    row[COST].text = advice->cost;
    row[NAMES].list = advice->names ? advice->names : no_names;
    row[DEVICE].text = one->device && !is_whole ? sp_table_printf(table, "%s", one->device->name) : NULL;
    row[FILES].list = one->binary
                          ? sp_table_list(table, (const char *const *)one->files->pdata, one->files->len)
                          : row[NAMES].list;
}

static void explain(const sp_advisee *subject, const entry *one) {
    const sp_advice *advice = &one->advice;
    sp_table *table = subject->table;
    if (table->notes->len > 0)
        sp_table_note(table, "%s", "");
    sp_table_note(table, "%s: %s", advice->id, advice->cost);
    sp_table_note(table, "  How:   %s", advice->how);
    if (advice->cmake)
        sp_table_note(table, "  CMake: %s", advice->cmake);
    guint count = advice->names ? g_strv_length((char **)advice->names) : 0;
    for (guint i = 0; i < MIN(count, NAMES_SHOWN); i++)
        sp_table_note(table, "  %-6s %s", i == 0 ? "Which:" : "", advice->names[i]);
    if (count > NAMES_SHOWN)
        sp_table_note(table, "         and %u more, which --format json lists", count - NAMES_SHOWN);
    g_autofree char *others = g_strjoinv(
        "; ", (char **)sp_table_list(table, (const char *const *)one->elsewhere->pdata, one->elsewhere->len));
    if (*others)
        sp_table_note(table, "  Also:  %s", others);
}

static void say_what_was_not_checked(const sp_advisee *subject) {
    if (subject->profile->total.ship == 0 || subject->table->survey->binary_count == 0)
        return;
    const char *obstacle = sp_claim_obstacle(subject->profile, SP_CLAIM_UNREACHABLE);
    if (obstacle)
        sp_table_warn(subject->table, "unused and identical code was not measured: %s", obstacle);
    if (subject->tools.language != SP_LANGUAGE_C || subject->binary->format != SP_BINARY_ELF ||
        sp_records_flags(subject))
        return;
    sp_table_note(
        subject->table, "The file records no compiler flags, so -Os and LTO were not checked: build with %s.",
        subject->tools.driver == SP_DRIVER_GCC ? "-g or -frecord-gcc-switches" : "-frecord-gcc-switches");
}

static const char *title_of(const sp_advisee *subject, const GArray *devices) {
    sp_table *table = subject->table;
    const char *name = table->survey->path;
    sp_sizes total = table->survey->total;
    if (devices->len > 1) {
        name = sp_table_printf(table, "%s, for %s", name, sp_device_at(devices, 0)->name);
        total = sp_device_at(devices, 0)->survey->total;
    }
    const char *file = sp_table_bytes(table, total.file);
    if (table->survey->is_package)
        return sp_table_printf(table, "What could be saved in %s (%s on disk)", name, file);
    if (subject->is_linked || subject->binary->only_ir != SP_ONLY_IR_NONE)
        return sp_table_printf(table, "What flags would save in %s (%s)", name, file);
    return sp_table_printf(table, "What flags would save in %s (%s once linked, %s on disk)", name,
                           sp_table_bytes(table, total.ship), file);
}

sp_table *sp_advise(const sp_survey *survey) {
    static const sp_column columns[COLUMN_COUNT] = {
        [ID] = {"id", "ADVICE", SP_COLUMN_TEXT},
        [SAVES] = {"saves_bytes", "SAVES", SP_COLUMN_BYTES},
        [SHARE] = {NULL, "SHARE", SP_COLUMN_SHARE},
        [ADDS] = {"adds_bytes", NULL, SP_COLUMN_BYTES},
        [MEASURE] = {"measure", NULL, SP_COLUMN_TEXT},
        [BASIS] = {"basis", NULL, SP_COLUMN_TEXT},
        [FOUND] = {"found", NULL, SP_COLUMN_TEXT},
        [SUMMARY] = {NULL, "FOUND", SP_COLUMN_TEXT},
        [HOW] = {"how", NULL, SP_COLUMN_TEXT},
        [COMPILE] = {"compile", NULL, SP_COLUMN_TEXT},
        [LINK] = {"link", NULL, SP_COLUMN_TEXT},
        [CMAKE] = {"cmake", NULL, SP_COLUMN_TEXT},
        [COST] = {"cost", NULL, SP_COLUMN_TEXT},
        [NAMES] = {"names", NULL, SP_COLUMN_TEXTS},
        [COMMAND] = {"command", NULL, SP_COLUMN_TEXT},
        [DEVICE] = {"device", NULL, SP_COLUMN_TEXT},
        [FILES] = {"files", NULL, SP_COLUMN_TEXTS},
        [DOWNLOAD] = {"saves_download_bytes", "DOWNLOAD", SP_COLUMN_BYTES},
    };
    sp_table *table = sp_table_new("advice", columns, COLUMN_COUNT);
    sp_table_set_survey(table, survey);
    if (!survey->has_download)
        sp_table_hide(table, DOWNLOAD);
    cJSON_AddStringToObject(table->fields, "file", survey->path);
    sp_advisee subject = subject_of(survey->main, table);
    g_autoptr(GArray) devices = sp_survey_devices(survey), all = collect(survey, devices, table, false);
    table->title = title_of(&subject, devices);
    if (!survey->is_package)
        table->columns[FILES].key = NULL;
    if (survey->binary_count < 2)
        table->columns[DEVICE].key = NULL;
    if (all->len == 0)
        sp_table_summarize(table, "Nothing: the file already follows all the advice that applies to it.");
    if (all->len > 1)
        sp_table_note(table, "Each saving is for that advice alone. They overlap, so do not add them up.");
    say_what_was_not_checked(&subject);
    for (guint i = 0; i < all->len; i++) {
        entry *one = &g_array_index(all, entry, i);
        sp_advisee about = subject_of(one->binary ? one->binary : survey->main, table);
        one->advice.found = found_where(one, survey, devices, table);
        add_row(&about, one);
        explain(&about, one);
    }
    return table;
}

// ---- The overview's line

static char *headline(const sp_profile *profile, const sp_advice *advice, const sp_device *device,
                      sp_table *texts) {
    if (advice->saves == SP_NO_NUMBER)
        return g_strdup_printf("It holds %s: %s.", advice->found, advice->how);
    const char *about = advice->is_estimate ? "about " : "";
    const char *bytes = sp_table_bytes(texts, advice->saves);
    if (device)
        bytes = sp_table_printf(texts, "%s for %s", bytes, device->name);
    bool is_linked = sp_binary_is_linked(&profile->facts->binary);
    if (is_linked && advice->saves_download != SP_NO_NUMBER)
        return g_strdup_printf("To save %s%s, or about %s of the download: %s.", about, bytes,
                               sp_table_bytes(texts, advice->saves_download), advice->how);
    if (is_linked)
        return g_strdup_printf("To save %s%s: %s.", about, bytes, advice->how);
    return g_strdup_printf("Only what is linked reaches an app. To shed %s%s on disk only: %s.", about, bytes,
                           advice->how);
}

// A package's remark says what was found, and leaves the remedy to `advise`.
static char *remark(const entry *one, const char *found, sp_table *texts) {
    if (one->advice.saves == SP_NO_NUMBER)
        return g_strdup_printf("It holds %s.", found);
    return g_strdup_printf("%s%s could go: %s.", sp_table_bytes(texts, one->advice.saves),
                           one->device ? "" : " of the package", found);
}

// A finding of a package always is. Advice for a binary is if it takes a hundredth off the first device.
static bool is_worth_a_remark(const entry *one, const GArray *devices) {
    if (!one->device)
        return true;
    if (one->device != sp_device_at(devices, 0))
        return false;
    return !one->binary || (sp_binary_is_linked(&one->binary->facts->binary) &&
                            one->advice.saves > one->device->survey->total.file / 100);
}

char *sp_advise_briefly(const sp_survey *survey) {
    static const sp_column unused = {.type = SP_COLUMN_TEXT};
    g_autoptr(sp_table) texts = sp_table_new(NULL, &unused, 1);
    g_autoptr(GArray) devices = sp_survey_devices(survey), all = collect(survey, devices, texts, true);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < all->len && lines->len < (survey->is_package ? REMARKS : 1); i++) {
        entry *one = &g_array_index(all, entry, i);
        // One line has no room for a cost, so it never trades a device for bytes.
        if (one->advice.loses_devices || (survey->is_package && !is_worth_a_remark(one, devices)))
            continue;
        if (survey->is_package) {
            g_autofree char *line = remark(one, found_where(one, survey, devices, texts), texts);
            g_ptr_array_add(lines, sp_text_printable(line));
        } else {
            const sp_profile *profile = one->binary ? one->binary : survey->main;
            g_ptr_array_add(lines,
                            headline(profile, &one->advice, devices->len > 1 ? one->device : NULL, texts));
        }
    }
    g_ptr_array_add(lines, NULL);
    return lines->len > 1 ? g_strjoinv("\n", (char **)lines->pdata) : NULL;
}
