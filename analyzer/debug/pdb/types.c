// A variable's record has no size, only a type.
#include "analyzer/debug/pdb/reader.h"

enum {
    LF_MODIFIER = 0x1001,
    LF_POINTER = 0x1002,
    LF_ARRAY = 0x1503,
    LF_CLASS = 0x1504,
    LF_STRUCTURE = 0x1505,
    LF_UNION = 0x1506,
    LF_ENUM = 0x1507,
    LF_STRING_ID = 0x1605,
};
enum { FIRST_INDEX = 0x1000, IS_FORWARD = 0x80, HAS_UNIQUE_NAME = 0x200, MOST_WRAPPERS = 8 };

struct sp_pdb_types {
    sp_msf_stream stream;
    GArray *offsets;         // uint32_t for each record.
    GHashTable *definitions; // The name of a class or union -> its size, or zero if namesakes differ.
};

// A small number stands for itself. A larger one follows a tag that gives its width.
static uint64_t read_number(sp_cursor *body) {
    enum { LF_CHAR = 0x8000 };
    static const uint8_t widths[] = {1, 2, 2, 4, 4, 0, 0, 0, 0, 8, 8};
    uint16_t tag = sp_cursor_u16(body);
    if (tag < LF_CHAR)
        return tag;
    size_t row = (size_t)tag - LF_CHAR;
    return row < G_N_ELEMENTS(widths) && widths[row] ? sp_cursor_uint(body, widths[row]) : 0;
}

typedef struct {
    const char *name, *unique_name;
    uint64_t size;
    bool is_forward;
} aggregate;

static bool is_aggregate(uint16_t kind) {
    return kind == LF_CLASS || kind == LF_STRUCTURE || kind == LF_UNION;
}

static aggregate read_aggregate(sp_pdb_record record) {
    sp_cursor_u16(&record.body); // The number of members.
    uint16_t properties = sp_cursor_u16(&record.body);
    sp_cursor_bytes(&record.body, record.kind == LF_UNION ? 4 : 12); // Its members, bases and vtable.
    aggregate found = {.size = read_number(&record.body), .is_forward = properties & IS_FORWARD};
    found.name = sp_cursor_string(&record.body);
    found.unique_name = properties & HAS_UNIQUE_NAME ? sp_cursor_string(&record.body) : found.name;
    return found;
}

static void add_definition(sp_pdb_types *types, aggregate type) {
    void *known = NULL;
    if (type.is_forward)
        return;
    if (g_hash_table_lookup_extended(types->definitions, type.unique_name, NULL, &known) &&
        GPOINTER_TO_SIZE(known) != type.size)
        type.size = 0;
    g_hash_table_insert(types->definitions, (char *)type.unique_name, GSIZE_TO_POINTER(type.size));
}

sp_pdb_types *sp_pdb_types_read(sp_msf *msf, uint32_t stream) {
    sp_pdb_types *types = g_new(sp_pdb_types, 1);
    *types = (sp_pdb_types){.stream = sp_msf_read(msf, stream, SP_MSF_WHOLE),
                            .offsets = g_array_new(false, false, sizeof(uint32_t)),
                            .definitions = g_hash_table_new(g_str_hash, g_str_equal)};
    sp_cursor records = types->stream.bytes;
    sp_cursor_u32(&records); // The version comes before the size of the header.
    sp_cursor_seek(&records, sp_cursor_u32(&records));
    while (sp_cursor_left(&records) > 0) {
        uint32_t offset = (uint32_t)records.position;
        g_array_append_val(types->offsets, offset);
        sp_pdb_record record = sp_pdb_next_record(&records);
        if (is_aggregate(record.kind))
            add_definition(types, read_aggregate(record));
    }
    return types;
}

void sp_pdb_types_free(sp_pdb_types *types) {
    if (!types)
        return;
    sp_msf_stream_clear(&types->stream);
    g_array_unref(types->offsets);
    g_hash_table_unref(types->definitions);
    g_free(types);
}

sp_pdb_record sp_pdb_type(const sp_pdb_types *types, uint32_t index) {
    if (index < FIRST_INDEX || index - FIRST_INDEX >= types->offsets->len)
        return (sp_pdb_record){.body.failed = true};
    sp_cursor records = types->stream.bytes;
    sp_cursor_seek(&records, g_array_index(types->offsets, uint32_t, index - FIRST_INDEX));
    return sp_pdb_next_record(&records);
}

const char *sp_pdb_string(const sp_pdb_types *ids, uint32_t id) {
    sp_pdb_record record = sp_pdb_type(ids, id);
    sp_cursor_u32(&record.body); // The earlier parts of a long text.
    return record.kind == LF_STRING_ID ? sp_cursor_string(&record.body) : "";
}

const char *sp_pdb_class_name(const sp_pdb_types *types, uint32_t type) {
    sp_pdb_record record = sp_pdb_type(types, type);
    return is_aggregate(record.kind) ? read_aggregate(record).name : "";
}

// The low byte names a type of the language, and the next says whether it is a pointer to that.
static uint64_t size_of_builtin(uint32_t type) {
    enum { POINTER_32 = 4, POINTER_64 = 6 };
    static const uint8_t sizes[0x100] = {
        [0x10] = 1, [0x20] = 1, [0x30] = 1, [0x68] = 1, [0x69] = 1, [0x70] = 1, [0x7c] = 1, // char, bool
        [0x11] = 2, [0x21] = 2, [0x71] = 2, [0x72] = 2, [0x73] = 2, [0x7a] = 2,             // short, wchar_t
        [0x08] = 4, [0x12] = 4, [0x22] = 4, [0x40] = 4, [0x74] = 4, [0x75] = 4, [0x7b] = 4, // int, float
        [0x13] = 8, [0x23] = 8, [0x41] = 8, [0x76] = 8, [0x77] = 8, // long long, double
    };
    switch (type >> 8) {
    case 0:
        return sizes[type];
    case POINTER_32:
        return 4;
    case POINTER_64:
        return 8;
    default:
        return 0;
    }
}

// `const` and an enumeration wrap the type that has the size.
static uint32_t unwrap(const sp_pdb_types *types, uint32_t type) {
    for (unsigned depth = 0; depth < MOST_WRAPPERS; depth++) {
        sp_pdb_record record = sp_pdb_type(types, type);
        if (record.kind != LF_MODIFIER && record.kind != LF_ENUM)
            break;
        sp_cursor_bytes(&record.body, record.kind == LF_ENUM ? 4 : 0);
        type = sp_cursor_u32(&record.body);
    }
    return type;
}

void sp_pdb_size_variable(const sp_pdb_types *types, uint32_t type, sp_pdb_symbol *variable) {
    type = unwrap(types, type);
    sp_pdb_record record = sp_pdb_type(types, type);
    if (type < FIRST_INDEX) {
        variable->size = size_of_builtin(type);
    } else if (record.kind == LF_POINTER) {
        sp_cursor_u32(&record.body); // What it points at comes before its attributes.
        variable->size = sp_cursor_u32(&record.body) >> 13 & 0x3f;
    } else if (record.kind == LF_ARRAY) {
        sp_cursor_bytes(&record.body, 8); // The types of its elements and of its index.
        variable->size = read_number(&record.body);
    } else if (is_aggregate(record.kind)) {
        aggregate found = read_aggregate(record);
        variable->size = found.size;
        if (found.is_forward)
            variable->size = GPOINTER_TO_SIZE(g_hash_table_lookup(types->definitions, found.unique_name));
        variable->may_be_larger = true;
    }
}
