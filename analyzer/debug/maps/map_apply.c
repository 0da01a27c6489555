#include "analyzer/debug/maps/passes.h"
#include "analyzer/debug/places.h"

static int compare_parts(const void *left, const void *right) {
    const sp_map_part *a = left, *b = right;
    return a->address < b->address ? -1 : a->address > b->address;
}

// Sections that are never loaded are all at address zero, where firmware also has a real one.
static bool is_loaded(const sp_map_output *output, const sp_facts *facts) {
    if (g_strcmp0(output->name, ".tbss") == 0) // It takes no addresses, so the next section has the same.
        return false;
    for (sp_id id = 0; output->address == 0 && id < facts->sections->len; id++)
        if (g_strcmp0(sp_facts_section(facts, id)->name, output->name) == 0)
            return sp_facts_section(facts, id)->size > 0;
    return output->address != 0;
}

static GArray *list_loaded_parts(const sp_map *map, const sp_facts *facts) {
    GArray *loaded = g_array_new(false, false, sizeof(sp_map_part));
    sp_id output = SP_NONE;
    bool is_wanted = false;
    for (guint i = 0; i < map->parts->len; i++) {
        sp_map_part part = g_array_index(map->parts, sp_map_part, i);
        const sp_map_output *whole = &g_array_index(map->outputs, sp_map_output, part.output);
        if (part.output != output)
            is_wanted = is_loaded(whole, facts);
        output = part.output;
        // A part may be listed at the size that it had before the linker shrank it.
        if (whole->name)
            part.size = MIN(part.size, whole->size - MIN(whole->size, part.address - whole->address));
        if (is_wanted && part.size > 0)
            g_array_append_val(loaded, part);
    }
    g_array_sort(loaded, compare_parts);
    return loaded;
}

static void copy_objects(const sp_map *map, sp_facts *facts) {
    for (guint i = 0; i < map->objects->len; i++) {
        sp_object object = g_array_index(map->objects, sp_object, i);
        object.archive = object.archive ? sp_facts_copy(facts, object.archive, -1) : NULL;
        object.name = sp_facts_copy(facts, object.name, -1);
        sp_facts_add_object(facts, object);
    }
}

static bool has_own_name(const sp_item *item) {
    return item->name && !(item->flags & SP_ITEM_NAME_INFERRED);
}

static void name_items(const sp_map *map, const sp_item_places *places, sp_facts *facts) {
    for (guint i = 0; i < map->symbols->len; i++) {
        const sp_map_symbol *symbol = &g_array_index(map->symbols, sp_map_symbol, i);
        const sp_item_place *place = sp_item_places_from(places, symbol->address);
        if (place == places->end || place->start != symbol->address)
            continue;
        sp_item *item = sp_facts_item(facts, place->item);
        if (!has_own_name(item))
            item->name = sp_facts_copy(facts, symbol->name, -1);
        else if (!g_str_equal(item->name, symbol->name))
            sp_facts_add_alias(facts, (sp_alias){sp_facts_copy(facts, symbol->name, -1), place->item});
        item->flags &= ~(uint32_t)SP_ITEM_NAME_INFERRED;
    }
    facts->binary.stripped = false;
}

// Without symbols, a reference into the middle of a table cut it in two. The rest gets the same name.
static void continue_name(const sp_item *first, sp_item *later) {
    if (has_own_name(first) && !later->name && !later->text && !(later->flags & SP_ITEM_FUNCTION)) {
        later->name = first->name;
        later->flags |= SP_ITEM_NAME_INFERRED;
    }
}

static void assign_objects(const sp_map *map, const GArray *parts, const sp_item_places *places,
                           sp_facts *facts) {
    const sp_item_place *place = places->first;
    for (guint i = 0; i < parts->len; i++) {
        const sp_map_part *part = &g_array_index(parts, sp_map_part, i);
        while (place < places->end && place->start < part->address)
            place++;
        for (const sp_item_place *first = place;
             place < places->end && place->start - part->address < part->size; place++) {
            sp_facts_item(facts, place->item)->object = part->object;
            if (map->names_are_raw)
                continue_name(sp_facts_item(facts, first->item), sp_facts_item(facts, place->item));
        }
    }
}

void sp_map_apply(sp_map *map, sp_facts *facts) {
    g_autoptr(GArray) parts = list_loaded_parts(map, facts);
    copy_objects(map, facts);
    sp_recut_items(facts, parts);
    g_autoptr(sp_item_places) places = sp_item_places_new(facts, 0);
    if (map->names_are_raw)
        name_items(map, places, facts);
    assign_objects(map, parts, places, facts);
    sp_map_charge_debug(map, facts);
    if (map->has_lto)
        sp_facts_warn(facts,
                      "link-time optimization merged some objects, so their bytes have no object or archive; "
                      "--by source still tells them apart");
}
