// MSVC's run-time type information. It names the vtables of an image that has no symbols, and in 64-bit
// code its records refer to each other by RVA, so no relocation tells of those edges.
//
//     vtable[-1] -> locator -> type descriptor, which holds the name: ".?AVConv@ops@@"
//                           -> hierarchy -> list of bases -> base -> type descriptor, hierarchy
//     throw info -> list of catchable types -> catchable type -> type descriptor, copy constructor
//
// Each record gets the name that the compiler gave it.
#include "analyzer/formats/pe/pe.h"

enum { HIERARCHY_SIZE = 16, BASE_HAS_HIERARCHY = 0x40, CATCHABLE_SIZE = 28, THROW_INFO_SIZE = 16 };
enum { MAX_DEPTH = 64, MAX_CATCHABLE = 64, MAX_NAME_LENGTH = 8192 };

typedef enum { NO_RECORD, TYPE, HIERARCHY, BASE, CATCHABLE, CATCHABLE_LIST } record;

typedef struct {
    sp_pe *pe;
    GHashTable *records; // RVA -> record
} reader;

static record record_at(const reader *r, uint64_t rva) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(r->records, GUINT_TO_POINTER(rva)));
}

// Returns whether the record is new.
static bool mark(reader *r, uint64_t rva, record kind) {
    return !record_at(r, rva) &&
           g_hash_table_insert(r->records, GUINT_TO_POINTER(rva), GUINT_TO_POINTER(kind));
}

static uint32_t word_at(const reader *r, uint64_t rva) {
    sp_cursor cursor = sp_pe_at(r->pe, rva);
    return sp_cursor_u32(&cursor);
}

// What a field refers to. In 32-bit code it is a whole address.
static uint32_t target_of(const reader *r, uint64_t field) {
    return word_at(r, field) - (r->pe->pointer_size == 4 ? (uint32_t)r->pe->base : 0);
}

static uint32_t follow(reader *r, uint64_t field) {
    if (r->pe->pointer_size == 8)
        sp_pe_refer(r->pe, field, target_of(r, field), 4);
    return target_of(r, field);
}

// "?AVConv@ops@@", or "" if no type descriptor is there.
static const char *type_name(reader *r, uint64_t type) {
    sp_cursor rest = sp_pe_at(r->pe, type);
    sp_cursor cursor = sp_cursor_slice(&rest, 0, MIN(rest.size, MAX_NAME_LENGTH));
    sp_cursor_bytes(&cursor, r->pe->pointer_size);
    if (sp_cursor_uint(&cursor, r->pe->pointer_size) != 0 || sp_cursor_u8(&cursor) != '.')
        return "";
    return sp_pe_string(r->pe, cursor);
}

// "Conv@ops@@", or NULL if it is not that of a class or a struct.
static const char *class_name(reader *r, uint64_t type) {
    const char *name = type_name(r, type);
    return g_str_has_prefix(name, "?AV") || g_str_has_prefix(name, "?AU") ? name + 3 : NULL;
}

static void name_record(reader *r, uint64_t rva, uint64_t size, const char *prefix, const char *name,
                        const char *suffix) {
    g_autofree char *symbol = name ? g_strconcat(prefix, name, suffix, NULL) : NULL;
    sp_pe_hint_at_least(r->pe, rva, size, symbol);
}

// A mangled number: one digit for 1 to 10, or else hexadecimal in the letters A to P.
static void append_number(GString *text, int64_t number) {
    if (number < 0)
        g_string_append_c(text, '?');
    number = ABS(number);
    if (number >= 1 && number <= 10) {
        g_string_append_c(text, (char)('0' + number - 1));
        return;
    }
    for (unsigned digits = (g_bit_storage((gulong)number) + 3) / 4; digits-- > 0;)
        g_string_append_c(text, (char)('A' + (number >> 4 * digits & 0xf)));
    g_string_append_c(text, '@');
}

static void read_hierarchy(reader *r, uint64_t rva, const char *name, unsigned depth);

static void read_base(reader *r, uint64_t rva, unsigned depth) {
    const char *name = class_name(r, target_of(r, rva));
    if (!name || !mark(r, rva, BASE))
        return;
    g_autoptr(GString) prefix = g_string_new("??_R1");
    for (unsigned field = 8; field <= 20; field += 4) // Three displacements and the attributes.
        append_number(prefix, (int32_t)word_at(r, rva + field));
    bool has_hierarchy = word_at(r, rva + 20) & BASE_HAS_HIERARCHY;
    name_record(r, rva, has_hierarchy ? 28 : 24, prefix->str, name, "8");
    follow(r, rva);
    if (has_hierarchy)
        read_hierarchy(r, follow(r, rva + 24), name, depth + 1);
}

static void read_hierarchy(reader *r, uint64_t rva, const char *name, unsigned depth) {
    if (depth > MAX_DEPTH || !mark(r, rva, HIERARCHY))
        return;
    uint64_t count = word_at(r, rva + 8), list = follow(r, rva + 12);
    if (count >= sp_pe_at(r->pe, list).size / 4)
        return;
    name_record(r, rva, HIERARCHY_SIZE, "??_R3", name, "8");
    name_record(r, list, 4 * count, "??_R2", name, "8");
    for (uint64_t i = 0; i < count && sp_deferred_spend(&r->pe->deferred, 1); i++)
        read_base(r, follow(r, list + 4 * i), depth);
}

// Any table of functions may follow a vtable, so only a reference to that can tell where the vtable ends.
static void read_vtable(reader *r, sp_pe_pointer first) {
    unsigned width = r->pe->pointer_size;
    uint64_t locator = first.to;
    bool wide = width == 8;
    if (word_at(r, locator) != wide || record_at(r, target_of(r, locator + 12)) != TYPE ||
        (wide && word_at(r, locator + 20) != locator))
        return;
    const char *name = class_name(r, follow(r, locator + 12));
    name_record(r, first.at, 2 * width, "??_7", name, "6B@");
    name_record(r, locator, wide ? 24 : 20, "??_R4", name, "6B@");
    read_hierarchy(r, follow(r, locator + 16), name, 0);
}

// ---- What `throw` passes. Only code refers to it, so it is found by shape, from the type descriptors up.

static void find_catchable(reader *r, uint64_t field) {
    uint64_t rva = field - 4;
    if (word_at(r, rva) >= 0x20 || record_at(r, field) || word_at(r, rva + 20) == 0 ||
        (word_at(r, rva + 12) != UINT32_MAX && word_at(r, rva + 12) > UINT16_MAX))
        return;
    mark(r, rva, CATCHABLE);
    sp_pe_hint_at_least(r->pe, rva, CATCHABLE_SIZE, NULL);
    follow(r, field);
    follow(r, rva + 24);
}

static void find_catchable_list(reader *r, uint64_t field) {
    uint64_t count = word_at(r, field - 4);
    if (count == 0 || count > MAX_CATCHABLE)
        return;
    mark(r, field - 4, CATCHABLE_LIST);
    sp_pe_hint_at_least(r->pe, field - 4, 4 + 4 * count, NULL);
    for (uint64_t i = 0; i < count && sp_deferred_spend(&r->pe->deferred, 1); i++)
        follow(r, field + 4 * i);
}

static void find_throw_info(reader *r, uint64_t field) {
    sp_pe_hint_at_least(r->pe, field - 12, THROW_INFO_SIZE, NULL);
    follow(r, field - 8); // The destructor.
    follow(r, field);
}

// Calls `found` for each word of constant data that is the RVA of a record of this kind.
static void search(reader *r, record kind, void (*found)(reader *r, uint64_t field)) {
    uint32_t low = UINT32_MAX, high = 0;
    GHashTableIter records;
    g_hash_table_iter_init(&records, r->records);
    for (gpointer rva, value; g_hash_table_iter_next(&records, &rva, &value);)
        if (GPOINTER_TO_UINT(value) == kind) {
            low = MIN(low, GPOINTER_TO_UINT(rva));
            high = MAX(high, GPOINTER_TO_UINT(rva));
        }
    for (guint i = 0; low <= high && i < r->pe->sections->len; i++) {
        const sp_pe_section *section = &g_array_index(r->pe->sections, sp_pe_section, i);
        sp_cursor words = sp_pe_at(r->pe, section->rva);
        while (section->kind == SP_KIND_CONSTANTS && sp_cursor_left(&words) >= 4) {
            uint32_t word = sp_cursor_u32(&words);
            if (word >= low && word <= high && record_at(r, word) == kind)
                found(r, section->rva + words.position - 4);
        }
    }
}

void sp_pe_read_rtti(sp_pe *pe) {
    g_autoptr(GHashTable) records = g_hash_table_new(NULL, NULL);
    reader r = {.pe = pe, .records = records};
    const sp_pe_pointer *pointers = (const sp_pe_pointer *)pe->pointers->data;
    for (guint i = 0; i < pe->pointers->len; i++) {
        const char *name = type_name(&r, pointers[i].at);
        if ((name[0] == '?' || g_str_has_prefix(name, "PEA")) && mark(&r, pointers[i].at, TYPE))
            name_record(&r, pointers[i].at, 2 * pe->pointer_size + strlen(name) + 2, "??_R0", name, "@8");
    }
    for (guint i = 0; i < pe->pointers->len; i++)
        if (!sp_pe_is_code(pe, pointers[i].to))
            read_vtable(&r, pointers[i]);
    if (pe->pointer_size == 4)
        return;
    search(&r, TYPE, find_catchable);
    search(&r, CATCHABLE, find_catchable_list);
    search(&r, CATCHABLE_LIST, find_throw_info);
}
