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

// Returns whether any function or object is the subject's.
static bool mark_subject(sp_why_subject *subject, const sp_filter *filter) {
    const sp_profile *profile = subject->profile;
    const sp_facts *facts = profile->facts;
    sp_dimension dimension = filter->dimension;
    g_auto(sp_match) match = sp_match_rows(profile, dimension, filter->glob, filter->least_fit);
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
    return owned;
}

static void clear_subject(void *subject) {
    g_free(((sp_why_subject *)subject)->items);
}

GArray *sp_why_subjects(const sp_survey *survey, const sp_filter *typed, GError **error) {
    sp_filter filter = *typed;
    const char *what = sp_dimension_names[filter.dimension];
    if (!sp_filter_resolve(&filter, survey, NULL)) {
        g_autofree char *hint = sp_match_hint(survey->main, filter.dimension, filter.glob);
        sp_set_error(error, "%s: has no %s '%s'%s", survey->path, what, filter.glob, hint);
        return NULL;
    }
    g_autoptr(GArray) subjects = g_array_new(false, false, sizeof(sp_why_subject));
    g_array_set_clear_func(subjects, clear_subject);
    for (unsigned i = 0; i < survey->binary_count; i++) {
        sp_why_subject subject = {.profile = survey->profiles[i],
                                  .index = i,
                                  .dimension = filter.dimension,
                                  .items = g_new0(bool, survey->profiles[i]->facts->items->len + 1)};
        if (mark_subject(&subject, &filter))
            g_array_append_val(subjects, subject);
        else
            clear_subject(&subject);
    }
    if (subjects->len > 0)
        return g_steal_pointer(&subjects);
    sp_set_error(error, "%s: the bytes of %s=%s belong to no function or object, so no chain leads to them",
                 survey->path, what, filter.glob);
    return NULL;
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

static sp_table *list_what_goes(const sp_survey *survey, sp_dimension dimension, const bool *dropped) {
    enum { MOST_ROWS = 8 };
    static const sp_column columns[] = {{.key = "name", .heading = "WOULD GO", .type = SP_COLUMN_NAME},
                                        {.key = "ship_bytes", .heading = "SHIPPED", .type = SP_COLUMN_BYTES}};
    uint32_t count = sp_survey_label_count(survey, dimension);
    g_autofree share *shares = g_new0(share, count + 1);
    for (sp_id id = 0; id < sp_survey_piece_count(survey); id++) {
        const sp_piece *piece = sp_survey_piece(survey, id);
        if (!dropped[id] || !(piece->measures & SP_IN_SHIP))
            continue;
        sp_id label = sp_survey_label(survey, dimension, id);
        shares[label] = (share){.label = label, .ship = shares[label].ship + (int64_t)piece->bytes};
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
        row[0].text = sp_survey_label_text(survey, dimension, shares[used].label);
        row[1].number = shares[used].ship;
    }
    if (rest > 0) {
        sp_cell *row = sp_table_add_row(table, 0);
        row[0].text = sp_table_printf(table, "[%u others]", used - MOST_ROWS);
        row[1].number = rest;
    }
    return table;
}

// What a subject that is one op needs beyond its own row: it may look tiny only because its code is shared.
static int64_t shared_bytes(const sp_why_subject *subject) {
    const sp_profile *profile = subject->profile;
    sp_id op = SP_NONE;
    for (const sp_registration *one = profile->registrations;
         one < profile->registrations + profile->registration_count; one++) {
        if (subject->items[one->row] && op != SP_NONE && one->op != op)
            return 0;
        op = subject->items[one->row] ? one->op : op;
    }
    return sp_profile_op_needs(profile, op).ship - subject->size.ship;
}

void sp_table_add_retained(sp_table *table, const GArray *subjects) {
    const sp_survey *survey = table->survey;
    const sp_why_subject *all = (const sp_why_subject *)subjects->data;
    g_autofree bool *dropped = g_new0(bool, sp_survey_piece_count(survey) + 1);
    sp_sizes retained = {0};
    int64_t own = 0, shared = 0;
    for (const sp_why_subject *subject = all; subject < all + subjects->len; subject++) {
        sp_cut cut = {.items = subject->items, .unreachable_too = !subject->is_op};
        g_autofree bool *items = sp_profile_dropped(subject->profile, &cut);
        sp_survey_mark_pieces(survey, subject->index, items, dropped);
        retained = sp_sizes_plus(retained, sp_profile_sizes_of(subject->profile, items));
        own += subject->size.ship;
        shared += subject->is_op ? shared_bytes(subject) : 0;
    }
    sp_json_add_integer(table->fields, "ship_bytes", own);
    sp_json_add_integer(table->fields, "retained_ship_bytes", retained.ship);
    sp_json_add_integer(table->fields, "retained_file_bytes", retained.file);
    sp_json_add_integer(table->fields, "retained_vm_bytes", retained.vm);
    g_autofree char *exact = sp_format_exact(retained.ship);
    const char *rounded =
        retained.ship < 1024 ? exact
                             : sp_table_printf(table, "%s (%s)", sp_table_bytes(table, retained.ship), exact);
    sp_table_summarize(table, "It ships %s. Retained, with all that only it pulls in: %s.",
                       sp_table_bytes(table, own), rounded);
    if (shared > 0)
        sp_table_summarize(table, "It also needs %s that stays as long as other ops use it.",
                           sp_table_bytes(table, shared));
    if (sp_survey_claim_obstacle(survey, SP_CLAIM_SAVING))
        sp_table_warn(
            table, "%s: the retained size is an estimate, since some references leave no trace in this file",
            survey->path);
    if (all->dimension == SP_DIM_MODULE && all->profile->facts->objects->len == 0)
        sp_table_note(
            table, "With --map or --libs, modules are the static libraries, and the retained size takes in "
                   "the static initializers that would leave the link.");
    g_ptr_array_add(
        table->parts,
        list_what_goes(survey, all->dimension == SP_DIM_MODULE ? SP_DIM_MODULE : SP_DIM_SYMBOL, dropped));
}
