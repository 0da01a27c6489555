// The data of exception handlers. MSVC compiles each destructor call and catch block that unwinding needs
// to a separate function, a funclet, which only these tables refer to.
//
// The layout of the data depends on the handler, and an image does not name its handlers. So the layouts
// are told apart by their shape.
#include "analyzer/formats/pe/pe.h"

enum { VERSION_3_MAGIC = 0x19930520, VERSION_3_SIZE = 40, MAX_SCOPES = 4096 };

enum { IS_CATCH = 1, IS_SEPARATED = 2, HAS_BBT = 4, HAS_ACTIONS = 8, HAS_TRIES = 16, RESERVED = 128 };
enum { HAS_ADJECTIVES = 1, HAS_TYPE = 2, HAS_OBJECT = 4, CONTINUES_AT_RVA = 8 };

// One table of one function.
typedef struct {
    sp_pe *pe;
    uint64_t function, rva;
    sp_cursor bytes;
} table;

static table open_table(const table *from, uint64_t rva) {
    return (table){.pe = from->pe, .function = from->function, .rva = rva, .bytes = sp_pe_at(from->pe, rva)};
}

// Charges as much as has been read.
static void close_table(const table *t) {
    if (!t->bytes.failed)
        sp_pe_charge(t->pe, t->pe->base + t->function, SP_KIND_UNWIND, t->rva, t->bytes.position);
}

static bool next_row(table *t, uint32_t *count) {
    return (*count)-- > 0 && sp_pe_more(t->pe, &t->bytes);
}

// Reads the address of a funclet or of a type.
static void follow(table *t) {
    sp_pe_refer(t->pe, t->function, sp_cursor_u32(&t->bytes), 0);
}

// ---- __CxxFrameHandler3, whose tables have rows of 32-bit fields

// Reads a count, and the address of that many rows. In `row`, '*' is a field to follow, 'C' is the count
// and address of a list of catch blocks, and '.' is any other field.
static void read_rows(table *parent, const char *row) {
    uint32_t count = sp_cursor_u32(&parent->bytes);
    table t = open_table(parent, sp_cursor_u32(&parent->bytes));
    while (next_row(&t, &count))
        for (const char *field = row; *field; field++)
            if (*field == '*')
                follow(&t);
            else if (*field == 'C')
                read_rows(&t, ".*.*.");
            else
                sp_cursor_u32(&t.bytes);
    close_table(&t);
}

static void read_version_3(table info) {
    sp_cursor_u32(&info.bytes);
    read_rows(&info, ".*");   // What leaving each state does.
    read_rows(&info, "...C"); // Try blocks.
    read_rows(&info, "..");   // The state at each address.
    sp_cursor_seek(&info.bytes, VERSION_3_SIZE);
    close_table(&info);
}

// ---- __CxxFrameHandler4, whose tables are compressed

// The trailing one bits of the first byte count the bytes that follow it.
static uint32_t packed(table *t) {
    uint8_t first = sp_cursor_u8(&t->bytes);
    unsigned more = (unsigned)__builtin_ctz(~(first & 0xfU));
    uint32_t rest = (uint32_t)sp_cursor_uint(&t->bytes, more);
    return more == 4 ? rest : (rest << 8 | first) >> (more + 1);
}

// Reads the address of a count and that many rows.
static void read_list(table *parent, void (*read_row)(table *t)) {
    table t = open_table(parent, sp_cursor_u32(&parent->bytes));
    for (uint32_t count = packed(&t); next_row(&t, &count);)
        read_row(&t);
    close_table(&t);
}

static void read_action(table *t) {
    enum { NOTHING, DESTROY, DESTROY_BY_POINTER, CALL_FUNCLET } type = packed(t) & 3;
    if (type != NOTHING)
        follow(t);
    if (type == DESTROY || type == DESTROY_BY_POINTER)
        packed(t);
}

static void read_catch(table *t) {
    uint8_t flags = sp_cursor_u8(&t->bytes);
    if (flags & HAS_ADJECTIVES)
        packed(t);
    if (flags & HAS_TYPE)
        follow(t);
    if (flags & HAS_OBJECT)
        packed(t);
    follow(t);
    for (unsigned continuations = flags >> 4 & 3; continuations > 0; continuations--)
        if (flags & CONTINUES_AT_RVA)
            sp_cursor_u32(&t->bytes);
        else
            packed(t);
}

static void read_try(table *t) {
    for (unsigned states = 0; states < 3; states++)
        packed(t);
    read_list(t, read_catch);
}

static void read_state(table *t) {
    packed(t);
    packed(t);
}

static void read_part(table *t) {
    follow(t);
    read_list(t, read_state);
}

static void read_version_4(table info) {
    uint8_t flags = sp_cursor_u8(&info.bytes);
    if (flags & HAS_BBT)
        packed(&info);
    if (flags & HAS_ACTIONS)
        read_list(&info, read_action);
    if (flags & HAS_TRIES)
        read_list(&info, read_try);
    read_list(&info, flags & IS_SEPARATED ? read_part : read_state);
    if (flags & IS_CATCH)
        packed(&info);
    close_table(&info);
}

// There is no magic number. The first address in it must be of the same section.
static bool is_version_4(table info) {
    uint8_t flags = sp_cursor_u8(&info.bytes);
    if (flags & HAS_BBT)
        packed(&info);
    uint32_t first_list = sp_cursor_u32(&info.bytes);
    return !info.bytes.failed && !(flags & RESERVED) &&
           sp_pe_section_at(info.pe, first_list) == sp_pe_section_at(info.pe, info.rva);
}

// ---- __C_specific_handler: a count, and the start, end, filter and target of each __try

static void read_scopes(table t, uint32_t count) {
    while (next_row(&t, &count)) {
        uint32_t start = sp_cursor_u32(&t.bytes), end = sp_cursor_u32(&t.bytes);
        if (end < start || !sp_pe_is_code(t.pe, start))
            return;
        follow(&t);
        sp_cursor_u32(&t.bytes);
    }
    close_table(&t);
}

void sp_pe_read_handler_data(sp_pe *pe, uint64_t function, uint64_t rva) {
    table data = {.pe = pe, .function = function, .rva = rva, .bytes = sp_pe_at(pe, rva)};
    uint32_t first = sp_cursor_u32(&data.bytes);
    table info = open_table(&data, first);
    sp_cursor magic = info.bytes;
    const sp_pe_section *section = sp_pe_section_at(pe, rva);
    if (section && section->kind == SP_KIND_UNWIND && (first & 0xff) == SP_EH_OMITTED) { // GCC's, as in ELF.
        sp_unwind unwind = {.image = pe->image,
                            .pointer_size = pe->pointer_size,
                            .exceptions = sp_pe_unwind_table(pe, section)};
        sp_unwind_describe_lsda(&unwind, pe->base + function, pe->base + rva);
    } else if (first < MAX_SCOPES) {
        read_scopes(data, first);
    } else if ((sp_cursor_u32(&magic) & 0x1ffffff0) == VERSION_3_MAGIC) {
        close_table(&data);
        read_version_3(info);
    } else if (!sp_pe_is_code(pe, first) && is_version_4(info)) {
        close_table(&data);
        read_version_4(info);
    }
}
