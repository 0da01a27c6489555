// Keeps the tables that code fills in. A C++ table whose rows have a constructor is zeros in the file:
//
//     static Kernel table[] = {Kernel("add", add), Kernel("mul", mul)};
//
// Its initializer forms the four addresses in whatever order suits the CPU, so only the places that it stores
// them in tell which name goes with which function. No rules are known yet, so such a function is chosen by
// its shape: most of what it refers to are strings, and functions that it does not call.
#include "analyzer/cpu/values/calls.h"
#include "analyzer/image/clues.h"
#include "analyzer/image/internal.h"

enum {
    LARGEST_FILLER = 64 << 10,
    MOST_CODE = 2 << 20, // Bounds the time for any file.
    COST_OF_FUNCTION = 512,
};

static bool is_function(const sp_facts *facts, sp_id id) {
    return (sp_facts_item(facts, id)->flags & (SP_ITEM_FUNCTION | SP_ITEM_IMPORT)) == SP_ITEM_FUNCTION;
}

static bool may_fill_table(const sp_facts *facts, sp_id id, sp_edge_run run) {
    if (!is_function(facts, id) || sp_facts_item(facts, id)->size > LARGEST_FILLER)
        return false;
    uint32_t strings = 0, functions = 0, others = 0;
    for (sp_id i = run.first; i < run.end; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        if (edge->offset == SP_NO_OFFSET || edge->kind == SP_EDGE_UNWIND)
            continue;
        if (sp_facts_item(facts, edge->to)->text)
            strings++;
        else if (edge->kind != SP_EDGE_CALL && is_function(facts, edge->to))
            functions++;
        else
            others++;
    }
    return 4 * MIN(strings, functions) >= MAX(others, 1);
}

// SP_NONE unless a string or a function starts there.
static sp_id item_starting_at(const sp_image *image, uint64_t address) {
    const sp_facts *facts = image->input.facts;
    sp_id id = sp_image_item_at(image, address);
    if (id == SP_NONE)
        return SP_NONE;
    const sp_item *item = sp_facts_item(facts, id);
    if (is_function(facts, id))
        return address - item->address <= image->machine.thumb ? id : SP_NONE;
    return item->text && item->address == address ? id : SP_NONE;
}

// Returns where the next table starts. Only a table with both strings and functions is kept.
static guint add_table(const sp_image *image, sp_id filler, const GArray *pointers, guint start) {
    sp_facts *facts = image->input.facts;
    guint before = facts->filled_pointers->len, end = start;
    bool has_string = false, has_function = false;
    for (; g_array_index(pointers, uint64_t, end) != 0; end++) {
        sp_id item = item_starting_at(image, g_array_index(pointers, uint64_t, end));
        has_function |= item != SP_NONE && is_function(facts, item);
        has_string |= item != SP_NONE && !is_function(facts, item);
        sp_facts_add_filled_pointer(facts,
                                    (sp_filled_pointer){.filler = filler, .index = end - start, .to = item});
    }
    if (!has_string || !has_function)
        g_array_set_size(facts->filled_pointers, before);
    return end + 1;
}

void sp_image_find_filled_tables(sp_image *image, const sp_edge_run *runs) {
    const sp_facts *facts = image->input.facts;
    sp_program program = sp_image_program(image);
    g_autoptr(sp_call_lister) lister = sp_call_lister_new(&program);
    uint64_t cost = 0;
    for (sp_id span = 0; span < image->spans->len && cost < MOST_CODE; span++) {
        sp_id id = image->first_item + span;
        if (!may_fill_table(facts, id, runs[id]))
            continue;
        sp_code code = sp_image_code_of_span(image, span);
        g_autoptr(GArray) pointers =
            sp_list_handed_tables(lister, code.address | (code.mode == SP_MODE_THUMB));
        for (guint start = 0; start < pointers->len;)
            start = add_table(image, id, pointers, start);
        cost += COST_OF_FUNCTION + code.size + pointers->len;
    }
}
