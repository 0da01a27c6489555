// A function pointer is a slot in a table, and slots count from 1, so nearly every small number could be one.
// To believe them all would let the line number 444 in an assertion keep the kernel in slot 444. Two things
// tell real ones, and each gives a mention a weight:
//
//   - In code, all that goes to one place has one signature. The place is a parameter of some function, or
//     the field after some vtable. A thousand slots of one signature stored there are no coincidence,
//     and a few of mixed signatures are sizes or flags.
//   - In data, the linker numbers the slots as it meets them, so their first mentions count upwards:
//
//         vtable of A    0 0 4371 4372 4373         4371 to 4375 form a chain, of weight 5
//         vtable of B    0 0 4371 4374 4375         this 4371 is believed for its neighbours' sake
//
// A mention is doubted only if a much weightier one explains why its function has a slot.
#include "analyzer/formats/wasm/linked.h"

#include "analyzer/facts/adjacency.h"

enum {
    IMPOSSIBLE = 0,
    POSSIBLE = 1,
    CONVINCING = 4, // It outweighs what is only possible.
    CERTAIN = 64,
    FEWEST_IN_CONTEXT = 3,
    LEAST_ALIKE_PERCENT = 90,
    LONGEST_STEP = 64,     // In words, within a chain.
    CHARACTER_COUNT = 256, // Tables of characters count upwards too.
    SHORTEST_ALPHABET = 26,
};

typedef struct {
    sp_wasm_mention *mention;
    uint32_t type; // Of the function.
    uint32_t weight;
    uint32_t step; // In a chain: how many bytes there are to the next link or the one before.
    bool believed; // Whatever its weight.
} candidate;

typedef struct {
    sp_wasm *wasm;
    const sp_wasm_program *program;
    GArray *in_code, *in_data; // candidate
    uint32_t *best;            // For each slot, its greatest weight.
} jury;

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// ---- In code

static int compare_contexts(const candidate *left, const candidate *right) {
    const sp_wasm_mention *a = left->mention, *b = right->mention;
    if (a->use != b->use)
        return COMPARE(a->use, b->use);
    return a->context != b->context ? COMPARE(a->context, b->context) : COMPARE(a->position, b->position);
}

static int compare_candidates(const void *left, const void *right) {
    const candidate *a = left, *b = right;
    int order = compare_contexts(a, b);
    if (order != 0)
        return order;
    return a->type != b->type ? COMPARE(a->type, b->type) : COMPARE(a->mention->number, b->mention->number);
}

// A number after a string is as likely a line in a file, or a length, as a function with its name.
static bool has_context(const jury *self, const sp_wasm_mention *mention) {
    if (mention->use == SP_USED_AS_ARGUMENT)
        return true;
    return mention->use == SP_USED_AS_FIELD && mention->context >= self->program->slots->len &&
           !sp_wasm_is_text_at(self->wasm, mention->context);
}

// Of candidates with one context, in order. Those that are no slot have no type.
static uint32_t weigh_context(const candidate *all, guint count) {
    uint32_t distinct = 0, alike = 0, most_alike = 0, strays = 0;
    for (guint i = 0; i < count; i++) {
        if (i > 0 && all[i].mention->number == all[i - 1].mention->number)
            continue;
        distinct++;
        alike = i > 0 && all[i].type == all[i - 1].type ? alike + 1 : 1;
        if (all[i].type == SP_WASM_NO_INDEX)
            strays++;
        else
            most_alike = MAX(most_alike, alike);
    }
    if (100 * (uint64_t)most_alike < LEAST_ALIKE_PERCENT * (uint64_t)distinct)
        return strays > 0 || distinct > FEWEST_IN_CONTEXT ? IMPOSSIBLE : POSSIBLE;
    return most_alike >= FEWEST_IN_CONTEXT ? MIN(most_alike, CERTAIN) : POSSIBLE;
}

static bool is_invoked(const jury *self, const sp_wasm_mention *mention) {
    const sp_wasm_function *function = sp_wasm_function_in_slot(self->program, mention->number);
    return function && mention->use == SP_USED_AS_ARGUMENT && mention->position == 0 &&
           sp_wasm_may_invoke(self->program, sp_wasm_function_at(self->program, mention->context), function);
}

// What the linker filled in is a pointer of some kind, so it is a slot if it can be no address.
static bool is_certain(const jury *self, const sp_wasm_mention *mention) {
    return mention->use == SP_USED_AS_CALLEE || mention->base == SP_WASM_TABLE_BASE ||
           (mention->is_padded && !sp_wasm_is_in_memory(self->wasm, mention->number));
}

static void weigh_code(const jury *self) {
    g_array_sort(self->in_code, compare_candidates);
    candidate *all = (candidate *)self->in_code->data;
    for (guint first = 0, end; first < self->in_code->len; first = end) {
        for (end = first + 1; end < self->in_code->len && compare_contexts(&all[first], &all[end]) == 0;)
            end++;
        uint32_t weight =
            has_context(self, all[first].mention) ? weigh_context(all + first, end - first) : POSSIBLE;
        for (candidate *each = all + first; each < all + end; each++) {
            each->weight = is_certain(self, each->mention) ? CERTAIN : weight;
            each->believed = weight > IMPOSSIBLE && is_invoked(self, each->mention);
        }
    }
}

// ---- In data

static void weigh_chains(const jury *self) {
    candidate *all = (candidate *)self->in_data->data;
    unsigned word = self->program->pointer_size;
    g_autofree sp_id *latest = sp_ids_new(self->program->slots->len);
    g_autofree sp_id *before = sp_ids_new(self->in_data->len);
    for (sp_id i = 0; i < self->in_data->len; i++) {
        const sp_wasm_mention *own = all[i].mention;
        sp_id link = latest[own->number - 1];
        all[i].weight = POSSIBLE;
        if (link != SP_NONE && own->at - all[link].mention->at <= (uint64_t)LONGEST_STEP * word) {
            before[i] = link;
            all[i].weight = all[link].weight + 1;
            all[i].step = all[link].step = (uint32_t)(own->at - all[link].mention->at);
            latest[own->number - 1] = SP_NONE; // A chain does not fork.
        }
        sp_id rival = latest[own->number];
        bool is_repeat = rival != SP_NONE && all[rival].weight > all[i].weight &&
                         own->at - all[rival].mention->at <= (uint64_t)LONGEST_STEP * word;
        latest[own->number] = is_repeat ? rival : i;
    }
    for (sp_id i = self->in_data->len; i-- > 0;) {
        if (all[i].weight >= SHORTEST_ALPHABET && all[i].step == word &&
            all[i].mention->number < CHARACTER_COUNT && all[i].mention->number >= all[i].weight - 1 &&
            all[i].weight < CHARACTER_COUNT)
            all[i].weight = POSSIBLE;
        if (before[i] != SP_NONE)
            all[before[i]].weight = all[i].weight;
    }
}

static bool is_first_mention(const jury *self, const candidate *each) {
    return each->weight >= CONVINCING && each->weight >= self->best[each->mention->number];
}

// Slots side by side are a vtable or the like if one is a first mention, or if code stores their address.
static void believe_runs(const jury *self) {
    g_autoptr(GHashTable) stored = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < self->wasm->mentions->len; i++) {
        sp_wasm_mention *mention = sp_wasm_mention_at(self->wasm, i);
        if (mention->use == SP_USED_AS_FIELD || mention->use == SP_USED_SOMEHOW)
            g_hash_table_add(stored, &mention->number);
    }
    candidate *all = (candidate *)self->in_data->data;
    for (guint first = 0, end; first < self->in_data->len; first = end) {
        bool believed =
            is_first_mention(self, &all[first]) || g_hash_table_contains(stored, &all[first].mention->at);
        for (end = first + 1; end < self->in_data->len &&
                              all[end].mention->at == all[end - 1].mention->at + self->program->pointer_size;
             end++)
            believed |= is_first_mention(self, &all[end]);
        for (guint i = first; i < end; i++)
            all[i].believed = believed;
    }
}

// In a table of structs, a slot is believed if a first mention of its signature is in the same column.
static bool is_in_column(const jury *self, guint index) {
    const candidate *all = (candidate *)self->in_data->data, *own = &all[index];
    guint end = MIN(index + LONGEST_STEP, self->in_data->len);
    for (const candidate *other = all + (index > LONGEST_STEP ? index - LONGEST_STEP : 0); other < all + end;
         other++) {
        uint64_t distance =
            MAX(own->mention->at, other->mention->at) - MIN(own->mention->at, other->mention->at);
        if (other->type == own->type && is_first_mention(self, other) && distance % other->step == 0 &&
            distance / other->step <= LONGEST_STEP)
            return true;
    }
    return false;
}

// ---- Verdicts

static void gather(const jury *self) {
    for (guint i = 0; i < self->wasm->mentions->len; i++) {
        sp_wasm_mention *mention = sp_wasm_mention_at(self->wasm, i);
        const sp_wasm_function *function = sp_wasm_function_in_slot(self->program, mention->number);
        candidate each = {.mention = mention, .type = function ? function->type : SP_WASM_NO_INDEX};
        if (mention->use == SP_USED_AS_ADDRESS || mention->base == SP_WASM_MEMORY_BASE)
            continue;
        if (mention->use != SP_USED_IN_DATA)
            g_array_append_val(self->in_code, each);
        else if (function)
            g_array_append_val(self->in_data, each);
    }
}

static void note_weights(const jury *self, const GArray *candidates) {
    for (guint i = 0; i < candidates->len; i++) {
        const candidate *each = &g_array_index(candidates, candidate, i);
        if (each->mention->number < self->program->slots->len)
            self->best[each->mention->number] = MAX(self->best[each->mention->number], each->weight);
    }
}

static void decide(const jury *self, const candidate *each) {
    sp_wasm_mention *mention = each->mention;
    const sp_wasm_function *function = sp_wasm_function_in_slot(self->program, mention->number);
    if (!function)
        return;
    uint32_t best = self->best[mention->number];
    uint64_t clout = (uint64_t)CONVINCING * each->weight;
    // A function has one first mention in data, but any number in code.
    if (!each->believed && clout <= (mention->use == SP_USED_IN_DATA ? best : MIN(best, CERTAIN))) {
        sp_wasm_link link = {.at = mention->at, .to = function->address};
        g_array_append_val(self->wasm->doubted, link);
        return;
    }
    mention->may_be_slot = true;
    mention->is_slot = each->weight >= CONVINCING || (each->believed && best >= CONVINCING);
    if (mention->is_slot && mention->use != SP_USED_IN_DATA && mention->base == SP_WASM_ABSOLUTE)
        g_hash_table_add(self->program->sure_slots, GUINT_TO_POINTER(mention->at - SP_WASM_FILE_ADDRESS));
    bool is_called = mention->use == SP_USED_AS_CALLEE || is_invoked(self, mention);
    sp_edge_kind use = is_called ? SP_EDGE_CALL : SP_EDGE_ADDRESS;
    if (mention->use == SP_USED_AS_CALLEE || mention->base == SP_WASM_TABLE_BASE)
        sp_image_add_relocation(self->wasm->image, mention->at, function->address, mention->width, 0, use);
    else
        sp_image_add_guess(self->wasm->image, mention->at, function->address, mention->width, use);
}

void sp_wasm_judge_slots(sp_wasm *wasm) {
    const sp_wasm_program *program = &wasm->module.program;
    g_autoptr(GArray) in_code = g_array_new(false, false, sizeof(candidate));
    g_autoptr(GArray) in_data = g_array_new(false, false, sizeof(candidate));
    g_autofree uint32_t *best = g_new0(uint32_t, program->slots->len + 1);
    jury self = {.wasm = wasm, .program = program, .in_code = in_code, .in_data = in_data, .best = best};
    gather(&self);
    weigh_code(&self);
    weigh_chains(&self);
    note_weights(&self, in_code);
    note_weights(&self, in_data);
    believe_runs(&self);
    for (guint i = 0; i < in_code->len; i++)
        decide(&self, &g_array_index(in_code, candidate, i));
    for (guint i = 0; i < in_data->len; i++) {
        candidate *each = &g_array_index(in_data, candidate, i);
        each->believed = each->believed || is_in_column(&self, i);
        decide(&self, each);
    }
}
