// An archive is a run of members, each behind a 60-byte header of text. The dialects differ in their long
// names. GNU and Microsoft write "/123", an offset into the member "//"; BSD writes "#1/20", and starts the
// member with a name of that length. A thin archive has the headers alone, and its names are paths.
#include "analyzer/formats/objects/archive.h"

#include "analyzer/formats/objects/link.h"
#include "support/file.h"

enum {
    MAGIC_BYTES = 8,
    HEADER_BYTES = 60,
    NAME_BYTES = 16,
    SIZE_FIELD = 48,
    SIZE_BYTES = 10,
    MAX_NAME = 4096
};

// Bytes of the archive itself. They are claimed last, once the members have told which CPU they are for.
typedef struct {
    uint64_t offset, size;
    sp_id member; // The one that this is the header of, or SP_NONE.
    bool is_index;
} framing;

typedef struct {
    const sp_input *input;
    const char *name;
    bool thin;
    sp_cursor long_names;
    GArray *members;      // sp_link_member
    GArray *framings;     // framing
    GHashTable *external; // The path of a thin member -> its GBytes
    uint64_t external_bytes, listed_bytes;
} archive;

typedef struct {
    char name[MAX_NAME + 1];
    uint64_t start, size; // Of the contents.
    uint64_t nested;      // Where the header is, if a thin archive names a member of another archive.
} header;

static bool is_thin(const uint8_t *data, uint64_t size) {
    return size >= MAGIC_BYTES && memcmp(data, "!<thin>\n", MAGIC_BYTES) == 0;
}

static bool recognize_archive(const uint8_t *data, uint64_t size) {
    return is_thin(data, size) || (size >= MAGIC_BYTES && memcmp(data, "!<arch>\n", MAGIC_BYTES) == 0);
}

static void copy_name(header *member, const uint8_t *text, uint64_t limit) {
    size_t length = 0;
    while (length < MIN(limit, MAX_NAME) && text[length] != '\0' && text[length] != '\n')
        length++;
    memmove(member->name, text, length);
    member->name[length] = '\0';
    g_strchomp(member->name);
}

static bool read_header(const sp_cursor *bytes, uint64_t offset, header *member, GError **error) {
    const uint8_t *text = sp_cursor_slice(bytes, offset, HEADER_BYTES).data;
    if (!text)
        return sp_fail(error, "the archive ends inside a member's header; was the copy cut short?");
    char digits[SIZE_BYTES + 1] = {0};
    memcpy(digits, text + SIZE_FIELD, SIZE_BYTES);
    if (memcmp(text + HEADER_BYTES - 2, "`\n", 2) != 0 ||
        !g_ascii_string_to_unsigned(g_strstrip(digits), 10, 0, UINT64_MAX, &member->size, NULL))
        return sp_fail(error, "the member's header at offset %" G_GUINT64_FORMAT " is damaged", offset);
    member->start = offset + HEADER_BYTES;
    member->nested = 0;
    copy_name(member, text, NAME_BYTES);
    return true;
}

// "/", "//", "/SYM64/" and "/<ECSYMBOLS>/" are tables, which even a thin archive holds itself.
static bool is_table(const header *member) {
    return member->name[0] == '/' && !g_ascii_isdigit(member->name[1]);
}

static bool expand_name(const archive *a, header *member, GError **error) {
    char *end = NULL;
    if (!a->thin && g_str_has_prefix(member->name, "#1/") && g_ascii_isdigit(member->name[3])) {
        uint64_t length = MIN(g_ascii_strtoull(member->name + 3, NULL, 10), member->size);
        copy_name(member, a->input->data + member->start, length);
        member->start += length;
        member->size -= length;
    } else if (member->name[0] == '/') {
        uint64_t offset = g_ascii_strtoull(member->name + 1, &end, 10);
        if (offset >= a->long_names.size)
            return sp_fail(error, "the name of member %s is not in the table of long names", member->name);
        member->nested = *end == ':' ? g_ascii_strtoull(end + 1, NULL, 10) : 0;
        copy_name(member, a->long_names.data + offset, a->long_names.size - offset);
    }
    if (g_str_has_suffix(member->name, "/"))
        member->name[strlen(member->name) - 1] = '\0';
    return true;
}

static GBytes *map_external(archive *a, const char *name, GError **error) {
    g_autofree char *folder = g_path_get_dirname(a->input->path);
    g_autofree char *path = g_path_is_absolute(name) ? g_strdup(name) : g_build_filename(folder, name, NULL);
    g_autofree char *key = g_canonicalize_filename(path, NULL);
    GBytes *bytes = g_hash_table_lookup(a->external, key);
    if (bytes)
        return bytes;
    bytes = sp_file_map(path, error);
    if (!bytes)
        return NULL;
    sp_facts_retain(a->input->facts, bytes);
    a->external_bytes += g_bytes_get_size(bytes);
    g_hash_table_insert(a->external, g_steal_pointer(&key), bytes);
    return bytes;
}

static bool find_external(archive *a, const header *entry, sp_link_member *member, GError **error) {
    *member = (sp_link_member){.external = true};
    if (!a->input->path)
        return true;
    GBytes *bytes = map_external(a, entry->name, error);
    if (!bytes) {
        g_prefix_error(error, "this thin archive only points at its members: ");
        return false;
    }
    sp_cursor contents = sp_cursor_new(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    if (entry->nested) {
        header inner;
        if (!read_header(&contents, entry->nested, &inner, error))
            return false;
        contents = sp_cursor_slice(&contents, inner.start, inner.size);
    }
    member->data = contents.data;
    member->size = contents.size;
    a->listed_bytes += contents.size;
    return a->listed_bytes / 8 <= a->external_bytes ||
           sp_fail(error, "this thin archive lists the same files more than 8 times over");
}

static bool add_member(archive *a, const header *entry, GError **error) {
    sp_link_member member = {0};
    if (!a->thin)
        member = (sp_link_member){
            .data = a->input->data + entry->start, .size = entry->size, .offset = entry->start};
    else if (!find_external(a, entry, &member, error))
        return false;
    sp_facts *facts = a->input->facts;
    sp_object object = {.archive = a->name,
                        .name = sp_facts_copy(facts, entry->name, -1),
                        .linked = SP_LINKED_WHOLE,
                        .wanted_by = SP_NONE};
    member.object = sp_facts_add_object(facts, object);
    g_array_append_val(a->members, member);
    return true;
}

static void add_framing(archive *a, uint64_t offset, uint64_t end, sp_id member, bool is_index) {
    framing bytes = {.offset = offset, .size = end - offset, .member = member, .is_index = is_index};
    g_array_append_val(a->framings, bytes);
}

static bool list_members(archive *a, GError **error) {
    sp_cursor bytes = sp_cursor_new(a->input->data, a->input->size);
    header entry;
    add_framing(a, 0, MAGIC_BYTES, SP_NONE, false);
    for (uint64_t offset = MAGIC_BYTES, end; offset < bytes.size; offset = end + end % 2) {
        if (!read_header(&bytes, offset, &entry, error))
            return false;
        bool table = is_table(&entry);
        end = entry.start + (a->thin && !table ? 0 : entry.size);
        if (end > bytes.size)
            return sp_fail(error,
                           "the member at offset %" G_GUINT64_FORMAT
                           " ends beyond the archive's %" G_GUINT64_FORMAT " bytes; was the copy cut short?",
                           offset, bytes.size);
        if (!table && !expand_name(a, &entry, error))
            return false;
        if (g_str_equal(entry.name, "//")) {
            a->long_names = sp_cursor_slice(&bytes, entry.start, entry.size);
            add_framing(a, offset, end, SP_NONE, false);
        } else if (table || g_str_has_prefix(entry.name, "__.SYMDEF")) {
            add_framing(a, offset, end, SP_NONE, true);
        } else {
            add_framing(a, offset, entry.start, a->members->len, false);
            if (!add_member(a, &entry, error))
                return false;
        }
        sp_file_release(bytes.data + offset, end - offset);
    }
    return true;
}

static void claim_framings(const archive *a, const char *arch) {
    sp_facts *facts = a->input->facts;
    sp_id headers = sp_facts_add_section(facts, (sp_section){.name = "[archive headers]", .arch = arch});
    sp_id index = sp_facts_add_section(facts, (sp_section){.name = "[archive index]", .arch = arch});
    for (guint i = 0; i < a->framings->len; i++) {
        const framing *bytes = &g_array_index(a->framings, framing, i);
        sp_piece piece = bytes->is_index ? sp_piece_of(SP_NONE, index, SP_KIND_SYMBOLS, SP_IN_FILE)
                                         : sp_piece_of(SP_NONE, headers, SP_KIND_HEADERS, SP_IN_FILE);
        if (bytes->member != SP_NONE)
            piece.origin = g_array_index(a->members, sp_link_member, bytes->member).origin;
        sp_ledger_claim(a->input->ledger, piece, bytes->offset, bytes->size);
    }
    // Members start at even offsets.
    sp_ledger_claim(a->input->ledger, sp_piece_of(SP_NONE, headers, SP_KIND_PADDING, SP_IN_FILE), 0,
                    a->input->size);
}

static const char *base_name(const sp_input *input) {
    g_autofree char *name = g_path_get_basename(input->path ? input->path : input->name);
    return sp_facts_copy(input->facts, name, -1);
}

static archive open_archive(const sp_input *input) {
    return (archive){
        .input = input,
        .name = base_name(input),
        .thin = is_thin(input->data, input->size),
        .members = g_array_new(false, false, sizeof(sp_link_member)),
        .framings = g_array_new(false, false, sizeof(framing)),
        .external = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref),
    };
}

static void close_archive(archive *a) {
    g_array_unref(a->members);
    g_array_unref(a->framings);
    g_hash_table_unref(a->external);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(archive, close_archive)

GArray *sp_archive_list_members(const sp_input *input, GError **error) {
    g_auto(archive) a = open_archive(input);
    return list_members(&a, error) ? g_array_ref(a.members) : NULL;
}

static bool read_archive(const sp_input *input, GError **error) {
    g_auto(archive) a = open_archive(input);
    const char *arch = NULL;
    if (!list_members(&a, error) || !sp_link_objects(input, a.members, &arch, error))
        return false;
    claim_framings(&a, arch);
    input->facts->binary.type = SP_BINARY_ARCHIVE;
    if (a.thin)
        sp_facts_warn(
            input->facts,
            "this is a thin archive: file_bytes counts the archive alone, and not the %" G_GUINT64_FORMAT
            " bytes of its members",
            a.listed_bytes);
    return true;
}

const sp_format sp_format_archive = {.recognize = recognize_archive, .read = read_archive};

static bool recognize_loose_object(const uint8_t *data, uint64_t size) {
    return sp_object_reader_for(data, size) != NULL;
}

static bool read_loose_object(const sp_input *input, GError **error) {
    sp_id object = sp_facts_add_object(input->facts, (sp_object){.archive = NULL,
                                                                 .name = base_name(input),
                                                                 .linked = SP_LINKED_DIRECTLY,
                                                                 .wanted_by = SP_NONE});
    sp_link_member member = {.data = input->data, .size = input->size, .object = object};
    g_autoptr(GArray) members = g_array_new(false, false, sizeof member);
    g_array_append_val(members, member);
    input->facts->binary.type = SP_BINARY_OBJECT;
    const char *arch = NULL;
    return sp_link_objects(input, members, &arch, error);
}

const sp_format sp_format_object = {.recognize = recognize_loose_object, .read = read_loose_object};
