#include "analyzer/inputs/spool.h"

#include "support/file.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MOST_HELD = 256 << 10, MOST_HELD_IN_ALL = 32 << 20 };

// Many small files must not add up to a large one. They live until the answer is given.
static bool may_hold(const sp_spool *spool, size_t size) {
    static atomic_size_t held_in_all;
    return size <= MOST_HELD - spool->held->len && atomic_fetch_add(&held_in_all, size) < MOST_HELD_IN_ALL;
}

void sp_spool_clear(sp_spool *spool) {
    g_clear_pointer(&spool->held, g_byte_array_unref);
    if (spool->file)
        fclose(g_steal_pointer(&spool->file));
}

static bool refuse(GError **error) {
    return sp_fail(error, "cannot be unpacked in %s: %s; set TMPDIR to a folder with room", g_get_tmp_dir(),
                   g_strerror(errno));
}

static FILE *open_nameless(void) {
    g_autofree char *folder = g_build_filename(g_get_tmp_dir(), "sizeprof-XXXXXX", NULL);
    if (!g_mkdtemp(folder))
        return NULL;
    g_autofree char *path = g_build_filename(folder, "member", NULL);
    FILE *file = fopen(path, "w+xe");
    unlink(path);
    rmdir(folder);
    return file;
}

bool sp_spool_append(sp_spool *spool, const void *data, size_t size, GError **error) {
    if (!spool->held)
        spool->held = g_byte_array_new();
    if (!spool->file && may_hold(spool, size)) {
        g_byte_array_append(spool->held, data, (guint)size);
        return true;
    }
    if (!spool->file) {
        spool->file = open_nameless();
        if (!spool->file ||
            (spool->held->len && !fwrite(spool->held->data, spool->held->len, 1, spool->file)))
            return refuse(error);
    }
    return fwrite(data, 1, size, spool->file) == size || refuse(error);
}

GBytes *sp_spool_finish(sp_spool *spool, GError **error) {
    if (!spool->file)
        return spool->held ? g_byte_array_free_to_bytes(g_steal_pointer(&spool->held)) : g_bytes_new(NULL, 0);
    if (fflush(spool->file) != 0) {
        refuse(error);
        return NULL;
    }
    return sp_file_map_nameless(fileno(spool->file), error);
}
