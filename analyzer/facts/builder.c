#include "analyzer/facts/builder.h"

#include "support/parallel.h"

struct sp_facts_storage {
    GStringChunk *strings;
    GPtrArray *buffers;     // GBytes
    GHashTable *source_ids; // path -> id + 1
    GArray *carvings;       // sp_piece
};

#define ARRAY_OF(type) g_array_new(false, false, sizeof(type))

sp_facts *sp_facts_new(void) {
    struct sp_facts_storage storage = {
        .strings = g_string_chunk_new(1 << 16),
        .buffers = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .source_ids = g_hash_table_new(g_str_hash, g_str_equal),
        .carvings = ARRAY_OF(sp_piece),
    };
    sp_facts facts = {
        .sections = ARRAY_OF(sp_section),
        .items = ARRAY_OF(sp_item),
        .aliases = ARRAY_OF(sp_alias),
        .edges = ARRAY_OF(sp_edge),
        .clues = ARRAY_OF(sp_clue),
        .arguments = ARRAY_OF(sp_argument),
        .filled_pointers = ARRAY_OF(sp_filled_pointer),
        .roots = ARRAY_OF(sp_root),
        .objects = ARRAY_OF(sp_object),
        .origins = ARRAY_OF(sp_origin),
        .pieces = ARRAY_OF(sp_piece),
        .sources = g_ptr_array_new(),
        .sites = ARRAY_OF(sp_site),
        .relocations = ARRAY_OF(sp_relocation),
        .contents = g_ptr_array_new(),
        .storage = g_memdup2(&storage, sizeof storage),
    };
    sp_binary_init(&facts.binary);
    return g_memdup2(&facts, sizeof facts);
}

void sp_facts_drop_graph(sp_facts *facts) {
    g_clear_pointer(&facts->items, g_array_unref);
    g_clear_pointer(&facts->edges, g_array_unref);
    g_clear_pointer(&facts->roots, g_array_unref);
    g_clear_pointer(&facts->pieces, g_array_unref);
    g_clear_pointer(&facts->first_edge, g_free);
    g_clear_pointer(&facts->first_piece, g_free);
}

void sp_facts_free(sp_facts *facts) {
    if (!facts)
        return;
    sp_facts_drop_graph(facts);
    struct sp_facts_storage *storage = facts->storage;
    GArray *arrays[] = {facts->sections,    facts->clues,     facts->arguments, facts->filled_pointers,
                        facts->aliases,     facts->objects,   facts->origins,   facts->sites,
                        facts->relocations, storage->carvings};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_ptr_array_unref(facts->sources);
    g_ptr_array_unref(facts->contents);
    g_string_chunk_free(storage->strings);
    g_ptr_array_unref(storage->buffers);
    g_hash_table_unref(storage->source_ids);
    sp_binary_clear(&facts->binary);
    g_free(storage);
    g_free(facts);
}

void sp_facts_retain(sp_facts *facts, GBytes *bytes) {
    g_ptr_array_add(facts->storage->buffers, g_bytes_ref(bytes));
}

const GPtrArray *sp_facts_buffers(const sp_facts *facts) {
    return facts->storage->buffers;
}

const char *sp_facts_copy(sp_facts *facts, const char *text, gssize length) {
    return g_string_chunk_insert_len(facts->storage->strings, text, length);
}

sp_id sp_facts_source(sp_facts *facts, const char *path) {
    sp_id known = GPOINTER_TO_UINT(g_hash_table_lookup(facts->storage->source_ids, path));
    if (known)
        return known - 1;
    char *copy = g_string_chunk_insert(facts->storage->strings, path);
    g_ptr_array_add(facts->sources, copy);
    g_hash_table_insert(facts->storage->source_ids, copy, GUINT_TO_POINTER(facts->sources->len));
    return facts->sources->len - 1;
}

void sp_facts_carve(sp_facts *facts, sp_id item, sp_id section, sp_kind kind, sp_id origin, uint64_t bytes) {
    sp_piece carving = {.bytes = bytes, .item = item, .section = section, .origin = origin, .kind = kind};
    g_array_append_val(facts->storage->carvings, carving);
}

// For sites and relocations, which start with their address.
static int compare_addresses(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

// ---- Sealing

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// The functions that take a width are inlined, so that it is a constant.
#define FOR_ONE_WIDTH __attribute__((always_inline)) static inline

// Gives an element's key, which is at most `last`.
typedef uint32_t key_reader(const void *element, uint32_t last);

// Stably groups elements by key in linear time, and returns where each key's group starts. It frees `old` as
// `grouped` fills, so that the two seldom take much more memory than one.
FOR_ONE_WIDTH uint32_t *group(void *grouped, char *old, uint32_t count, size_t width, key_reader *key_of,
                              uint32_t last) {
    enum { SHRINK_EVERY = 1 << 17 };
    uint32_t *first = g_new0(uint32_t, (size_t)last + 2);
    for (uint32_t i = 0; i < count; i++)
        first[key_of(old + i * width, last)]++;
    for (size_t key = 1; key < (size_t)last + 2; key++)
        first[key] += first[key - 1];
    for (uint32_t i = count; i-- > 0;) {
        memcpy((char *)grouped + --first[key_of(old + i * width, last)] * width, old + i * width, width);
        if (i % SHRINK_EVERY == 0)
            old = g_realloc(old, i * width);
    }
    g_free(old);
    return first;
}

FOR_ONE_WIDTH uint32_t *group_array(GArray *array, size_t width, key_reader *key_of, uint32_t last) {
    uint32_t count = array->len;
    char *old = g_array_steal(array, NULL);
    return group(g_array_set_size(array, count)->data, old, count, width, key_of, last);
}

// SP_NONE comes after all items.
static uint32_t item_of_alias(const void *alias, uint32_t last) {
    return MIN(((const sp_alias *)alias)->item, last);
}

static uint32_t item_of_edge(const void *edge, uint32_t last) {
    return MIN(((const sp_edge *)edge)->from, last);
}

static uint32_t item_of_piece(const void *piece, uint32_t last) {
    return MIN(((const sp_piece *)piece)->item, last);
}

// Which of the combinations of a section and a kind it has.
static uint32_t class_of_piece(const void *piece, uint32_t last) {
    return MIN((uint32_t)((const sp_piece *)piece)->section * SP_KIND_COUNT + ((const sp_piece *)piece)->kind,
               last);
}

// Most groups are short and nearly in order, which suits an insertion sort.
FOR_ONE_WIDTH void sort_group(void *elements, size_t count, size_t width,
                              int (*compare)(const void *, const void *)) {
    enum { SHORT = 16 };
    char *all = elements, spare[MAX(sizeof(sp_edge), sizeof(sp_piece))];
    for (size_t i = 1; i < count; i++) {
        for (char *at = all + i * width; at > all && compare(at - width, at) > 0; at -= width) {
            if (count > SHORT) {
                qsort(elements, count, width, compare);
                return;
            }
            memcpy(spare, at, width);
            memcpy(at, at - width, width);
            memcpy(at - width, spare, width);
        }
    }
}

static int compare_edges(const void *left, const void *right) {
    const sp_edge *a = left, *b = right;
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->to, b->to);
}

// The order within an item. A piece without an origin comes before those carved from it.
static int compare_pieces(const void *left, const void *right) {
    const sp_piece *a = left, *b = right;
    if (a->section != b->section)
        return COMPARE(a->section, b->section);
    if (a->kind != b->kind)
        return COMPARE(a->kind, b->kind);
    if (a->origin == b->origin)
        return COMPARE(b->measures, a->measures);
    if (a->origin == SP_NONE || b->origin == SP_NONE)
        return a->origin == SP_NONE ? -1 : 1;
    return COMPARE(a->origin, b->origin);
}

static void seal_edges(sp_facts *facts) {
    uint32_t count = facts->items->len, kept = 0;
    uint32_t *first = group_array(facts->edges, sizeof(sp_edge), item_of_edge, count);
    sp_edge *edges = (sp_edge *)facts->edges->data;
    for (sp_id item = 0; item < count; item++) {
        uint32_t start = first[item], end = first[item + 1];
        first[item] = kept;
        if (start < end)
            sort_group(edges + start, end - start, sizeof *edges, compare_edges);
        for (uint32_t i = start; i < end; i++)
            if (kept == first[item] || compare_edges(&edges[kept - 1], &edges[i]) != 0)
                edges[kept++] = edges[i];
    }
    first[count] = kept;
    g_array_set_size(facts->edges, kept);
    facts->first_edge = first;
}

// In an archive, a template has a few pieces for each member with a copy of it. They come in the order of the
// members, so parting them by section and kind nearly sorts them.
static void sort_many_pieces(sp_piece *pieces, uint32_t count, uint32_t classes) {
    g_autofree uint32_t *first = group(pieces, g_memdup2(pieces, count * sizeof *pieces), count,
                                       sizeof *pieces, class_of_piece, classes - 1);
    for (uint32_t k = 0; k < classes; k++)
        sort_group(pieces + first[k], first[k + 1] - first[k], sizeof *pieces, compare_pieces);
}

static void sort_pieces(void *context, sp_id start, sp_id end) {
    sp_facts *facts = context;
    size_t classes = ((size_t)facts->sections->len + 1) * SP_KIND_COUNT;
    for (sp_id item = start; item < end; item++) {
        uint32_t first = facts->first_piece[item], count = facts->first_piece[item + 1] - first;
        if (count > classes)
            sort_many_pieces(sp_facts_edit_piece(facts, first), count, (uint32_t)classes);
        else if (count > 1)
            sort_group(sp_facts_edit_piece(facts, first), count, sizeof(sp_piece), compare_pieces);
    }
}

static void seal_pieces(sp_facts *facts) {
    uint32_t count = facts->items->len, kept = 0;
    g_free(facts->first_piece);
    uint32_t *first = group_array(facts->pieces, sizeof(sp_piece), item_of_piece, count);
    facts->first_piece = first;
    sp_parallel_runs(count + 1, sort_pieces, facts);
    sp_piece *pieces = (sp_piece *)facts->pieces->data;
    for (size_t item = 0; item <= count; item++) {
        uint32_t start = first[item], end = first[item + 1];
        first[item] = kept;
        for (uint32_t i = start; i < end; i++) {
            if (kept > first[item] && compare_pieces(&pieces[kept - 1], &pieces[i]) == 0) {
                pieces[kept - 1].bytes += pieces[i].bytes;
                pieces[kept - 1].download += pieces[i].download;
            } else if (pieces[i].bytes > 0 || pieces[i].download > 0) { // An empty file deflates to 2 bytes.
                pieces[kept++] = pieces[i];
            }
        }
    }
    first[count + 1] = kept;
    g_array_set_size(facts->pieces, kept);
}

static void apply_carving(sp_facts *facts, sp_piece carving) {
    sp_id group = MIN(carving.item, facts->items->len);
    sp_piece key = carving;
    key.origin = SP_NONE;
    key.measures = SP_IN_ALL | SP_IN_RAM;
    uint32_t low = facts->first_piece[group], end = facts->first_piece[group + 1];
    for (uint32_t high = end; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (compare_pieces(sp_facts_piece(facts, middle), &key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low < end && carving.bytes > 0; low++) {
        sp_piece *whole = sp_facts_edit_piece(facts, low);
        if (whole->section != key.section || whole->kind != key.kind || whole->origin != SP_NONE)
            break;
        sp_piece part = sp_piece_split(whole, carving.bytes);
        part.origin = carving.origin;
        carving.bytes -= part.bytes;
        sp_facts_add_piece(facts, part);
    }
}

static void seal_edges_or_pieces(void *facts, size_t index) {
    if (index == 0)
        seal_pieces(facts);
    else
        seal_edges(facts);
}

void sp_facts_seal(sp_facts *facts) {
    g_assert(!facts->first_edge);
    g_free(group_array(facts->aliases, sizeof(sp_alias), item_of_alias, facts->items->len));
    g_array_sort(facts->sites, compare_addresses);
    g_array_sort(facts->relocations, compare_addresses);
    sp_parallel_for(2, seal_edges_or_pieces, facts);
    GArray *carvings = facts->storage->carvings;
    if (carvings->len == 0)
        return;
    for (guint i = 0; i < carvings->len; i++)
        apply_carving(facts, g_array_index(carvings, sp_piece, i));
    g_free(g_array_steal(carvings, NULL));
    seal_pieces(facts);
}
