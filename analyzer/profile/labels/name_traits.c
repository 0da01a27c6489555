// Many passes ask a little about every name. Reading a large file's names is slow, so it is done once.
#include "analyzer/profile/labels/labelling.h"

static uint8_t traits_of(const char *name) {
    if (!name)
        return SP_TRAIT_NAMELESS;
    return (sp_name_is_made_up(name) ? SP_TRAIT_NAMELESS : 0) | (strchr(name, '.') ? SP_TRAIT_DOTTED : 0) |
           (sp_name_is_rust(name) ? SP_TRAIT_RUST : 0) | (sp_name_is_mangled(name) ? SP_TRAIT_MANGLED : 0);
}

static void read_names(void *context, sp_id start, sp_id end) {
    const sp_labelling *work = context;
    for (sp_id id = start; id < end; id++)
        work->name_traits[id] = traits_of(sp_name_in_turn(work->facts, id));
}

const uint8_t *sp_name_traits(sp_labelling *work) {
    if (!work->name_traits) {
        work->name_traits = g_new(uint8_t, work->facts->items->len + 1);
        sp_parallel_runs(work->facts->items->len, read_names, work);
    }
    return work->name_traits;
}
