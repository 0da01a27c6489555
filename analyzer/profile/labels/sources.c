// The source dimension. Without debug info, a function that mentions one source file, as assertions do,
// is taken to be in it.
#include "analyzer/profile/labels/labelling.h"

#include "analyzer/profile/names/source_paths.h"

static bool is_source_path(const char *text) {
    static const char *const endings[] = {".c", ".cc", ".cpp", ".cxx", ".mm", ".cu", ".h", ".hpp"};
    const char *dot = strrchr(text, '.');
    for (size_t i = 0; dot && i < G_N_ELEMENTS(endings); i++)
        if (g_str_equal(dot, endings[i]))
            return strpbrk(text, "/\\") && !strpbrk(text, " %\n");
    return false;
}

// A header's assertions are inlined everywhere, and say nothing of the function around them.
static sp_id mentioned_source(const sp_facts *facts, sp_id item, const sp_id *of_string,
                              const sp_texts *sources) {
    sp_id found = SP_NONE;
    for (uint32_t i = facts->first_edge[item]; i < facts->first_edge[item + 1]; i++) {
        sp_id source = of_string[sp_facts_edge(facts, i)->to];
        if (source == SP_NONE || strrchr(sources->all->pdata[source], '.')[1] == 'h')
            continue;
        if (found != SP_NONE && found != source)
            return SP_NONE;
        found = source;
    }
    return found;
}

static void infer_from_strings(const sp_facts *facts, sp_texts *sources) {
    g_autofree sp_id *of_string = sp_ids_new(facts->items->len);
    for (sp_id item = 0; item < facts->items->len; item++) {
        const char *text = sp_facts_item(facts, item)->text;
        if (text && is_source_path(text)) {
            g_autofree char *path = sp_path_tidy(text);
            of_string[item] = strchr(path, '.') ? sp_texts_intern(sources, path) : SP_NONE;
        }
    }
    for (sp_id item = 0; item < facts->items->len; item++)
        if (sp_facts_item(facts, item)->flags & SP_ITEM_FUNCTION)
            sources->of_item[item] = mentioned_source(facts, item, of_string, sources);
}

sp_texts *sp_asserted_sources(const sp_facts *facts) {
    sp_texts *sources = sp_texts_new(facts->items->len);
    infer_from_strings(facts, sources);
    return sources;
}

// Functions go first and by themselves: one that a table points at is seldom in the table's file.
static void spread_to(sp_labelling *work, uint32_t function_flag) {
    const sp_facts *facts = work->facts;
    g_autofree bool *open = g_new(bool, facts->items->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++)
        open[id] =
            sp_is_nameless(work, id) && (sp_facts_item(facts, id)->flags & SP_ITEM_FUNCTION) == function_flag;
    sp_spread(facts, work->sources->of_item, open);
}

static bool sources_are_inferred(const sp_facts *facts) {
    return facts->sources->len == 0 && facts->binary.stripped;
}

const sp_texts *sp_sources(sp_labelling *work) {
    if (work->sources)
        return work->sources;
    const sp_facts *facts = work->facts;
    sp_texts *sources = work->sources = sp_texts_new(facts->items->len);
    work->source_ids = sp_ids_new(facts->sources->len);
    for (sp_id id = 0; id < facts->sources->len; id++) {
        g_autofree char *path = sp_path_tidy(facts->sources->pdata[id]);
        work->source_ids[id] = sp_texts_intern(sources, path);
    }
    if (sources_are_inferred(facts))
        infer_from_strings(facts, sources);
    for (sp_id id = 0; id < facts->items->len; id++)
        if (sp_facts_item(facts, id)->source != SP_NONE)
            sources->of_item[id] = work->source_ids[sp_facts_item(facts, id)->source];
    work->own_sources = g_memdup2(sources->of_item, facts->items->len * sizeof(sp_id));
    spread_to(work, SP_ITEM_FUNCTION);
    spread_to(work, 0);
    return sources;
}

sp_id sp_source_of_piece(sp_labelling *work, const sp_piece *piece) {
    const sp_texts *sources = sp_sources(work);
    sp_id source = piece->origin == SP_NONE ? SP_NONE : sp_facts_origin(work->facts, piece->origin)->source;
    if (source != SP_NONE)
        return work->source_ids[source];
    return piece->item == SP_NONE ? SP_NONE : sources->of_item[piece->item];
}

char **sp_source_labels(sp_labelling *work) {
    g_autoptr(GPtrArray) build_folders = g_ptr_array_new_with_free_func(g_free);
    const sp_text_set *folders = &work->facts->binary.build_folders;
    for (unsigned i = 0; i < folders->count; i++)
        g_ptr_array_add(build_folders, sp_path_tidy(folders->texts[i]));
    return sp_paths_shorten(sp_sources(work)->all, build_folders);
}

static const char *caveat(const sp_labelling *work) {
    if (sources_are_inferred(work->facts) && work->sources->all->len > 0)
        return "Without debug info, sources are an estimate from the file names in assertions.";
    for (guint i = 0; i < work->facts->sections->len; i++)
        if (work->sources->all->len > 0 && strstr(sp_facts_section(work->facts, i)->name, "debug"))
            return NULL;
    const sp_binary *binary = &work->facts->binary;
    if (binary->format == SP_BINARY_PE && work->facts->objects->len > 0 && work->sources->all->len > 0)
        return NULL; // They are from a PDB.
    if (binary->format == SP_BINARY_PE && sp_text_set_has(&binary->producers, "GNU ld"))
        return "Sources need DWARF in the file itself: build with -g. With --map, try --by object.";
    if (binary->format == SP_BINARY_PE)
        return "Sources need the file's PDB, or DWARF in the file itself. With --map, try --by object.";
    return binary->build_folders.count > 0
               ? NULL
               : "Sources need debug info, which was not found: build with -g, or give --debug-file.";
}

void sp_label_sources(sp_labelling *work, sp_labels *labels) {
    g_auto(GStrv) paths = sp_source_labels(work);
    g_autofree sp_id *of_source = sp_ids_new(sp_sources(work)->all->len);
    for (sp_id source = 0; paths[source]; source++)
        of_source[source] = sp_labels_intern(labels, paths[source]);
    for (sp_id id = 0; id < work->facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(work->facts, id);
        sp_id source = sp_source_of_piece(work, piece);
        labels->of_piece[id] = source != SP_NONE
                                   ? of_source[source]
                                   : sp_labels_intern(labels, sp_leftover_row(piece, "[no source]"));
    }
    labels->caveat = caveat(work);
}
