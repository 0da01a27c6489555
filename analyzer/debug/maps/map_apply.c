#include "analyzer/debug/maps/passes.h"
#include "analyzer/facts/addresses.h"
#include "analyzer/facts/adjacency.h"

// Sections that are never loaded are all at address zero, where firmware also has a real one.
static bool is_loaded(const sp_map_output *output, const sp_facts *facts) {
    if (g_strcmp0(output->name, ".tbss") == 0) // It takes no addresses, so the next section has the same.
        return false;
    for (sp_id id = 0; output->address == 0 && id < facts->sections->len; id++)
        if (g_strcmp0(sp_facts_section(facts, id)->name, output->name) == 0)
            return sp_facts_section(facts, id)->size > 0;
    return output->address != 0;
}

static uint64_t shift_of(const sp_map_output *output, const sp_facts *facts) {
    for (sp_id id = 0; id < facts->sections->len; id++) {
        const sp_section *section = sp_facts_section(facts, id);
        if (section->shift && section->address == output->address &&
            g_strcmp0(section->name, output->name) == 0)
            return section->shift;
    }
    return 0;
}

GArray *sp_map_loaded_parts(const sp_map *map, const sp_facts *facts) {
    GArray *loaded = g_array_new(false, false, sizeof(sp_map_part));
    sp_id output = SP_NONE;
    bool is_wanted = false;
    uint64_t shift = 0;
    for (guint i = 0; i < map->parts->len; i++) {
        sp_map_part part = *sp_map_part_at(map, i);
        if (part.output != output) {
            output = part.output;
            is_wanted = is_loaded(sp_map_output_at(map, output), facts);
            shift = shift_of(sp_map_output_at(map, output), facts);
        }
        part.address += shift;
        if (is_wanted)
            g_array_append_val(loaded, part);
    }
    sp_sort_by_address(loaded);
    return loaded;
}

// ---- Before the cut

// Each object adds a few instructions to these functions, and runs on into the next object's.
static bool is_one_function(const sp_map_output *output) {
    return g_strcmp0(output->name, ".init") == 0 || g_strcmp0(output->name, ".fini") == 0;
}

// In a stripped file, an item runs on until something is known to start, so it would cover neighbours that
// nothing refers to. What one object put together may be used as one table, and then stays tied.
static void describe_parts(const sp_map *map, const GArray *parts, sp_image *image) {
    for (guint i = 0; i < parts->len; i++) {
        const sp_map_part *part = &g_array_index(parts, sp_map_part, i), *before = i > 0 ? part - 1 : NULL;
        bool may_continue =
            before && before->output == part->output &&
            (before->object == part->object || is_one_function(sp_map_output_at(map, part->output)));
        sp_image_add_symbol(image, (sp_symbol){.address = part->address,
                                               .source = SP_NONE,
                                               .rank = SP_SYMBOL_HINT,
                                               .doubtful = may_continue});
    }
}

// Of names that the linker folded to one address, the first is that of the object which gets the bytes.
static void describe_symbols(const sp_map *map, sp_facts *facts, sp_image *image) {
    g_autoptr(GArray) symbols = g_array_copy(map->symbols);
    sp_sort_by_address(symbols);
    for (guint i = 0; i < symbols->len; i++) {
        const sp_map_symbol *symbol = &g_array_index(symbols, sp_map_symbol, i);
        bool is_first = i == 0 || symbol[-1].address != symbol->address;
        sp_image_add_symbol(image, (sp_symbol){.address = symbol->address,
                                               .name = sp_facts_copy(facts, symbol->name, -1),
                                               .source = SP_NONE,
                                               .rank = is_first ? SP_SYMBOL_LOCAL : SP_SYMBOL_LABEL});
    }
}

void sp_map_describe(const sp_input *input, sp_image *image) {
    const sp_map *map = input->map;
    if (!map)
        return;
    g_autoptr(GArray) parts = sp_map_loaded_parts(map, input->facts);
    describe_parts(map, parts, image);
    if (map->names_are_raw)
        describe_symbols(map, input->facts, image);
}

// ---- After the cut

static void copy_objects(const sp_map *map, sp_facts *facts) {
    for (guint i = 0; i < map->objects->len; i++) {
        sp_object object = *sp_map_object_at(map, i);
        object.archive = object.archive ? sp_facts_copy(facts, object.archive, -1) : NULL;
        object.name = sp_facts_copy(facts, object.name, -1);
        sp_facts_add_object(facts, object);
    }
}

static bool has_own_name(const sp_item *item) {
    return item->name && !(item->flags & SP_ITEM_NAME_INFERRED);
}

// A report that was saved without the map has items that lack its names.
static void name_items(const sp_map *map, sp_facts *facts) {
    for (guint i = 0; i < map->symbols->len; i++) {
        const sp_map_symbol *symbol = &g_array_index(map->symbols, sp_map_symbol, i);
        sp_id id = sp_item_starting_at(facts, symbol->address);
        if (id != SP_NONE && !has_own_name(sp_facts_item(facts, id))) {
            sp_facts_edit_item(facts, id)->name = sp_facts_copy(facts, symbol->name, -1);
            sp_facts_edit_item(facts, id)->flags &= ~(uint32_t)SP_ITEM_NAME_INFERRED;
        }
    }
    facts->binary.stripped = false;
}

// Such a map has no sizes, so a reference into the middle of a table cut it in two. The rest gets its name.
static void continue_name(const sp_item *first, sp_item *later) {
    if (has_own_name(first) && !later->name && !later->text && !(later->flags & SP_ITEM_FUNCTION)) {
        later->name = first->name;
        later->flags |= SP_ITEM_NAME_INFERRED;
    }
}

// In a report that was saved without the map, an item of unknown size may run on over later objects' parts.
// It stays one item, but those bytes are theirs.
static void charge_overrun(sp_facts *facts, sp_id id, const sp_map_part *part, sp_id *origin_of_object) {
    const sp_item *item = sp_facts_item(facts, id);
    if (!(item->flags & SP_ITEM_SIZE_INFERRED) || part->object == SP_NONE || part->object == item->object)
        return;
    sp_id *origin = &origin_of_object[part->object];
    if (*origin == SP_NONE)
        *origin = sp_facts_add_origin(
            facts, (sp_origin){.caller = SP_NONE, .source = SP_NONE, .object = part->object});
    uint64_t bytes = MIN(part->size, item->size - (part->address - item->address));
    for (sp_kind kind = SP_KIND_CODE; kind <= SP_KIND_DATA; kind++) // It has only one of these.
        sp_facts_carve(facts, id, item->section, kind, *origin, bytes);
}

static void assign_objects(const sp_map *map, const GArray *parts, sp_facts *facts) {
    g_autofree sp_id *origin_of_object = sp_ids_new(facts->objects->len);
    sp_id unassigned = 0; // The first item that no earlier part covers.
    for (guint i = 0; i < parts->len; i++) {
        const sp_map_part *part = &g_array_index(parts, sp_map_part, i);
        sp_id first = sp_item_from(facts, part->address);
        if (sp_item_starts_before(facts, first, part->address))
            charge_overrun(facts, first++, part, origin_of_object);
        first = MAX(first, unassigned);
        for (sp_id id = first; sp_item_starts_before(facts, id, part->address + part->size); id++) {
            sp_facts_edit_item(facts, id)->object = part->object;
            if (map->names_are_raw)
                continue_name(sp_facts_item(facts, first), sp_facts_edit_item(facts, id));
            unassigned = id + 1;
        }
    }
}

void sp_map_apply(const sp_map *map, sp_facts *facts) {
    g_autoptr(GArray) parts = sp_map_loaded_parts(map, facts);
    copy_objects(map, facts);
    if (map->names_are_raw)
        name_items(map, facts);
    assign_objects(map, parts, facts);
    sp_map_charge_debug(map, facts);
    if (map->has_lto)
        sp_facts_warn(facts,
                      "link-time optimization merged some objects, so their bytes have no object or archive; "
                      "--by source still tells them apart");
    if (map->undivided != SP_NONE)
        sp_facts_warn(facts,
                      "%s has several members named %s, which the map does not tell apart, so they share "
                      "one row; --libs in place of --map does",
                      sp_map_object_at(map, map->undivided)->archive,
                      sp_map_object_at(map, map->undivided)->name);
}
