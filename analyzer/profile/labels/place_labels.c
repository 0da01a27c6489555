// The dimensions that say where bytes lie, which the facts answer as they stand.
#include "analyzer/profile/labels/labelling.h"

const char *sp_leftover_row(const sp_piece *piece, const char *otherwise) {
    static const char *const rows[SP_KIND_COUNT] = {
        [SP_KIND_DEBUG] = "[debug info]",        [SP_KIND_HEADERS] = "[headers]",
        [SP_KIND_PADDING] = "[padding]",         [SP_KIND_DUPLICATES] = "[duplicates]",
        [SP_KIND_COMPILER_IR] = "[compiler IR]",
    };
    return piece->item == SP_NONE && rows[piece->kind] ? rows[piece->kind] : otherwise;
}

void sp_label_kinds(sp_labelling *work, sp_labels *labels) {
    for (sp_kind kind = 0; kind < SP_KIND_COUNT; kind++)
        sp_labels_intern(labels, sp_kind_name(kind));
    for (sp_id piece = 0; piece < work->facts->pieces->len; piece++)
        labels->of_piece[piece] = sp_facts_piece(work->facts, piece)->kind;
}

static void label_by_section(const sp_facts *facts, sp_labels *labels, size_t field, const char *missing) {
    g_autofree sp_id *of_section = sp_ids_new(facts->sections->len);
    for (sp_id section = 0; section < facts->sections->len; section++) {
        const char *text = G_STRUCT_MEMBER(const char *, sp_facts_section(facts, section), field);
        of_section[section] = sp_labels_intern(labels, text && *text ? text : missing);
    }
    for (sp_id piece = 0; piece < facts->pieces->len; piece++) {
        sp_id section = sp_facts_piece(facts, piece)->section;
        labels->of_piece[piece] =
            section == SP_NONE ? sp_labels_intern(labels, missing) : of_section[section];
    }
}

void sp_label_sections(sp_labelling *work, sp_labels *labels) {
    label_by_section(work->facts, labels, offsetof(sp_section, name), "[unnamed section]");
}

void sp_label_segments(sp_labelling *work, sp_labels *labels) {
    label_by_section(work->facts, labels, offsetof(sp_section, segment), "[no segment]");
}

void sp_label_arches(sp_labelling *work, sp_labels *labels) {
    label_by_section(work->facts, labels, offsetof(sp_section, arch), "[no arch]");
}

void sp_label_all(sp_labelling *work, sp_labels *labels, const char *text) {
    sp_id label = sp_labels_intern(labels, text);
    for (sp_id piece = 0; piece < work->facts->pieces->len; piece++)
        labels->of_piece[piece] = label;
}

void sp_label_binaries(sp_labelling *work, sp_labels *labels) {
    const sp_profile *profile = work->profile;
    sp_label_all(work, labels, profile->file.path ? profile->file.path : profile->path);
}

sp_id sp_object_of_piece(sp_labelling *work, const sp_piece *piece) {
    const sp_facts *facts = work->facts;
    sp_id object = piece->origin == SP_NONE ? SP_NONE : sp_facts_origin(facts, piece->origin)->object;
    if (object != SP_NONE || piece->item == SP_NONE || facts->objects->len == 0)
        return object;
    object = sp_facts_item(facts, piece->item)->object;
    sp_id owner = object == SP_NONE ? sp_owners(work)[piece->item] : SP_NONE;
    return owner == SP_NONE ? object : sp_facts_item(facts, owner)->object;
}

// Objects may share a name, as a/op.o and b/op.o do in an archive. The second is "libnn.a(op.o) #2".
// `seen` counts the spellings so far.
static char *spell_object(const sp_object *object, GHashTable *seen) {
    char *text =
        object->archive ? g_strdup_printf("%s(%s)", object->archive, object->name) : g_strdup(object->name);
    unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(seen, text)) + 1;
    char *unique = number == 1 ? g_strdup(text) : g_strdup_printf("%s #%u", text, number);
    g_hash_table_insert(seen, text, GUINT_TO_POINTER(number));
    return unique;
}

void sp_label_objects(sp_labelling *work, sp_labels *labels) {
    const sp_facts *facts = work->facts;
    g_autofree sp_id *of_object = sp_ids_new(facts->objects->len);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (sp_id id = 0; id < facts->objects->len; id++) {
        g_autofree char *text = spell_object(sp_facts_object(facts, id), seen);
        of_object[id] = sp_labels_intern(labels, text);
    }
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(facts, id);
        sp_id object = sp_object_of_piece(work, piece);
        labels->of_piece[id] = object != SP_NONE
                                   ? of_object[object]
                                   : sp_labels_intern(labels, sp_leftover_row(piece, "[no object]"));
    }
    if (facts->objects->len == 0)
        labels->caveat = "A linked file does not record its objects: give the link map with --map, or the "
                         "archives with --libs.";
}
