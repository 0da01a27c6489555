#include "analyzer/formats/elf/debug_file.h"

#include "support/file.h"

#include <stdlib.h>
#include <zlib.h>

sp_cursor sp_elf_contents(const sp_elf_file *file, const char *name) {
    const sp_elf_section *section = sp_elf_section_by_name(file, name);
    return section && section->bytes.data ? section->bytes : (sp_cursor){.failed = true};
}

char *sp_build_id_path(const char *root, const char *id) {
    return g_strdup_printf("%s/.build-id/%.2s/%s.debug", root, id, id + MIN(strlen(id), 2));
}

char *sp_real_folder(const char *path) {
    g_autofree char *real = realpath(path, NULL);
    return g_path_get_dirname(real ? real : path);
}

// The shipped file, and what it says of its debug file.
typedef struct {
    const sp_input *input;
    const sp_elf_file *file;
    const char *build_id; // Or NULL.
    const char *link;     // The name in .gnu_debuglink, or "".
    uint32_t checksum;
} shipped_file;

static void read_debug_link(shipped_file *shipped) {
    sp_cursor link = sp_elf_contents(shipped->file, ".gnu_debuglink");
    const char *name = sp_cursor_string(&link);
    sp_cursor_seek(&link, (link.position + 3) / 4 * 4);
    shipped->checksum = sp_cursor_u32(&link);
    shipped->link = link.failed ? "" : name;
}

static bool has_section(const sp_elf_file *file, const char *name) {
    return !sp_elf_contents(file, name).failed;
}

bool sp_elf_has_dwarf(const sp_elf_file *file) {
    return has_section(file, ".debug_info") || has_section(file, ".zdebug_info");
}

// Whether the debug file loads the same things at the same addresses. An unstripped copy has the bytes too.
static bool is_laid_out_alike(const sp_elf_file *shipped, const sp_elf_file *debug) {
    size_t compared = 0;
    for (size_t i = 1, j = 1; i < debug->section_count; i++) {
        const sp_elf_section *theirs = &debug->sections[i];
        if (!(theirs->header.sh_flags & SHF_ALLOC) || theirs->header.sh_type == SHT_NOTE)
            continue;
        while (j < shipped->section_count && !g_str_equal(shipped->sections[j].name, theirs->name))
            j++;
        const sp_elf_section *ours = sp_elf_section_by_index(shipped, j++);
        if (!ours || ours->header.sh_addr != theirs->header.sh_addr ||
            ours->header.sh_size != theirs->header.sh_size)
            return false;
        if ((ours->header.sh_flags & SHF_EXECINSTR) && ours->bytes.data && theirs->bytes.data &&
            memcmp(ours->bytes.data, theirs->bytes.data, ours->bytes.size) != 0)
            return false;
        compared++;
    }
    return compared > 0;
}

static bool is_unstripped_copy(const sp_elf_file *shipped, const sp_elf_file *debug) {
    return has_section(debug, ".text") && is_laid_out_alike(shipped, debug);
}

// Compares by the best evidence that the shipped file has. An error gives the cause alone.
static bool check_match(const shipped_file *shipped, const sp_elf_file *debug, GError **error) {
    g_autofree char *id = sp_elf_build_id(debug);
    if (shipped->build_id || id)
        return g_strcmp0(id, shipped->build_id) == 0 ||
               sp_fail(error, "its build ID is %s, not %s", id ? id : "absent",
                       shipped->build_id ? shipped->build_id : "absent");
    if (*shipped->link)
        return crc32_z(0, debug->bytes.data, debug->bytes.size) == shipped->checksum ||
               is_unstripped_copy(shipped->file, debug) ||
               sp_fail(error, "its checksum is not the one in .gnu_debuglink");
    if (!is_laid_out_alike(shipped->file, debug))
        return sp_fail(error, "its sections differ");
    if (!has_section(debug, ".text"))
        sp_facts_warn(shipped->input->facts, "there is no build ID or debug link, so the debug file was "
                                             "matched by the sizes of its sections alone");
    return true;
}

static bool take(const shipped_file *shipped, const char *path, sp_debug_file *found, GError **error) {
    g_autoptr(GBytes) bytes = sp_file_map(path, error);
    if (!bytes)
        return false;
    const uint8_t *data = g_bytes_get_data(bytes, NULL);
    if (g_bytes_get_size(bytes) < SELFMAG || memcmp(data, ELFMAG, SELFMAG) != 0)
        return sp_fail(error, "debug file %s is not an ELF file", path);
    g_autoptr(sp_elf_file) debug = sp_elf_file_open(data, g_bytes_get_size(bytes), error);
    if (!debug) {
        g_prefix_error(error, "debug file %s: ", path);
        return false;
    }
    if (!check_match(shipped, debug, error)) {
        g_prefix_error(error, "debug file %s does not match: it is from another build, since ", path);
        return false;
    }
    if (!sp_elf_has_dwarf(debug) && !sp_elf_section_by_type(debug, SHT_SYMTAB))
        return sp_fail(error, "debug file %s has neither symbols nor debug info; was it stripped too?", path);
    sp_facts_retain(shipped->input->facts, bytes);
    *found = (sp_debug_file){.file = g_steal_pointer(&debug),
                             .path = sp_facts_copy(shipped->input->facts, path, -1)};
    return true;
}

// The places that GDB looks in. `root` is the system's folder of debug files, or one that the user named.
static GPtrArray *list_places(const shipped_file *shipped, const char *root) {
    GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
    if (shipped->build_id)
        g_ptr_array_add(places, sp_build_id_path(root, shipped->build_id));
    if (!*shipped->link)
        return places;
    g_autofree char *folder = sp_real_folder(shipped->input->path);
    g_autofree char *name = g_path_get_basename(shipped->input->path);
    if (!g_str_equal(name, shipped->link))
        g_ptr_array_add(places, g_build_filename(folder, shipped->link, NULL));
    g_ptr_array_add(places, g_build_filename(folder, ".debug", shipped->link, NULL));
    g_ptr_array_add(places, g_build_filename(root, folder, shipped->link, NULL));
    g_ptr_array_add(places, g_build_filename(root, shipped->link, NULL));
    return places;
}

static bool search(const shipped_file *shipped, const char *root, sp_debug_file *found) {
    g_autoptr(GPtrArray) places = list_places(shipped, root);
    for (guint i = 0; i < places->len; i++) {
        g_autoptr(GError) error = NULL;
        if (!g_file_test(places->pdata[i], G_FILE_TEST_EXISTS))
            continue;
        if (take(shipped, places->pdata[i], found, &error))
            return true;
        sp_facts_warn(shipped->input->facts, "%s; it was not used", error->message);
    }
    return false;
}

bool sp_debug_file_find(const sp_input *input, const sp_elf_file *file, sp_debug_file *found,
                        GError **error) {
    *found = (sp_debug_file){0};
    if (!input->path)
        return true;
    g_autofree char *build_id = sp_elf_build_id(file);
    shipped_file shipped = {.input = input, .file = file, .build_id = build_id};
    read_debug_link(&shipped);

    const char *named = input->request->debug_file;
    if (named && g_file_test(named, G_FILE_TEST_IS_DIR))
        return search(&shipped, named, found) ||
               sp_fail(error, "the folder %s has no debug file for it", named);
    if (named)
        return take(&shipped, named, found, error);
    unsigned warnings = input->facts->binary.warnings.count;
    if (input->request->needs == 0 || sp_elf_has_dwarf(file) || search(&shipped, SP_DEBUG_ROOT, found))
        return true;
    if (*shipped.link &&
        input->facts->binary.warnings.count == warnings) // Else a warning has told of a wrong one.
        sp_facts_warn(input->facts, "its debug file %s was not found; name it with --debug-file",
                      shipped.link);
    return true;
}
