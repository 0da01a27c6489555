#include "analyzer/profile/attribution/overlay.h"

#include "analyzer/facts/adjacency.h"
#include "analyzer/facts/builder.h"

// Trades a reference to an array for a copy of it. That has room to grow, since growing would copy it again.
static void make_private(GArray **array) {
    g_autoptr(GArray) shared = *array;
    *array = g_array_sized_new(false, false, g_array_get_element_size(shared), shared->len + shared->len / 8);
    g_array_append_vals(*array, shared->data, shared->len);
}

sp_overlay *sp_overlay_new(const sp_facts *base) {
    sp_overlay *overlay = g_new0(sp_overlay, 1);
    sp_facts *view = &overlay->view;
    *view = *base;
    view->items = g_array_ref(base->items);
    view->edges = g_array_ref(base->edges);
    view->roots = g_array_ref(base->roots);
    view->pieces = g_array_ref(base->pieces);
    view->first_edge = g_memdup2(base->first_edge, ((size_t)base->items->len + 1) * sizeof(uint32_t));
    view->first_piece = g_memdup2(base->first_piece, ((size_t)base->items->len + 2) * sizeof(uint32_t));
    overlay->new_edges = g_array_new(false, false, sizeof(sp_edge));
    overlay->new_pieces = g_array_new(false, false, sizeof(sp_piece));
    return overlay;
}

void sp_overlay_copy_edges(sp_overlay *overlay) {
    if (!overlay->owns_edges)
        make_private(&overlay->view.edges);
    overlay->owns_edges = true;
}

void sp_overlay_copy_all(sp_overlay *overlay) {
    sp_overlay_copy_edges(overlay);
    make_private(&overlay->view.items);
    make_private(&overlay->view.roots);
    make_private(&overlay->view.pieces);
}

void sp_overlay_free(sp_overlay *overlay) {
    if (!overlay)
        return;
    g_array_unref(overlay->view.items);
    g_array_unref(overlay->view.edges);
    g_array_unref(overlay->view.roots);
    g_array_unref(overlay->view.pieces);
    g_free(overlay->view.first_edge);
    g_free(overlay->view.first_piece);
    g_array_unref(overlay->new_edges);
    g_array_unref(overlay->new_pieces);
    g_free(overlay);
}

static int compare_edges(const void *left, const void *right) {
    const sp_edge *a = left, *b = right;
    if (a->from != b->from)
        return sp_ids_compare(&a->from, &b->from);
    return a->offset != b->offset ? sp_ids_compare(&a->offset, &b->offset) : sp_ids_compare(&a->to, &b->to);
}

static int compare_pieces(const void *left, const void *right) {
    return sp_ids_compare(&((const sp_piece *)left)->item, &((const sp_piece *)right)->item);
}

// Merges `more` into an array that is in order, from the back, so that each element moves once.
static void merge(GArray *array, GArray *more, GCompareFunc compare) {
    size_t width = g_array_get_element_size(array), old = array->len;
    g_array_sort(more, compare);
    g_array_set_size(array, array->len + more->len);
    for (size_t left = more->len; left > 0; left--) {
        const char *next = more->data + (left - 1) * width;
        size_t end = old;
        while (old > 0 && compare(array->data + (old - 1) * width, next) > 0)
            old--;
        memmove(array->data + (old + left) * width, array->data + old * width, (end - old) * width);
        memcpy(array->data + (old + left - 1) * width, next, width);
    }
    g_free(g_array_steal(more, NULL));
}

static void index_edges(sp_facts *view) {
    view->first_edge = g_renew(uint32_t, view->first_edge, (size_t)view->items->len + 1);
    sp_id edge = 0;
    for (sp_id item = 0; item <= view->items->len; item++) {
        view->first_edge[item] = edge;
        while (edge < view->edges->len && sp_facts_edge(view, edge)->from == item)
            edge++;
    }
}

static void index_pieces(sp_facts *view) {
    view->first_piece = g_renew(uint32_t, view->first_piece, (size_t)view->items->len + 2);
    sp_id piece = 0;
    for (sp_id item = 0; item <= view->items->len; item++) {
        view->first_piece[item] = piece;
        while (piece < view->pieces->len && sp_facts_piece(view, piece)->item == item)
            piece++;
    }
    view->first_piece[view->items->len + 1] = view->pieces->len;
}

static void drop_empty_pieces(sp_facts *view) {
    sp_id kept = 0;
    for (sp_id id = 0; id < view->pieces->len; id++)
        if (sp_facts_piece(view, id)->bytes > 0)
            *sp_facts_edit_piece(view, kept++) = *sp_facts_piece(view, id);
    g_array_set_size(view->pieces, kept);
}

void sp_overlay_finish(sp_overlay *overlay) {
    merge(overlay->view.edges, overlay->new_edges, compare_edges);
    merge(overlay->view.pieces, overlay->new_pieces, compare_pieces);
    drop_empty_pieces(&overlay->view);
    index_edges(&overlay->view);
    index_pieces(&overlay->view);
}
