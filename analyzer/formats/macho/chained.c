// Chained fixups, which replace the opcodes since macOS 12 and iOS 15. Each pointer holds its own target,
// or the index of an import, and the distance to the next pointer. A table gives the first in each page.
#include "analyzer/formats/macho/macho.h"

enum {
    IMPORT_PLAIN = 1,
    IMPORT_ADDEND = 2,
    IMPORT_ADDEND_64 = 3,
    NO_CHAIN = 0xffff,
    SEVERAL_CHAINS = 0x8000
};

typedef struct {
    uint8_t width, stride;
    uint8_t next_shift, next_bits, bind_shift, index_bits, target_bits;
    bool from_base;     // A target counts from the header, and is not an address.
    bool authenticates; // The top bit marks a signed pointer, whose target is 32 bits from the header.
} pointer_format;

static const pointer_format formats[] = {
    [1] = {8, 8, 51, 11, 62, 16, 43, false, true},  // DYLD_CHAINED_PTR_ARM64E
    [2] = {8, 4, 51, 12, 63, 24, 36, false, false}, // DYLD_CHAINED_PTR_64
    [3] = {4, 4, 26, 5, 31, 20, 26, false, false},  // DYLD_CHAINED_PTR_32
    [6] = {8, 4, 51, 12, 63, 24, 36, true, false},  // DYLD_CHAINED_PTR_64_OFFSET
    [7] = {8, 4, 51, 11, 62, 16, 43, true, true},   // DYLD_CHAINED_PTR_ARM64E_KERNEL
    [9] = {8, 8, 51, 11, 62, 16, 43, true, true},   // DYLD_CHAINED_PTR_ARM64E_USERLAND
    [12] = {8, 8, 51, 11, 62, 24, 43, true, true},  // DYLD_CHAINED_PTR_ARM64E_USERLAND24
};

static uint64_t low_bits(uint64_t value, unsigned count) {
    return value & ((UINT64_C(1) << count) - 1);
}

// The address of each import.
static GArray *read_imports(sp_macho *macho, sp_cursor *header) {
    sp_cursor table = macho->file.tables[SP_MACHO_CHAINED_FIXUPS], names = table;
    sp_cursor_seek(&table, sp_cursor_u32(header));
    uint64_t names_start = sp_cursor_u32(header);
    uint32_t count = sp_cursor_u32(header), format = sp_cursor_u32(header);
    GArray *imports = g_array_new(false, false, sizeof(uint64_t));
    for (uint32_t i = 0; i < count && !table.failed && !names.failed; i++) {
        uint64_t start = table.position;
        uint64_t name = format == IMPORT_ADDEND_64 ? sp_cursor_u64(&table) >> 32 : sp_cursor_u32(&table) >> 9;
        if (format == IMPORT_ADDEND || format == IMPORT_ADDEND_64)
            sp_cursor_bytes(&table, format == IMPORT_ADDEND_64 ? 8 : 4);
        sp_cursor_seek(&names, names_start + name);
        uint64_t address =
            sp_macho_resolve(macho, sp_macho_plain_name(sp_deferred_string(&macho->deferred, &names)));
        sp_macho_charge_table(macho, address, SP_MACHO_CHAINED_FIXUPS, start, table.position);
        sp_macho_charge_table(macho, address, SP_MACHO_CHAINED_FIXUPS, names_start + name, names.position);
        g_array_append_val(imports, address);
    }
    return imports;
}

static void follow_chain(sp_macho *macho, const sp_macho_segment *segment, uint64_t at,
                         const pointer_format *format, const GArray *imports) {
    sp_cursor contents = sp_cursor_slice(&macho->file.bytes, segment->offset, segment->file_size);
    for (uint64_t next = 1; next != 0 && sp_deferred_spend(&macho->deferred, 1);
         at += next * format->stride) {
        sp_cursor_seek(&contents, at);
        uint64_t word = sp_cursor_uint(&contents, format->width), index = low_bits(word, format->index_bits);
        bool is_signed = format->authenticates && word >> 63, binds = word >> format->bind_shift & 1;
        uint64_t to = low_bits(word, is_signed ? 32 : format->target_bits);
        if (contents.failed || (binds && index >= imports->len))
            return;
        if (binds)
            to = g_array_index(imports, uint64_t, index);
        else if (is_signed || format->from_base)
            to += macho->file.base;
        sp_macho_add_pointer(macho, segment->address + at, to);
        next = low_bits(word >> format->next_shift, format->next_bits);
    }
}

static void read_segment(sp_macho *macho, const sp_macho_segment *segment, sp_cursor starts,
                         const GArray *imports) {
    sp_cursor_u32(&starts);
    uint64_t page_size = sp_cursor_u16(&starts);
    unsigned number = sp_cursor_u16(&starts);
    if (number >= G_N_ELEMENTS(formats) || formats[number].width == 0) {
        sp_facts_warn(macho->input->facts,
                      "chained fixups of format %u are not read, so some references are missing", number);
        return;
    }
    sp_cursor_bytes(&starts, 12);
    uint64_t page_count = sp_cursor_u16(&starts), first_page = starts.position;
    for (uint64_t page = 0; page < page_count && !starts.failed; page++) {
        uint16_t start = sp_cursor_u16(&starts);
        // A 32-bit chain has short links, so a page may need a list of them. The same bit ends that list.
        bool is_list = start != NO_CHAIN && start & SEVERAL_CHAINS && formats[number].width == 4;
        sp_cursor list = starts;
        sp_cursor_seek(&list, first_page + 2 * (start & ~SEVERAL_CHAINS));
        for (bool last = start == NO_CHAIN; sp_deferred_spend(&macho->deferred, 1) && !last;) {
            start = is_list ? sp_cursor_u16(&list) : start;
            last = !is_list || start & SEVERAL_CHAINS || list.failed;
            follow_chain(macho, segment, page * page_size + (start & ~SEVERAL_CHAINS), &formats[number],
                         imports);
        }
    }
}

void sp_macho_read_chained_fixups(sp_macho *macho) {
    sp_cursor header = macho->file.tables[SP_MACHO_CHAINED_FIXUPS], list = header;
    sp_cursor_u32(&header);
    uint64_t list_start = sp_cursor_u32(&header);
    g_autoptr(GArray) imports = read_imports(macho, &header);
    sp_cursor_seek(&list, list_start);
    uint32_t count = sp_cursor_u32(&list);
    for (guint i = 0; i < MIN(count, macho->file.segments->len); i++) {
        uint32_t offset = sp_cursor_u32(&list);
        sp_cursor starts = list;
        sp_cursor_seek(&starts, list_start + offset);
        if (offset != 0)
            read_segment(macho, &g_array_index(macho->file.segments, sp_macho_segment, i), starts, imports);
    }
}
