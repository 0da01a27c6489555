#include "analyzer/facts/part.h"

static void clear_part(void *pointer) {
    sp_part *part = pointer;
    g_free(part->path);
    sp_facts_free(part->facts);
}

sp_parts *sp_parts_new(void) {
    sp_parts *parts = g_array_new(false, false, sizeof(sp_part));
    g_array_set_clear_func(parts, clear_part);
    return parts;
}

void sp_parts_add(sp_parts *parts, const char *path, bool is_binary, sp_facts *facts) {
    sp_part part = {.path = g_strdup(path), .is_binary = is_binary, .facts = facts};
    g_array_append_val(parts, part);
}

sp_sizes sp_parts_total(const sp_parts *parts) {
    sp_sizes total = {0};
    for (unsigned i = 0; i < parts->len; i++)
        total = sp_sizes_plus(total, sp_facts_total(sp_parts_at(parts, i)->facts));
    return total;
}
