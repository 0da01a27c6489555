#include "analyzer/debug/dwarf/unit.h"

#include <dwarf.h>

sp_unit *sp_unit_new(sp_debug_sections *sections, const sp_unit_header *header, sp_unit_cache *cache) {
    g_autoptr(sp_unit) unit = g_new(sp_unit, 1);
    *unit = (sp_unit){
        .sections = sections, .header = header, .adapter = sp_adapter_new(sections, header), .cache = cache};
    if (!unit->adapter || !sp_adapter_read(unit->adapter, header->root, &unit->root))
        return NULL;
    return g_steal_pointer(&unit);
}

void sp_unit_free(sp_unit *unit) {
    if (unit)
        sp_adapter_free(unit->adapter);
    g_free(unit);
}

void sp_unit_cache_clear(sp_unit_cache *cache) {
    g_clear_pointer(&cache->open, g_hash_table_unref);
}

// ---- Tables

// A split unit has a table to itself, and so does not say where its part starts.
static uint64_t table_base(const sp_unit *unit, sp_debug_id id, sp_die_value base) {
    return base.kind && !unit->sections->split ? base.number : sp_table_header_size(unit->header, id);
}

static bool look_up(const sp_unit *unit, sp_debug_id id, sp_die_value base, uint64_t index, uint64_t *value) {
    unsigned width = id == SP_DEBUG_ADDR ? unit->header->address_size : unit->header->offset_size;
    sp_cursor table = sp_debug_at(unit->sections, id, table_base(unit, id, base) + index * width);
    *value = sp_cursor_uint(&table, width);
    return !table.failed;
}

static const sp_unit *linked_part(const sp_unit *unit) {
    return unit->skeleton ? unit->skeleton : unit;
}

// A bad index gives zero, which is also the address of discarded code.
static uint64_t address_at(const sp_unit *unit, uint64_t index) {
    uint64_t address;
    look_up(linked_part(unit), SP_DEBUG_ADDR, linked_part(unit)->root.addr_base, index, &address);
    return address;
}

static uint64_t address_of(const sp_unit *unit, sp_die_value value) {
    return value.kind == SP_VALUE_ADDRESS_INDEX ? address_at(unit, value.number) : value.number;
}

static const char *string_at(sp_debug_sections *sections, uint64_t offset) {
    sp_cursor strings = sp_debug_at(sections, SP_DEBUG_STR, offset);
    return sp_cursor_string(&strings);
}

const char *sp_unit_text(const sp_unit *unit, sp_die_value value) {
    const char *text = "";
    uint64_t offset;
    if (value.kind == SP_VALUE_TEXT)
        text = value.data;
    else if (value.kind == SP_VALUE_SHARED_TEXT && unit->cache->shared)
        text = string_at(unit->cache->shared, value.number);
    else if (value.kind == SP_VALUE_TEXT_INDEX &&
             look_up(unit, SP_DEBUG_STR_OFFSETS, unit->root.str_offsets_base, value.number, &offset))
        text = string_at(unit->sections, offset);
    return *text ? text : NULL;
}

// ---- Addresses

static void add_range(GArray *ranges, uint64_t start, uint64_t end) {
    if (start < end)
        g_array_append_vals(ranges, &(sp_code_range){.start = start, .end = end}, 1);
}

// The list of DWARF 2 to 4, which stays in the linked file even for a split unit.
static bool read_ranges(const sp_unit *unit, uint64_t offset, uint64_t base, GArray *ranges) {
    unsigned width = unit->header->address_size;
    offset += unit->skeleton ? unit->skeleton->root.ranges_base.number : 0;
    sp_cursor list = sp_debug_at(linked_part(unit)->sections, SP_DEBUG_RANGES, offset);
    for (;;) {
        uint64_t start = sp_cursor_uint(&list, width), end = sp_cursor_uint(&list, width);
        if (list.failed || (start == 0 && end == 0))
            return !list.failed;
        if (start == UINT64_MAX >> (64 - 8 * width))
            base = end;
        else
            add_range(ranges, base + start, base + end);
    }
}

static uint64_t read_list_address(const sp_unit *unit, sp_cursor *list, bool by_index) {
    return by_index ? address_at(unit, sp_cursor_uleb(list))
                    : sp_cursor_uint(list, unit->header->address_size);
}

static bool read_rnglist(const sp_unit *unit, uint64_t offset, uint64_t base, GArray *ranges) {
    sp_cursor list = sp_debug_at(unit->sections, SP_DEBUG_RNGLISTS, offset);
    for (uint8_t kind; (kind = sp_cursor_u8(&list)) != DW_RLE_end_of_list;) {
        bool by_index = kind <= DW_RLE_startx_length;
        if (kind > DW_RLE_start_length)
            return false;
        uint64_t start = kind == DW_RLE_offset_pair ? base + sp_cursor_uleb(&list)
                                                    : read_list_address(unit, &list, by_index);
        if (kind == DW_RLE_base_address || kind == DW_RLE_base_addressx)
            base = start;
        else if (kind == DW_RLE_start_end || kind == DW_RLE_startx_endx)
            add_range(ranges, start, read_list_address(unit, &list, by_index));
        else
            add_range(ranges, start, (kind == DW_RLE_offset_pair ? base : start) + sp_cursor_uleb(&list));
    }
    return !list.failed;
}

static bool read_entry_ranges(const sp_unit *unit, const sp_die *entry, GArray *ranges) {
    g_array_set_size(ranges, 0);
    if (!entry->ranges.kind) {
        uint64_t start = address_of(unit, entry->low_pc), end = address_of(unit, entry->high_pc);
        if (entry->low_pc.kind)
            add_range(ranges, start, entry->high_pc.kind == SP_VALUE_NUMBER ? start + end : end);
        return true;
    }
    uint64_t base = address_of(unit, linked_part(unit)->root.low_pc), offset = entry->ranges.number;
    if (unit->header->version < 5)
        return read_ranges(unit, offset, base, ranges);
    if (entry->ranges.kind == SP_VALUE_LIST_INDEX) {
        if (!look_up(unit, SP_DEBUG_RNGLISTS, unit->root.rnglists_base, entry->ranges.number, &offset))
            return false;
        offset += table_base(unit, SP_DEBUG_RNGLISTS, unit->root.rnglists_base);
    }
    return read_rnglist(unit, offset, base, ranges);
}

bool sp_unit_ranges(const sp_unit *unit, const sp_die *entry, GArray *ranges) {
    bool is_whole = read_entry_ranges(unit, entry, ranges);
    for (guint i = 0; i < ranges->len; i++) {
        sp_code_range *range = &g_array_index(ranges, sp_code_range, i);
        uint64_t base =
            range->start == 0 ? 0 : linked_part(unit)->sections->code_address; // Unless discarded.
        range->start += base;
        range->end += base;
    }
    return is_whole;
}

bool sp_unit_variable_address(const sp_unit *unit, const sp_die *variable, uint64_t *address) {
    if (variable->location.kind != SP_VALUE_BLOCK)
        return false;
    sp_cursor expression = sp_cursor_new(variable->location.data, variable->location.number);
    expression.big_endian = unit->sections->big_endian;
    *address = read_list_address(unit, &expression, sp_cursor_u8(&expression) != DW_OP_addr);
    if (sp_cursor_left(&expression) == 0)
        return !expression.failed;
    // Clang merges small variables into one block. Anything else computes a value from the address.
    if (sp_cursor_u8(&expression) != DW_OP_plus_uconst || *address == 0)
        return false;
    *address += sp_cursor_uleb(&expression);
    return !expression.failed && sp_cursor_left(&expression) == 0;
}

// ---- References

static const sp_unit *unit_holding(const sp_unit *from, sp_debug_sections *sections, uint64_t offset) {
    sp_id index = sections ? sp_units_find(sections, offset) : SP_NONE;
    if (index == SP_NONE)
        return NULL;
    const sp_unit_header *header = sp_units_at(sections, index);
    sp_unit_cache *cache = from->cache;
    if (header == from->header)
        return from;
    if (!cache->open)
        cache->open = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)sp_unit_free);
    gpointer unit;
    if (!g_hash_table_lookup_extended(cache->open, header, NULL, &unit)) {
        unit = sp_unit_new(sections, header, cache);
        g_hash_table_insert(cache->open, (gpointer)header, unit);
    }
    return unit;
}

const sp_unit *sp_unit_follow(const sp_unit *unit, sp_die *entry) {
    sp_die_value origin = entry->origin;
    if (origin.kind == SP_VALUE_FILE_ENTRY || origin.kind == SP_VALUE_SHARED_ENTRY) {
        sp_debug_sections *sections =
            origin.kind == SP_VALUE_FILE_ENTRY ? unit->sections : unit->cache->shared;
        unit = unit_holding(unit, sections, origin.number);
        origin.number -= unit ? unit->header->offset : 0;
    } else if (origin.kind != SP_VALUE_UNIT_ENTRY) {
        return NULL;
    }
    return unit && sp_adapter_read(unit->adapter, origin.number, entry) ? unit : NULL;
}

const char *sp_unit_entry_name(const sp_unit *unit, sp_die entry) {
    const char *name = NULL;
    for (int hops = 0; unit && hops < SP_MAX_ORIGINS; hops++) {
        const char *linkage_name = sp_unit_text(unit, entry.linkage_name);
        if (linkage_name)
            return linkage_name;
        name = name ? name : sp_unit_text(unit, entry.name);
        unit = sp_unit_follow(unit, &entry);
    }
    return name;
}
