// Finds what came compiled in a linked ELF file: libm, libgcc, a static libc, and a distribution's other
// archives. They were compiled long ago,
// mostly without a section for each function, so no flag of the user's drops or folds their code.
//
// A compiler driver puts them last on the link line, so they are the tail of each section. They also use
// the names that C reserves for them, though not for every function. So score each function, and take the
// tail with the best sum:
//
//     .text   main  parse  __helper  step  __libc_start_main  abort  _IO_puts  __memcpy_avx
//     score    -1    -1       +1      -1          +1           -1       +1         +1
//                                                 \------------ the tail: +2 ------------/
//
// Their data is the tail of its section too, from the first item that those functions refer to.
#include "reducer/advice/measure.h"

// The C++ runtime comes just before, and does have a section for each function.
static bool is_reserved(const char *name) {
    static const char *const prefixes[] = {"__", "_IO_", "_dl_", "_nl_", "_Unwind_"};
    if (g_str_has_prefix(name, "__cx") || g_str_has_prefix(name, "__g"))
        return g_str_has_prefix(name, "__gconv") || g_str_has_prefix(name, "__get");
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(name, prefixes[i]))
            return true;
    return false;
}

// Whether any name of each item is reserved: `puts` is also `_IO_puts`.
static bool *reserved_items(const sp_facts *facts) {
    bool *reserved = g_new0(bool, facts->items->len + 1);
    for (sp_id i = 0; i < facts->items->len; i++)
        reserved[i] = sp_facts_item(facts, i)->name && is_reserved(sp_facts_item(facts, i)->name);
    for (sp_id i = 0; i < facts->aliases->len; i++)
        reserved[sp_facts_alias(facts, i)->item] |= is_reserved(sp_facts_alias(facts, i)->name);
    return reserved;
}

typedef struct {
    int64_t score, best_score;
    sp_id first; // The tail's first item, or SP_NONE.
} tail;

static void find_code_tails(const sp_facts *facts, tail *tails) {
    g_autofree bool *reserved = reserved_items(facts);
    for (sp_id i = facts->items->len; i-- > 0;) {
        const sp_item *item = sp_facts_item(facts, i);
        if (!item->name || !(item->flags & SP_ITEM_FUNCTION) || item->section == SP_NONE)
            continue;
        tail *found = &tails[item->section];
        found->score += reserved[i] ? 1 : -1;
        if (found->score > found->best_score) {
            found->best_score = found->score;
            found->first = i;
        }
    }
}

static bool is_in_tail(const sp_facts *facts, const tail *tails, sp_id item) {
    sp_id section = sp_facts_item(facts, item)->section;
    return section != SP_NONE && item >= tails[section].first;
}

// The start-up files lead each section, and strings are merged: neither tells where the tail starts.
static bool marks_data_tail(const sp_item *item) {
    return item->name && item->section != SP_NONE && !(item->flags & SP_ITEM_FUNCTION) &&
           !g_str_equal(item->name, "__dso_handle") && !g_str_equal(item->name, "_IO_stdin_used");
}

static void find_data_tails(const sp_facts *facts, tail *tails) {
    for (sp_id i = 0; i < facts->edges->len; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        const sp_item *to = sp_facts_item(facts, edge->to);
        if (sp_facts_item(facts, edge->from)->flags & SP_ITEM_FUNCTION &&
            is_in_tail(facts, tails, edge->from) && marks_data_tail(to))
            tails[to->section].first = MIN(tails[to->section].first, edge->to);
    }
}

// libstdc++ is stripped too, but has a section for each function. So has any template or inline function.
static bool is_of_cpp_runtime(const sp_item *item) {
    static const char *const prefixes[] = {"_ZSt",          "_ZNSt",           "_ZNKSt",  "_ZNSs",
                                           "_ZN9__gnu_cxx", "_ZN10__cxxabiv1", "_ZTVSt",  "_ZTVNSt",
                                           "_ZTISt",        "_ZTSSt",          "_ZTSNSt", "__cxa_"};
    for (size_t i = 0; item->name && i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(item->name, prefixes[i]))
            return true;
    return false;
}

typedef enum { OWN_OBJECTS, ARCHIVES, RUNTIMES } stretch;

// Distributions strip their archives, so the local symbols of those name no source. Archives follow the
// user's own objects and precede the C++ runtime, and their global symbols lie between the local ones:
//
//     .text    parse   main  fill_window  deflate  longest_match  _ZNSt6locale7classicEv
//     source   app.c         none                  none
//                            \---------------- libz.a ---------/
static void mark_stripped_archives(const sp_facts *facts, bool *prebuilt) {
    g_autofree sp_id *own_end = g_new0(sp_id, facts->sections->len + 1);
    for (sp_id i = 0; i < facts->items->len; i++) {
        const sp_item *item = sp_facts_item(facts, i);
        if (item->section != SP_NONE && item->name && item->source != SP_NONE &&
            !(item->flags & (SP_ITEM_WEAK | SP_ITEM_NO_SOURCE_FILE)))
            own_end[item->section] = i + 1;
    }
    g_autofree stretch *stretches = g_new0(stretch, facts->sections->len + 1);
    for (sp_id i = 0; i < facts->items->len; i++) {
        const sp_item *item = sp_facts_item(facts, i);
        bool is_template = item->flags & SP_ITEM_WEAK && item->name && g_str_has_prefix(item->name, "_Z");
        if (item->section == SP_NONE || i < own_end[item->section] || is_template)
            continue;
        stretch *now = &stretches[item->section];
        if (*now == OWN_OBJECTS && item->flags & SP_ITEM_NO_SOURCE_FILE)
            *now = ARCHIVES;
        if (*now == ARCHIVES && is_of_cpp_runtime(item))
            *now = RUNTIMES;
        prebuilt[i] |= *now == ARCHIVES;
    }
}

bool *sp_prebuilt_items(const sp_advisee *subject) {
    const sp_facts *facts = subject->facts;
    bool *prebuilt = g_new0(bool, facts->items->len + 1);
    if (subject->binary->format != SP_BINARY_ELF || !subject->is_linked || subject->binary->stripped)
        return prebuilt;
    g_autofree tail *tails = g_new(tail, facts->sections->len);
    for (sp_id i = 0; i < facts->sections->len; i++)
        tails[i] = (tail){.first = SP_NONE};
    find_code_tails(facts, tails);
    find_data_tails(facts, tails);
    for (sp_id i = 0; i < facts->items->len; i++)
        prebuilt[i] = is_in_tail(facts, tails, i);
    mark_stripped_archives(facts, prebuilt);
    // The unlikely parts of all functions are gathered at the head of the section.
    for (sp_id i = 0; i < facts->edges->len; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        const char *name = sp_facts_item(facts, edge->to)->name;
        prebuilt[edge->to] |= prebuilt[edge->from] && name && g_str_has_suffix(name, ".cold");
    }
    return prebuilt;
}

bool sp_hides_prebuilt_code(const sp_advisee *subject) {
    const sp_binary *binary = subject->binary;
    bool is_static =
        binary->format == SP_BINARY_ELF && binary->type == SP_BINARY_PROGRAM && binary->needs.count == 0;
    // Only GNU ld always shows which objects were stripped.
    return is_static && (binary->stripped || subject->tools.linker != SP_LINKER_GNU);
}

// glibc's crt1.o brings both the note with the kernel's version, which always stays, and a constant that
// nothing in a program refers to.
bool sp_was_collected(const sp_advisee *subject) {
    const sp_binary *binary = subject->binary;
    bool has_crt1 = binary->type == SP_BINARY_PROGRAM && binary->platform == SP_PLATFORM_LINUX &&
                    binary->minimum_version.major > 0;
    return has_crt1 && !binary->stripped && sp_find_item(subject->facts, "_IO_stdin_used") == SP_NONE;
}
