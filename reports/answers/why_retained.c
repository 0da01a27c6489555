#include "reports/answers/why_retained.h"

#include "analyzer/facts/adjacency.h"
#include "analyzer/profile/chains.h"
#include "analyzer/profile/confidence.h"
#include "reports/text.h"

// Whether the subject is a place that things come from, rather than the things themselves.
static bool is_provenance(sp_dimension dimension) {
    return dimension == SP_DIM_MODULE || dimension == SP_DIM_SOURCE || dimension == SP_DIM_OBJECT;
}

static void mark_registrations(const sp_profile *profile, GArray *ops, bool *items) {
    for (sp_id i = 0; i < profile->registration_count; i++)
        if (g_array_binary_search(ops, &profile->registrations[i].op, sp_ids_compare, NULL))
            items[profile->registrations[i].row] = true;
}

// A linker would take a template instance or a string from whichever other object has it. So those go only
// if nothing that stays needs them, unless the subject holds nothing else.
static void spare_replaceable(const sp_profile *profile, sp_why_subject *subject) {
    const sp_facts *facts = profile->facts;
    bool has_own = false;
    for (sp_id id = 0; id < facts->items->len && !has_own; id++)
        has_own = subject->items[id] && !sp_item_is_replaceable(sp_facts_item(facts, id));
    for (sp_id id = 0; id < facts->items->len && has_own; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        bool is_own = sp_profile_is_row(profile, id); // Unnamed, but no merged string.
        if (sp_item_is_replaceable(item) && !is_own && (is_provenance(subject->dimension) || !item->name))
            subject->items[id] = false;
    }
}

bool sp_why_subject_find(const sp_profile *profile, const sp_filter *filter, sp_why_subject *subject,
                         GError **error) {
    const sp_facts *facts = profile->facts;
    sp_dimension dimension = filter->dimension;
    *subject = (sp_why_subject){.dimension = dimension, .items = g_new0(bool, facts->items->len + 1)};
    g_auto(sp_match) match = sp_filter_match(filter, profile);
    if (match.fit == SP_FIT_NONE) {
        g_autofree char *hint = sp_match_hint(profile, dimension, filter->glob);
        return sp_fail(error, "%s: has no %s '%s'%s", profile->path, sp_dimension_names[dimension],
                       filter->glob, hint);
    }
    bool owned = subject->is_op = match.ops->len > 0;
    mark_registrations(profile, match.ops, subject->items);
    for (guint i = 0; i < match.labels->len; i++) {
        uint32_t count = 0;
        const sp_id *pieces =
            sp_pieces_of_row(profile, dimension, g_array_index(match.labels, sp_id, i), &count);
        for (uint32_t k = 0; k < count; k++) {
            const sp_piece *piece = sp_facts_piece(facts, pieces[k]);
            sp_sizes_add_piece(&subject->size, piece);
            if (piece->item != SP_NONE && !subject->is_op)
                owned = subject->items[piece->item] = true;
        }
    }
    if (!subject->is_op)
        spare_replaceable(profile, subject);
    return owned ||
           sp_fail(error, "%s: the bytes of %s=%s belong to no function or object, so no chain leads to them",
                   profile->path, sp_dimension_names[dimension], filter->glob);
}

void sp_why_subject_clear(sp_why_subject *subject) {
    g_free(subject->items);
}

typedef struct {
    sp_id label;
    int64_t ship;
} share;

static int largest_first(const void *left, const void *right) {
    const share *a = left, *b = right;
    return a->ship != b->ship ? (a->ship < b->ship) - (a->ship > b->ship)
                              : (a->label > b->label) - (a->label < b->label);
}

static sp_table *list_what_goes(const sp_profile *profile, sp_dimension dimension, const bool *dropped) {
    enum { MOST_ROWS = 8 };
    static const sp_column columns[] = {{"name", "WOULD GO", SP_COLUMN_NAME},
                                        {"ship_bytes", "SHIPPED", SP_COLUMN_BYTES}};
    uint32_t count = sp_profile_label_count(profile, dimension);
    g_autofree share *shares = g_new0(share, count + 1);
    for (sp_id id = 0; id < profile->facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(profile->facts, id);
        if (piece->item == SP_NONE || !dropped[piece->item] || !(piece->measures & SP_IN_SHIP))
            continue;
        sp_id label = sp_profile_label(profile, dimension, id);
        shares[label] = (share){label, shares[label].ship + (int64_t)piece->bytes};
    }
    qsort(shares, count, sizeof *shares, largest_first);
    sp_table *table = sp_table_new("retained", columns, G_N_ELEMENTS(columns));
    int64_t rest = 0;
    uint32_t used = 0;
    for (; shares[used].ship > 0; used++) {
        if (used >= MOST_ROWS) {
            rest += shares[used].ship;
            continue;
        }
        sp_cell *row = sp_table_add_row(table, 0);
        row[0].text = sp_profile_label_text(profile, dimension, shares[used].label);
        row[1].number = shares[used].ship;
    }
    if (rest > 0) {
        sp_cell *row = sp_table_add_row(table, 0);
        row[0].text = sp_table_printf(table, "[%u others]", used - MOST_ROWS);
        row[1].number = rest;
    }
    return table;
}

// An op may look tiny only because its code is shared.
static void tell_of_sharing(sp_table *table, const sp_profile *profile, const sp_why_subject *subject) {
    sp_id op = SP_NONE;
    for (const sp_registration *one = profile->registrations;
         one < profile->registrations + profile->registration_count; one++) {
        if (subject->items[one->row] && op != SP_NONE && one->op != op)
            return;
        op = subject->items[one->row] ? one->op : op;
    }
    int64_t shared = sp_profile_op_needs(profile, op).ship - subject->size.ship;
    if (shared > 0)
        sp_table_summarize(table, "It also needs %s that stays as long as other ops use it.",
                           sp_table_bytes(table, shared));
}

void sp_table_add_retained(sp_table *table, const sp_profile *profile, const sp_why_subject *subject) {
    sp_cut cut = {.items = subject->items, .unreachable_too = !subject->is_op};
    g_autofree bool *dropped = sp_profile_dropped(profile, &cut);
    sp_sizes retained = sp_profile_sizes_of(profile, dropped);
    sp_json_add_integer(table->fields, "ship_bytes", subject->size.ship);
    sp_json_add_integer(table->fields, "retained_ship_bytes", retained.ship);
    sp_json_add_integer(table->fields, "retained_file_bytes", retained.file);
    sp_json_add_integer(table->fields, "retained_vm_bytes", retained.vm);
    g_autofree char *exact = sp_format_exact(retained.ship);
    const char *rounded =
        retained.ship < 1024 ? exact
                             : sp_table_printf(table, "%s (%s)", sp_table_bytes(table, retained.ship), exact);
    sp_table_summarize(table, "It ships %s. Retained, with all that only it pulls in: %s.",
                       sp_table_bytes(table, subject->size.ship), rounded);
    if (subject->is_op)
        tell_of_sharing(table, profile, subject);
    if (!sp_may_claim(profile, SP_CLAIM_SAVING))
        sp_table_warn(
            table, "%s: the retained size is an estimate, since some references leave no trace in this file",
            profile->path);
    if (subject->dimension == SP_DIM_MODULE && profile->facts->objects->len == 0)
        sp_table_note(
            table, "With --map or --libs, modules are the static libraries, and the retained size takes in "
                   "the static initializers that would leave the link.");
    g_ptr_array_add(table->parts,
                    list_what_goes(profile,
                                   subject->dimension == SP_DIM_MODULE ? SP_DIM_MODULE : SP_DIM_SYMBOL,
                                   dropped));
}
