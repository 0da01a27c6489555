#include "analyzer/debug/dwarf/scan.h"

#include "analyzer/debug/dwarf/findings.h"
#include "analyzer/debug/dwarf/inlines.h"
#include "analyzer/debug/dwarf/split.h"
#include "analyzer/debug/dwarf/workers.h"
#include "analyzer/facts/addresses.h"

#include <dwarf.h>

enum { MAX_CACHED_UNITS = 1024 };

typedef struct {
    sp_scanner *scanner;
    GByteArray *out;
    GArray *ranges;
    const sp_unit *unit;   // The one with the entries: the split half, if there is one.
    const sp_unit *source; // The unit whose source was reported last.
    bool mixed;            // Its entries come from several sources.
    bool by_function;      // The unit's own ranges do not place all its code.
    bool damaged;
    uint64_t shift; // Of the overlay that the last function is in, or zero.
} scan;

// GCC's link-time optimizer puts all code in such units. Their entries' origins are in the real ones.
static const char *source_name(const sp_unit *unit) {
    const char *name = sp_unit_text(unit, unit->root.name);
    return name && !g_str_has_suffix(name, "<artificial>") ? name : NULL;
}

static void report_source(scan *self, const sp_unit *unit, const char *name) {
    if (unit == self->source)
        return;
    const char *directory = sp_unit_text(unit, unit->root.directory);
    if (!directory && unit->skeleton)
        directory = sp_unit_text(unit->skeleton, unit->skeleton->root.directory);
    sp_findings_add_text(self->out, SP_FOUND_DIRECTORY, directory);
    sp_findings_add_text(self->out, SP_FOUND_SOURCE, name);
    self->mixed |= self->source != NULL;
    self->source = unit;
}

static bool report_source_of(scan *self, sp_die entry) {
    const sp_unit *unit = self->unit;
    for (int hops = 0; unit && hops < SP_MAX_ORIGINS; hops++) {
        const char *name = source_name(unit);
        if (name) {
            report_source(self, unit, name);
            return true;
        }
        unit = sp_unit_follow(unit, &entry);
    }
    return false;
}

// ---- Placing items

// Some addresses stand for several things. A linker gives what it discarded the address zero, where firmware
// also has a real function or table; and overlays all run at one address. There only the name and the size,
// which is zero if unknown, tell which item an entry is about. Clones and local statics have a suffix.
static bool describes(const scan *self, const sp_die *entry, uint64_t address, uint64_t size) {
    sp_id id = sp_item_starting_at(self->scanner->facts, address);
    const sp_item *item = id == SP_NONE ? NULL : sp_facts_item(self->scanner->facts, id);
    if (!item || (size && size != item->size && !(item->flags & SP_ITEM_SIZE_INFERRED)))
        return false;
    const char *name = sp_unit_entry_name(self->unit, *entry);
    if (!name || !item->name)
        return size == item->size;
    if (g_str_has_prefix(item->name, "_Z") && !g_str_has_prefix(name, "_Z")) // GCC, for a static function.
        return strstr(item->name, name) != NULL;
    return g_str_has_prefix(item->name, name) && strchr(".", item->name[strlen(name)]);
}

static bool is_overlay_at(const sp_section *section, uint64_t start, uint64_t end) {
    return section->shift && start < section->address + section->size && end > section->address;
}

static bool is_ambiguous(const scan *self, uint64_t start, uint64_t end) {
    const sp_facts *facts = self->scanner->facts;
    for (sp_id id = 0; self->scanner->has_overlays && id < facts->sections->len; id++)
        if (is_overlay_at(sp_facts_section(facts, id), start, end))
            return true;
    return start == 0;
}

// Finds how far from an ambiguous address the entry's item is. False if it has none.
static bool find_shift(const scan *self, const sp_die *entry, uint64_t address, uint64_t size,
                       uint64_t *shift) {
    const sp_facts *facts = self->scanner->facts;
    *shift = 0;
    if (describes(self, entry, address, size))
        return true;
    for (sp_id id = 0; self->scanner->has_overlays && id < facts->sections->len; id++) {
        const sp_section *section = sp_facts_section(facts, id);
        if (is_overlay_at(section, address, address + 1) &&
            describes(self, entry, address + section->shift, size)) {
            *shift = section->shift;
            return true;
        }
    }
    return false;
}

static void place_code(const scan *self) {
    const sp_facts *facts = self->scanner->facts;
    for (guint i = 0; i < self->ranges->len; i++) {
        sp_code_range range = g_array_index(self->ranges, sp_code_range, i);
        for (sp_id id = sp_item_from(facts, range.start); sp_item_starts_before(facts, id, range.end); id++)
            if (sp_facts_item(facts, id)->address + 1 >=
                range.start) // An assembler may leave the Thumb bit in.
                sp_findings_add(self->out, SP_FOUND_ITEM, id, 0);
    }
}

// Reads an entry's ranges, without those of discarded code or, for a whole unit, any ambiguous ones.
// Returns whether any was left out.
static bool read_live_ranges(scan *self, const sp_unit *unit, const sp_die *entry) {
    self->damaged |= !sp_unit_ranges(unit, entry, self->ranges);
    guint kept = 0, count = self->ranges->len;
    for (guint i = 0; i < count; i++) {
        sp_code_range range = g_array_index(self->ranges, sp_code_range, i);
        uint64_t shift = 0;
        if (is_ambiguous(self, range.start, range.end) &&
            (entry == &unit->root || !find_shift(self, entry, range.start, range.end - range.start, &shift)))
            continue;
        if (kept == 0)
            self->shift = shift;
        g_array_index(self->ranges, sp_code_range, kept++) =
            (sp_code_range){.start = range.start + shift, .end = range.end + shift};
    }
    g_array_set_size(self->ranges, kept);
    return kept < count;
}

static void place_unit(scan *self, const sp_unit *unit) {
    bool doubtful = read_live_ranges(self, unit, &unit->root);
    bool may_matter = self->scanner->has_overlays || sp_item_starting_at(self->scanner->facts, 0) != SP_NONE;
    bool is_incomplete = doubtful ? may_matter : self->ranges->len == 0;
    self->by_function = !self->source || is_incomplete;
    if (self->source)
        place_code(self);
}

static void place_variable(scan *self, const sp_die *entry) {
    uint64_t address, shift = 0;
    if (!sp_unit_variable_address(self->unit, entry, &address) ||
        (is_ambiguous(self, address, address + 1) && !find_shift(self, entry, address, 0, &shift)))
        return;
    sp_id item = sp_item_starting_at(self->scanner->facts, address + shift);
    if (item != SP_NONE && report_source_of(self, *entry))
        sp_findings_add(self->out, SP_FOUND_ITEM, item, 0);
}

static void scan_picks(scan *self, const GArray *picks) {
    g_autoptr(sp_inlines) inlines = self->scanner->needs & SP_NEED_INLINES
                                        ? sp_inlines_new(self->unit, picks, self->scanner->facts, self->out)
                                        : NULL;
    for (sp_id i = 0; i < picks->len; i++) {
        const sp_pick *pick = &g_array_index(picks, sp_pick, i);
        bool has_calls = inlines && sp_inlines_any(inlines, i);
        bool is_wanted =
            pick->tag == DW_TAG_subprogram ? self->by_function || has_calls : pick->tag == DW_TAG_variable;
        sp_die entry;
        if (!is_wanted)
            continue;
        if (!sp_adapter_read(self->unit->adapter, pick->offset, &entry)) {
            self->damaged = true;
        } else if (pick->tag == DW_TAG_variable) {
            place_variable(self, &entry);
        } else {
            read_live_ranges(self, self->unit, &entry);
            if (self->ranges->len > 0 && self->by_function && report_source_of(self, entry))
                place_code(self);
            if (self->ranges->len > 0 && has_calls)
                self->damaged |= !sp_inlines_scan(inlines, i, self->shift);
        }
    }
}

// ---- Debug bytes

// The parent gives a string to the first unit that reports it. A worker's units ascend, so it need not
// report any twice.
static void report_string(void *context, sp_debug_id id, uint64_t offset) {
    scan *self = context;
    const sp_debug_section *section = &self->scanner->sections->of[id];
    uint8_t **reported = &self->scanner->reported[id], bit = (uint8_t)(1U << offset % 8);
    if (offset >= section->size || section->problem)
        return;
    if (!*reported)
        *reported = g_malloc0(section->size / 8 + 1);
    if (!((*reported)[offset / 8] & bit))
        sp_findings_add(self->out, SP_FOUND_STRING, id, offset);
    (*reported)[offset / 8] |= bit;
}

static void skim_and_report(scan *self, const sp_unit_header *header, GArray *picks) {
    bool is_charged = self->scanner->reports_bytes;
    sp_skim skim = {.picks = picks, .on_string = is_charged ? report_string : NULL, .context = self};
    self->damaged |= !sp_skim_unit(self->scanner->sections, header, &skim);
    for (sp_debug_id id = 0; is_charged && id < SP_DEBUG_COUNT; id++)
        if (skim.starts[id] != SP_UNUSED)
            sp_findings_add(self->out, SP_FOUND_START, id, skim.starts[id]);
}

// ---- Units

// The name went with the .dwo file, but the line table stayed. From DWARF 5 on, its first file is the
// unit's own; before that, it is the one that the .dwo file was named after.
static void report_lost_source(scan *self, const sp_unit *skeleton) {
    const char *split_name = sp_unit_text(skeleton, skeleton->root.split_name);
    sp_findings_add_text(self->out, SP_FOUND_NO_DWO, split_name);
    g_auto(GStrv) files = sp_adapter_list_files(skeleton->sections, skeleton->header);
    const char *name = files && files[0] ? files[0] : split_name;
    for (char **file = files; file && *file && split_name && skeleton->header->version < 5; file++) {
        g_autofree char *stem = g_path_get_basename(*file);
        char *extension = strrchr(stem, '.');
        if (!extension || extension[1] == 'h')
            continue;
        extension[1] = '\0';
        if (strstr(split_name, stem)) {
            name = *file;
            break;
        }
    }
    if (name)
        report_source(self, skeleton, name);
}

static void scan_compile_unit(scan *self, const sp_unit *linked, GArray *picks) {
    sp_scanner *scanner = self->scanner;
    g_autoptr(sp_debug_sections) split_sections = NULL;
    g_autoptr(sp_unit) split = NULL;
    if (linked->root.split_name.kind) {
        split = sp_split_open(linked, scanner->package, scanner->split_files, &split_sections);
        if (split) {
            sp_workers_allow(split->header->size);
            self->damaged |= !sp_skim_unit(split_sections, split->header, &(sp_skim){.picks = picks});
        } else {
            report_lost_source(self, linked);
        }
    }
    const sp_unit *unit = self->unit = split ? split : linked;
    if (source_name(unit))
        report_source(self, unit, source_name(unit));
    // MinGW links its start-up code with debug info, whose flags are not the project's.
    if (!source_name(unit) || !strstr(source_name(unit), "mingw-w64-"))
        sp_findings_add_text(self->out, SP_FOUND_PRODUCER, sp_unit_text(unit, unit->root.producer));
    place_unit(self, linked);
    scan_picks(self, picks);
    if (self->source && !self->mixed)
        sp_findings_add(self->out, SP_FOUND_OWNER, 0, 0);
    if (split)
        sp_unit_cache_clear(&scanner->cache);
}

void sp_scan_unit(sp_scanner *scanner, sp_id index, GByteArray *out) {
    sp_debug_sections *sections = scanner->sections;
    const sp_unit_header *header = sp_units_at(sections, index);
    g_autoptr(GArray) ranges = g_array_new(false, false, sizeof(sp_code_range));
    g_autoptr(GArray) picks = g_array_new(false, false, sizeof(sp_pick));
    scan self = {.scanner = scanner, .out = out, .ranges = ranges};
    if (scanner->cache.open && g_hash_table_size(scanner->cache.open) > MAX_CACHED_UNITS)
        sp_unit_cache_clear(&scanner->cache);

    sp_workers_allow(header->size);
    sp_findings_add(out, SP_FOUND_UNIT, header->is_type, 0);
    skim_and_report(&self, header, picks);
    g_autoptr(sp_unit) unit = header->is_type ? NULL : sp_unit_new(sections, header, &scanner->cache);
    if (unit)
        scan_compile_unit(&self, unit, picks);
    if (self.damaged || (!unit && !header->is_type))
        sp_findings_add(out, SP_FOUND_DAMAGE, 0, 0);
}
