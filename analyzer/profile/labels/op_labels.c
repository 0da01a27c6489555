// The op dimension: who alone keeps each item alive.
#include "analyzer/profile/confidence.h"
#include "analyzer/profile/labels/labelling.h"

static sp_id group_of(const sp_labelling *work, sp_id item) {
    return sp_profile_groups(work->profile)->of_node[item];
}

static const char *op_row(const sp_labelling *work, sp_id item) {
    sp_id group = group_of(work, item);
    if (group == SP_GROUP_CORE)
        return sp_ops_went_unread(work->profile) ? SP_ROW_OPS_UNKNOWN : SP_ROW_CORE;
    if (group == SP_GROUP_UNREACHED)
        return sp_may_claim(work->profile, SP_CLAIM_UNREACHABLE) ? SP_ROW_UNREACHABLE : SP_ROW_UNTRACED;
    sp_id op = sp_profile_groups(work->profile)->all[group].op;
    return op == SP_NONE ? SP_ROW_SHARED : work->profile->ops[op];
}

// The graph has the last word on a function that only one op needs, whatever was inlined into it.
const sp_kernel *sp_inlined_kernel(const sp_labelling *work, const sp_piece *piece) {
    if (!work->search->inlined_kernel || work->profile->op_count == 0 || piece->origin == SP_NONE ||
        piece->item == SP_NONE || work->search->inlined_kernel[piece->origin] == SP_NONE)
        return NULL;
    const sp_kernel *kernel =
        sp_kernel_at(work->search->inlined, work->search->inlined_kernel[piece->origin]);
    const char *row = op_row(work, piece->item);
    bool open =
        g_str_equal(row, SP_ROW_CORE) || g_str_equal(row, SP_ROW_SHARED) || g_str_equal(row, SP_ROW_UNTRACED);
    return open || g_str_equal(row, kernel->op) ? kernel : NULL;
}

void sp_count_inlined_kernels(sp_labelling *work) {
    if (!work->search->inlined_kernel || work->profile->op_count == 0)
        return;
    sp_sizes *sizes = work->profile->detail->inlined_sizes = g_new0(sp_sizes, work->profile->op_count);
    for (sp_id id = 0; id < work->facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(work->facts, id);
        const sp_kernel *kernel = sp_inlined_kernel(work, piece);
        if (kernel && !sp_is_group(group_of(work, piece->item)))
            sp_sizes_add_piece(&sizes[sp_profile_find_op(work->profile, kernel->op)], piece);
    }
}

void sp_label_ops(sp_labelling *work, sp_labels *labels) {
    sp_id item = SP_NONE, of_item = SP_NONE;
    const char *row = NULL;
    for (sp_id id = 0; id < work->facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(work->facts, id);
        if (piece->item == SP_NONE) {
            labels->of_piece[id] = sp_labels_intern(labels, sp_leftover_row(piece, "[no owner]"));
            continue;
        }
        if (piece->item != item && op_row(work, piece->item) != row) { // Neighbours mostly share their row.
            row = op_row(work, piece->item);
            of_item = sp_labels_intern(labels, row);
        }
        item = piece->item;
        const sp_kernel *kernel = sp_inlined_kernel(work, piece);
        labels->of_piece[id] = kernel ? sp_labels_intern(labels, kernel->op) : of_item;
    }
}
