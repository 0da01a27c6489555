// Any constant that falls in memory is taken for an address, and starts an item there. A false one mostly
// does no harm, but among the slots of a vtable or a table of kernels it would part the second half from its
// owner. So inside such a run of slots:
//
//     from data, or not aligned                    it is a number
//     from the function that has the run's start   it reads a row, and adds nothing
//     stored in an object                          another vtable starts there
//     otherwise                                    it may start a table, which stays tied to the one before
//
// Two more kinds of constant would hand their user the pointers of some other object:
//
//   - Flags and sizes such as 8192 are far more common than objects that happen to lie there.
//   - `sizes[letter - 'a']` is compiled as `(sizes - 97)[letter]`, which points into whatever comes before
//     the table. An object that holds a slot is aligned, so an odd address is not the start of one.
#include "analyzer/formats/wasm/linked.h"

typedef struct {
    uint64_t start, end;
    sp_wasm_extent owner; // The body of a function that mentions its start. May be empty.
} run;

static GArray *list_runs(const sp_wasm *wasm) {
    GArray *runs = g_array_new(false, false, sizeof(run));
    for (guint i = 0; i < wasm->mentions->len; i++) {
        const sp_wasm_mention *word = sp_wasm_mention_at(wasm, i);
        if (!word->is_slot || word->use != SP_USED_IN_DATA)
            continue;
        if (runs->len == 0 || g_array_index(runs, run, runs->len - 1).end != word->at)
            g_array_append_vals(runs, &(run){.start = word->at}, 1);
        g_array_index(runs, run, runs->len - 1).end = word->at + word->width;
    }
    return runs;
}

static int locate_in_run(const void *address, const void *element) {
    const run *slots = element;
    return (*(const uint64_t *)address >= slots->end) - (*(const uint64_t *)address < slots->start);
}

static run *run_at(const GArray *runs, uint64_t address) {
    return runs->len > 0 ? bsearch(&address, runs->data, runs->len, sizeof(run), locate_in_run) : NULL;
}

static bool is_within(const sp_wasm_mention *mention, sp_wasm_extent body) {
    return mention->at - SP_WASM_FILE_ADDRESS - body.offset < body.size;
}

// Mentions in code come in the order of their functions.
static void find_owners(const sp_wasm *wasm, const GArray *runs) {
    const sp_wasm_module *module = &wasm->module;
    guint next = 0;
    for (guint i = module->imported_functions; i < module->functions->len; i++) {
        sp_wasm_extent body = sp_wasm_function_of(module, i)->body;
        for (; next < wasm->mentions->len && is_within(sp_wasm_mention_at(wasm, next), body); next++) {
            uint64_t address = sp_wasm_mention_at(wasm, next)->number;
            run *slots = run_at(runs, address);
            if (slots && slots->start == address)
                slots->owner = body;
        }
    }
}

static bool may_cut(sp_wasm *wasm, const run *slots, const sp_wasm_mention *mention) {
    if (mention->number == slots->start)
        return true;
    if (mention->use == SP_USED_IN_DATA || mention->number % wasm->module.program.pointer_size != 0)
        return false;
    if (mention->use == SP_USED_AS_FIELD)
        return true;
    if (is_within(mention, slots->owner))
        return false;
    g_array_append_vals(wasm->seams, &mention->number, 1);
    return true;
}

static bool is_round(const sp_wasm *wasm, const sp_wasm_mention *mention) {
    enum { SMALLEST_UNIT = 1024, MOST_BITS = 2 };
    uint64_t number = mention->number;
    return mention->base == SP_WASM_ABSOLUTE && !mention->is_padded && number % SMALLEST_UNIT == 0 &&
           __builtin_popcountll(number) <= MOST_BITS && sp_wasm_is_in_memory(wasm, number - 1) &&
           !sp_wasm_starts_text_at(wasm, number);
}

static bool may_be_address(const sp_wasm *wasm, const sp_wasm_mention *mention) {
    return !mention->is_slot && mention->base != SP_WASM_TABLE_BASE &&
           sp_wasm_is_in_memory(wasm, mention->number) && !is_round(wasm, mention);
}

// For each word of memory that may start an object or that holds a slot: the mention that says so.
static GHashTable *find_landmarks(const sp_wasm *wasm) {
    GHashTable *landmarks = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; i < wasm->mentions->len; i++) {
        sp_wasm_mention *mention = sp_wasm_mention_at(wasm, i);
        if (mention->number % wasm->module.program.pointer_size == 0 && may_be_address(wasm, mention))
            g_hash_table_replace(landmarks, &mention->number, mention);
        if (mention->use == SP_USED_IN_DATA && mention->may_be_slot &&
            !g_hash_table_contains(landmarks, &mention->at))
            g_hash_table_insert(landmarks, &mention->at, mention);
    }
    return landmarks;
}

static bool is_in_holder_of_slots(const sp_wasm *wasm, GHashTable *landmarks, uint64_t address) {
    enum { FARTHEST = 256 };
    unsigned word = wasm->module.program.pointer_size;
    if (address % word == 0 || sp_wasm_is_text_at(wasm, address))
        return false;
    for (uint64_t at = address - address % word + word; at < address + FARTHEST; at += word) {
        const sp_wasm_mention *landmark = g_hash_table_lookup(landmarks, &at);
        if (landmark)
            return landmark->number != at;
    }
    return false;
}

void sp_wasm_add_addresses(sp_wasm *wasm) {
    g_autoptr(GHashTable) landmarks = find_landmarks(wasm);
    g_autoptr(GArray) runs = list_runs(wasm);
    find_owners(wasm, runs);
    for (guint i = 0; i < wasm->mentions->len; i++) {
        const sp_wasm_mention *mention = sp_wasm_mention_at(wasm, i);
        if (!may_be_address(wasm, mention) || is_in_holder_of_slots(wasm, landmarks, mention->number))
            continue;
        const run *slots = run_at(runs, mention->number);
        if (mention->base == SP_WASM_MEMORY_BASE)
            sp_image_add_relocation(wasm->image, mention->at, mention->number, mention->width, 0,
                                    SP_EDGE_ADDRESS);
        else if (!slots || may_cut(wasm, slots, mention))
            sp_image_add_guess(wasm->image, mention->at, mention->number, mention->width, SP_EDGE_ADDRESS);
    }
}
