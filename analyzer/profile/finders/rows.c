#include "analyzer/profile/finders/rows.h"

#include <stdlib.h>

enum { MAX_ROW_SIZE = 256, MIN_ROWS_IN_CODE = 3 };

typedef struct {
    sp_attribution *work;
    sp_facts *facts;
    sp_id first_row;
    GArray *edges, *pieces; // Those of the rows.
} cutter;

// The entries of one table or registering function.
typedef struct {
    sp_id item;
    bool is_code;
    const sp_entry *entries;
    uint32_t count;
    uint32_t stride;        // The bytes of one row.
    uint32_t next_contents; // The piece that rows take their bytes from.
    GArray *relocations;    // relocation_share
} table;

typedef struct {
    sp_id piece;
    uint64_t per_edge;
} relocation_share;

static uint32_t offset_of(const sp_facts *facts, const sp_entry *entry) {
    return sp_facts_edge(facts, entry->edge)->offset;
}

static uint32_t greatest_common_divisor(uint32_t a, uint32_t b) {
    return b ? greatest_common_divisor(b, a % b) : a;
}

// Rows of data are evenly spaced. In code, a registration takes about the median distance between two.
static uint32_t find_stride(const sp_facts *facts, const table *from) {
    g_autofree uint32_t *gaps = g_new(uint32_t, from->count);
    uint32_t count = 0, divisor = 0;
    for (uint32_t i = 1, row_start = 0; i < from->count; i++) {
        if (from->entries[i].shared || from->entries[i].registration == from->entries[row_start].registration)
            continue;
        gaps[count] = offset_of(facts, &from->entries[i]) - offset_of(facts, &from->entries[row_start]);
        divisor = greatest_common_divisor(gaps[count++], divisor);
        row_start = i;
    }
    if (!from->is_code)
        return divisor > 0 && divisor <= MAX_ROW_SIZE ? divisor : 0;
    qsort(gaps, count, sizeof *gaps, sp_ids_compare);
    return count + 1 >= MIN_ROWS_IN_CODE ? gaps[count / 2] : 0;
}

static void add_edge(cutter *cut, sp_id row, sp_id to, uint32_t offset) {
    sp_edge edge = {.from = row, .to = to, .offset = offset};
    g_array_append_val(cut->edges, edge);
}

static void move_edge(cutter *cut, sp_id edge, sp_id row) {
    sp_edge *moved = sp_facts_edge(cut->facts, edge);
    add_edge(cut, row, moved->to, moved->offset);
    moved->to = row;
}

static uint64_t move_bytes(cutter *cut, sp_id piece, sp_id row, uint64_t bytes) {
    sp_piece *whole = sp_facts_piece(cut->facts, piece), part = *whole;
    part.item = row;
    part.bytes = MIN(bytes, whole->bytes);
    whole->bytes -= part.bytes;
    g_array_append_val(cut->pieces, part);
    return part.bytes;
}

static void move_contents(cutter *cut, table *from, sp_id row, uint64_t bytes) {
    while (bytes > 0 && from->next_contents < cut->facts->first_piece[from->item + 1]) {
        const sp_piece *piece = sp_facts_piece(cut->facts, from->next_contents);
        if (piece->kind > SP_KIND_DATA || piece->bytes == 0 ||
            piece->section != sp_facts_item(cut->facts, from->item)->section) {
            from->next_contents++;
            continue;
        }
        uint64_t moved = move_bytes(cut, from->next_contents, row, bytes);
        sp_facts_item(cut->facts, row)->size += moved;
        bytes -= moved;
    }
}

// In data, the row's other pointers; in code, only the op's name, since the calls there serve all rows.
static uint32_t move_neighbours(cutter *cut, const table *from, const sp_entry *entry, sp_id row) {
    uint64_t offset = offset_of(cut->facts, entry);
    uint64_t start = from->is_code ? offset - MIN(offset, from->stride) : offset - offset % from->stride;
    uint64_t end = (from->is_code ? offset : start) + from->stride;
    sp_id edge = entry->edge;
    while (edge > cut->facts->first_edge[from->item] && sp_facts_edge(cut->facts, edge - 1)->offset >= start)
        edge--;
    uint32_t moved = 0;
    for (; edge < cut->facts->first_edge[from->item + 1] && sp_facts_edge(cut->facts, edge)->offset < end;
         edge++) {
        sp_id to = sp_facts_edge(cut->facts, edge)->to;
        const char *text = sp_facts_item(cut->facts, to)->text;
        if (to < cut->first_row && (!from->is_code || g_strcmp0(text, entry->kernel->op) == 0)) {
            move_edge(cut, edge, row);
            moved++;
        }
    }
    return moved;
}

static void place_row(cutter *cut, sp_id registration, sp_id beside, uint32_t offset) {
    sp_item *row = sp_facts_item(cut->facts, cut->first_row + registration);
    const sp_item *model = sp_facts_item(cut->facts, beside);
    if (row->section == SP_NONE)
        *row = (sp_item){.address = model->address + offset,
                         .section = model->section,
                         .object = model->object,
                         .source = model->source};
}

static void take_row(cutter *cut, table *from, const sp_entry *entry, bool starts_row) {
    sp_id row = cut->first_row + entry->registration;
    uint32_t edge_count = 1;
    if (starts_row && !entry->kernel->rule->row_stays) {
        uint32_t pointer = from->is_code ? 0 : sp_item_is_64_bit(cut->facts, from->item) ? 8 : 4;
        move_contents(cut, from, row, from->stride ? from->stride : pointer);
        edge_count += from->stride ? move_neighbours(cut, from, entry, row) : 0;
    }
    for (guint i = 0; i < from->relocations->len; i++) {
        relocation_share share = g_array_index(from->relocations, relocation_share, i);
        move_bytes(cut, share.piece, row, share.per_edge * edge_count);
    }
}

static void cut_table(cutter *cut, const sp_entry *entries, uint32_t count) {
    sp_facts *facts = cut->facts;
    sp_id item = sp_facts_edge(facts, entries->edge)->from;
    g_autoptr(GArray) relocations = g_array_new(false, false, sizeof(relocation_share));
    for (sp_id piece = facts->first_piece[item]; piece < facts->first_piece[item + 1]; piece++) {
        uint32_t edge_count = facts->first_edge[item + 1] - facts->first_edge[item];
        relocation_share share = {piece, sp_facts_piece(facts, piece)->bytes / edge_count};
        if (sp_facts_piece(facts, piece)->kind == SP_KIND_RELOCATIONS && relocations->len < SP_KIND_COUNT)
            g_array_append_val(relocations, share);
    }
    table from = {item,       sp_facts_item(facts, item)->flags & SP_ITEM_FUNCTION,
                  entries,    count,
                  0,          facts->first_piece[item],
                  relocations};
    from.stride = find_stride(facts, &from);
    for (const sp_entry *entry = entries; entry < entries + count; entry++) {
        sp_id row = cut->first_row + entry->registration;
        place_row(cut, entry->registration, item, offset_of(facts, entry));
        if (cut->work->table_of_row[entry->registration] == SP_NONE)
            cut->work->table_of_row[entry->registration] = item;
        if (entry->shared) {
            add_edge(cut, item, row, offset_of(facts, entry));
            add_edge(cut, row, entry->kernel->item, offset_of(facts, entry));
        } else {
            move_edge(cut, entry->edge, row);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        bool same_row = i > 0 && entries[i - 1].registration == entries[i].registration &&
                        offset_of(facts, &entries[i]) - offset_of(facts, &entries[i - 1]) < from.stride;
        if (!entries[i].shared)
            take_row(cut, &from, &entries[i], !same_row);
    }
}

static void redirect_root(cutter *cut, const sp_entry *entry) {
    sp_id row = cut->first_row + entry->registration;
    place_row(cut, entry->registration, entry->kernel->item, 0);
    add_edge(cut, row, entry->kernel->item, SP_NO_OFFSET);
    if (!entry->shared) {
        sp_facts_root(cut->facts, entry->root)->item = row;
        return;
    }
    sp_root root =
        entry->root == SP_NONE ? (sp_root){.kind = SP_ROOT_ENTRY} : *sp_facts_root(cut->facts, entry->root);
    root.item = row;
    sp_id id = sp_facts_add_root(cut->facts, root);
    struct sp_profile_detail *detail = cut->work->profile->detail;
    detail->counting_roots[id] = true;
}

static int compare_edge_items(const void *left, const void *right) {
    return sp_ids_compare(&((const sp_edge *)left)->from, &((const sp_edge *)right)->from);
}

static int compare_piece_items(const void *left, const void *right) {
    return sp_ids_compare(&((const sp_piece *)left)->item, &((const sp_piece *)right)->item);
}

// Sealing copies the edges and pieces whole unless they are in the order of their items already.
static void merge_and_seal(cutter *cut) {
    g_array_sort(cut->edges, compare_edge_items);
    g_array_sort(cut->pieces, compare_piece_items);
    g_array_append_vals(cut->facts->edges, cut->edges->data, cut->edges->len);
    g_array_insert_vals(cut->facts->pieces, cut->facts->first_piece[cut->first_row], cut->pieces->data,
                        cut->pieces->len);
    sp_facts_seal(cut->facts);
}

void sp_add_rows(sp_attribution *work, const sp_entry *entries, uint32_t count) {
    sp_profile *profile = work->profile;
    sp_facts *facts = work->facts;
    g_autoptr(GArray) edges = g_array_new(false, false, sizeof(sp_edge));
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(sp_piece));
    cutter cut = {work, facts, facts->items->len, edges, pieces};
    work->table_of_row = sp_ids_new(profile->registration_count);
    profile->detail->counting_roots =
        g_renew(bool, profile->detail->counting_roots, facts->roots->len + count);
    for (sp_id i = 0; i < profile->registration_count; i++)
        profile->registrations[i].row = sp_facts_add_item(facts, (sp_item){.section = SP_NONE});
    uint32_t start = 0;
    for (uint32_t end = 0; start < count && entries[start].edge != SP_NONE; start = end) {
        uint32_t last_edge = facts->first_edge[sp_facts_edge(facts, entries[start].edge)->from + 1];
        while (end < count && entries[end].edge < last_edge)
            end++;
        cut_table(&cut, entries + start, end - start);
    }
    for (; start < count; start++)
        redirect_root(&cut, &entries[start]);
    merge_and_seal(&cut);
}
