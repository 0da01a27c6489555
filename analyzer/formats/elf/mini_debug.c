// Android and Fedora strip a file, but keep the symbols of its functions for stack traces: .gnu_debugdata is
// a small ELF file with only those, compressed with xz.
#include "analyzer/formats/elf/debug_file.h"

#include <archive.h>

enum { BLOCK_BYTES = 1 << 16, ALWAYS_ALLOWED = 64 << 20, MOST_GROWTH = 100 };

static GBytes *unpack(sp_cursor packed, GError **error) {
    uint64_t limit = MAX(ALWAYS_ALLOWED, MOST_GROWTH * packed.size);
    g_autoptr(GString) all = g_string_new(NULL);
    struct archive *reader = archive_read_new();
    archive_read_support_filter_xz(reader);
    archive_read_support_format_raw(reader);
    struct archive_entry *entry = NULL;
    la_ssize_t size = -1;
    if (archive_read_open_memory(reader, packed.data, packed.size) == ARCHIVE_OK &&
        archive_read_next_header(reader, &entry) == ARCHIVE_OK) {
        g_autofree char *block = g_malloc(BLOCK_BYTES);
        while (all->len <= limit && (size = archive_read_data(reader, block, BLOCK_BYTES)) > 0)
            g_string_append_len(all, block, size);
    }
    archive_read_free(reader);
    if (size == 0)
        return g_string_free_to_bytes(g_steal_pointer(&all));
    if (size > 0)
        sp_set_error(error, "it unpacks to more than the limit of %" G_GUINT64_FORMAT " MiB", limit >> 20);
    else
        sp_set_error(error, "its xz stream is damaged");
    return NULL;
}

sp_elf_file *sp_elf_open_mini_debug(sp_facts *facts, const sp_elf_file *file) {
    sp_cursor packed = sp_elf_contents(file, ".gnu_debugdata");
    if (packed.failed)
        return NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) bytes = unpack(packed, &error);
    sp_elf_file *mini = NULL;
    if (bytes)
        mini = sp_elf_file_open(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &error);
    if (mini)
        sp_facts_retain(facts, bytes);
    else
        sp_facts_warn(facts, "the symbols in .gnu_debugdata were not read: %s", error->message);
    return mini;
}
