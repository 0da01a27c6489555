// Closes up .eh_frame, its index and .gcc_except_table over the entries of functions that are gone. Nothing
// but these tables points into them, so they can move where code cannot. Each distance from an entry to
// something else is corrected by how far the two have moved.
//
// A table that is not wholly understood stays as it is. That is valid: its entries for what is gone describe
// addresses that never run.
#include "analyzer/image/unwind/unwind.h"
#include "reducer/trim/draft.h"
#include "reducer/trim/lsda.h"

enum { RELATIVE_TO = 0x70, INDEX_ENCODING = 0x3b, UNSIGNED_4 = 0x03, INDEX_HEADER_SIZE = 12 };

// A pointer in a record.
typedef struct {
    uint64_t position; // In the section. Zero if there is no such pointer.
    uint64_t target;
    unsigned encoding;
} field;

// A CIE, an FDE or the terminator.
typedef struct {
    uint64_t start, length, new_start; // In the section.
    sp_id cie;                         // Of an FDE: an index among the records. Otherwise SP_NONE.
    bool is_augmented, is_gone;
    field personality, function, lsda; // A CIE has the encodings of the last two.
} record;

typedef struct {
    uint64_t start, new_start; // Addresses.
    bool stays;
} exception_table;

typedef struct {
    const sp_draft *draft;
    const sp_elf_section *frames, *index, *exceptions; // The last two may be NULL.
    GArray *records;
    GArray *tables; // exception_table, ascending.
} unwind_data;

static void clear_unwind_data(unwind_data *data) {
    g_array_unref(data->records);
    g_array_unref(data->tables);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(unwind_data, clear_unwind_data)

// Records and exception tables both begin with where they start.
static int by_start(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void *find_start(GArray *array, uint64_t start) {
    return array->len ? bsearch(&start, array->data, array->len, g_array_get_element_size(array), by_start)
                      : NULL;
}

// ---- Reading

static field read_field(const unwind_data *data, sp_cursor *bytes, unsigned encoding) {
    unsigned word = data->draft->file->word;
    if (encoding == SP_EH_OMITTED)
        return (field){0};
    field result = {.position = bytes->position, .encoding = encoding};
    result.target = sp_unwind_pointer(bytes, data->frames->header.sh_addr, encoding, word);
    bytes->failed |= sp_encoded_width(encoding, word) < 4 || (encoding & RELATIVE_TO) > SP_EH_PC_RELATIVE;
    return result;
}

static void read_cie(const unwind_data *data, sp_cursor *bytes, record *cie) {
    uint8_t version = sp_cursor_u8(bytes);
    const char *letters = sp_cursor_string(bytes);
    sp_cursor_uleb(bytes); // Code alignment.
    sp_cursor_sleb(bytes); // Data alignment.
    if (version == 1)      // The register of the return address.
        sp_cursor_u8(bytes);
    else
        sp_cursor_uleb(bytes);
    cie->lsda.encoding = SP_EH_OMITTED;
    cie->is_augmented = *letters == 'z';
    bytes->failed |= version > 3 || letters[strspn(letters, "zRLPSBG")] || (*letters && !cie->is_augmented);
    if (cie->is_augmented)
        sp_cursor_uleb(bytes);
    for (; *letters; letters++)
        if (*letters == 'R')
            cie->function.encoding = sp_cursor_u8(bytes);
        else if (*letters == 'L')
            cie->lsda.encoding = sp_cursor_u8(bytes);
        else if (*letters == 'P')
            cie->personality = read_field(data, bytes, sp_cursor_u8(bytes));
}

static void read_fde(const unwind_data *data, sp_cursor *bytes, uint64_t cie_start, record *fde) {
    const record *cie = find_start(data->records, cie_start);
    bytes->failed |= !cie || cie->cie != SP_NONE;
    if (bytes->failed || !cie)
        return;
    fde->cie = (sp_id)(cie - (const record *)data->records->data);
    fde->function = read_field(data, bytes, cie->function.encoding);
    uint64_t size = read_field(data, bytes, cie->function.encoding & 0xf).target;
    if (cie->is_augmented && sp_cursor_uleb(bytes) > 0)
        fde->lsda = read_field(data, bytes, cie->lsda.encoding);
    fde->is_gone = sp_draft_is_gone(data->draft, fde->function.target, fde->function.target + size);
}

static bool read_records(unwind_data *data) {
    for (sp_cursor rest = data->frames->bytes; sp_cursor_left(&rest) > 0;) {
        record next = {.start = rest.position, .cie = SP_NONE};
        uint64_t length = sp_cursor_u32(&rest);
        sp_cursor bytes = rest;
        if (!sp_cursor_bytes(&rest, length))
            return false;
        bytes.size = rest.position;
        next.length = rest.position - next.start;
        uint64_t distance = length > 0 ? sp_cursor_u32(&bytes) : 0;
        if (distance > 0)
            read_fde(data, &bytes, next.start + 4 - distance, &next);
        else if (length > 0)
            read_cie(data, &bytes, &next);
        if (bytes.failed)
            return false;
        g_array_append_val(data->records, next);
    }
    return true;
}

static void list_tables(unwind_data *data) {
    for (guint i = 0; data->exceptions && i < data->records->len; i++) {
        const record *fde = &g_array_index(data->records, record, i);
        exception_table table = {
            .start = fde->lsda.target, .new_start = fde->lsda.target, .stays = !fde->is_gone};
        if (table.start - data->exceptions->header.sh_addr < data->exceptions->bytes.size)
            g_array_append_val(data->tables, table);
    }
    g_array_sort(data->tables, by_start);
    exception_table *tables = (exception_table *)data->tables->data;
    guint count = 0;
    for (guint i = 0; i < data->tables->len; i++)
        if (count > 0 && tables[count - 1].start == tables[i].start)
            tables[count - 1].stays |= tables[i].stays;
        else
            tables[count++] = tables[i];
    g_array_set_size(data->tables, count);
}

static const sp_elf_section *loaded_section(const sp_draft *draft, const char *name) {
    const sp_elf_section *section = sp_elf_section_by_name(draft->file, name);
    return section && sp_section_is_loaded(&section->header) ? section : NULL;
}

static bool read_unwind_data(const sp_draft *draft, unwind_data *data) {
    *data = (unwind_data){.draft = draft,
                          .frames = loaded_section(draft, ".eh_frame"),
                          .index = loaded_section(draft, ".eh_frame_hdr"),
                          .exceptions = loaded_section(draft, ".gcc_except_table"),
                          .records = g_array_new(false, false, sizeof(record)),
                          .tables = g_array_new(false, false, sizeof(exception_table))};
    if (!data->frames || !read_records(data))
        return false;
    list_tables(data);
    return true;
}

// Exception tables do not state their lengths. Each is taken to end at the next.
static sp_cursor bytes_of_table(const unwind_data *data, guint index) {
    const exception_table *table = &g_array_index(data->tables, exception_table, index);
    uint64_t base = data->exceptions->header.sh_addr;
    uint64_t end = index + 1 < data->tables->len ? table[1].start : base + data->exceptions->bytes.size;
    return sp_cursor_slice(&data->exceptions->bytes, table->start - base, end - table->start);
}

void sp_frames_list_types(const sp_draft *draft, GArray *addresses) {
    g_auto(unwind_data) data = {0};
    if (!read_unwind_data(draft, &data))
        return;
    for (guint i = 0; i < data.tables->len; i++)
        sp_lsda_list_types(bytes_of_table(&data, i), g_array_index(data.tables, exception_table, i).start,
                           draft->file->word, addresses);
    for (guint i = 0; i < data.records->len; i++) // Every CIE stays.
        if (g_array_index(data.records, record, i).personality.target)
            g_array_append_vals(addresses, &g_array_index(data.records, record, i).personality.target, 1);
}

// ---- Writing

// Corrects a pointer that has moved down by `own_move`, to a target that has moved down by `target_move`.
static void correct(uint8_t *pointer, unsigned encoding, unsigned word, uint64_t own_move,
                    uint64_t target_move) {
    unsigned width = sp_encoded_width(encoding, word);
    sp_cursor old = sp_cursor_new(pointer, width);
    uint64_t value = sp_cursor_uint(&old, width);
    if (value != 0)
        sp_store_uint(pointer,
                      value - target_move + ((encoding & RELATIVE_TO) == SP_EH_PC_RELATIVE ? own_move : 0),
                      width);
}

static bool can_move_tables(const unwind_data *data) {
    if (data->tables->len == 0 || sp_draft_is_mentioned(data->draft, data->exceptions))
        return false;
    for (guint i = 0; i < data->tables->len; i++)
        if (!sp_lsda_read(bytes_of_table(data, i), data->draft->file->word).is_movable)
            return false;
    return true;
}

static void move_tables(sp_draft *draft, const unwind_data *data) {
    g_autoptr(GByteArray) out = g_byte_array_new();
    uint64_t base = data->exceptions->header.sh_addr;
    for (guint i = 0; i < data->tables->len; i++) {
        exception_table *table = &g_array_index(data->tables, exception_table, i);
        if (!table->stays)
            continue;
        sp_cursor bytes = bytes_of_table(data, i);
        sp_lsda lsda = sp_lsda_read(bytes, draft->file->word);
        if (lsda.type_count > 0) // Its list stays aligned.
            sp_append_zeros(out, (table->start - base - out->len) % lsda.type_width);
        table->new_start = base + out->len;
        g_byte_array_append(out, bytes.data, (guint)bytes.size);
        for (uint64_t type = 1; type <= lsda.type_count; type++)
            correct(out->data + (table->new_start - base) + lsda.types_end - type * lsda.type_width,
                    lsda.type_encoding, draft->file->word, table->start - table->new_start, 0);
    }
    sp_draft_shrink(draft, data->exceptions, out);
}

static void move_records(sp_draft *draft, const unwind_data *data) {
    g_autoptr(GByteArray) out = g_byte_array_new();
    for (guint i = 0; i < data->records->len; i++) {
        record *next = &g_array_index(data->records, record, i);
        if (next->is_gone)
            continue;
        next->new_start = out->len;
        g_byte_array_append(out, data->frames->bytes.data + next->start, (guint)next->length);
        uint64_t move = next->start - next->new_start;
        if (next->cie != SP_NONE)
            sp_store_uint(out->data + next->new_start + 4,
                          next->new_start + 4 - g_array_index(data->records, record, next->cie).new_start, 4);
        const exception_table *table = find_start(data->tables, next->lsda.target);
        const field *fields[] = {&next->personality, &next->function, &next->lsda};
        for (size_t k = 0; k < G_N_ELEMENTS(fields); k++)
            if (fields[k]->position != 0)
                correct(out->data + fields[k]->position - move, fields[k]->encoding, draft->file->word, move,
                        table && fields[k] == &next->lsda ? table->start - table->new_start : 0);
    }
    sp_draft_shrink(draft, data->frames, out);
}

// The rows of the index, each a function and its FDE as distances from the index. They have failed unless the
// index is in the form that all linkers write.
static sp_cursor index_rows(const unwind_data *data) {
    static const uint8_t usual[] = {1, SP_EH_PC_RELATIVE | SP_EH_SIGNED_4, UNSIGNED_4, INDEX_ENCODING};
    sp_cursor header = data->index->bytes;
    const uint8_t *start = sp_cursor_bytes(&header, sizeof usual);
    uint64_t frames =
        sp_unwind_pointer(&header, data->index->header.sh_addr, usual[1], data->draft->file->word);
    sp_cursor rows =
        sp_cursor_slice(&data->index->bytes, INDEX_HEADER_SIZE, 8 * (uint64_t)sp_cursor_u32(&header));
    rows.failed |=
        !start || memcmp(start, usual, sizeof usual) != 0 || frames != data->frames->header.sh_addr;
    return rows;
}

static void move_index(sp_draft *draft, const unwind_data *data) {
    g_autoptr(GByteArray) out =
        g_byte_array_append(g_byte_array_new(), data->index->bytes.data, INDEX_HEADER_SIZE);
    uint64_t to_frames = data->frames->header.sh_addr - data->index->header.sh_addr;
    for (sp_cursor rows = index_rows(data); sp_cursor_left(&rows) > 0;) {
        uint32_t function = sp_cursor_u32(&rows);
        const record *fde = find_start(data->records, (uint32_t)(sp_cursor_u32(&rows) - to_frames));
        draft->failed |= !fde;
        if (!fde || fde->is_gone)
            continue;
        sp_append_uint(out, function, 4);
        sp_append_uint(out, to_frames + fde->new_start, 4);
    }
    sp_store_uint(out->data + INDEX_HEADER_SIZE - 4, (out->len - INDEX_HEADER_SIZE) / 8, 4);
    sp_draft_shrink(draft, data->index, out);
}

void sp_rewrite_frames(sp_draft *draft) {
    g_auto(unwind_data) data = {0};
    if (!read_unwind_data(draft, &data) || !data.index || index_rows(&data).failed ||
        sp_draft_is_mentioned(draft, data.frames))
        return;
    if (can_move_tables(&data))
        move_tables(draft, &data);
    move_records(draft, &data);
    move_index(draft, &data);
}
