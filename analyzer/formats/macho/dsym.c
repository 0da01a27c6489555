// A linked Mach-O file holds no DWARF. dsymutil gathers it from the objects into a bundle,
// NAME.dSYM/Contents/Resources/DWARF/NAME, which is a Mach-O file with the same UUID.
#include "analyzer/debug/dwarf/dwarf.h"
#include "analyzer/formats/macho/macho.h"
#include "analyzer/formats/macho/slices.h"
#include "support/file.h"

static bool take_if_same_build(sp_macho *macho, const uint8_t *data, uint64_t size) {
    sp_macho_file *dsym = &macho->dsym;
    if (sp_macho_file_read(dsym, data, size, NULL) && dsym->uuid && macho->file.uuid &&
        memcmp(dsym->uuid, macho->file.uuid, 16) == 0)
        return true;
    sp_macho_file_clear(dsym);
    *dsym = (sp_macho_file){0};
    return false;
}

static bool open_file(sp_macho *macho, const char *path, GError **error) {
    g_autoptr(GBytes) bytes = sp_file_map(path, error);
    if (!bytes)
        return false;
    gsize size;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    g_autoptr(GArray) slices = sp_macho_slices(data, size);
    bool found = take_if_same_build(macho, data, size);
    for (guint i = 0; slices && i < slices->len && !found; i++) {
        sp_macho_slice slice = g_array_index(slices, sp_macho_slice, i);
        found = sp_fits(slice.offset, slice.size, size) &&
                take_if_same_build(macho, data + slice.offset, slice.size);
    }
    if (!found)
        return sp_fail(error, "%s is not the dSYM of this build: it lacks the UUID of the %s code", path,
                       macho->file.arch);
    sp_facts_retain(macho->input->facts, bytes);
    return true;
}

// The file in a bundle keeps the name that the image had when it was linked.
static bool open_dsym(sp_macho *macho, const char *path, GError **error) {
    if (!g_file_test(path, G_FILE_TEST_IS_DIR))
        return open_file(macho, path, error);
    g_autofree char *folder = g_build_filename(path, "Contents", "Resources", "DWARF", NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    for (const char *name; files && (name = g_dir_read_name(files));) {
        g_autofree char *file = g_build_filename(folder, name, NULL);
        if (open_file(macho, file, NULL))
            return true;
    }
    return sp_fail(error, "%s is not the dSYM of this build: it lacks the UUID of the %s code", path,
                   macho->file.arch);
}

// The dSYM of Name.framework/Name, or of Name.app/Contents/MacOS/Name, lies beside the outermost folder.
static char *find_beside(const char *path) {
    enum { MAX_BUNDLE_DEPTH = 4 };
    g_autofree char *place = g_canonicalize_filename(path, NULL);
    for (unsigned depth = 0; depth < MAX_BUNDLE_DEPTH; depth++) {
        g_autofree char *candidate = g_strconcat(place, ".dSYM", NULL);
        if (g_file_test(candidate, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&candidate);
        char *slash = strrchr(place, '/');
        if (slash)
            *slash = '\0';
    }
    return NULL;
}

bool sp_macho_find_dsym(sp_macho *macho, GError **error) {
    const sp_input *input = macho->input;
    if (input->request->debug_file)
        return open_dsym(macho, input->request->debug_file, error);
    g_autofree char *path = input->path && macho->image ? find_beside(input->path) : NULL;
    g_autoptr(GError) mismatch = NULL;
    if (path && !open_dsym(macho, path, &mismatch))
        sp_facts_warn(input->facts, "%s", mismatch->message);
    return true;
}

void sp_macho_read_dwarf(sp_macho *macho) {
    bool separate = macho->dsym.bytes.data != NULL;
    const sp_macho_file *file = separate ? &macho->dsym : &macho->file;
    g_auto(sp_dwarf_file) dwarf = {.sections = sp_debug_sections_new(file->bytes.big_endian, false)};
    for (guint i = 0; i < file->sections->len; i++) {
        const sp_macho_section *section = sp_macho_section_of(file, i);
        if (section->kind != SP_KIND_DEBUG)
            continue;
        sp_debug_section *added =
            sp_debug_sections_add(dwarf.sections, section->name, sp_macho_contents(file, section));
        if (added && !separate)
            sp_debug_section_place(added, macho->first_section + i, section->measures, section->offset);
    }
    sp_dwarf_read(macho->input, &dwarf);
}
