#include "reducer/advice/advice.h"

#include "reducer/advice/adviser.h"
#include "reports/text.h"

// The ids are part of the JSON, so they never change.
static const struct {
    const char *id;
    sp_adviser *advise;
    bool is_quick; // It needs no hashes, debug info or walk.
} advisers[] = {
    {"strip", sp_advise_strip, true},
    {"hide-exports", sp_advise_hidden_exports, false},
    {"gc-sections", sp_advise_gc_sections, false},
    {"icf", sp_advise_folding, false},
    {"pack-relocations", sp_advise_packed_relocations, true},
    {"page-padding", sp_advise_page_padding, true},
    {"unwind-tables", sp_advise_unwind_tables, false},
    {"file-strings", sp_advise_file_strings, false},
    {"function-strings", sp_advise_function_strings, false},
    {"shared-runtime", sp_advise_shared_runtime, false},
    {"isa-copies", sp_advise_instruction_sets, false},
    {"no-codeview", sp_advise_z7, true},
    {"pdb-types", sp_advise_zi, true},
    {"compiler-ir", sp_advise_compiler_ir, true},
    {"opt-ref-icf", sp_advise_opt_ref_icf, false},
    {"duplicate-templates", sp_advise_templates, false},
    {"whole-archive", sp_advise_whole_archive, false},
    {"optimize-size", sp_advise_size_optimization, false},
    {"lto", sp_advise_lto, false},
};

enum { NAMES_SHOWN = 10 };

typedef struct {
    const char *id;
    sp_advice advice;
} entry;

// Told by its linker, by names in the Itanium ABI, or by strings from GCC and from its start-up code.
static bool is_from_mingw(const sp_facts *facts) {
    for (sp_id i = 0; i < facts->items->len; i++) {
        const sp_item *item = sp_facts_item(facts, i);
        if (item->name && item->name[0] == '?')
            return false;
        if ((item->name && g_str_has_prefix(item->name, "_Z")) ||
            (item->text &&
             (g_str_has_prefix(item->text, "GCC: (") || g_str_has_prefix(item->text, "Mingw-w64 "))))
            return true;
    }
    return sp_text_set_mentions(&facts->binary.producers, "GNU");
}

static sp_advisee subject_of(const sp_profile *profile, sp_table *table) {
    const sp_facts *facts = profile->facts;
    const char *arch = facts->sections->len > 0 ? sp_facts_section(facts, 0)->arch : NULL;
    bool is_windows = sp_binary_is_windows(&facts->binary);
    return (sp_advisee){
        .profile = profile,
        .facts = facts,
        .table = table,
        .arch = arch ? arch : "",
        .word = arch && (strstr(arch, "64") || g_str_equal(arch, "s390x")) ? 8 : 4,
        .is_linked = sp_binary_is_linked(&facts->binary),
        .is_elf = facts->binary.format == SP_BINARY_ELF,
        .is_macho = facts->binary.format == SP_BINARY_MACHO,
        .is_windows = is_windows,
        .is_msvc = is_windows && !is_from_mingw(facts),
        .has_graph = facts->binary.traced == SP_TRACED_FULLY && facts->roots->len > 0,
    };
}

static int largest_first(const void *left, const void *right) {
    const entry *a = left, *b = right;
    return a->advice.saves > b->advice.saves ? -1 : a->advice.saves < b->advice.saves;
}

static int64_t add_known(int64_t a, int64_t b) {
    return a == SP_NO_NUMBER || b == SP_NO_NUMBER ? SP_NO_NUMBER : a + b;
}

static bool is_same_advice(const entry *a, const entry *b) {
    return a->id == b->id && g_strcmp0(a->advice.compile, b->advice.compile) == 0 &&
           g_strcmp0(a->advice.link, b->advice.link) == 0 && g_strcmp0(a->advice.other, b->advice.other) == 0;
}

// One change to the build serves all of its binaries, so the same advice for several is one entry.
static void add_entry(GArray *entries, const entry *found, sp_table *texts) {
    for (guint i = 0; i < entries->len; i++) {
        entry *known = &g_array_index(entries, entry, i);
        if (!is_same_advice(known, found))
            continue;
        known->advice.saves = add_known(known->advice.saves, found->advice.saves);
        known->advice.adds = add_known(known->advice.adds, found->advice.adds);
        known->advice.is_estimate |= found->advice.is_estimate;
        known->advice.found = sp_table_printf(texts, "%s; %s", known->advice.found, found->advice.found);
        return;
    }
    g_array_append_vals(entries, found, 1);
}

static GArray *collect(const sp_survey *survey, sp_table *texts, bool only_quick) {
    GArray *entries = g_array_new(false, false, sizeof(entry));
    for (unsigned binary = 0; binary < survey->binary_count; binary++) {
        sp_advisee subject = subject_of(survey->profiles[binary], texts);
        for (size_t i = 0; i < G_N_ELEMENTS(advisers); i++) {
            entry found = {advisers[i].id, {.saves = SP_NO_NUMBER, .adds = SP_NO_NUMBER}};
            if ((only_quick && !advisers[i].is_quick) || !advisers[i].advise(&subject, &found.advice) ||
                (found.advice.saves != SP_NO_NUMBER && found.advice.saves < SP_LEAST_SAVING))
                continue;
            if (survey->binary_count > 1)
                found.advice.found = sp_table_printf(texts, "%s for %s", found.advice.found, subject.arch);
            add_entry(entries, &found, texts);
        }
    }
    g_array_sort(entries, largest_first);
    return entries;
}

// ---- Wording

static const char *how_to(sp_table *table, const sp_advice *advice) {
    g_autoptr(GString) how = g_string_new(advice->other);
    // A command does the whole job, and its flags are another way to the same end.
    const char *joint = advice->other && g_str_has_prefix(advice->other, "strip") ? ", or " : ", and ";
    if (advice->compile)
        g_string_append_printf(how, "%scompile with %s", how->len ? joint : "", advice->compile);
    if (advice->link)
        g_string_append_printf(how, "%slink with %s", how->len ? joint : "", advice->link);
    return sp_table_printf(table, "%s", how->str);
}

// A script that reads only "how" still learns what it is about.
static const char *how_to_for_whom(sp_table *table, const sp_advice *advice) {
    g_autoptr(GString) how = g_string_new(how_to(table, advice));
    for (size_t i = 0; advice->names && advice->names[i] && i < NAMES_SHOWN; i++)
        g_string_append_printf(how, "%s%s", i == 0 ? "; this is for " : ", ", advice->names[i]);
    return sp_table_printf(table, "%s", how->str);
}

// CMake splits at spaces as a shell does, and a bracket argument keeps a path from the binary as text.
static void append_cmake_options(GString *text, const char *command, const char *flags) {
    g_auto(GStrv) words = NULL;
    if (!flags || !g_shell_parse_argv(flags, NULL, &words, NULL))
        return;
    g_string_append_printf(text, "%s%s(TARGET PRIVATE", text->len ? " " : "", command);
    for (char **word = words; *word; word++) {
        g_autoptr(GString) fence = g_string_new("=]");
        while (strstr(*word, fence->str))
            g_string_prepend_c(fence, '=');
        if (strpbrk(*word, " \t\n\"\\#$();[]"))
            g_string_append_printf(text, " [%.*s[%s]%s", (int)fence->len - 1, fence->str, *word, fence->str);
        else
            g_string_append_printf(text, " %s", *word);
    }
    g_string_append_c(text, ')');
}

static const char *cmake_for(sp_table *table, const sp_advice *advice) {
    if (advice->cmake)
        return advice->cmake;
    g_autoptr(GString) text = g_string_new(NULL);
    append_cmake_options(text, "target_compile_options", advice->compile);
    append_cmake_options(text, "target_link_options", advice->link);
    return sp_table_printf(table, "%s", text->str);
}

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
    COLUMN_COUNT
};

static void add_row(sp_table *table, const entry *found) {
    const sp_advice *advice = &found->advice;
    static const char *const no_names[] = {NULL};
    sp_cell *row = sp_table_add_row(table, 0);
    row[ID].text = found->id;
    row[SAVES].number = advice->saves;
    row[ADDS].number = advice->adds;
    bool has_number = advice->saves != SP_NO_NUMBER || advice->adds != SP_NO_NUMBER;
    if (advice->saves != SP_NO_NUMBER)
        row[SHARE].number = sp_ratio(advice->saves, advice->once_linked ? table->survey->total.ship
                                                                        : table->survey->total.file);
    row[MEASURE].text = !has_number ? NULL : advice->once_linked ? "ship" : "file";
    row[BASIS].text = !has_number ? NULL : advice->is_estimate ? "estimated" : "measured";
    row[FOUND].text = advice->found;
    row[SUMMARY].text =
        sp_table_printf(table, "%s%s%s", has_number && advice->once_linked ? "once linked: " : "",
                        advice->found, has_number && advice->is_estimate ? " (estimate)" : "");
    row[HOW].text = how_to_for_whom(table, advice);
    row[COMPILE].text = advice->compile;
    row[LINK].text = advice->link;
    row[CMAKE].text = cmake_for(table, advice);
    row[COST].text = advice->cost;
    row[NAMES].list = advice->names ? advice->names : no_names;
}

static void explain(sp_table *table, const entry *found) {
    const sp_advice *advice = &found->advice;
    if (table->notes->len > 0)
        sp_table_note(table, "%s", "");
    sp_table_note(table, "%s: %s", found->id, advice->cost);
    sp_table_note(table, "  How:   %s", how_to(table, advice));
    sp_table_note(table, "  CMake: %s", cmake_for(table, advice));
    guint count = advice->names ? g_strv_length((char **)advice->names) : 0;
    for (guint i = 0; i < MIN(count, NAMES_SHOWN); i++)
        sp_table_note(table, "  %-6s %s", i == 0 ? "Which:" : "", advice->names[i]);
    if (count > NAMES_SHOWN)
        sp_table_note(table, "         and %u more, which --format json lists", count - NAMES_SHOWN);
}

static void say_what_was_not_checked(const sp_advisee *subject) {
    if (!subject->has_graph && subject->profile->total.ship > 0)
        sp_table_warn(
            subject->table,
            "not all references in this file are known, so unused and identical code was not measured");
    if (!subject->is_msvc && !sp_records_flags(subject) && subject->profile->total.ship > 0)
        sp_table_note(subject->table, "The file records no compiler flags, so -Os and LTO were not checked: "
                                      "build with -g or -frecord-gcc-switches.");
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
    };
    sp_table *table = sp_table_new("advice", columns, COLUMN_COUNT);
    sp_table_set_survey(table, survey);
    cJSON_AddStringToObject(table->fields, "file", survey->path);
    table->title = sp_table_printf(table, "What flags would save in %s (%s)", survey->path,
                                   sp_table_bytes(table, survey->total.file));
    sp_advisee subject = subject_of(survey->main, table);
    g_autoptr(GArray) entries = collect(survey, table, false);
    if (entries->len == 0)
        sp_table_summarize(table, "Nothing: the file already follows all the advice that applies to it.");
    if (entries->len > 1)
        sp_table_note(table, "Each saving is for that advice alone. They overlap, so do not add them up.");
    say_what_was_not_checked(&subject);
    for (guint i = 0; i < entries->len; i++) {
        add_row(table, &g_array_index(entries, entry, i));
        explain(table, &g_array_index(entries, entry, i));
    }
    return table;
}

char *sp_advise_briefly(const sp_survey *survey) {
    static const sp_column unused = {NULL, NULL, SP_COLUMN_TEXT};
    g_autoptr(sp_table) texts = sp_table_new(NULL, &unused, 1);
    g_autoptr(GArray) entries = collect(survey, texts, true);
    if (entries->len == 0)
        return NULL;
    const sp_advice *best = &g_array_index(entries, entry, 0).advice;
    if (best->saves == SP_NO_NUMBER)
        return g_strdup_printf("It holds %s: %s.", best->found, how_to(texts, best));
    return g_strdup_printf("To save %s%s: %s.", best->is_estimate ? "about " : "",
                           sp_table_bytes(texts, best->saves), how_to(texts, best));
}
