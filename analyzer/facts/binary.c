#include "analyzer/facts/binary.h"

const char *const sp_binary_format_names[SP_BINARY_FORMAT_COUNT] = {
    [SP_BINARY_ELF] = "elf",     [SP_BINARY_COFF] = "coff", [SP_BINARY_PE] = "pe",
    [SP_BINARY_MACHO] = "macho", [SP_BINARY_WASM] = "wasm",
};

const char *const sp_binary_type_names[SP_BINARY_TYPE_COUNT] = {
    [SP_BINARY_LIBRARY] = "library",
    [SP_BINARY_PROGRAM] = "program",
    [SP_BINARY_OBJECT] = "object",
    [SP_BINARY_ARCHIVE] = "archive",
};

const char *const sp_platform_names[SP_PLATFORM_COUNT] = {
    [SP_PLATFORM_LINUX] = "linux",
    [SP_PLATFORM_ANDROID] = "android",
    [SP_PLATFORM_BARE_METAL] = "bare-metal",
    [SP_PLATFORM_WINDOWS] = "windows",
    [SP_PLATFORM_MACOS] = "macos",
    [SP_PLATFORM_IOS] = "ios",
    [SP_PLATFORM_TVOS] = "tvos",
    [SP_PLATFORM_WATCHOS] = "watchos",
    [SP_PLATFORM_VISIONOS] = "visionos",
};

const char *const sp_traced_names[SP_TRACED_COUNT] = {
    [SP_TRACED_NOTHING] = "none",
    [SP_TRACED_RELOCATIONS] = "relocations",
    [SP_TRACED_FULLY] = "full",
};

const char *const sp_only_ir_names[SP_ONLY_IR_COUNT] = {
    [SP_ONLY_IR_SOME] = "some",
    [SP_ONLY_IR_ALL] = "all",
};

// ---- Sets of strings

void sp_text_set_add(sp_text_set *set, const char *text) {
    if (sp_text_set_has(set, text))
        return;
    if (!set->index)
        set->index = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    set->texts = g_renew(char *, set->texts, set->count + 1);
    set->texts[set->count] = g_strdup(text);
    g_hash_table_add(set->index, set->texts[set->count++]);
}

void sp_text_set_add_all(sp_text_set *set, const sp_text_set *more) {
    for (unsigned i = 0; i < more->count; i++)
        sp_text_set_add(set, more->texts[i]);
}

bool sp_text_set_has(const sp_text_set *set, const char *text) {
    return set->index && g_hash_table_contains(set->index, text);
}

bool sp_text_set_mentions(const sp_text_set *set, const char *part) {
    for (unsigned i = 0; i < set->count; i++)
        if (strstr(set->texts[i], part))
            return true;
    return false;
}

void sp_text_set_clear(sp_text_set *set) {
    g_clear_pointer(&set->index, g_hash_table_unref);
    g_clear_pointer(&set->texts, g_free);
    set->count = 0;
}

// ---- The binary

static void clear_symbol_version(void *element) {
    sp_symbol_version *version = element;
    g_free(version->name);
    g_strfreev(version->exports);
}

void sp_binary_init(sp_binary *binary) {
    *binary = (sp_binary){.symbol_versions = g_array_new(false, false, sizeof(sp_symbol_version))};
    g_array_set_clear_func(binary->symbol_versions, clear_symbol_version);
}

void sp_binary_clear(sp_binary *binary) {
    g_free(binary->cpu);
    g_free(binary->float_abi);
    g_free(binary->build_id);
    sp_text_set_clear(&binary->warnings);
    sp_text_set_clear(&binary->producers);
    sp_text_set_clear(&binary->build_folders);
    sp_text_set_clear(&binary->needs);
    g_array_unref(binary->symbol_versions);
}

void sp_binary_set_once(char **field, const char *text) {
    if (!*field)
        *field = g_strdup(text);
}

void sp_binary_warn(sp_binary *binary, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sp_text_set_add(&binary->warnings, text);
}

void sp_binary_require(sp_binary *binary, sp_platform platform, unsigned major, unsigned minor) {
    if (binary->platform == SP_PLATFORM_UNKNOWN)
        binary->platform = platform;
    bool is_later = major > binary->minimum_version.major ||
                    (major == binary->minimum_version.major && minor > binary->minimum_version.minor);
    if (binary->platform == platform && is_later) {
        binary->minimum_version.major = major;
        binary->minimum_version.minor = minor;
    }
}

void sp_binary_add_symbol_version(sp_binary *binary, const char *name, GStrv exports) {
    sp_symbol_version version = {.name = g_strdup(name), .exports = exports};
    g_array_append_val(binary->symbol_versions, version);
}
