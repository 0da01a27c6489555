// Without symbols, an item starts wherever something refers to, and that may be the middle of an object:
//
//     static const float table[64];     live code:  table[i]      item A = table[0..7]
//                                       dead code:  table[8]      item B = table[8..63]
//
// Only dead code refers to B, and yet live code reads it. For counting bytes that is a small error; here it
// would be a wrong result. So two neighbours are tied together unless there is evidence that the second
// starts a new object: a symbol's size, an unwind entry, the shape of a vtable, or a place in a pool of
// strings.
#include "analyzer/facts/addresses.h"
#include "analyzer/facts/adjacency.h"
#include "reducer/trim/passes.h"

enum {
    SHORTEST_LITERAL = 24, // Shorter strings are too often the rows of an array of char[N].
    WIDEST_ALIGNMENT = 32,
    ADRP_PAGE = 4096,
};

typedef struct {
    const sp_facts *facts;
    unsigned word;
    const bool *is_record; // For each item: whether it is a kernel's descriptor, or a part of one.
} seams;

static bool is_code(const sp_item *item) {
    return item->flags & SP_ITEM_FUNCTION;
}

static bool has_stated_size(const sp_item *item) {
    return !(item->flags & SP_ITEM_SIZE_INFERRED);
}

static bool has_next(const sp_facts *facts, sp_id id) {
    return id + 1 < facts->items->len && sp_facts_item(facts, id)->section != SP_NONE &&
           sp_facts_item(facts, id + 1)->section == sp_facts_item(facts, id)->section;
}

static uint64_t extent_of(const sp_facts *facts, sp_id id) {
    const sp_item *item = sp_facts_item(facts, id);
    return has_next(facts, id) ? item[1].address - item->address : item->size;
}

// ---- Code

static bool has_unwind_entry(const sp_facts *facts, sp_id id) {
    for (sp_id piece = facts->first_piece[id]; piece < facts->first_piece[id + 1]; piece++)
        if (sp_facts_piece(facts, piece)->kind == SP_KIND_UNWIND)
            return true;
    return false;
}

// Assembly may run on into a label that others call, and Arm code keeps its literals after it.
static bool may_run_on(const sp_facts *facts, sp_id id) {
    const sp_item *item = sp_facts_item(facts, id);
    if (is_code(&item[1]) && (has_stated_size(&item[1]) || has_unwind_entry(facts, id + 1)))
        return false;
    return !has_stated_size(item) || (!item[1].name && !is_code(&item[1]));
}

// ---- Data

// The length of the string that is all of an item but for alignment; or zero. An item may end before its
// string does, if that string's tail is another.
static uint64_t string_length(const sp_facts *facts, sp_id id) {
    const char *text = sp_facts_item(facts, id)->text;
    uint64_t extent = extent_of(facts, id), length = text ? strnlen(text, extent) : 0;
    const uint8_t *bytes = sp_facts_contents(facts, id);
    if (length == 0 || !bytes || extent - length > WIDEST_ALIGNMENT)
        return 0;
    for (uint64_t i = length; i < extent; i++)
        if (bytes[i] != 0)
            return 0;
    return length;
}

static bool is_pooled_literal(const sp_facts *facts, sp_id id) {
    return id > 0 && has_next(facts, id - 1) && has_next(facts, id) &&
           string_length(facts, id) >= SHORTEST_LITERAL && string_length(facts, id - 1) > 0 &&
           string_length(facts, id + 1) > 0;
}

static bool is_rtti(const sp_item *item) {
    return item->name && g_str_has_prefix(item->name, "_ZT");
}

// Whether a word, `offset` bytes into an item, is zero and has no relocation.
static bool is_null(const seams *work, sp_id id, uint64_t offset) {
    static const uint8_t zeros[8];
    const uint8_t *bytes = sp_facts_contents(work->facts, id);
    return bytes && offset + work->word <= extent_of(work->facts, id) &&
           memcmp(bytes + offset, zeros, work->word) == 0 &&
           !sp_facts_relocation_at(work->facts, sp_facts_item(work->facts, id)->address + offset);
}

static bool points_at_code(const sp_facts *facts, uint64_t address) {
    const sp_site *site = sp_trim_site_at(facts, address);
    return site && site->to != SP_NONE &&
           sp_facts_item(facts, site->to)->flags & (SP_ITEM_FUNCTION | SP_ITEM_IMPORT);
}

// Without RTTI a vtable is two null words, then functions, of which an abstract class's two destructors are
// null too. Code refers to its start or to its first function.
// What precedes it must have a pointer of its own, or that could be the offsets of its virtual bases.
static bool starts_vtable(const seams *work, sp_id id) {
    const sp_item *item = sp_facts_item(work->facts, id);
    uint64_t word = work->word, before = extent_of(work->facts, id - 1);
    if (!sp_trim_has_pointer(work->facts, item[-1].address, item->address))
        return false;
    bool has_own_header = is_null(work, id, 0) && is_null(work, id, word);
    if (has_own_header && points_at_code(work->facts, item->address + 2 * word))
        return true;
    if (has_own_header && is_null(work, id, 2 * word) && is_null(work, id, 3 * word))
        return points_at_code(work->facts, item->address + 4 * word);
    return before > 2 * word && is_null(work, id - 1, before - 2 * word) &&
           is_null(work, id - 1, before - word) && points_at_code(work->facts, item->address);
}

// Whether a new object surely starts after this item.
static bool is_data_boundary(const seams *work, sp_id id) {
    const sp_item *item = sp_facts_item(work->facts, id), *next = item + 1;
    // A vtable that only RTTI tells of may come after the offsets of its virtual bases. And unless it starts
    // with zero it is that of a second base, which code finds by adding to the first one's address.
    if (is_rtti(next) && next->flags & SP_ITEM_NAME_INFERRED && g_str_has_prefix(next->name, "_ZTV"))
        return is_null(work, id + 1, 0) &&
               (has_stated_size(item) || sp_trim_has_pointer(work->facts, item->address, next->address));
    return has_stated_size(item) || has_stated_size(next) || is_rtti(next) || work->is_record[id + 1] ||
           is_pooled_literal(work->facts, id) || is_pooled_literal(work->facts, id + 1) ||
           starts_vtable(work, id + 1);
}

// A kernel that is data is a record, and so is what it points at, if that has pointers too.
static bool *find_records(const sp_facts *facts, const bool *is_kernel) {
    bool *is_record = g_memdup2(is_kernel, facts->items->len + 1);
    for (sp_id i = 0; i < facts->edges->len; i++) {
        const sp_edge *edge = sp_facts_edge(facts, i);
        if (is_kernel[edge->from] && edge->kind == SP_EDGE_POINTER)
            is_record[edge->to] |= facts->first_edge[edge->to] < facts->first_edge[edge->to + 1];
    }
    return is_record;
}

// ---- References that may mean more than they spell

// In a vtable, the functions of each base follow a word for its type_info, which is null without RTTI.
static bool is_address_point(const sp_facts *facts, const sp_site *site) {
    const sp_site *before = sp_trim_site_at(facts, site->target - sp_trim_word_size(facts));
    return is_rtti(sp_facts_item(facts, site->to)) &&
           (!before || (before->to != SP_NONE && is_rtti(sp_facts_item(facts, before->to))));
}

// `table[i - 1]` is an address in whatever precedes the table.
static void link_biased_reference(const sp_facts *facts, const sp_site *site, GArray *links) {
    const sp_item *target = sp_facts_item(facts, site->to);
    if (site->kind == SP_EDGE_ADDRESS && !is_code(target) && has_next(facts, site->to) &&
        site->target > target->address && site->target < target[1].address && !is_address_point(facts, site))
        sp_links_add(links, site->from, site->to + 1);
}

// AArch64 forms an address in two steps. A function with a first step whose second was not found, as when the
// linker moved that into a veneer, keeps the whole page.
static void link_loose_pages(const sp_facts *facts, sp_id first, sp_id end, GArray *links) {
    g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL);
    for (sp_id i = first; i < end; i++)
        if (!sp_facts_site(facts, i)->partial && sp_facts_site(facts, i)->kind == SP_EDGE_ADDRESS)
            g_hash_table_add(explained, GSIZE_TO_POINTER(sp_facts_site(facts, i)->target / ADRP_PAGE));
    for (sp_id i = first; i < end; i++) {
        const sp_site *site = sp_facts_site(facts, i);
        if (!site->partial || site->target == 0 ||
            !g_hash_table_add(explained, GSIZE_TO_POINTER(site->target / ADRP_PAGE)))
            continue;
        uint64_t page_end = site->target + ADRP_PAGE;
        for (sp_id id = sp_item_from(facts, site->target); sp_item_starts_before(facts, id, page_end); id++)
            sp_links_add(links, site->from, id);
        for (uint64_t slot = site->target; slot < page_end; slot += 8) {
            const sp_site *pointer = sp_trim_site_at(facts, slot);
            if (pointer && pointer->from == SP_NONE && pointer->to != SP_NONE)
                sp_links_add(links, site->from, pointer->to);
        }
    }
}

static void link_sites(const sp_facts *facts, GArray *links) {
    bool has_pages = g_str_equal(facts->binary.cpu, "aarch64");
    for (sp_id first = 0, end = 0; first < facts->sites->len; first = end) {
        sp_id from = sp_facts_site(facts, first)->from;
        for (; end < facts->sites->len && sp_facts_site(facts, end)->from == from; end++)
            if (from != SP_NONE && sp_facts_site(facts, end)->to != SP_NONE)
                link_biased_reference(facts, sp_facts_site(facts, end), links);
        if (has_pages && from != SP_NONE)
            link_loose_pages(facts, first, end, links);
    }
}

void sp_trim_tie_seams(const sp_facts *facts, const bool *is_kernel, GArray *links) {
    g_autofree bool *is_record = find_records(facts, is_kernel);
    seams work = {.facts = facts, .word = sp_trim_word_size(facts), .is_record = is_record};
    for (sp_id id = 0; id < facts->items->len; id++) {
        if (!has_next(facts, id))
            continue;
        if (is_code(sp_facts_item(facts, id)) || is_code(sp_facts_item(facts, id + 1))) {
            if (may_run_on(facts, id))
                sp_links_add(links, id, id + 1);
        } else if (!is_data_boundary(&work, id)) {
            sp_links_add(links, id, id + 1);
            sp_links_add(links, id + 1, id);
        }
    }
    link_sites(facts, links);
}
