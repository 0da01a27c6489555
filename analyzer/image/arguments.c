// Keeps the arguments of the calls by which a function may register kernels. No rules are known yet, so such
// a function is chosen by its shape: it is the only user of several *sources*, which are items that lead to
// the address of a function.
//
//     fill_registry -> make_abs -> abs_table -> abs_prepare, abs_eval
//                   -> add
//                   -> make_relu -> relu_table -> relu_eval
//
// Of its calls, those stay whose callee is, at least once, handed a source or what a source returned.
#include "analyzer/cpu/values/calls.h"
#include "analyzer/cpu/values/wasm_walk.h"
#include "analyzer/image/clues.h"
#include "analyzer/image/internal.h"
#include "support/file.h"

enum {
    FEWEST_SOURCES = 3,
    MOST_EDGES_PER_SOURCE = 8, // In the caller.
    MANY_SOURCES = 32,         // So many count in any caller: the registering may have been inlined.
    LARGEST_MAKER = 512,
    MOST_HOPS = 3, // From a source to what holds the address: through a thunk and a maker.
    MOST_EDGES_TRIED = 16,
    LARGEST_CALLER = 64 << 10,
    LARGEST_CALLER_OF_MANY = 512 << 10,
    MOST_CODE = 4 << 20, // Bounds the time for any file.
    LARGEST_NUMBER = 0xffff,
    MOST_RESIDENT = 16 << 20,
};

typedef struct {
    const sp_image *image;
    sp_facts *facts;
    const sp_edge_run *runs;
    const uint8_t *users; // For each item: none, one, or two for more.
} survey;

static bool is_function(const sp_facts *facts, sp_id id) {
    return (sp_facts_item(facts, id)->flags & (SP_ITEM_FUNCTION | SP_ITEM_IMPORT)) == SP_ITEM_FUNCTION;
}

static bool is_source(const survey *self, sp_id id, unsigned hops) {
    bool is_code = is_function(self->facts, id);
    if (is_code && sp_facts_item(self->facts, id)->size > LARGEST_MAKER)
        return false;
    sp_edge_run run = self->runs[id];
    for (sp_id i = run.first; i < MIN(run.end, run.first + MOST_EDGES_TRIED); i++) {
        const sp_edge *edge = sp_facts_edge(self->facts, i);
        if (edge->offset == SP_NO_OFFSET)
            continue;
        if (edge->kind != SP_EDGE_CALL && is_function(self->facts, edge->to))
            return true;
        if (is_code && hops > 1 && is_source(self, edge->to, hops - 1))
            return true;
    }
    return false;
}

static bool may_register(const survey *self, sp_id id) {
    sp_edge_run run = self->runs[id];
    uint64_t size = sp_facts_item(self->facts, id)->size;
    if (run.end - run.first <= FEWEST_SOURCES || !is_function(self->facts, id) ||
        size > LARGEST_CALLER_OF_MANY)
        return false;
    uint32_t sources = 0;
    for (sp_id i = run.first; i < run.end; i++) {
        const sp_edge *edge = sp_facts_edge(self->facts, i);
        sources += self->users[edge->to] == 1 && is_source(self, edge->to, MOST_HOPS);
    }
    if (sources >= MANY_SOURCES)
        return true;
    return size <= LARGEST_CALLER && sources >= FEWEST_SOURCES &&
           sources * MOST_EDGES_PER_SOURCE >= run.end - run.first;
}

// SP_NONE unless it is a string, a function or a source, and starts there.
static sp_id item_pointed_at(const survey *self, uint64_t address) {
    sp_id id = address ? sp_image_item_at(self->image, address) : SP_NONE;
    if (id == SP_NONE)
        return SP_NONE;
    const sp_item *item = sp_facts_item(self->facts, id);
    if (is_function(self->facts, id))
        return address - item->address <= self->image->machine.thumb ? id : SP_NONE;
    return item->address == address && (item->text || is_source(self, id, 1)) ? id : SP_NONE;
}

static void describe(const survey *self, const sp_passed *passed, sp_argument *argument) {
    sp_id maker = passed->maker ? sp_image_item_at(self->image, passed->maker) : SP_NONE;
    bool is_made = maker != SP_NONE && is_source(self, maker, MOST_HOPS);
    uint64_t start = sp_facts_item(self->facts, argument->caller)->address;
    argument->number =
        passed->is_number && passed->number <= LARGEST_NUMBER ? passed->number : SP_NOT_A_NUMBER;
    argument->item = is_made ? maker : item_pointed_at(self, passed->address);
    argument->made_at = is_made ? (uint32_t)(passed->made_at - start) : SP_NO_OFFSET;
}

static void add_arguments(const survey *self, sp_id caller, const GArray *calls) {
    g_autoptr(GArray) known = g_array_new(false, false, sizeof(sp_argument));
    g_autoptr(GHashTable) takers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < calls->len; i++) {
        const sp_call *call = &g_array_index(calls, sp_call, i);
        sp_argument argument = {.caller = caller,
                                .callee = sp_image_item_at(self->image, call->callee),
                                .call = (uint32_t)(call->at - sp_facts_item(self->facts, caller)->address)};
        for (; argument.callee != SP_NONE && argument.position < SP_MOST_PASSED; argument.position++) {
            describe(self, &call->arguments[argument.position], &argument);
            if (argument.item != SP_NONE || argument.number != SP_NOT_A_NUMBER)
                g_array_append_val(known, argument);
            if (argument.item != SP_NONE && !call->arguments[argument.position].is_left_over &&
                is_source(self, argument.item, MOST_HOPS))
                g_hash_table_add(takers, GUINT_TO_POINTER(argument.callee));
        }
    }
    for (guint i = 0; i < known->len; i++)
        if (g_hash_table_contains(takers, GUINT_TO_POINTER(g_array_index(known, sp_argument, i).callee)))
            sp_facts_add_argument(self->facts, g_array_index(known, sp_argument, i));
}

static uint8_t *count_users(const sp_facts *facts) {
    uint8_t *users = g_new0(uint8_t, facts->items->len);
    for (sp_id i = 0; i < facts->edges->len; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        users[edge->to] += users[edge->to] < 2 && edge->offset != SP_NO_OFFSET;
    }
    return users;
}

void sp_image_find_arguments(sp_image *image, const sp_edge_run *runs) {
    sp_facts *facts = image->input.facts;
    g_autofree uint8_t *users = count_users(facts);
    survey self = {.image = image, .facts = facts, .runs = runs, .users = users};
    sp_program program = sp_image_program(image);
    g_autoptr(sp_call_lister) lister = sp_call_lister_new(&program);
    uint64_t code_bytes = 0, released = 0;
    for (sp_id span = 0; span < image->spans->len && code_bytes < MOST_CODE; span++) {
        if (!may_register(&self, image->first_item + span))
            continue;
        sp_code code = sp_image_code_of_span(image, span);
        g_autoptr(GArray) calls = program.wasm
                                      ? sp_wasm_list_calls(&program, code.address)
                                      : sp_list_calls(lister, code.address | (code.mode == SP_MODE_THUMB));
        if (calls)
            add_arguments(&self, image->first_item + span, calls);
        code_bytes += code.size;
        // Few functions are read, but the system may map megabytes around each.
        if (code.address - released > MOST_RESIDENT) {
            const sp_region *region = sp_image_region_at(image, code.address + code.shift);
            sp_file_release(region->data, region->size);
            released = code.address;
        }
    }
}
