// An archive may hold two members with one name, as when a/op.c and b/op.c are built into it, and a map
// spells both "libnn.a(op.o)". Some things stand in a map once for each object, in link order, so their
// repeats tell how many members there are and where each comes in the link:
//
//      .text.conv   0x1100  0x40 libnn.a(conv.o)
//      .text.add    0x1140  0x20 libnn.a(op.o)      the one that is linked between conv.o and pool.o
//      .text.pool   0x1160  0x80 libnn.a(pool.o)
//      .rodata      0x2000  0x10 libnn.a(op.o)      the first, since there are two members and two of these
//      .rodata      0x2010  0x30 libnn.a(op.o)      the second
//
// The members become objects of their own only if that places all of their code and data.
#include "analyzer/debug/maps/map.h"
#include "analyzer/facts/adjacency.h"

// The members that share one object's spelling.
typedef struct {
    sp_id object;
    GArray *ranks;        // sp_id for each: its place in the link.
    const sp_id *rank_of; // For each object: its place in the link, or SP_NONE.
    GArray *parts;        // The ids of their parts.
} namesakes;

static sp_id part_id(const namesakes *self, guint index) {
    return g_array_index(self->parts, sp_id, index);
}

// The member whose rank lies between those of the objects around the parts [first, end), or SP_NONE.
static sp_id member_between(const sp_map *map, const namesakes *self, sp_id first, sp_id end) {
    sp_id output = sp_map_part_at(map, first)->output;
    const sp_map_part *before = first > 0 ? sp_map_part_at(map, first - 1) : NULL;
    const sp_map_part *after = end < map->parts->len ? sp_map_part_at(map, end) : NULL;
    sp_id low = 0, high = SP_NONE, found = SP_NONE;
    if (before && before->output == output && before->object != SP_NONE &&
        self->rank_of[before->object] != SP_NONE)
        low = self->rank_of[before->object];
    if (after && after->output == output && after->object != SP_NONE)
        high = self->rank_of[after->object];
    unsigned count = 0;
    for (sp_id member = 0; member < self->ranks->len; member++) {
        sp_id rank = g_array_index(self->ranks, sp_id, member);
        if (rank >= low && rank <= high) {
            found = member;
            count++;
        }
    }
    return count == 1 ? found : SP_NONE;
}

static void place_by_neighbours(const sp_map *map, const namesakes *self, sp_id *members) {
    for (guint first = 0, end = 1; first < self->parts->len; first = end++) {
        sp_id output = sp_map_part_at(map, part_id(self, first))->output;
        while (end < self->parts->len && part_id(self, end) == part_id(self, end - 1) + 1 &&
               sp_map_part_at(map, part_id(self, end))->output == output)
            end++;
        sp_id member = member_between(map, self, part_id(self, first), part_id(self, end - 1) + 1);
        for (guint i = first; i < end; i++)
            members[i] = member;
    }
}

static void place_by_repeats(const sp_map *map, const namesakes *self, sp_id *members) {
    g_autoptr(GHashTable) by_name = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < self->parts->len; i++) {
        gpointer name = GUINT_TO_POINTER(sp_map_part_at(map, part_id(self, i))->name_hash);
        GArray *repeats = g_hash_table_lookup(by_name, name);
        if (!repeats) {
            repeats = g_array_new(false, false, sizeof(guint));
            g_hash_table_insert(by_name, name, repeats);
        }
        g_array_append_val(repeats, i);
    }
    GHashTableIter names;
    g_hash_table_iter_init(&names, by_name);
    for (GArray *repeats; g_hash_table_iter_next(&names, NULL, (gpointer *)&repeats);)
        for (sp_id member = 0; repeats->len == self->ranks->len && member < repeats->len; member++)
            members[g_array_index(repeats, guint, member)] = member;
}

// Unwind data goes with its function anyway, and the rest does not ship.
static bool needs_an_object(const sp_map *map, const sp_map_part *part) {
    static const char *const prefixes[] = {".eh_frame", ".gcc_except", ".ARM.",
                                           ".comment",  ".note",       ".debug"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(sp_map_output_at(map, part->output)->name, prefixes[i]))
            return false;
    return part->size > 0;
}

// Returns the member of each part, or NULL if some part that matters has none.
static sp_id *place_parts(const sp_map *map, const namesakes *self) {
    g_autofree sp_id *members = sp_ids_new(self->parts->len);
    place_by_neighbours(map, self, members);
    place_by_repeats(map, self, members);
    for (guint i = 0; i < self->parts->len; i++)
        if (members[i] == SP_NONE && needs_an_object(map, sp_map_part_at(map, part_id(self, i))))
            return NULL;
    return g_steal_pointer(&members);
}

// Notes each part's new object in `owners`. The first member keeps the id that they shared.
static bool divide(sp_map *map, const namesakes *self, sp_id *owners) {
    g_autofree sp_id *members = place_parts(map, self);
    if (!members)
        return false;
    sp_object object = *sp_map_object_at(map, self->object);
    sp_id second = map->objects->len;
    for (guint member = 1; member < self->ranks->len; member++)
        g_array_append_val(map->objects, object);
    for (guint i = 0; i < self->parts->len; i++) {
        if (members[i] == SP_NONE)
            owners[part_id(self, i)] = SP_NONE;
        else if (members[i] > 0)
            owners[part_id(self, i)] = second + members[i] - 1;
    }
    return true;
}

// The map's word on who wanted whom does not say which member it means, so references must tell.
static void forget_reasons(sp_map *map, const bool *is_divided, sp_id old_count) {
    for (sp_id id = 0; id < map->objects->len; id++) {
        sp_object *object = sp_map_object_at(map, id);
        if (object->linked == SP_LINKED_ON_DEMAND &&
            (id >= old_count || is_divided[id] || is_divided[object->wanted_by])) {
            object->linked = SP_LINKED_UNKNOWN;
            object->wanted_by = SP_NONE;
        }
    }
}

// Fills `rank_of` from one roll, and gives each member that is in it more often than in earlier rolls its
// ranks in this one.
static void read_roll(const sp_map *map, const GArray *roll, sp_id *rank_of, namesakes *of_object) {
    g_autofree GArray **ranks = g_new0(GArray *, map->objects->len);
    for (sp_id rank = 0; rank < roll->len; rank++) {
        sp_id object = g_array_index(roll, sp_id, rank);
        if (rank_of[object] == SP_NONE) {
            rank_of[object] = rank;
            continue;
        }
        if (!ranks[object])
            ranks[object] = g_array_append_val(g_array_new(false, false, sizeof(sp_id)), rank_of[object]);
        g_array_append_val(ranks[object], rank);
    }
    for (sp_id object = 0; object < map->objects->len; object++) {
        g_autoptr(GArray) found = ranks[object];
        namesakes *known = &of_object[object];
        if (!found)
            continue;
        rank_of[object] = SP_NONE; // As a neighbour, it could be any of them.
        if (!sp_map_object_at(map, object)->archive || (known->ranks && known->ranks->len >= found->len))
            continue;
        g_clear_pointer(&known->ranks, g_array_unref);
        *known = (namesakes){.object = object, .ranks = g_steal_pointer(&found), .rank_of = rank_of};
    }
}

void sp_map_divide_namesakes(sp_map *map) {
    enum { MAX_NAMESAKES = 256 }; // Keeps the work linear.
    sp_id count = map->objects->len;
    g_autofree namesakes *of_object = g_new0(namesakes, count);
    g_autofree sp_id *ranks = sp_ids_new((size_t)SP_ROLL_COUNT * count);
    for (size_t roll = 0; count > 0 && roll < SP_ROLL_COUNT; roll++)
        read_roll(map, map->rolls[roll], ranks + roll * count, of_object);
    for (sp_id object = 0; object < count; object++)
        if (of_object[object].ranks)
            of_object[object].parts = g_array_new(false, false, sizeof(sp_id));

    g_autofree sp_id *owners = g_new(sp_id, map->parts->len);
    for (sp_id id = 0; id < map->parts->len; id++) {
        owners[id] = sp_map_part_at(map, id)->object;
        if (owners[id] != SP_NONE && of_object[owners[id]].ranks)
            g_array_append_val(of_object[owners[id]].parts, id);
    }
    g_autofree bool *is_divided = g_new0(bool, count);
    for (sp_id object = 0; object < count; object++) {
        namesakes *self = &of_object[object];
        if (!self->ranks)
            continue;
        is_divided[object] = self->ranks->len <= MAX_NAMESAKES && divide(map, self, owners);
        if (!is_divided[object])
            map->undivided = object;
        g_array_unref(self->ranks);
        g_array_unref(self->parts);
    }
    for (sp_id id = 0; id < map->parts->len; id++)
        sp_map_part_at(map, id)->object = owners[id];
    forget_reasons(map, is_divided, count);
}
