// Finds kernels without symbols, as the rows of a table of pointers. A row is a kernel if the string with
// its op's name is where the rule says: near the kernel, or in another column. Other functions mention such
// strings now and then too, so most of a table must be kernels. The rest of it counts against the reading.
//
//     table -> f0                     a placeholder, if the rule allows for one
//           -> f1 -> "Conv", "CPU"    a kernel: it has a name and the rule's marker
//           -> f2 -> "CPU"            a kernel whose name the compiler turned into instructions
#include "analyzer/profile/finders/finders.h"
#include "analyzer/profile/finders/nearby.h"

enum {
    MAX_COLUMN_DISTANCE = 256, // In bytes, from a kernel's pointer to its name's.
    MIN_NAMED_ROWS = 2,
    MIN_NAMES_IN_RUN = 16,
    MIN_MARKED_ROWS = 8, // For a table that only the markers give away.
};

typedef struct {
    sp_kernel_search *search;
    const sp_facts *facts;
    const sp_registration_rule *rule;
    const bool *settled;
    bool *is_kernel;      // For each item: whether it is a row of an accepted table.
    bool *is_placeholder; // For each item: whether an accepted table starts with it.
} table_finder;

static bool is_function(const sp_facts *facts, sp_id item) {
    return sp_facts_item(facts, item)->flags & SP_ITEM_FUNCTION;
}

static uint64_t address_of(const sp_facts *facts, const sp_edge *pointer) {
    return sp_facts_item(facts, pointer->from)->address + pointer->offset;
}

// The string in another column of a row, or NULL. The column is found by address, since a reference into
// the middle of a row cuts the table into two items there.
static const char *text_in_column(const sp_facts *facts, sp_id edge, int column) {
    int64_t index = (int64_t)edge + column;
    while (index >= 0 && index < facts->edges->len &&
           sp_facts_edge(facts, (sp_id)index)->offset == SP_NO_OFFSET)
        index += column < 0 ? -1 : 1; // A tie between the two items.
    if (index < 0 || index >= facts->edges->len)
        return NULL;
    const sp_edge *own = sp_facts_edge(facts, edge), *other = sp_facts_edge(facts, (sp_id)index);
    uint64_t here = address_of(facts, own), there = address_of(facts, other);
    if (MAX(here, there) - MIN(here, there) > MAX_COLUMN_DISTANCE || !is_function(facts, own->to))
        return NULL;
    return sp_facts_item(facts, other->to)->text;
}

typedef enum { ROW_OTHER, ROW_MARKED, ROW_NAMED } row_reading;

// Lists the strings that may name a row. True if they are the value pass's, which has seen the callees too.
static bool list_names(const table_finder *finder, sp_id edge, sp_nearby *near) {
    const sp_registration_rule *rule = finder->rule;
    sp_id item = sp_facts_edge(finder->facts, edge)->to;
    if (rule->name_column != 0) {
        near->texts[0] = text_in_column(finder->facts, edge, rule->name_column);
        near->count = near->texts[0] ? 1 : 0;
        return false;
    }
    if (sp_nearby_start_from_clues(near, finder->facts, item, rule->marker) &&
        (rule->marker || sp_nearby_match(near, rule->text, NULL)))
        return true;
    sp_nearby_start(near, finder->facts, item);
    return false;
}

// The marker may tell the variant, as "XnnpackExecutionProvider" does.
static void read_variant(const table_finder *finder, const sp_nearby *near, sp_kernel *kernel) {
    g_autoptr(sp_captures) groups = NULL;
    if (!sp_nearby_match(near, finder->rule->marker, &groups))
        return;
    g_autofree char *variant = sp_captures_get(groups, "variant");
    if (variant)
        kernel->registration.variant =
            g_string_chunk_insert_const(finder->search->strings->pdata[0], variant);
}

static row_reading read_row(const table_finder *finder, sp_id edge, sp_kernel *kernel) {
    const sp_registration_rule *rule = finder->rule;
    sp_nearby near;
    bool has_callees = list_names(finder, edge, &near);
    g_autoptr(sp_captures) groups = NULL;
    bool has_name = sp_nearby_match(&near, rule->text, &groups);
    if (!has_name && !rule->marker)
        return ROW_OTHER;
    if (!has_callees)
        sp_nearby_add_callees(&near, finder->facts, kernel->item);
    if (rule->marker && !sp_nearby_match(&near, rule->marker, NULL))
        return ROW_OTHER;
    const char *domain = sp_nearby_match(&near, rule->domain, NULL);
    kernel->other_texts = near.count - has_name - (domain != NULL) - (rule->marker != NULL);
    if (has_name &&
        sp_kernel_describe(finder->search, groups, domain, finder->search->strings->pdata[0], kernel)) {
        read_variant(finder, &near, kernel);
        return ROW_NAMED;
    }
    return rule->marker ? ROW_MARKED : ROW_OTHER;
}

// Counts of a table's rows. Each includes the next.
typedef struct {
    uint32_t rows, marked, named;
    uint32_t known;    // Rows that are settled. They are among `rows` alone.
    sp_id placeholder; // Or SP_NONE. Among `rows` alone.
} census;

// Adds the named rows to the kernels.
static census read_table(const table_finder *finder, sp_id table) {
    const sp_facts *facts = finder->facts;
    census count = {.placeholder = SP_NONE};
    for (sp_id edge = facts->first_edge[table]; edge < facts->first_edge[table + 1]; edge++) {
        sp_kernel kernel = {.item = sp_facts_edge(facts, edge)->to, .rule = finder->rule};
        if (kernel.item == count.placeholder) // It also fills the rows that were emptied.
            continue;
        if (sp_facts_edge(facts, edge)->kind == SP_EDGE_ADJACENT) // It leads to the table's next piece.
            continue;
        bool is_settled = finder->settled[kernel.item];
        row_reading reading = is_settled ? ROW_OTHER : read_row(finder, edge, &kernel);
        if (reading == ROW_OTHER && sp_facts_item(facts, kernel.item)->text)
            continue;
        if (reading == ROW_OTHER && !is_settled && count.rows == 0 && finder->rule->has_placeholder)
            count.placeholder = kernel.item;
        count.rows++;
        count.known += is_settled;
        count.marked += reading != ROW_OTHER;
        count.named += reading == ROW_NAMED;
        if (reading == ROW_NAMED)
            g_array_append_val(finder->search->kernels, kernel);
    }
    return count;
}

static bool holds_kernels(const table_finder *finder, census count) {
    if (count.placeholder != SP_NONE && finder->is_placeholder[count.placeholder])
        return 2 * count.marked >= count.rows;
    if (2 * count.marked <= count.rows - count.known)
        return false;
    return count.named >= MIN_NAMED_ROWS || count.marked >= MIN_MARKED_ROWS;
}

static bool try_table(table_finder *finder, sp_id table) {
    const sp_facts *facts = finder->facts;
    GArray *kernels = finder->search->kernels;
    guint before = kernels->len;
    census count = read_table(finder, table);
    if (!holds_kernels(finder, count)) {
        g_array_set_size(kernels, before);
        return false;
    }
    finder->search->unnamed_kernels +=
        count.rows - count.named - count.known - (count.placeholder != SP_NONE);
    if (count.placeholder != SP_NONE)
        finder->is_placeholder[count.placeholder] = true;
    for (sp_id edge = facts->first_edge[table]; edge < facts->first_edge[table + 1]; edge++)
        finder->is_kernel[sp_facts_edge(facts, edge)->to] = true;
    return true;
}

static bool starts_with_placeholder(const table_finder *finder, sp_id table) {
    const sp_facts *facts = finder->facts;
    return facts->first_edge[table] < facts->first_edge[table + 1] &&
           finder->is_placeholder[sp_facts_edge(facts, facts->first_edge[table])->to];
}

// ---- Tables in pieces. After link-time optimization, code refers to single rows, and each such reference
// starts an item. Where names are in the rows, a long run of them shows the table all the same.

static bool is_name(const table_finder *finder, sp_id edge) {
    sp_subject text = {0};
    sp_subject_set(&text, sp_facts_item(finder->facts, sp_facts_edge(finder->facts, edge)->to)->text);
    return sp_pattern_match(finder->rule->text, &text, NULL);
}

// Reads the run of names and named rows that starts at an edge, and returns the edge after it.
static sp_id read_run(table_finder *finder, sp_id first) {
    const sp_facts *facts = finder->facts;
    GArray *kernels = finder->search->kernels;
    guint before = kernels->len, names = 0, pieces = 1;
    sp_id end = first;
    for (const sp_edge *last = NULL; end < facts->edges->len; end++) {
        const sp_edge *edge = sp_facts_edge(facts, end);
        if (edge->offset == SP_NO_OFFSET)
            continue;
        if (is_function(facts, edge->from) ||
            (last && address_of(facts, edge) - address_of(facts, last) > MAX_COLUMN_DISTANCE))
            break;
        sp_kernel kernel = {.item = edge->to, .rule = finder->rule};
        if (is_name(finder, end))
            names++;
        else if (read_row(finder, end, &kernel) != ROW_NAMED)
            break;
        else if (!finder->settled[kernel.item] && !finder->is_kernel[kernel.item])
            g_array_append_val(kernels, kernel);
        pieces += last && last->from != edge->from;
        last = edge;
    }
    if (names < MIN_NAMES_IN_RUN || pieces == 1)
        g_array_set_size(kernels, before);
    return MAX(end, first + 1);
}

// ---- Tables that code fills in. Each is handed to a function, so even one row shows it.

static bool read_filled_row(const table_finder *finder, sp_id id, sp_kernel *kernel) {
    const sp_facts *facts = finder->facts;
    int64_t beside = (int64_t)id + finder->rule->name_column;
    if (beside < 0 || beside >= facts->filled_pointers->len)
        return false;
    const sp_filled_pointer *own = sp_facts_filled_pointer(facts, id),
                            *name = sp_facts_filled_pointer(facts, (sp_id)beside);
    bool same_table = (int64_t)name->index - own->index == finder->rule->name_column;
    if (!same_table || own->to == SP_NONE || name->to == SP_NONE || !is_function(facts, own->to))
        return false;
    sp_subject text = {0};
    g_autoptr(sp_captures) groups = NULL;
    *kernel = (sp_kernel){.item = own->to, .rule = finder->rule};
    return sp_pattern_match(finder->rule->text, sp_subject_set(&text, sp_facts_item(facts, name->to)->text),
                            &groups) &&
           sp_kernel_describe(finder->search, groups, NULL, finder->search->strings->pdata[0], kernel);
}

// A table may be handed on twice, and the linker may have folded the kernels of two ops.
static void read_filled_tables(const table_finder *finder) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sp_kernel kernel;
    for (sp_id id = 0; id < finder->facts->filled_pointers->len; id++)
        if (read_filled_row(finder, id, &kernel) && !finder->settled[kernel.item] &&
            !finder->is_kernel[kernel.item] &&
            g_hash_table_add(seen, g_strdup_printf("%u %s", kernel.item, kernel.op)))
            g_array_append_val(finder->search->kernels, kernel);
}

// ---- Kernels in no table. A compiler unrolls the loop over a short table, as in a reduced build, and the
// table is gone. Its kernels still have the marker, and still call what all the others call.

// Of the functions that every kernel calls, the one with the fewest other callers; or SP_NONE.
static sp_id find_common_callee(const table_finder *finder) {
    const sp_facts *facts = finder->facts;
    g_autofree uint32_t *by_kernels = g_new0(uint32_t, facts->items->len);
    g_autofree uint32_t *by_others = g_new0(uint32_t, facts->items->len);
    for (sp_id id = 0; id < facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(facts, id);
        uint32_t *calls = finder->is_kernel[edge->from] ? by_kernels : by_others;
        calls[edge->to] += is_function(facts, edge->to);
    }
    uint32_t most = 0;
    for (sp_id item = 0; item < facts->items->len; item++)
        most = MAX(most, by_kernels[item]);
    sp_id best = SP_NONE;
    for (sp_id item = 0; most > 1 && item < facts->items->len; item++)
        if (by_kernels[item] >= most - most / 10 && (best == SP_NONE || by_others[item] < by_others[best]))
            best = item;
    return best;
}

static void suspect_ops_near(const table_finder *finder, sp_id function) {
    sp_nearby near;
    bool has_callees = sp_nearby_start_from_clues(&near, finder->facts, function, finder->rule->marker);
    if (!has_callees)
        sp_nearby_start(&near, finder->facts, function);
    unsigned own_count = near.count;
    if (!has_callees)
        sp_nearby_add_callees(&near, finder->facts, function);
    if (!sp_nearby_match(&near, finder->rule->marker, NULL))
        return;
    sp_subject text = {0};
    for (unsigned i = 0; i < own_count; i++)
        if (sp_pattern_match(finder->rule->text, sp_subject_set(&text, near.texts[i]), NULL))
            g_hash_table_add(finder->search->suspected_ops, (char *)near.texts[i]);
}

static void suspect_stray_kernels(const table_finder *finder) {
    sp_id callee = find_common_callee(finder);
    for (sp_id id = 0; callee != SP_NONE && id < finder->facts->edges->len; id++) {
        const sp_edge *edge = sp_facts_edge(finder->facts, id);
        if (edge->to == callee && !finder->is_kernel[edge->from] && !finder->settled[edge->from])
            suspect_ops_near(finder, edge->from);
    }
}

void sp_find_by_table(sp_kernel_search *search, const sp_registration_rule *rule, const bool *settled) {
    uint32_t count = search->facts->items->len;
    g_autofree bool *is_kernel = g_new0(bool, count + 1), *is_placeholder = g_new0(bool, count + 1);
    g_autofree bool *accepted = g_new0(bool, count + 1);
    table_finder finder = {.search = search,
                           .facts = search->facts,
                           .rule = rule,
                           .settled = settled,
                           .is_kernel = is_kernel,
                           .is_placeholder = is_placeholder};
    guint before = search->kernels->len;
    for (sp_id item = 0; item < count; item++)
        accepted[item] = !is_function(search->facts, item) && try_table(&finder, item);
    // A table of one kernel is known only by the placeholder that it shares with the others.
    for (sp_id item = 0; item < count; item++)
        if (!accepted[item] && !is_function(search->facts, item) && starts_with_placeholder(&finder, item))
            try_table(&finder, item);
    for (sp_id edge = 0; rule->name_column != 0 && edge < search->facts->edges->len;)
        edge = read_run(&finder, edge);
    if (rule->name_column != 0 && !rule->only_by_table)
        read_filled_tables(&finder);
    if (search->kernels->len == before)
        return;
    sp_read_stored_numbers(search, rule, before);
    if (rule->marker)
        suspect_stray_kernels(&finder);
}
