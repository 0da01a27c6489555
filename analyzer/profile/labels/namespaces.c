// The namespace dimension. Mangling does not tell a namespace from a class, so a scope counts as a class
// if any name shows it to be one (a constructor, a vtable), or if it is nested and starts with a capital.
#include "analyzer/profile/labels/labelling.h"

#include "analyzer/profile/names/go_names.h"

#define CLASS_MARK '!'

// "a::b" for a scope, "a::b!" if b is a class, and "!" for the global one.
static void print_scope(const char *name, GString *out) {
    if (!sp_name_is_made_up(name) && (sp_name_scope(name, out) || out->len == 0))
        g_string_append_c(out, CLASS_MARK);
}

static void print_scope_or_package(const char *name, GString *out) {
    if (!sp_name_is_mangled(name) && !sp_name_is_made_up(name))
        sp_go_package(name, out);
    if (out->len == 0)
        print_scope(name, out);
}

// An inner name that starts with "__" is an inline namespace, such as std::__cxx11.
static void cut_at_class(const sp_texts *scopes, const char *scope, GString *out) {
    g_string_truncate(out, 0);
    for (const char *part = scope; *part && *part != CLASS_MARK; part += strspn(part, ":")) {
        size_t before = out->len, length = strcspn(part, ":!");
        bool looks_inner = before > 0 && (g_ascii_isupper(*part) || g_str_has_prefix(part, "__"));
        g_string_append_len(g_string_append(out, before > 0 ? "::" : ""), part, (gssize)length);
        bool is_class = g_hash_table_contains(scopes->ids, g_string_append_c(out, CLASS_MARK)->str);
        g_string_truncate(out, looks_inner || is_class ? before : out->len - 1);
        if (looks_inner || is_class)
            return;
        part += length;
    }
}

const sp_texts *sp_namespaces(sp_labelling *work) {
    if (work->namespaces)
        return work->namespaces;
    const sp_facts *facts = work->facts;
    g_autoptr(sp_texts) scopes =
        sp_texts_of_names(facts, sp_has_go_names(facts) ? print_scope_or_package : print_scope);
    sp_texts *namespaces = work->namespaces = sp_texts_new(facts->items->len);
    g_autofree sp_id *of_scope = sp_ids_new(scopes->all->len);
    g_autoptr(GString) text = g_string_new(NULL);
    for (sp_id scope = 0; scope < scopes->all->len; scope++) {
        cut_at_class(scopes, scopes->all->pdata[scope], text);
        of_scope[scope] = sp_texts_intern(namespaces, text->str);
    }
    g_autofree bool *unnamed = g_new(bool, facts->items->len + 1);
    for (sp_id item = 0; item < facts->items->len; item++) {
        unnamed[item] = scopes->of_item[item] == SP_NONE;
        namespaces->of_item[item] = unnamed[item] ? SP_NONE : of_scope[scopes->of_item[item]];
    }
    sp_spread(facts, namespaces->of_item, unnamed);
    return namespaces;
}

void sp_label_namespaces(sp_labelling *work, sp_labels *labels) {
    const sp_texts *namespaces = sp_namespaces(work);
    for (sp_id id = 0; id < namespaces->all->len; id++) {
        const char *text = namespaces->all->pdata[id];
        sp_labels_intern(labels, *text ? text : "[global namespace]");
    }
    for (sp_id id = 0; id < work->facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(work->facts, id);
        sp_id known = piece->item == SP_NONE ? SP_NONE : namespaces->of_item[piece->item];
        labels->of_piece[id] =
            known != SP_NONE ? known : sp_labels_intern(labels, sp_leftover_row(piece, "[no name]"));
    }
    if (work->facts->binary.stripped)
        labels->caveat = "This file is stripped, so namespaces are an estimate from its exports and classes.";
}
