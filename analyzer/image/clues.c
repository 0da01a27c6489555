// Applies the value pass to the functions without a name that may register something, and keeps what it sees.
// No rules are known yet, and a saved report must serve any. So the functions are chosen by their shape:
// those that one macro made are alike, and a table lists them.
//
//     table -> f1, f2, f3, f4 -> new, set_name      a family: most rows call the same function
//              f5 -> set_name                       also a member: mostly the family calls set_name
//              f1 -> get_float, f2 -> get_int       helpers, whose constants may tell members apart
//
// The factories that static initializers register are chosen too.
#include "analyzer/image/clues.h"

#include "analyzer/facts/adjacency.h"
#include "analyzer/facts/factories.h"
#include "analyzer/image/internal.h"
#include "support/parallel.h"

enum {
    FEWEST_ROWS = 4,
    LARGEST_MEMBER = 16 << 10,
    LARGEST_HELPER = 2 << 10,
    MOST_FUNCTIONS = 20000, // Bounds the time for any file.
    BATCH = 512,
};

typedef enum { NO_ROLE, MEMBER, HELPER, HELPER_OF_HELPER, FACTORY } role;

typedef struct {
    const sp_facts *facts;
    uint8_t *roles;   // For each item.
    uint32_t *counts; // For each item; zero between uses.
    bool *is_typical; // For each item: whether most rows of a family call it.
} choice;

static bool is_anonymous_function(const sp_facts *facts, sp_id id, uint64_t largest) {
    const sp_item *item = sp_facts_item(facts, id);
    return item->flags & SP_ITEM_FUNCTION && !item->name && item->size <= largest;
}

// Adds `step` to the count of each function that a row calls, and returns the highest count.
static uint32_t count_callees(const choice *self, const sp_edge_run *runs, const GArray *rows,
                              uint32_t step) {
    uint32_t most = 0;
    for (guint i = 0; i < rows->len; i++) {
        sp_edge_run run = runs[g_array_index(rows, sp_id, i)];
        for (sp_id id = run.first; id < run.end; id++) {
            const sp_edge *edge = sp_facts_edge(self->facts, id);
            if (!(sp_facts_item(self->facts, edge->to)->flags & SP_ITEM_FUNCTION))
                continue;
            self->counts[edge->to] += step;
            most = MAX(most, self->counts[edge->to]);
        }
    }
    return most;
}

static bool is_most(uint32_t callers, const GArray *rows) {
    return callers >= FEWEST_ROWS && 4 * callers >= 3 * rows->len;
}

static void add_family(const choice *self, const sp_edge_run *runs, const GArray *rows) {
    for (guint i = 0; i < rows->len; i++) {
        sp_id row = g_array_index(rows, sp_id, i);
        self->roles[row] = MEMBER;
        for (sp_id id = runs[row].first; id < runs[row].end; id++) {
            sp_id callee = sp_facts_edge(self->facts, id)->to;
            self->is_typical[callee] |= is_most(self->counts[callee], rows);
        }
    }
}

static void choose_families(const choice *self, const sp_edge_run *runs) {
    const sp_facts *facts = self->facts;
    g_autoptr(GArray) rows = g_array_new(false, false, sizeof(sp_id));
    g_autofree sp_id *listed_in = sp_ids_new(facts->items->len);
    for (sp_id table = 0; table < facts->items->len; table++) {
        if (sp_facts_item(facts, table)->flags & SP_ITEM_FUNCTION)
            continue;
        g_array_set_size(rows, 0);
        for (sp_id id = runs[table].first; id < runs[table].end; id++) {
            sp_id row = sp_facts_edge(facts, id)->to;
            if (listed_in[row] != table && is_anonymous_function(facts, row, LARGEST_MEMBER))
                g_array_append_val(rows, row);
            listed_in[row] = table;
        }
        if (rows->len < FEWEST_ROWS)
            continue;
        if (is_most(count_callees(self, runs, rows, 1), rows))
            add_family(self, runs, rows);
        count_callees(self, runs, rows, UINT32_MAX); // Back to zero.
    }
}

// A short table is too short to show a family, or its loop was unrolled and it is gone.
static void choose_strays(const choice *self) {
    const sp_facts *facts = self->facts;
    g_autofree uint32_t *by_others = g_new0(uint32_t, facts->items->len);
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        (self->roles[edge->from] == MEMBER ? self->counts : by_others)[edge->to]++;
    }
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        if (self->is_typical[edge->to] && self->counts[edge->to] >= 2 * by_others[edge->to] &&
            is_anonymous_function(facts, edge->from, LARGEST_MEMBER))
            self->roles[edge->from] = MEMBER;
    }
}

typedef struct {
    const sp_image *image;
    sp_program program;
    const GArray *items; // sp_id
    struct batch {
        GArray *clues;
        GStringChunk *texts;
    } * batches;
} job;

static void evaluate_batch(void *context, size_t index) {
    const job *work = context;
    const sp_image *image = work->image;
    struct batch *result = &work->batches[index];
    result->clues = g_array_new(false, false, sizeof(sp_clue));
    result->texts = g_string_chunk_new(4096);
    g_autoptr(sp_evaluator) evaluator = sp_evaluator_new(&work->program, result->texts);
    for (size_t i = index * BATCH; evaluator && i < MIN((index + 1) * BATCH, work->items->len); i++) {
        sp_id item = g_array_index(work->items, sp_id, i);
        sp_code code = sp_image_code_of_span(image, item - image->first_item);
        bool is_thumb = image->machine.thumb && code.mode == SP_MODE_THUMB;
        const GArray *all = sp_evaluate(evaluator, code.address | is_thumb);
        for (guint k = 0; k < all->len; k++) {
            const sp_seen *seen = &g_array_index(all, sp_seen, k);
            if (seen->text && seen->aside) // Those are the messages of errors.
                continue;
            sp_clue clue = {.text = seen->text,
                            .item = item,
                            .object = seen->object,
                            .offset = seen->offset,
                            .number = seen->number,
                            .aside = seen->aside};
            g_array_append_val(result->clues, clue);
        }
    }
}

static void choose_helpers(const choice *self, role callers) {
    for (sp_id id = 0; id < self->facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(self->facts, id);
        if (self->roles[edge->from] == callers && self->roles[edge->to] == NO_ROLE &&
            edge->kind == SP_EDGE_CALL && is_anonymous_function(self->facts, edge->to, LARGEST_HELPER))
            self->roles[edge->to] = (uint8_t)(callers + 1);
    }
}

static void choose_factories(const choice *self) {
    g_autoptr(GArray) factories = sp_list_factories(self->facts);
    for (guint i = 0; i < factories->len; i++) {
        sp_id function = g_array_index(factories, sp_factory, i).function;
        if (self->roles[function] == NO_ROLE && is_anonymous_function(self->facts, function, LARGEST_HELPER))
            self->roles[function] = FACTORY;
    }
}

static GArray *choose_functions(const sp_image *image, const sp_edge_run *runs) {
    const sp_facts *facts = image->input.facts;
    g_autofree uint8_t *roles = g_new0(uint8_t, facts->items->len);
    g_autofree uint32_t *counts = g_new0(uint32_t, facts->items->len);
    g_autofree bool *is_typical = g_new0(bool, facts->items->len);
    choice self = {.facts = facts, .roles = roles, .counts = counts, .is_typical = is_typical};
    choose_families(&self, runs);
    choose_strays(&self);
    choose_helpers(&self, MEMBER);
    choose_helpers(&self, HELPER);
    choose_factories(&self);
    GArray *items = g_array_new(false, false, sizeof(sp_id));
    for (role wanted = MEMBER; wanted <= FACTORY; wanted++)
        for (sp_id id = 0; id < facts->items->len && items->len < MOST_FUNCTIONS; id++)
            if (roles[id] == wanted)
                g_array_append_val(items, id);
    g_array_sort(items, sp_ids_compare);
    return items;
}

void sp_image_find_clues(sp_image *image, const sp_edge_run *runs) {
    sp_facts *facts = image->input.facts;
    if (!(image->machine.decoder || image->machine.wasm) || !facts->binary.stripped)
        return;
    g_autoptr(GArray) items = choose_functions(image, runs);
    size_t count = (items->len + BATCH - 1) / BATCH;
    g_autofree struct batch *batches = g_new(struct batch, count);
    job work = {.image = image, .program = sp_image_program(image), .items = items, .batches = batches};
    sp_parallel_for(count, evaluate_batch, &work);
    for (size_t i = 0; i < count; i++) {
        for (guint k = 0; k < batches[i].clues->len; k++) {
            sp_clue clue = g_array_index(batches[i].clues, sp_clue, k);
            clue.text = clue.text ? sp_facts_copy(facts, clue.text, -1) : NULL;
            sp_facts_add_clue(facts, clue);
        }
        g_array_unref(batches[i].clues);
        g_string_chunk_free(batches[i].texts);
    }
}
