// .eh_frame is a list of records: an FDE for each function, and CIEs that say how their FDEs are encoded.
#include "analyzer/image/unwind/eh_frame.h"

typedef struct {
    uint64_t start; // In the section.
    bool augmented;
    uint8_t address_encoding, lsda_encoding;
    uint64_t personality;
} cie;

typedef struct {
    uint64_t start, length; // In the section.
    uint64_t function, function_size;
    uint64_t lsda, personality; // Or zero.
} fde;

typedef struct {
    const sp_unwind *unwind;
    sp_cursor rest;
    cie last; // Neighbours nearly always share one.
} walk;

// Steps over a record, and returns a cursor that covers it up to its end and stands after its length.
static sp_cursor next_record(sp_cursor *records) {
    uint64_t length = sp_cursor_u32(records);
    if (length == UINT32_MAX)
        length = sp_cursor_u64(records);
    sp_cursor record = *records;
    sp_cursor_bytes(records, length);
    record.size = records->position;
    record.failed = records->failed;
    return record;
}

static cie read_cie(const sp_unwind *unwind, uint64_t start) {
    enum { MOST_LETTERS = 8 };
    cie result = {.start = start, .lsda_encoding = SP_EH_OMITTED};
    sp_cursor records = unwind->entries.bytes;
    sp_cursor_seek(&records, start);
    sp_cursor record = next_record(&records);
    sp_cursor_u32(&record);
    uint8_t version = sp_cursor_u8(&record);
    char letters[MOST_LETTERS + 1] = {0};
    for (int i = 0; i < MOST_LETTERS && (letters[i] = (char)sp_cursor_u8(&record));)
        i++;
    sp_cursor_bytes(&record, version >= 4 ? 2 : 0); // The sizes of addresses and segments.
    sp_cursor_uleb(&record);                        // Code alignment.
    sp_cursor_sleb(&record);                        // Data alignment.
    if (version == 1)                               // The register of the return address.
        sp_cursor_u8(&record);
    else
        sp_cursor_uleb(&record);
    result.augmented = letters[0] == 'z';
    sp_cursor_uleb(&record);
    for (const char *letter = letters; result.augmented && *letter; letter++) {
        if (*letter == 'R')
            result.address_encoding = sp_cursor_u8(&record);
        else if (*letter == 'L')
            result.lsda_encoding = sp_cursor_u8(&record);
        else if (*letter == 'P')
            result.personality = sp_unwind_pointer(&record, unwind->entries.address, sp_cursor_u8(&record),
                                                   unwind->pointer_size);
    }
    return result;
}

static bool next_fde(walk *frames, fde *entry) {
    const sp_unwind *unwind = frames->unwind;
    uint64_t base = unwind->entries.address;
    while (sp_cursor_left(&frames->rest) > 0) {
        *entry = (fde){.start = frames->rest.position};
        sp_cursor record = next_record(&frames->rest);
        entry->length = frames->rest.position - entry->start;
        uint64_t here = record.position, distance = sp_cursor_u32(&record);
        if (distance == 0) // A CIE or a terminator.
            continue;
        if (frames->last.start != here - distance)
            frames->last = read_cie(unwind, here - distance);
        const cie *common = &frames->last;
        entry->function = sp_unwind_pointer(&record, base, common->address_encoding, unwind->pointer_size);
        entry->function_size =
            sp_unwind_pointer(&record, 0, common->address_encoding & 0xf, unwind->pointer_size);
        entry->personality = common->personality;
        if (common->augmented && sp_cursor_uleb(&record) > 0)
            entry->lsda = sp_unwind_pointer(&record, base, common->lsda_encoding, unwind->pointer_size);
        if (unwind->thumb)
            entry->function &= ~UINT64_C(1);
        if (!record.failed && entry->function_size > 0)
            return true;
    }
    return false;
}

// .eh_frame_hdr: a version, three encodings, the address of .eh_frame, then a table for binary search.
static uint64_t read_index_header(sp_cursor *index, uint64_t base, unsigned pointer_size,
                                  unsigned *row_encoding) {
    sp_cursor_u8(index);
    unsigned address_encoding = sp_cursor_u8(index), count_encoding = sp_cursor_u8(index);
    *row_encoding = sp_cursor_u8(index);
    uint64_t address = sp_unwind_pointer(index, base, address_encoding, pointer_size);
    sp_unwind_pointer(index, base, count_encoding, pointer_size);
    return address;
}

static void charge_index(const sp_unwind *unwind) {
    sp_cursor index = unwind->index.bytes;
    unsigned encoding;
    read_index_header(&index, unwind->index.address, unwind->pointer_size, &encoding);
    while (encoding != SP_EH_OMITTED && sp_cursor_left(&index) > 0) {
        uint64_t start = index.position;
        uint64_t function = sp_unwind_pointer(&index, unwind->index.address, encoding, unwind->pointer_size);
        sp_unwind_pointer(&index, unwind->index.address, encoding, unwind->pointer_size);
        sp_unwind_charge(unwind, &unwind->index, function, start, index.position - start);
    }
}

void sp_eh_frame_read(const sp_unwind *unwind) {
    g_autoptr(GArray) parts = g_array_new(false, false, sizeof(sp_unwind_part));
    walk frames = {.unwind = unwind, .rest = unwind->entries.bytes, .last.start = UINT64_MAX};
    for (fde entry; next_fde(&frames, &entry);) {
        sp_symbol hint = {.address = entry.function, .size = entry.function_size, .source = SP_NONE};
        sp_image_add_symbol(unwind->image, hint);
        sp_unwind_charge(unwind, &unwind->entries, entry.function, entry.start, entry.length);
        if (entry.personality)
            sp_image_add_pointer(unwind->image, entry.function, entry.personality, 0);
        if (entry.lsda) {
            sp_unwind_describe_lsda(unwind, entry.function, entry.lsda);
            sp_unwind_part part = {.address = entry.lsda, .function = entry.function};
            g_array_append_val(parts, part);
        }
    }
    sp_unwind_charge_exceptions(unwind, parts);
    charge_index(unwind);
}

uint64_t sp_eh_frame_address(const sp_unwind_table *index, unsigned pointer_size) {
    sp_cursor header = index->bytes;
    unsigned encoding;
    return read_index_header(&header, index->address, pointer_size, &encoding);
}

uint64_t sp_eh_frame_size(sp_cursor frames) {
    for (;;) {
        uint64_t start = frames.position;
        sp_cursor record = next_record(&frames);
        if (record.failed || sp_cursor_left(&record) == 0)
            return record.failed ? start : frames.position;
        if (sp_cursor_u32(&record) > start + 4) // No FDE's CIE lies before the section.
            return start;
    }
}
