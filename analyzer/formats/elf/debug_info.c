#include "analyzer/formats/elf/debug_info.h"

#include "support/file.h"

static void read_compression_header(sp_debug_section *section, sp_cursor bytes, unsigned word) {
    uint32_t compression = sp_cursor_u32(&bytes);
    sp_cursor_seek(&bytes, word);
    uint64_t size = sp_cursor_uint(&bytes, word);
    sp_cursor_bytes(&bytes, word);
    sp_debug_section_set_compressed(section, bytes, compression, size);
}

sp_debug_sections *sp_elf_debug_sections(const sp_elf_file *file, bool split) {
    sp_debug_sections *sections = sp_debug_sections_new(file->bytes.big_endian, split);
    for (size_t i = 1; i < file->section_count; i++) {
        const sp_elf_section *found = &file->sections[i];
        if (found->header.sh_flags & SHF_GROUP) // One type, or one header's macros.
            continue;
        sp_debug_section *section = sp_debug_sections_add(sections, found->name, found->bytes);
        if (!section)
            continue;
        section->index = i;
        if (found->header.sh_flags & SHF_COMPRESSED)
            read_compression_header(section, found->bytes, file->word);
    }
    return sections;
}

// NULL unless `path` is a regular ELF file with this build ID. If that is NULL, any will do.
static sp_debug_sections *open_sections(const char *path, const char *build_id, bool split) {
    g_autoptr(GBytes) bytes = sp_file_map(path, NULL);
    g_autoptr(sp_elf_file) file =
        bytes ? sp_elf_file_open(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), NULL) : NULL;
    g_autofree char *id = file && build_id ? sp_elf_build_id(file) : NULL;
    if (!file || g_strcmp0(id, build_id) != 0)
        return NULL;
    sp_debug_sections *sections = sp_elf_debug_sections(file, split);
    sections->bytes = g_bytes_ref(bytes);
    return sections;
}

static sp_debug_sections *open_split_file(const char *path) {
    return open_sections(path, NULL, true);
}

static sp_debug_sections *open_package_beside(const char *path) {
    g_autofree char *beside = g_strconcat(path, ".dwp", NULL);
    sp_debug_sections *package = open_split_file(beside);
    if (package)
        sp_debug_sections_load(package);
    return package;
}

// The supplementary file in which dwz put what several programs share, or NULL. Warns if there should be one.
static sp_debug_sections *open_shared(const sp_elf_file *file, const char *path, sp_facts *facts) {
    sp_cursor link = sp_elf_contents(file, ".gnu_debugaltlink");
    bool is_standard = link.failed;
    if (is_standard) {
        link = sp_elf_contents(file, ".debug_sup");
        sp_cursor_bytes(&link, 3); // The version, and whether this is itself the supplement.
    }
    const char *name = sp_cursor_string(&link);
    if (!*name)
        return NULL;
    g_autofree char *id =
        is_standard ? NULL : sp_elf_build_id_text(link.data + link.position, sp_cursor_left(&link));
    g_autofree char *folder = sp_real_folder(path), *base = g_path_get_basename(name);
    g_autofree char *installed = id ? sp_build_id_path(SP_DEBUG_ROOT, id) : NULL;
    const char *places[] = {name, base, installed, NULL};
    for (const char **place = places; *place; place++) {
        g_autofree char *candidate =
            g_path_is_absolute(*place) ? g_strdup(*place) : g_build_filename(folder, *place, NULL);
        sp_debug_sections *shared = open_sections(candidate, id, false);
        if (shared) {
            sp_debug_sections_load(shared);
            return shared;
        }
    }
    sp_facts_warn(
        facts, "the shared debug file %s is missing or from another build, so some names are unknown", name);
    return NULL;
}

sp_dwarf_file sp_elf_open_dwarf(const sp_input *input, const sp_elf_file *file, const char *path) {
    sp_dwarf_file dwarf = {.sections = sp_elf_debug_sections(file, false)};
    if (!input->path)
        return dwarf;
    dwarf.split_files = (sp_split_files){.folder = sp_real_folder(input->path), .open = open_split_file};
    if (!path)
        return dwarf;
    dwarf.shared = open_shared(file, path, input->facts);
    dwarf.package = open_package_beside(input->path);
    if (!dwarf.package && path != input->path)
        dwarf.package = open_package_beside(path);
    return dwarf;
}

void sp_elf_read_dwarf(const sp_input *input, const sp_elf_file *file, const sp_debug_file *separate) {
    bool is_inside = sp_elf_has_dwarf(file);
    if (!sp_dwarf_is_wanted(input) || (!is_inside && !separate->file))
        return;
    g_auto(sp_dwarf_file) dwarf = is_inside ? sp_elf_open_dwarf(input, file, input->path)
                                            : sp_elf_open_dwarf(input, separate->file, separate->path);
    for (sp_debug_id id = 0; is_inside && id < SP_DEBUG_COUNT; id++) {
        sp_debug_section *section = &dwarf.sections->of[id];
        const sp_elf_section *own = &file->sections[section->index];
        if (section->file_size > 0 && own->kind == SP_KIND_DEBUG)
            sp_debug_section_place(section, own->id, own->measures, own->header.sh_offset);
    }
    sp_dwarf_read(input, &dwarf);
}
