// Advice on the templates that each object of an archive has its own copy of.
#include "reducer/advice/measure.h"

enum { MOST_TEMPLATES = 10 };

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

static bool has_duplicates(const sp_facts *facts, sp_id item) {
    for (sp_id i = facts->first_piece[item]; i < facts->first_piece[item + 1]; i++)
        if (sp_facts_piece(facts, i)->kind == SP_KIND_DUPLICATES)
            return true;
    return false;
}

// The standard library's templates are not the user's to instantiate, nor is "vtable for std::ctype<>".
static bool can_be_declared_extern(const char *name) {
    return name[0] != '[' && strchr(name, '<') && !strstr(name, "std::") && !strstr(name, "__gnu_cxx::");
}

// Adds up, for each template, the bytes that its instantiations own in members whose copy a link discards.
static void count_copies(const sp_profile *profile, template_copies *templates) {
    const sp_facts *facts = profile->facts;
    for (sp_id item = 0; item < facts->items->len; item++) {
        if (!has_duplicates(facts, item))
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
        templates[i] = (template_copies){.label = i};
    count_copies(subject->profile, templates);
    qsort(templates, count, sizeof *templates, most_bytes_first);
    const char *names[MOST_TEMPLATES];
    advice->saves = 0;
    for (sp_id i = 0; i < count && templates[i].bytes > 0 && listed < MOST_TEMPLATES; i++) {
        const char *name = sp_profile_label_text(subject->profile, SP_DIM_TEMPLATE, templates[i].label);
        if (!can_be_declared_extern(name))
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
