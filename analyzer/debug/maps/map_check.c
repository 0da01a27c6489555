// An ELF map records no build ID, so it is known by its layout: sections, symbols and function bounds.
#include "analyzer/debug/maps/passes.h"
#include "analyzer/facts/addresses.h"

#include <inttypes.h>

// Symbol versions and hand-written assembly make a few exceptions in a true map.
enum { COMPARISONS_FOR_EACH_EXCEPTION = 200 };

typedef struct {
    size_t compared, different;
} tally;

static bool is_acceptable(tally count) {
    return count.different * COMPARISONS_FOR_EACH_EXCEPTION <= count.compared;
}

// Tools such as strip and patchelf rewrite the other sections.
static bool *find_sections_with_items(const sp_facts *facts) {
    bool *has_items = g_new0(bool, facts->sections->len + 1);
    for (sp_id id = 0; id < facts->items->len; id++)
        if (sp_facts_item(facts, id)->section != SP_NONE)
            has_items[sp_facts_item(facts, id)->section] = true;
    return has_items;
}

static bool check_elf_section(const sp_map *map, const sp_section *section, GError **error) {
    const sp_map_output *namesake = NULL;
    for (guint i = 0; i < map->outputs->len; i++) {
        const sp_map_output *output = sp_map_output_at(map, i);
        if (g_strcmp0(output->name, section->name) != 0)
            continue;
        if (output->address == section->address && output->size == section->size)
            return true;
        namesake = output;
    }
    if (!namesake)
        return sp_fail(error, "it has no section %s (or was cut short)", section->name);
    return sp_fail(error,
                   "%s has %" PRIu64 " bytes at %#" PRIx64 " in the map, and %" PRIu64 " at %#" PRIx64
                   " in the file",
                   section->name, namesake->size, namesake->address, section->size, section->address);
}

static bool check_elf_sections(const sp_map *map, const sp_facts *facts, GError **error) {
    g_autofree bool *has_items = find_sections_with_items(facts);
    for (sp_id id = 0; id < facts->sections->len; id++) {
        const sp_section *section = sp_facts_section(facts, id);
        bool is_comparable = has_items[id] && section->size > 0 && section->name[0] != '[' &&
                             !g_str_equal(section->name, ".interp") && !g_str_equal(section->name, ".tbss");
        if (is_comparable && !check_elf_section(map, section, error))
            return false;
    }
    return true;
}

static uint64_t run_address(const sp_facts *facts, const sp_item *item) {
    return item->section == SP_NONE ? 0 : item->address - sp_facts_section(facts, item->section)->shift;
}

// A name may stand several times in the map, for locals, so it is wrong only if it is never right.
static bool check_symbols(const sp_map *map, const sp_facts *facts, GError **error) {
    g_autoptr(GHashTable) globals = g_hash_table_new(g_str_hash, g_str_equal); // name -> sp_item
    for (sp_id id = 0; id < facts->items->len; id++) {
        const sp_item *item = sp_facts_item(facts, id);
        if (item->name &&
            (item->flags & (SP_ITEM_GLOBAL | SP_ITEM_IMPORT | SP_ITEM_NAME_INFERRED)) == SP_ITEM_GLOBAL)
            g_hash_table_insert(globals, (char *)item->name, (void *)item);
    }
    tally count = {0};
    for (guint i = 0; i < map->symbols->len; i++) {
        const sp_map_symbol *symbol = &g_array_index(map->symbols, sp_map_symbol, i);
        const sp_item *item = g_hash_table_lookup(globals, symbol->name);
        if (item && (run_address(facts, item) | 1) == (symbol->address | 1)) // With or without the Thumb bit.
            count.compared += g_hash_table_remove(globals, symbol->name);
    }
    const char *example = NULL;
    for (guint i = 0; i < map->symbols->len; i++) {
        const char *name = g_array_index(map->symbols, sp_map_symbol, i).name;
        const sp_item *item = g_hash_table_lookup(globals, name);
        if (item && item->flags & SP_ITEM_FUNCTION) { // Thread-local data has no address to agree on.
            count.different++;
            example = name;
        }
    }
    return is_acceptable(count) || sp_fail(error, "%s is at another address", example);
}

static bool check_functions(const sp_map *map, const sp_facts *facts, GError **error) {
    tally count = {0};
    g_autoptr(GArray) parts = sp_map_loaded_parts(map, facts);
    for (guint i = 0; i < parts->len; i++) {
        const sp_map_part *part = &g_array_index(parts, sp_map_part, i);
        if (part->object == SP_NONE)
            continue;
        sp_id id = sp_item_from(facts, part->address);
        if (!sp_item_starts_before(facts, id, part->address + 1))
            continue;
        const sp_item *item = sp_facts_item(facts, id);
        if (item->name && (item->flags & (SP_ITEM_FUNCTION | SP_ITEM_SIZE_INFERRED)) == SP_ITEM_FUNCTION) {
            count.compared++;
            count.different += item->address != part->address;
        }
    }
    return is_acceptable(count) || sp_fail(error, "its input sections start inside the file's functions");
}

static bool check_pe(const sp_map *map, const sp_facts *facts, GError **error) {
    uint32_t timestamp = facts->binary.timestamp;
    if (map->timestamp && g_ascii_strtoull(map->timestamp, NULL, 16) != timestamp)
        return sp_fail(error, "its timestamp is %s, not %08x", map->timestamp, timestamp);
    size_t found = 0;
    for (guint i = 0; i < map->outputs->len && i < UINT16_MAX; i++)
        for (sp_id id = 0; id < facts->sections->len && !found; id++)
            found += sp_facts_section(facts, id)->size > 0 &&
                     sp_facts_section(facts, id)->address == sp_map_output_at(map, i)->address;
    return found > 0 || sp_fail(error, "its sections are at other addresses");
}

bool sp_map_check(const sp_map *map, const sp_facts *facts, GError **error) {
    bool is_pe = facts->binary.format == SP_BINARY_PE;
    if (map->timestamp && !is_pe)
        return sp_fail(error, "it is the map of a Windows program");
    return (is_pe ? check_pe(map, facts, error) : check_elf_sections(map, facts, error)) &&
           check_symbols(map, facts, error) && (map->timestamp || check_functions(map, facts, error));
}
