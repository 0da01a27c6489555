#include "reducer/advice/advice.h"

#include "reducer/advice/wording.h"
#include "reducer/plan/data.h"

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
    {.id = "unwind-tables", .advise = sp_advise_unwind_tables, .languages = ONLY_C},
    {.id = "file-strings", .advise = sp_advise_file_strings, .languages = ONLY_C},
    {.id = "function-strings", .advise = sp_advise_function_strings, .languages = ONLY_C},
    {.id = "shared-runtime", .advise = sp_advise_shared_runtime, .languages = ONLY_C},
    {.id = "isa-copies", .advise = sp_advise_instruction_sets, .languages = ONLY_C},
    {.id = "no-codeview", .advise = sp_advise_z7, .languages = ONLY_C, .is_quick = true},
    {.id = "pdb-types", .advise = sp_advise_zi, .languages = ONLY_C, .is_quick = true},
    {.id = "compiler-ir", .advise = sp_advise_compiler_ir, .languages = C_AND_RUST, .is_quick = true},
    {.id = "opt-ref-icf", .advise = sp_advise_opt_ref_icf, .languages = C_AND_RUST},
    {.id = "duplicate-templates", .advise = sp_advise_templates, .languages = ONLY_C},
    {.id = "whole-archive", .advise = sp_advise_whole_archive, .languages = C_AND_RUST},
    {.id = "optimize-size", .advise = sp_advise_size_optimization, .languages = ONLY_C},
    {.id = "lto", .advise = sp_advise_lto, .languages = ONLY_C},
};

enum { NAMES_SHOWN = 10 };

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

static int largest_first(const void *left, const void *right) {
    const sp_advice *a = left, *b = right;
    return (a->saves < b->saves) - (a->saves > b->saves);
}

static int64_t add_known(int64_t a, int64_t b) {
    return a == SP_NO_NUMBER || b == SP_NO_NUMBER ? SP_NO_NUMBER : a + b;
}

// One change to the build serves all of its binaries, so the same advice for several is one entry.
static void add_or_merge(GArray *all, const sp_advice *advice, sp_table *texts) {
    for (guint i = 0; i < all->len; i++) {
        sp_advice *known = &g_array_index(all, sp_advice, i);
        if (known->id != advice->id || !g_str_equal(known->how, advice->how))
            continue;
        known->saves = add_known(known->saves, advice->saves);
        known->adds = add_known(known->adds, advice->adds);
        known->is_estimate |= advice->is_estimate;
        known->loses_devices |= advice->loses_devices;
        known->found = sp_table_printf(texts, "%s; %s", known->found, advice->found);
        return;
    }
    g_array_append_vals(all, advice, 1);
}

static bool ask(const sp_advisee *subject, const adviser *whom, const cJSON *notes, sp_advice *advice) {
    const cJSON *note = cJSON_GetObjectItem(notes, whom->id);
    *advice = (sp_advice){.id = whom->id, .saves = SP_NO_NUMBER, .adds = SP_NO_NUMBER};
    if (!(whom->languages & subject->tools.language) || cJSON_HasObjectItem(note, "breaks") ||
        !whom->advise(subject, advice))
        return false;
    const char *switches = sp_data_string(note, "cmake");
    if (switches)
        advice->cmake = sp_table_printf(subject->table, "%s", switches);
    sp_advice_put_into_words(subject, advice);
    return advice->saves == SP_NO_NUMBER || advice->saves >= SP_LEAST_SAVING;
}

static GArray *collect(const sp_survey *survey, sp_table *texts, bool only_quick) {
    GArray *all = g_array_new(false, false, sizeof(sp_advice));
    for (unsigned binary = 0; binary < survey->binary_count; binary++) {
        sp_advisee subject = subject_of(survey->profiles[binary], texts);
        g_autoptr(cJSON) notes = framework_notes(subject.profile);
        for (size_t i = 0; i < G_N_ELEMENTS(advisers); i++) {
            sp_advice advice;
            if ((only_quick && !advisers[i].is_quick) || !ask(&subject, &advisers[i], notes, &advice))
                continue;
            if (survey->binary_count > 1)
                advice.found = sp_table_printf(texts, "%s for %s", advice.found, subject.cpu);
            add_or_merge(all, &advice, texts);
        }
    }
    g_array_sort(all, largest_first);
    return all;
}

// ---- The table

enum {
    ID,
    SAVES,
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

static void add_row(const sp_advisee *subject, const sp_advice *advice) {
    static const char *const no_names[] = {NULL};
    sp_table *table = subject->table;
    sp_sizes total = table->survey->total;
    sp_cell *row = sp_table_add_row(table, 0);
    row[ID].text = advice->id;
    row[SAVES].number = advice->saves;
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
}

static void explain(const sp_advisee *subject, const sp_advice *advice) {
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
}

static void say_what_was_not_checked(const sp_advisee *subject) {
    if (subject->profile->total.ship == 0)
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

static const char *title_of(const sp_advisee *subject) {
    sp_table *table = subject->table;
    const sp_survey *survey = table->survey;
    const char *file = sp_table_bytes(table, survey->total.file);
    if (subject->is_linked || subject->binary->only_ir != SP_ONLY_IR_NONE)
        return sp_table_printf(table, "What flags would save in %s (%s)", survey->path, file);
    return sp_table_printf(table, "What flags would save in %s (%s once linked%s, %s on disk)", survey->path,
                           sp_table_bytes(table, survey->total.ship),
                           survey->binary_count > 1 ? " for every CPU" : "", file);
}

sp_table *sp_advise(const sp_survey *survey) {
    static const sp_column columns[COLUMN_COUNT] = {
        [ID] = {"id", "ADVICE", SP_COLUMN_TEXT},       [SAVES] = {"saves_bytes", "SAVES", SP_COLUMN_BYTES},
        [SHARE] = {NULL, "SHARE", SP_COLUMN_SHARE},    [ADDS] = {"adds_bytes", NULL, SP_COLUMN_BYTES},
        [MEASURE] = {"measure", NULL, SP_COLUMN_TEXT}, [BASIS] = {"basis", NULL, SP_COLUMN_TEXT},
        [FOUND] = {"found", NULL, SP_COLUMN_TEXT},     [SUMMARY] = {NULL, "FOUND", SP_COLUMN_TEXT},
        [HOW] = {"how", NULL, SP_COLUMN_TEXT},         [COMPILE] = {"compile", NULL, SP_COLUMN_TEXT},
        [LINK] = {"link", NULL, SP_COLUMN_TEXT},       [CMAKE] = {"cmake", NULL, SP_COLUMN_TEXT},
        [COST] = {"cost", NULL, SP_COLUMN_TEXT},       [NAMES] = {"names", NULL, SP_COLUMN_TEXTS},
        [COMMAND] = {"command", NULL, SP_COLUMN_TEXT},
    };
    sp_table *table = sp_table_new("advice", columns, COLUMN_COUNT);
    sp_table_set_survey(table, survey);
    cJSON_AddStringToObject(table->fields, "file", survey->path);
    sp_advisee subject = subject_of(survey->main, table);
    table->title = title_of(&subject);
    g_autoptr(GArray) all = collect(survey, table, false);
    if (all->len == 0)
        sp_table_summarize(table, "Nothing: the file already follows all the advice that applies to it.");
    if (all->len > 1)
        sp_table_note(table, "Each saving is for that advice alone. They overlap, so do not add them up.");
    say_what_was_not_checked(&subject);
    for (guint i = 0; i < all->len; i++) {
        add_row(&subject, &g_array_index(all, sp_advice, i));
        explain(&subject, &g_array_index(all, sp_advice, i));
    }
    return table;
}

// ---- The overview's line

static char *headline(const sp_advisee *subject, const sp_advice *advice) {
    if (advice->saves == SP_NO_NUMBER)
        return g_strdup_printf("It holds %s: %s.", advice->found, advice->how);
    const char *about = advice->is_estimate ? "about " : "";
    const char *bytes = sp_table_bytes(subject->table, advice->saves);
    if (subject->is_linked)
        return g_strdup_printf("To save %s%s: %s.", about, bytes, advice->how);
    return g_strdup_printf("Only what is linked reaches an app. To shed %s%s on disk only: %s.", about, bytes,
                           advice->how);
}

char *sp_advise_briefly(const sp_survey *survey) {
    static const sp_column unused = {.type = SP_COLUMN_TEXT};
    g_autoptr(sp_table) texts = sp_table_new(NULL, &unused, 1);
    sp_advisee subject = subject_of(survey->main, texts);
    g_autoptr(GArray) all = collect(survey, texts, true);
    // One line has no room for a cost, so it never trades a device for bytes.
    for (guint i = 0; i < all->len; i++)
        if (!g_array_index(all, sp_advice, i).loses_devices)
            return headline(&subject, &g_array_index(all, sp_advice, i));
    return NULL;
}
