#include "analyzer/facts/part.h"

sp_part_file sp_part_file_copy(const sp_part_file *file) {
    sp_part_file copy = *file;
    copy.path = g_strdup(file->path);
    copy.damage = g_strdup(file->damage);
    return copy;
}

void sp_part_file_clear(sp_part_file *file) {
    g_clear_pointer(&file->path, g_free);
    g_clear_pointer(&file->damage, g_free);
}

const char *sp_part_file_name(const sp_part_file *file) {
    const char *name = file->path + strlen(file->path);
    while (name > file->path && name[-1] != '/' && !(file->in_package && name[-1] == '!'))
        name--;
    return name;
}

static void clear_part(void *pointer) {
    sp_part *part = pointer;
    sp_part_file_clear(&part->file);
    sp_facts_free(part->facts);
    if (part->digest)
        part->free_digest(part->digest);
}

bool sp_lacks_download(const sp_facts *facts, const sp_part_file *file, bool is_binary) {
    if (is_binary)
        return !facts->binary.has_download;
    sp_sizes total = sp_facts_total(facts);
    return file->is_opaque && total.file > 0 && total.download == 0;
}

sp_parts *sp_parts_new(void) {
    sp_parts *parts = g_array_new(false, false, sizeof(sp_part));
    g_array_set_clear_func(parts, clear_part);
    return parts;
}

void sp_parts_add(sp_parts *parts, const sp_part_file *file, bool is_binary, sp_facts *facts) {
    sp_part part = {.file = sp_part_file_copy(file), .is_binary = is_binary, .facts = facts};
    g_array_append_val(parts, part);
}

void sp_parts_take(sp_parts *parts, sp_parts *more) {
    size_t count = 0;
    g_autofree sp_part *moved = g_array_steal(more, &count);
    g_array_append_vals(parts, moved, (guint)count);
}

sp_sizes sp_parts_total(const sp_parts *parts) {
    sp_sizes total = {0};
    for (unsigned i = 0; i < parts->len; i++)
        total = sp_sizes_plus(total, sp_facts_total(sp_parts_at(parts, i)->facts));
    return total;
}
