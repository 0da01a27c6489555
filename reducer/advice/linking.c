// Advice on the code that a linker could leave out: what is unused, and what is identical.
#include "reducer/advice/measure.h"

// For a Windows archive, see sp_advise_opt_ref_icf. In a PE file GNU ld cannot fold, and keeps every function
// that has unwind data; and lld can do neither with the sections that GCC makes.
static bool link_can_drop_functions(const sp_advisee *subject) {
    if (sp_binary_is_windows(subject->binary) &&
        (!subject->is_linked || subject->tools.linker == SP_LINKER_GNU))
        return false;
    return sp_may_claim(subject->profile, SP_CLAIM_UNREACHABLE);
}

// For bytes that may be out of the flag's reach. Many of them are worth a word, though not a promise.
static bool advise_without_number(const sp_advisee *subject, sp_advice *advice, const char *doubt,
                                  int64_t least) {
    int64_t bytes = advice->saves;
    advice->saves = SP_NO_NUMBER;
    advice->found = sp_table_printf(subject->table, "%s, unless %s", advice->found, doubt);
    return bytes > least;
}

// ---- Unused code

// Apple's linker cuts an object at each symbol wherever that is safe, so there is no flag to add.
static bool advise_own_sections(const sp_advisee *subject, sp_advice *advice) {
    advice->found = "objects whose functions share one section, so that a link takes all of them or none";
    return subject->binary->shared_sections && subject->tools.driver != SP_DRIVER_APPLE;
}

bool sp_advise_gc_sections(const sp_advisee *subject, sp_advice *advice) {
    if (!link_can_drop_functions(subject))
        return false;
    if (subject->tools.driver == SP_DRIVER_APPLE) {
        advice->link = "-Wl,-dead_strip";
    } else if (subject->tools.driver == SP_DRIVER_MSVC) {
        advice->compile = "/Gy /Gw";
        advice->link = "/OPT:REF";
    } else {
        advice->compile = "-ffunction-sections -fdata-sections";
        advice->link = "-Wl,--gc-sections";
    }
    advice->cost = "What only a linker script or a debugger finds must be marked `retain`. Prebuilt "
                   "libraries shrink only if they were compiled this way too.";
    advice->once_linked = !subject->is_linked;
    if (!subject->is_linked)
        return advise_own_sections(subject, advice);

    // While a symbol is exported the linker must keep it, whatever the API is.
    g_autofree bool *unused = sp_unused_items(subject, false);
    advice->like = sp_sizes_of_set(subject, unused, SP_ALL_KINDS);
    advice->saves = sp_linked_bytes_of_set(subject, unused, SP_ALL_KINDS);
    advice->found = "code and data that no export, initializer or entry point reaches";
    int64_t shipped = subject->profile->total.ship;
    // What such a link leaves is in objects without a section for each function. They may be anyone's.
    if (sp_was_collected(subject)) {
        advice->link = NULL;
        return advise_without_number(subject, advice,
                                     "it is of a prebuilt library; the link has --gc-sections already",
                                     shipped / 100);
    }
    // An eighth is more than a collected link leaves of a prebuilt runtime.
    if (sp_hides_prebuilt_code(subject) ||
        (subject->binary->stripped && sp_has_own_cpp_runtime(subject->facts)))
        return advise_without_number(subject, advice, "it is of prebuilt libraries", shipped / 8);
    if (!sp_unreached_is_dead(subject))
        return advise_without_number(subject, advice, "by references that could not be followed",
                                     shipped / 20);
    // Even a collected file has a little that no known reference reaches, and more without its symbols.
    return advice->saves > shipped / (subject->binary->stripped ? 20 : 100);
}

// ---- Identical code

// Exception tables are not compared, and lld folds no function that has one. In a PE file, what has no name
// may be a handler or a cold part, which folds only along with its function.
static bool *unfoldable_items(const sp_advisee *subject) {
    const sp_facts *facts = subject->facts;
    bool *items = sp_prebuilt_items(subject);
    for (sp_id i = 0; i < facts->first_piece[facts->items->len]; i++) {
        const sp_piece *piece = sp_facts_piece(facts, i);
        const char *section = sp_facts_section(facts, piece->section)->name;
        if (piece->kind == SP_KIND_UNWIND && strstr(section, "gcc_except_tab"))
            items[piece->item] = true;
    }
    if (sp_binary_is_windows(subject->binary))
        for (sp_id i = 0; i < facts->items->len; i++)
            items[i] = !sp_facts_item(facts, i)->name;
    return items;
}

typedef struct {
    sp_id functions;
    int64_t bytes;
    sp_sizes sizes;
} folding;

// The names of folded functions stay.
static folding measure_folding(const sp_advisee *subject, const bool *ignored) {
    const unsigned kinds =
        SP_KIND_BIT(SP_KIND_CODE) | SP_KIND_BIT(SP_KIND_PADDING) | SP_KIND_BIT(SP_KIND_UNWIND);
    g_autofree bool *folded = sp_foldable_functions(subject, ignored);
    if (!folded)
        return (folding){0};
    folding result = {.bytes = sp_linked_bytes_of_set(subject, folded, kinds),
                      .sizes = sp_sizes_of_set(subject, folded, kinds)};
    for (sp_id i = 0; i < subject->facts->items->len; i++)
        result.functions += folded[i];
    return result;
}

// GNU ld cannot fold, so this may have to name another linker; or NULL if there is none. A cross GCC looks
// for lld only under its own prefix, where no package puts it, but its binutils have gold for Arm and x86.
static const char *folding_flags(const sp_advisee *subject) {
    if (subject->binary->format == SP_BINARY_WASM) // Its linker folds nothing.
        return NULL;
    const sp_toolchain *tools = &subject->tools;
    if (tools->driver == SP_DRIVER_MSVC)
        return "/OPT:ICF";
    if (tools->driver == SP_DRIVER_APPLE) // Its linker folds what it dares to, unasked.
        return NULL;
    bool finds_lld = tools->driver == SP_DRIVER_CLANG || !tools->is_cross;
    if (tools->linker == SP_LINKER_GOLD)
        return "-fuse-ld=gold -Wl,--icf=all";
    if (tools->linker == SP_LINKER_MOLD || (tools->linker == SP_LINKER_LLD && !finds_lld))
        return "-Wl,--icf=all";
    if (finds_lld)
        return "-fuse-ld=lld -Wl,--icf=all";
    bool has_gold = sp_advisee_is_x86(subject) || g_str_equal(subject->cpu, "arm") ||
                    g_str_equal(subject->cpu, "aarch64");
    // Firmware's linker scripts are written for GNU ld, and its toolchains have no other.
    return has_gold && subject->binary->platform != SP_PLATFORM_BARE_METAL ? "-fuse-ld=gold -Wl,--icf=all"
                                                                           : NULL;
}

// On 32-bit Arm, gold and lld fold two functions that differ only in the type that they catch, even with
// --icf=safe: they do not look into .ARM.extab. One of the two then lets its exception escape.
static bool folding_breaks_exceptions(const sp_advisee *subject) {
    return sp_section_bytes(subject->facts, ".ARM.extab*") > 0 &&
           (subject->tools.has_cpp || sp_has_own_cpp_runtime(subject->facts));
}

// Dead code that outlived --gc-sections shares its sections, and so do the twins around it.
static bool has_uncollectable_code(const sp_advisee *subject) {
    if (!sp_was_collected(subject))
        return false;
    g_autofree bool *unused = sp_unused_items(subject, false);
    return sp_linked_bytes_of_set(subject, unused, SP_KIND_BIT(SP_KIND_CODE)) >
           subject->profile->total.ship / 100;
}

bool sp_advise_folding(const sp_advisee *subject, sp_advice *advice) {
    advice->link = folding_flags(subject);
    if (!advice->link || folding_breaks_exceptions(subject) || !link_can_drop_functions(subject))
        return false;
    g_autofree bool *unfoldable = unfoldable_items(subject);
    folding folded = measure_folding(subject, unfoldable);
    advice->like = folded.sizes;
    advice->saves = folded.bytes;
    // Another linker lays the whole file out differently.
    advice->is_estimate = subject->is_linked && subject->tools.linker == SP_LINKER_GNU;
    advice->once_linked = !subject->is_linked;
    advice->found =
        sp_table_printf(subject->table, "%u functions that are identical to another", folded.functions);
    advice->compile = subject->tools.driver == SP_DRIVER_MSVC ? "/Gy" : "-ffunction-sections";
    advice->cost = sp_table_printf(
        subject->table, "Two functions may get one address, and backtraces may name the wrong twin.%s",
        subject->binary->format == SP_BINARY_ELF
            ? " --icf=safe keeps addresses apart, and saves less. GNU ld cannot fold. The figure is for lld, "
              "which leaves functions with exception tables alone; gold and mold fold those too."
            : "");
    if (sp_hides_prebuilt_code(subject) || has_uncollectable_code(subject))
        return advise_without_number(subject, advice, "they are of prebuilt libraries",
                                     subject->profile->total.ship / 100);
    // A linker leaves a few twins apart, such as those that share a section with other code.
    return advice->saves > subject->profile->total.ship / 1000;
}

// ---- Both, for a Windows archive

bool sp_advise_opt_ref_icf(const sp_advisee *subject, sp_advice *advice) {
    if (subject->tools.driver != SP_DRIVER_MSVC || subject->is_linked)
        return false;
    advice->once_linked = true;
    advice->link = "/OPT:REF,ICF";
    advice->cost =
        "/DEBUG turns both off unless they are given, and they rule out /INCREMENTAL. Two functions "
        "may get one address. A program that uses part of the library saves more: name that part "
        "with --api.";
    if (subject->binary->shared_sections) {
        advice->compile = "/Gy /Gw";
        advice->found = "objects whose functions share one section, which a link can neither drop nor fold";
        return true;
    }
    g_autofree bool *unused = sp_unused_items(subject, true);
    folding folded = measure_folding(subject, unused);
    int64_t bytes = sp_linked_bytes_of_set(subject, unused, SP_ALL_KINDS) + folded.bytes;
    advice->other = "keep /Gy, which the objects have";
    advice->found =
        "functions in sections of their own, which a link can drop where a program does not use them";
    // Otherwise it all depends on the program.
    if (bytes >= SP_LEAST_SAVING && sp_may_claim(subject->profile, SP_CLAIM_UNREACHABLE)) {
        advice->saves = bytes;
        advice->found = sp_table_printf(
            subject->table, "what the API does not reach, and %u functions that are identical to another",
            folded.functions);
    }
    return sp_kind_sizes(subject->facts, SP_KIND_CODE).file > 0;
}
