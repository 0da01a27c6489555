// Advice on what the linker could leave out.
#include "reducer/advice/adviser.h"
#include "reducer/plan/exports.h"

#define ALL_KINDS (~0U)
#define KIND(name) (1U << SP_KIND_##name)

// Debug info stays behind when a linker drops what it describes.
static int64_t bytes_of(const sp_advisee *subject, const bool *items, unsigned kinds) {
    int64_t bytes = 0;
    for (sp_id i = 0; items && i < subject->facts->items->len; i++)
        if (items[i])
            bytes += sp_item_bytes(subject->facts, i, kinds & ~KIND(DEBUG),
                                   subject->is_linked ? SP_IN_FILE : SP_IN_SHIP);
    return bytes;
}

// Exception tables are not compared, and lld folds no function that has one. In a PE file, what has no name
// may be a handler or a cold part, which folds only along with its function.
static bool *unfoldable_items(const sp_advisee *subject) {
    const sp_facts *facts = subject->facts;
    bool *items = g_new0(bool, facts->items->len + 1);
    for (sp_id i = 0; i < facts->first_piece[facts->items->len]; i++) {
        const sp_piece *piece = sp_facts_piece(facts, i);
        items[piece->item] |= piece->kind == SP_KIND_UNWIND &&
                              strstr(sp_facts_section(facts, piece->section)->name, "gcc_except_tab");
    }
    for (sp_id i = 0; subject->is_windows && i < facts->items->len; i++)
        items[i] = !sp_facts_item(facts, i)->name;
    return items;
}

static int64_t folded_bytes(const sp_advisee *subject, const bool *ignored, sp_id *count) {
    g_autofree bool *folded = sp_foldable_functions(subject, ignored);
    for (sp_id i = 0; folded && i < subject->facts->items->len; i++)
        *count += folded[i];
    return bytes_of(subject, folded, KIND(CODE) | KIND(PADDING) | KIND(UNWIND)); // Their names stay.
}

static const char *collector_flags(const sp_advisee *subject) {
    return subject->is_macho ? "-Wl,-dead_strip" : "-Wl,--gc-sections";
}

// ---- Exports

static bool *exported_items(const sp_advisee *subject, bool api_only) {
    bool *items = g_new0(bool, subject->facts->items->len + 1);
    for (sp_id i = 0; i < subject->facts->roots->len; i++) {
        const sp_root *root = sp_facts_root(subject->facts, i);
        items[root->item] |=
            root->kind == SP_ROOT_EXPORT && (!api_only || sp_profile_root_counts(subject->profile, i));
    }
    return items;
}

static bool measure_against_api(const sp_advisee *subject, const bool *exported, sp_advice *advice) {
    g_autofree bool *api = exported_items(subject, true), *unused = sp_unused_items(subject, true);
    sp_id hidden = 0;
    advice->saves = bytes_of(subject, unused, ALL_KINDS);
    for (sp_id i = 0; i < subject->facts->items->len; i++) {
        hidden += exported[i] && !api[i];
        advice->saves += exported[i] && !api[i] && !unused[i] ? sp_export_table_bytes(subject->facts, i) : 0;
    }
    advice->found = sp_table_printf(
        subject->table, "%u exports outside the API, and all that the API does not reach", hidden);
    return hidden > 0;
}

// Without an API, the sign of default visibility is that a large share of the functions are exported.
static bool exports_freely(const sp_advisee *subject, const bool *exported, sp_advice *advice) {
    enum { FEW = 16 };
    sp_id functions = 0, exports = 0;
    int64_t tables = 0;
    for (sp_id i = 0; i < subject->facts->items->len; i++) {
        bool is_function = sp_facts_item(subject->facts, i)->flags & SP_ITEM_FUNCTION;
        functions += is_function;
        exports += is_function && exported[i];
        tables += exported[i] ? sp_export_table_bytes(subject->facts, i) : 0;
    }
    advice->found =
        sp_table_printf(subject->table,
                        "%u of %u functions are exported, at %s in tables alone; name those that you need "
                        "with --api to see the saving",
                        exports, functions, sp_table_bytes(subject->table, tables));
    bool has_version_script = sp_section_bytes(subject->facts, ".gnu.version_d") > 0;
    return !has_version_script && exports >= FEW && exports >= functions / 3 &&
           !sp_text_set_mentions(&subject->facts->binary.producers, "-fvisibility=hidden");
}

bool sp_advise_hidden_exports(const sp_advisee *subject, sp_advice *advice) {
    if (!subject->is_linked || subject->is_windows)
        return false;
    g_autofree bool *exported = exported_items(subject, false);
    advice->compile = "-fvisibility=hidden -ffunction-sections -fdata-sections";
    advice->link = collector_flags(subject);
    advice->other = "mark the API with __attribute__((visibility(\"default\")))";
    advice->cost = sp_table_printf(
        subject->table,
        "Only the API can be used from outside. To leave the sources alone, omit -fvisibility and %s.",
        subject->is_macho ? "link with -Wl,-exported_symbols_list,FILE"
                          : "link with the version script from 'sizeprof reduce --target link --api GLOB'");
    return subject->has_graph && sp_api_is_known(subject) ? measure_against_api(subject, exported, advice)
                                                          : exports_freely(subject, exported, advice);
}

// ---- Unused and identical code

// For a Windows archive, see sp_advise_opt_ref_icf. In a PE file GNU ld cannot fold, and keeps every function
// that has unwind data; and lld can do neither with the sections that GCC makes.
static bool link_can_drop_functions(const sp_advisee *subject) {
    return subject->has_graph &&
           (!subject->is_windows ||
            (subject->is_linked && !sp_text_set_has(&subject->facts->binary.producers, "GNU ld")));
}

bool sp_advise_gc_sections(const sp_advisee *subject, sp_advice *advice) {
    // Even a collected file has a little that no known reference reaches, and more without its symbols.
    int64_t noise = subject->profile->total.ship / (subject->facts->binary.stripped ? 20 : 100);
    if (!link_can_drop_functions(subject))
        return false;
    // While a symbol is exported the linker must keep it, whatever the API is.
    g_autofree bool *unused = sp_unused_items(subject, false);
    advice->saves = bytes_of(subject, unused, ALL_KINDS);
    advice->once_linked = !subject->is_linked;
    advice->found = "code and data that no export, initializer or entry point reaches";
    advice->compile = subject->is_macho ? NULL : "-ffunction-sections -fdata-sections";
    advice->link = collector_flags(subject);
    advice->cost = "What only a linker script or a debugger finds must be marked `retain`. Prebuilt "
                   "libraries shrink only "
                   "if they were compiled this way too.";
    if (!subject->is_linked && subject->facts->binary.shared_sections) {
        advice->saves = SP_NO_NUMBER;
        advice->found = "objects whose functions share one section, so that a link takes all of them or none";
        return true;
    }
    if (subject->is_msvc)
        advice->compile = "/Gy /Gw", advice->link = "/OPT:REF";
    return subject->is_linked && advice->saves > noise;
}

bool sp_advise_folding(const sp_advisee *subject, sp_advice *advice) {
    if (!link_can_drop_functions(subject))
        return false;
    sp_id count = 0;
    g_autofree bool *unfoldable = unfoldable_items(subject);
    advice->saves = folded_bytes(subject, unfoldable, &count);
    advice->once_linked = !subject->is_linked;
    advice->found = sp_table_printf(subject->table, "%u functions that are identical to another", count);
    advice->compile = subject->is_msvc ? "/Gy" : subject->is_macho ? NULL : "-ffunction-sections";
    advice->link = subject->is_msvc ? "/OPT:ICF" : "-fuse-ld=lld -Wl,--icf=all";
    advice->cost = sp_table_printf(
        subject->table, "Two functions may get one address, and backtraces may name the wrong twin.%s",
        subject->is_elf
            ? " --icf=safe keeps addresses apart, and saves less. GNU ld cannot fold. The figure is for lld, "
              "which leaves functions with exception tables alone; gold and mold fold those too."
            : "");
    // A linker leaves a few twins apart, such as those that share a section with other code.
    return advice->saves > subject->profile->total.ship / 1000;
}

bool sp_advise_opt_ref_icf(const sp_advisee *subject, sp_advice *advice) {
    if (!subject->is_msvc || subject->is_linked)
        return false;
    advice->once_linked = true;
    advice->link = "/OPT:REF,ICF";
    advice->cost = "/DEBUG turns both off unless they are given, and they rule out /INCREMENTAL. Two "
                   "functions may get one "
                   "address. A program that uses part of the library saves more: name that part with --api.";
    if (subject->facts->binary.shared_sections) {
        advice->compile = "/Gy /Gw";
        advice->found = "objects whose functions share one section, which a link can neither drop nor fold";
        return true;
    }
    g_autofree bool *unused = sp_unused_items(subject, true);
    sp_id count = 0;
    int64_t bytes = bytes_of(subject, unused, ALL_KINDS) + folded_bytes(subject, unused, &count);
    advice->other = "keep /Gy, which the objects have";
    advice->found =
        "functions in sections of their own, which a link can drop where a program does not use them";
    if (bytes >= SP_LEAST_SAVING) { // Otherwise it all depends on the program.
        advice->saves = bytes;
        advice->found = sp_table_printf(
            subject->table, "what the API does not reach, and %u functions that are identical to another",
            count);
    }
    return sp_kind_sizes(subject->facts, SP_KIND_CODE).file > 0;
}
