// Gives each registration its row: an item of the overlay that takes the edge to the kernel, with the part
// of the table that would go if the op went.
//
//     table -> add_f32, "Add", relu_f32, "Relu"     becomes     table -> row 0 -> add_f32, "Add"
//                                                               table -> row 1 -> relu_f32, "Relu"
#include "analyzer/facts/builder.h"
#include "analyzer/profile/attribution/passes.h"

#include <stdlib.h>

enum { MAX_ROW_SIZE = 256, MIN_ROWS_IN_CODE = 3 };

typedef struct {
    struct sp_profile_detail *detail;
    sp_overlay *overlay;
    sp_facts *facts; // The overlay's view.
    sp_id first_row;
} cutter;

// The entrances of one table or registering function.
typedef struct {
    sp_id item;
    bool is_code;
    const sp_entrance *entrances;
    uint32_t count;
    uint32_t stride;        // The bytes of one row.
    uint32_t next_contents; // The piece that rows take their bytes from.
    GArray *relocations;    // relocation_share
} table;

typedef struct {
    sp_id piece;
    uint64_t per_edge;
} relocation_share;

static uint32_t offset_of(const sp_facts *facts, const sp_entrance *entrance) {
    return sp_facts_edge(facts, entrance->edge)->offset;
}

static uint32_t greatest_common_divisor(uint32_t a, uint32_t b) {
    return b ? greatest_common_divisor(b, a % b) : a;
}

// Rows of data are evenly spaced. In code, a registration takes about the median distance between two.
static uint32_t find_stride(const sp_facts *facts, const table *from) {
    g_autofree uint32_t *gaps = g_new(uint32_t, from->count);
    uint32_t count = 0, divisor = 0;
    for (uint32_t i = 1, row_start = 0; i < from->count; i++) {
        if (from->entrances[i].shared ||
            from->entrances[i].registration == from->entrances[row_start].registration)
            continue;
        gaps[count] = offset_of(facts, &from->entrances[i]) - offset_of(facts, &from->entrances[row_start]);
        divisor = greatest_common_divisor(gaps[count++], divisor);
        row_start = i;
    }
    if (!from->is_code)
        return divisor > 0 && divisor <= MAX_ROW_SIZE ? divisor : 0;
    qsort(gaps, count, sizeof *gaps, sp_ids_compare);
    return count + 1 >= MIN_ROWS_IN_CODE ? gaps[count / 2] : 0;
}

// Adds an edge of the same kind and place as `model`.
static void add_edge(cutter *cut, sp_edge model, sp_id from, sp_id to) {
    model.from = from;
    model.to = to;
    g_array_append_val(cut->overlay->new_edges, model);
}

static void move_edge(cutter *cut, sp_id edge, sp_id row) {
    sp_edge *moved = sp_facts_edit_edge(cut->facts, edge);
    add_edge(cut, *moved, row, moved->to);
    moved->to = row;
}

static uint64_t move_bytes(cutter *cut, sp_id piece, sp_id row, uint64_t bytes) {
    sp_piece part = sp_piece_split(sp_facts_edit_piece(cut->facts, piece), bytes);
    part.item = row;
    g_array_append_val(cut->overlay->new_pieces, part);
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
        sp_facts_edit_item(cut->facts, row)->size += moved;
        bytes -= moved;
    }
}

// In data, the row's other pointers; in code, only the op's name, since the calls there serve all rows.
static uint32_t move_neighbours(cutter *cut, const table *from, const sp_entrance *entrance, sp_id row) {
    uint64_t offset = offset_of(cut->facts, entrance);
    uint64_t start = from->is_code ? offset - MIN(offset, from->stride) : offset - offset % from->stride;
    uint64_t end = (from->is_code ? offset : start) + from->stride;
    sp_id edge = entrance->edge;
    while (edge > cut->facts->first_edge[from->item] && sp_facts_edge(cut->facts, edge - 1)->offset >= start)
        edge--;
    uint32_t moved = 0;
    for (; edge < cut->facts->first_edge[from->item + 1] && sp_facts_edge(cut->facts, edge)->offset < end;
         edge++) {
        sp_id to = sp_facts_edge(cut->facts, edge)->to;
        const char *text = sp_facts_item(cut->facts, to)->text;
        if (to < cut->first_row && (!from->is_code || g_strcmp0(text, entrance->kernel->op) == 0)) {
            move_edge(cut, edge, row);
            moved++;
        }
    }
    return moved;
}

static void place_row(cutter *cut, sp_id registration, sp_id beside, uint32_t offset) {
    sp_item *row = sp_facts_edit_item(cut->facts, cut->first_row + registration);
    const sp_item *model = sp_facts_item(cut->facts, beside);
    if (row->section == SP_NONE)
        *row = (sp_item){.address = model->address + offset,
                         .section = model->section,
                         .object = model->object,
                         .source = model->source};
}

static void take_row(cutter *cut, table *from, const sp_entrance *entrance, bool starts_row) {
    sp_id row = cut->first_row + entrance->registration;
    uint32_t edge_count = 1;
    if (starts_row && !entrance->kernel->rule->row_stays) {
        if (from->stride > 0) {
            move_contents(cut, from, row, from->stride);
            edge_count += move_neighbours(cut, from, entrance, row);
        } else if (!from->is_code) {
            move_contents(cut, from, row, sp_item_is_64_bit(cut->facts, from->item) ? 8 : 4);
        }
    }
    for (guint i = 0; i < from->relocations->len; i++) {
        relocation_share share = g_array_index(from->relocations, relocation_share, i);
        move_bytes(cut, share.piece, row, share.per_edge * edge_count);
    }
}

static void cut_table(cutter *cut, const sp_entrance *entrances, uint32_t count) {
    sp_facts *facts = cut->facts;
    sp_id item = sp_facts_edge(facts, entrances->edge)->from;
    g_autoptr(GArray) relocations = g_array_new(false, false, sizeof(relocation_share));
    for (sp_id piece = facts->first_piece[item]; piece < facts->first_piece[item + 1]; piece++) {
        uint32_t edge_count = facts->first_edge[item + 1] - facts->first_edge[item];
        relocation_share share = {.piece = piece,
                                  .per_edge = sp_facts_piece(facts, piece)->bytes / edge_count};
        if (sp_facts_piece(facts, piece)->kind == SP_KIND_RELOCATIONS && relocations->len < SP_KIND_COUNT)
            g_array_append_val(relocations, share);
    }
    table from = {.item = item,
                  .is_code = sp_facts_item(facts, item)->flags & SP_ITEM_FUNCTION,
                  .entrances = entrances,
                  .count = count,
                  .next_contents = facts->first_piece[item],
                  .relocations = relocations};
    from.stride = find_stride(facts, &from);
    for (const sp_entrance *entrance = entrances; entrance < entrances + count; entrance++) {
        sp_id row = cut->first_row + entrance->registration;
        place_row(cut, entrance->registration, item, offset_of(facts, entrance));
        if (cut->detail->table_of_row[entrance->registration] == SP_NONE)
            cut->detail->table_of_row[entrance->registration] = item;
        if (entrance->shared) {
            add_edge(cut, *sp_facts_edge(facts, entrance->edge), item, row);
            add_edge(cut, *sp_facts_edge(facts, entrance->edge), row, entrance->kernel->item);
        } else {
            move_edge(cut, entrance->edge, row);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        bool same_row = i > 0 && entrances[i - 1].registration == entrances[i].registration &&
                        offset_of(facts, &entrances[i]) - offset_of(facts, &entrances[i - 1]) < from.stride;
        if (!entrances[i].shared)
            take_row(cut, &from, &entrances[i], !same_row);
    }
}

static void redirect_root(cutter *cut, const sp_entrance *entrance) {
    sp_id row = cut->first_row + entrance->registration;
    place_row(cut, entrance->registration, entrance->kernel->item, 0);
    add_edge(cut, (sp_edge){.offset = SP_NO_OFFSET}, row, entrance->kernel->item);
    if (!entrance->shared) {
        sp_facts_edit_root(cut->facts, entrance->root)->item = row;
        return;
    }
    sp_root root = entrance->root == SP_NONE ? (sp_root){.kind = SP_ROOT_ENTRY}
                                             : *sp_facts_root(cut->facts, entrance->root);
    root.item = row;
    sp_id id = sp_facts_add_root(cut->facts, root);
    cut->detail->counting_roots[id] = true;
}

static GArray *list_row_pointers(const GArray *entrances) {
    GArray *pointers = g_array_sized_new(false, false, sizeof(sp_row_pointer), entrances->len);
    for (guint i = 0; i < entrances->len; i++) {
        const sp_entrance *entrance = &g_array_index(entrances, sp_entrance, i);
        sp_row_pointer pointer = {.edge = entrance->edge,
                                  .kernel = entrance->kernel->item,
                                  .registration = entrance->registration,
                                  .empty_row = entrance->kernel->rule->empty_row,
                                  .name_column = entrance->kernel->rule->name_column,
                                  .argument = entrance->kernel->argument,
                                  .rule = entrance->kernel->rule};
        g_array_append_val(pointers, pointer);
    }
    return pointers;
}

const sp_row_pointer *sp_profile_row_pointers(const sp_profile *profile, uint32_t *count) {
    const GArray *pointers = profile->row_pointers;
    *count = pointers ? pointers->len : 0;
    return pointers ? (const sp_row_pointer *)pointers->data : NULL;
}

void sp_add_rows(sp_profile *profile, sp_overlay *overlay, const GArray *found) {
    struct sp_profile_detail *detail = profile->detail;
    sp_facts *facts = &overlay->view;
    const sp_entrance *entrances = (const sp_entrance *)found->data;
    uint32_t count = found->len, start = 0;
    cutter cut = {.detail = detail, .overlay = overlay, .facts = facts, .first_row = detail->first_row};
    profile->row_pointers = profile->base ? list_row_pointers(found) : NULL;
    detail->table_of_row = sp_ids_new(profile->registration_count);
    detail->counting_roots = g_renew(bool, detail->counting_roots, facts->roots->len + count + 1);
    for (sp_id i = 0; i < profile->registration_count; i++)
        profile->registrations[i].row = sp_facts_add_item(facts, (sp_item){.section = SP_NONE});
    for (uint32_t end = 0; start < count && entrances[start].edge != SP_NONE; start = end) {
        uint32_t last_edge = facts->first_edge[sp_facts_edge(facts, entrances[start].edge)->from + 1];
        while (end < count && entrances[end].edge < last_edge)
            end++;
        cut_table(&cut, entrances + start, end - start);
    }
    for (; start < count; start++)
        redirect_root(&cut, &entrances[start]);
}
