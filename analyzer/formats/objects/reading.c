#include "analyzer/formats/objects/reading.h"

#include "support/file.h"
#include "support/parallel.h"

#define FIRST_ADDRESS UINT64_C(0x10000)
#define LAST_ADDRESS (UINT64_C(1) << 47)
enum {
    MOST_MEMBERS = 16, // In a batch, which also ends once it has so many bytes:
    BATCH_BYTES = 4 << 20,
    WORTH_A_THREAD = 1 << 17,
};

// Room for one member after another.
typedef struct {
    sp_object_file *file; // Its facts are its own, since a pass may be writing to the real ones.
    sp_atoms atoms;
    GError *error;
} slot;

typedef struct {
    sp_id first, end; // Members.
    slot slots[MOST_MEMBERS];
} batch;

struct sp_reading {
    sp_facts *facts;
    GArray *members;
    batch batches[2];
    bool is_first_run;
    uint64_t next_address;
    GError *first_error;

    // The current step.
    sp_linker *link;
    void (*pass)(sp_linker *link);
    batch *ready, *next;
};

sp_reading *sp_reading_new(sp_facts *facts, GArray *members) {
    sp_reading reading = {
        .facts = facts, .members = members, .is_first_run = true, .next_address = FIRST_ADDRESS};
    return g_memdup2(&reading, sizeof reading);
}

static slot new_slot(sp_facts *facts) {
    sp_facts *scratch = sp_facts_new();
    g_autoptr(GBytes) owner =
        g_bytes_new_with_free_func(scratch, sizeof *scratch, (GDestroyNotify)sp_facts_free, scratch);
    sp_facts_retain(facts, owner);
    return (slot){.file = sp_object_file_new(scratch), .atoms = sp_atoms_new()};
}

static void clear_batch(batch *all) {
    for (slot *each = all->slots; each < all->slots + MOST_MEMBERS && each->file; each++) {
        sp_object_file_free(each->file);
        sp_atoms_clear(&each->atoms);
        g_clear_error(&each->error);
    }
}

void sp_reading_free(sp_reading *reading) {
    clear_batch(&reading->batches[0]);
    clear_batch(&reading->batches[1]);
    g_clear_error(&reading->first_error);
    g_free(reading);
}

const GError *sp_reading_first_error(const sp_reading *reading) {
    return reading->first_error;
}

// Until it is placed, a member's base is zero.
static void read_member(const sp_link_member *member, slot *into) {
    g_clear_error(&into->error);
    sp_binary_clear(&into->file->facts->binary);
    sp_binary_init(&into->file->facts->binary);
    if (!sp_object_reader_for(member->data, member->size))
        sp_set_error(&into->error, "is not an object file");
    else if (sp_object_file_read(into->file, member->data, member->size, &into->error))
        sp_atoms_split(&into->atoms, into->file, member->base);
}

static void add_findings(sp_binary *binary, const sp_binary *found) {
    sp_binary_require(binary, found->platform, found->minimum_version.major, found->minimum_version.minor);
    binary->for_simulator |= found->for_simulator;
    binary->for_catalyst |= found->for_catalyst;
    sp_text_set_add_all(&binary->warnings, &found->warnings);
    sp_text_set_add_all(&binary->producers, &found->producers);
    sp_text_set_add_all(&binary->needs, &found->needs);
    // An object in assembly says nothing of floats, which reads as soft. So any that is hard decides.
    if (found->float_abi && g_strcmp0(binary->float_abi, "hard") != 0) {
        g_free(binary->float_abi);
        binary->float_abi = g_strdup(found->float_abi);
    }
    binary->has_debug_types |= found->has_debug_types;
    binary->needs_type_server |= found->needs_type_server;
}

// Gives a member its addresses, which follow those of the one before.
static void place_member(sp_reading *reading, sp_link_member *member, slot *from) {
    add_findings(&reading->facts->binary, &from->file->facts->binary);
    if (!from->error && from->atoms.end >= LAST_ADDRESS - reading->next_address)
        sp_set_error(&from->error, "takes the link past the limit of 128 TiB");
    member->readable = !from->error;
    if (member->readable) {
        member->base = reading->next_address;
        sp_atoms_move(&from->atoms, member->base);
        reading->next_address = from->atoms.end;
    } else if (!reading->first_error) {
        reading->first_error = g_steal_pointer(&from->error);
    }
}

static void work_on_member(sp_reading *reading, sp_id id, slot *from) {
    sp_linker *link = reading->link;
    link->member = sp_link_member_at(reading->members, id);
    link->member_id = id;
    if (reading->is_first_run)
        place_member(reading, link->member, from);
    link->member->readable &= !from->error;
    link->file = from->file;
    link->atoms = from->atoms;
    if (link->member->readable)
        reading->pass(link);
    link->file = NULL;
    sp_file_release(link->member->data, link->member->size);
}

// The first task works on all of the batch that is ready. Each other reads one member of the next.
static void do_task(void *context, size_t task) {
    sp_reading *reading = context;
    batch *ready = reading->ready, *next = reading->next;
    if (task > 0) {
        read_member(sp_link_member_at(reading->members, next->first + task - 1), &next->slots[task - 1]);
        return;
    }
    for (sp_id id = ready->first; id < ready->end; id++)
        work_on_member(reading, id, &ready->slots[id - ready->first]);
}

// Returns how many bytes the members have.
static uint64_t choose_next_batch(const sp_reading *reading, bool with_overheads) {
    batch *next = reading->next;
    uint64_t bytes = 0;
    next->first = next->end = reading->ready->end;
    for (slot *into = next->slots;
         into < next->slots + MOST_MEMBERS && next->end < reading->members->len && bytes < BATCH_BYTES;
         into++) {
        if (!into->file)
            *into = new_slot(reading->facts);
        into->file->lists_overheads = with_overheads;
        bytes += sp_link_member_at(reading->members, next->end++)->size;
    }
    return bytes;
}

void sp_reading_run(sp_reading *reading, sp_linker *link, bool with_overheads,
                    void (*pass)(sp_linker *link)) {
    reading->link = link;
    reading->pass = pass;
    reading->batches[0].first = reading->batches[0].end = 0;
    for (unsigned step = 0; reading->batches[step % 2].first < reading->members->len; step++) {
        reading->ready = &reading->batches[step % 2];
        reading->next = &reading->batches[(step + 1) % 2];
        uint64_t bytes = choose_next_batch(reading, with_overheads);
        size_t tasks = 1 + reading->next->end - reading->next->first;
        if (bytes >= WORTH_A_THREAD) {
            sp_parallel_for(tasks, do_task, reading);
        } else {
            for (size_t task = 0; task < tasks; task++)
                do_task(reading, task);
        }
    }
    reading->is_first_run = false;
}
