// Advice on static libraries: what fills them besides code, and what a plain link leaves behind.
#include "reducer/advice/adviser.h"

enum { MOST_TEMPLATES = 10 };

bool sp_advise_z7(const sp_advisee *subject, sp_advice *advice) {
    if (!sp_binary_has_codeview(&subject->facts->binary))
        return false;
    advice->saves = (int64_t)subject->facts->binary.strippable_bytes;
    advice->found = sp_table_printf(
        subject->table, "CodeView debug info from %s in every object, with its relocations and headers",
        subject->facts->binary.has_debug_types ? "/Z7" : "/Zi");
    advice->other = "compile without /Z7, /Zi and /ZI (for Clang, without -g)";
    advice->cmake = "set(CMAKE_MSVC_DEBUG_INFORMATION_FORMAT \"\"), and take /Z7 out of CMAKE_CXX_FLAGS";
    advice->cost = "The library's code cannot be debugged. None of these bytes ever reach a program, so only "
                   "downloads and links gain.";
    return true;
}

bool sp_advise_zi(const sp_advisee *subject, sp_advice *advice) {
    if (!subject->facts->binary.has_debug_types)
        return false;
    advice->saves =
        sp_section_bytes(subject->facts, ".debug$T") + sp_section_bytes(subject->facts, ".debug$P");
    advice->found = "debug types that /Z7 repeats in every object";
    advice->other = "compile with /Zi in place of /Z7";
    advice->cmake = "set(CMAKE_MSVC_DEBUG_INFORMATION_FORMAT ProgramDatabase)";
    advice->cost = "One copy of the types moves to a .pdb, which has to go with the library. Compiler caches "
                   "need /Z7, and clang-cl treats /Zi as /Z7.";
    return true;
}

bool sp_advise_compiler_ir(const sp_advisee *subject, sp_advice *advice) {
    int64_t bytes = sp_kind_sizes(subject->facts, SP_KIND_COMPILER_IR).file;
    if (subject->is_linked || bytes == 0)
        return false;
    bool beside_code = subject->facts->binary.only_ir == SP_ONLY_IR_NONE;
    if (beside_code) // Otherwise machine code would take its place.
        advice->saves = (int64_t)subject->facts->binary.ir_bytes;
    advice->found =
        sp_table_printf(subject->table, "%s of compiler IR %s machine code",
                        sp_table_bytes(subject->table, bytes), beside_code ? "beside the" : "in place of");
    advice->other = subject->is_elf || subject->is_macho || (subject->is_windows && !subject->is_msvc)
                        ? "compile without -flto"
                        : "compile without /GL (for Clang, without -flto)";
    advice->cmake = "cmake -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF";
    advice->cost = "Programs are no longer optimized across the library's objects. In return, any version of "
                   "the linker can use it.";
    return true;
}

// ---- Duplicated templates

typedef struct {
    sp_id label;
    int64_t bytes;
} template_copies;

static int most_bytes_first(const void *left, const void *right) {
    const template_copies *a = left, *b = right;
    if (a->bytes != b->bytes)
        return a->bytes > b->bytes ? -1 : 1;
    return a->label < b->label ? -1 : 1;
}

// Adds up, for each template, the bytes that its instantiations own in members whose copy a link discards.
static void count_copies(const sp_profile *profile, template_copies *templates) {
    const sp_facts *facts = profile->facts;
    for (sp_id item = 0; item < facts->items->len; item++) {
        if (sp_item_bytes(facts, item, 1U << SP_KIND_DUPLICATES, SP_IN_FILE) == 0)
            continue;
        for (sp_id i = facts->first_piece[item]; i < facts->first_piece[item + 1]; i++) {
            const sp_piece *piece = sp_facts_piece(facts, i);
            sp_id object = piece->origin == SP_NONE ? SP_NONE : sp_facts_origin(facts, piece->origin)->object;
            if (object != SP_NONE && object != sp_facts_item(facts, item)->object &&
                piece->measures & SP_IN_FILE)
                templates[sp_profile_label(profile, SP_DIM_TEMPLATE, i)].bytes += (int64_t)piece->bytes;
        }
    }
}

bool sp_advise_templates(const sp_advisee *subject, sp_advice *advice) {
    if (subject->is_linked || sp_kind_sizes(subject->facts, SP_KIND_DUPLICATES).file == 0)
        return false;
    sp_id count = sp_profile_label_count(subject->profile, SP_DIM_TEMPLATE), listed = 0;
    g_autofree template_copies *templates = g_new(template_copies, count);
    for (sp_id i = 0; i < count; i++)
        templates[i] = (template_copies){i, 0};
    count_copies(subject->profile, templates);
    qsort(templates, count, sizeof *templates, most_bytes_first);
    const char *names[MOST_TEMPLATES];
    advice->saves = 0;
    for (sp_id i = 0; i < count && templates[i].bytes > 0 && listed < MOST_TEMPLATES; i++) {
        const char *name = sp_profile_label_text(subject->profile, SP_DIM_TEMPLATE, templates[i].label);
        if (name[0] == '[' || !strchr(name, '<'))
            continue;
        names[listed++] = sp_table_printf(subject->table, "%s (%s)", name,
                                          sp_table_bytes(subject->table, templates[i].bytes));
        advice->saves += templates[i].bytes;
    }
    advice->names = sp_table_list(subject->table, names, listed);
    advice->is_estimate = true;
    advice->found = sp_table_printf(
        subject->table, "discarded copies of the %u most duplicated templates, with their tables", listed);
    advice->other = "declare their instantiations `extern template`, and define each in one source file";
    advice->cmake = "cmake -DCMAKE_UNITY_BUILD=ON removes many of them with no change to the sources";
    advice->cost = "The compiler may inline them less. A link discards these copies anyway, so only "
                   "downloads and builds gain.";
    return true;
}
