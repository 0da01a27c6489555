// Advice on the tables and the padding around a linked file's code.
#include "reducer/advice/adviser.h"

// What `strip` takes from a linked file: the symbols, debug info and relocations that do not ship.
static int64_t unloaded_table_bytes(const sp_facts *facts) {
    int64_t bytes = 0;
    for (sp_id i = 0; i < facts->pieces->len; i++) {
        const sp_piece *piece = sp_facts_piece(facts, i);
        bool is_table = piece->kind == SP_KIND_SYMBOLS || piece->kind == SP_KIND_DEBUG ||
                        piece->kind == SP_KIND_RELOCATIONS;
        bytes += is_table && (piece->measures & (SP_IN_FILE | SP_IN_SHIP)) == SP_IN_FILE
                     ? (int64_t)piece->bytes
                     : 0;
    }
    return bytes;
}

bool sp_advise_strip(const sp_advisee *subject, sp_advice *advice) {
    if (sp_binary_has_codeview(&subject->facts->binary))
        return false; // See sp_advise_z7.

    advice->saves = subject->is_linked ? unloaded_table_bytes(subject->facts)
                                       : (int64_t)subject->facts->binary.strippable_bytes;
    advice->cost = "Debuggers and crash reports lose their names: keep the file as it is now for them, and "
                   "for sizeprof.";
    if (!subject->is_linked) {
        advice->found = "debug info, with its relocations and headers";
        advice->other = subject->is_macho ? "strip -S FILE" : "strip --strip-debug FILE";
        advice->compile = "-g0";
    } else if (subject->is_macho) {
        advice->found = "local symbols and debug notes";
        advice->other = "strip -x FILE";
        advice->link = "-Wl,-x,-S";
    } else {
        advice->found = sp_kind_sizes(subject->facts, SP_KIND_DEBUG).file > advice->saves / 100
                            ? "debug info and the symbol table"
                            : "the symbol table";
        advice->other = "strip --strip-unneeded FILE";
        advice->link = "-s";
    }
    return true;
}

bool sp_advise_page_padding(const sp_advisee *subject, sp_advice *advice) {
    // With one boundary between segments left, up to a page of padding stays: half of one, on average.
    enum { SMALL_PAGE = 4096 };
    const sp_facts *facts = subject->facts;
    int64_t padding = 0, page = (int64_t)facts->binary.page_size;
    for (sp_id i = facts->first_piece[facts->items->len]; i < facts->pieces->len; i++) {
        const sp_piece *piece = sp_facts_piece(facts, i);
        if (piece->kind == SP_KIND_PADDING && (piece->measures & (SP_IN_FILE | SP_IN_SHIP)) == SP_IN_FILE)
            padding += (int64_t)piece->bytes;
    }
    if (!subject->is_elf || !subject->is_linked || padding < SMALL_PAGE + SMALL_PAGE / 8)
        return false;
    advice->saves = padding - SMALL_PAGE / 2;
    advice->is_estimate = true;
    advice->found = sp_table_printf(subject->table, "padding that aligns segments to pages of %s",
                                    sp_table_bytes(subject->table, page));
    advice->link =
        page > SMALL_PAGE ? "-Wl,-z,noseparate-code,-z,max-page-size=4096" : "-Wl,-z,noseparate-code";
    advice->cost =
        page > SMALL_PAGE
            ? "The file no longer loads on kernels with pages of 16 or 64 KiB, as many ARM64 servers and "
              "newer "
              "Android devices have. Headers and constants become executable. Padding costs next to nothing "
              "once compressed."
            : "Headers and constants become executable. Padding costs next to nothing once compressed.";
    return true;
}

// RELR has a word for an address, and then words whose bits stand for the words that follow it.
static int64_t packed_bytes(const sp_facts *facts, uint64_t word) {
    uint64_t covered = 0, reach = (8 * word - 1) * word, words = 0;
    for (sp_id i = 0; i < facts->edges->len; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        const sp_item *from = sp_facts_item(facts, edge->from);
        uint64_t at = from->address + edge->offset;
        if (from->flags & SP_ITEM_FUNCTION || edge->offset == SP_NO_OFFSET || at < covered)
            continue;
        covered = at - covered < reach ? covered + reach : at + word;
        words++;
    }
    return (int64_t)(words * word);
}

bool sp_advise_packed_relocations(const sp_advisee *subject, sp_advice *advice) {
    int64_t relative = (int64_t)subject->facts->binary.relative_relocation_bytes;
    if (relative == 0 || sp_section_bytes(subject->facts, ".relr.*") > 0)
        return false;
    bool gnu_ld_can = g_str_has_prefix(subject->arch, "x86") || g_str_equal(subject->arch, "i386");
    advice->saves = relative - packed_bytes(subject->facts, subject->word);
    advice->found = "relative relocations with a whole entry each, where a bit would do";
    advice->link = gnu_ld_can ? "-Wl,-z,pack-relative-relocs" : "-fuse-ld=lld -Wl,--pack-dyn-relocs=relr";
    advice->cost = sp_table_printf(
        subject->table, "Loads only with glibc 2.36, musl 1.2.4, Android 11 or later. %s",
        gnu_ld_can ? "Needs GNU ld 2.38, lld 15 or mold."
                   : "GNU ld 2.40 ignores the request on this CPU, so use lld or mold. For glibc, use lld 15 "
                     "or later and add "
                     "-Wl,-z,pack-relative-relocs, which records the version that its loader asks for.");
    return true;
}

// An exception cannot pass a function without unwind data, even one that neither throws nor catches.
static bool may_unwind(const sp_facts *facts) {
    static const char *const signs[] = {
        "__gxx_personality_v0",   "__gcc_personality_v0", "__cxa_throw", "_Unwind_Resume",
        "_Unwind_RaiseException", "_Unwind_Backtrace",    "backtrace"};
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (sp_find_item(facts, signs[i]) != SP_NONE)
            return true;
    return sp_section_bytes(facts, ".gcc_except_table") > 0 ||
           (sp_text_set_mentions(&facts->binary.needs, "c++") &&
            !sp_text_set_mentions(&facts->binary.producers, "-fno-exceptions"));
}

bool sp_advise_unwind_tables(const sp_advisee *subject, sp_advice *advice) {
    if (!subject->is_elf || !subject->is_linked || may_unwind(subject->facts))
        return false;
    advice->saves = sp_kind_sizes(subject->facts, SP_KIND_UNWIND).file;
    advice->found = "unwind tables in code that has no exceptions";
    advice->compile = "-fno-asynchronous-unwind-tables -fno-unwind-tables";
    advice->cost =
        "Profilers and backtraces cannot walk through this code, and an exception from a callback ends the "
        "program. Once the file is stripped, sizeprof finds its functions less exactly.";
    return true;
}
