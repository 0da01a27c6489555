#include "analyzer/formats/saved/notes.h"

#include <inttypes.h>

// ---- Writing

static void clear_note(void *note) {
    g_free((char *)((sp_note *)note)->value);
}

static void add(GArray *notes, const char *key, const char *value) {
    sp_note note = {.key = key, .value = g_strdup(value)};
    if (value)
        g_array_append_val(notes, note);
}

static void add_if(GArray *notes, bool condition, const char *key, const char *value) {
    add(notes, key, condition ? value : NULL);
}

static void add_number(GArray *notes, const char *key, uint64_t number) {
    g_autofree char *text = g_strdup_printf("%" PRIu64, number);
    add_if(notes, number != 0, key, text);
}

static void add_set(GArray *notes, const char *key, const sp_text_set *set) {
    for (unsigned i = 0; i < set->count; i++)
        add(notes, key, set->texts[i]);
}

// Its name, then its exports, each after a space.
static void add_symbol_version(GArray *notes, const sp_symbol_version *version) {
    g_autoptr(GString) text = g_string_new(version->name);
    for (char **name = version->exports; *name; name++)
        g_string_append_printf(text, " %s", *name);
    add(notes, "version", text->str);
}

GArray *sp_notes_of(const sp_binary *binary) {
    GArray *notes = g_array_new(false, false, sizeof(sp_note));
    g_array_set_clear_func(notes, clear_note);
    add(notes, "format", sp_binary_format_names[binary->format]);
    add(notes, "type", sp_binary_type_names[binary->type]);
    add(notes, "cpu", binary->cpu);
    add(notes, "platform", sp_platform_names[binary->platform]);
    add_number(notes, "minimum-major", binary->minimum_version.major);
    add_number(notes, "minimum-minor", binary->minimum_version.minor);
    add(notes, "build-id", binary->build_id);
    add_if(notes, binary->stripped, "stripped", "yes");
    add(notes, "references", sp_traced_names[binary->traced]);
    add_number(notes, "undecoded-bytes", binary->undecoded_bytes);
    add_set(notes, "warning", &binary->warnings);
    add_set(notes, "producer", &binary->producers);
    add_set(notes, "build-folder", &binary->build_folders);
    add_set(notes, "needs", &binary->needs);
    add_number(notes, "page-size", binary->page_size);
    add_number(notes, "relative-relocations", binary->relative_relocation_bytes);
    for (guint i = 0; i < binary->symbol_versions->len; i++)
        add_symbol_version(notes, &g_array_index(binary->symbol_versions, sp_symbol_version, i));
    g_autofree char *timestamp = g_strdup_printf("%08x", binary->timestamp);
    add_if(notes, binary->format == SP_BINARY_PE, "timestamp", timestamp);
    add_number(notes, "strippable", binary->strippable_bytes);
    add_number(notes, "ir-bytes", binary->ir_bytes);
    add(notes, "only-ir", sp_only_ir_names[binary->only_ir]);
    add_if(notes, binary->shared_sections, "shared-sections", "yes");
    add_if(notes, binary->has_debug_types, "codeview", "/Z7");
    add_if(notes, binary->needs_type_server, "codeview", "/Zi");
    return notes;
}

// ---- Reading

static unsigned index_of(const char *name, const char *const *names, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (g_strcmp0(names[i], name) == 0)
            return i;
    return 0;
}

// A fat file has one count for each slice, with the CPU after it.
static void add_bytes(uint64_t *sum, const char *value) {
    const uint64_t most = UINT64_C(1) << 60;
    uint64_t bytes = g_ascii_strtoull(value, NULL, 10);
    *sum = MIN(*sum + MIN(bytes, most), most);
}

static void read_symbol_version(sp_binary *binary, const char *value) {
    g_auto(GStrv) words = g_strsplit(value, " ", -1);
    if (words[0])
        sp_binary_add_symbol_version(binary, words[0], g_strdupv(words + 1));
}

void sp_note_apply(sp_note note, sp_binary *binary) {
    const char *key = note.key, *value = note.value;
    if (g_str_equal(key, "format"))
        binary->format = index_of(value, sp_binary_format_names, SP_BINARY_FORMAT_COUNT);
    else if (g_str_equal(key, "type"))
        binary->type = index_of(value, sp_binary_type_names, SP_BINARY_TYPE_COUNT);
    else if (g_str_equal(key, "cpu"))
        sp_binary_set_once(&binary->cpu, value);
    else if (g_str_equal(key, "platform"))
        binary->platform = index_of(value, sp_platform_names, SP_PLATFORM_COUNT);
    else if (g_str_equal(key, "minimum-major"))
        binary->minimum_version.major = (unsigned)g_ascii_strtoull(value, NULL, 10);
    else if (g_str_equal(key, "minimum-minor"))
        binary->minimum_version.minor = (unsigned)g_ascii_strtoull(value, NULL, 10);
    else if (g_str_equal(key, "build-id"))
        sp_binary_set_once(&binary->build_id, value);
    else if (g_str_equal(key, "stripped"))
        binary->stripped = true;
    else if (g_str_equal(key, "references"))
        binary->traced = index_of(value, sp_traced_names, SP_TRACED_COUNT);
    else if (g_str_equal(key, "undecoded-bytes"))
        add_bytes(&binary->undecoded_bytes, value);
    else if (g_str_equal(key, "warning"))
        sp_text_set_add(&binary->warnings, value);
    else if (g_str_equal(key, "producer"))
        sp_text_set_add(&binary->producers, value);
    else if (g_str_equal(key, "build-folder"))
        sp_text_set_add(&binary->build_folders, value);
    else if (g_str_equal(key, "needs"))
        sp_text_set_add(&binary->needs, value);
    else if (g_str_equal(key, "page-size"))
        add_bytes(&binary->page_size, value);
    else if (g_str_equal(key, "relative-relocations"))
        add_bytes(&binary->relative_relocation_bytes, value);
    else if (g_str_equal(key, "version"))
        read_symbol_version(binary, value);
    else if (g_str_equal(key, "timestamp"))
        binary->timestamp = (uint32_t)g_ascii_strtoull(value, NULL, 16);
    else if (g_str_equal(key, "strippable"))
        add_bytes(&binary->strippable_bytes, value);
    else if (g_str_equal(key, "ir-bytes"))
        add_bytes(&binary->ir_bytes, value);
    else if (g_str_equal(key, "only-ir"))
        binary->only_ir = index_of(value, sp_only_ir_names, SP_ONLY_IR_COUNT);
    else if (g_str_equal(key, "shared-sections"))
        binary->shared_sections = true;
    else if (g_str_equal(key, "codeview") && g_str_equal(value, "/Z7"))
        binary->has_debug_types = true;
    else if (g_str_equal(key, "codeview"))
        binary->needs_type_server = true;
}
