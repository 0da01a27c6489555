#include "analyzer/formats/objects/reading.h"

#include "support/file.h"
#include "support/parallel.h"

#define FIRST_ADDRESS UINT64_C(0x10000)
#define LAST_ADDRESS (UINT64_C(1) << 47)
enum { WORTH_A_THREAD = 1 << 17 }; // Bytes of a member.

typedef struct {
    sp_object_file *file;
    sp_atoms atoms;
} slot;

struct sp_reading {
    GArray *members;
    slot slots[2];     // Member i is read into slot i % 2.
    sp_facts *scratch; // Readers write here, since a pass may be writing to the real facts.
    bool is_first_run;
    uint64_t next_address;
    GError *first_error;

    // The current step.
    sp_linker *link;
    void (*pass)(sp_linker *link);
    sp_id next;
};

sp_reading *sp_reading_new(sp_facts *facts, GArray *members) {
    sp_reading reading = {
        .members = members, .scratch = sp_facts_new(), .is_first_run = true, .next_address = FIRST_ADDRESS};
    g_autoptr(GBytes) owner = g_bytes_new_with_free_func(reading.scratch, sizeof *reading.scratch,
                                                         (GDestroyNotify)sp_facts_free, reading.scratch);
    sp_facts_retain(facts, owner);
    for (size_t i = 0; i < G_N_ELEMENTS(reading.slots); i++)
        reading.slots[i] = (slot){.file = sp_object_file_new(reading.scratch), .atoms = sp_atoms_new()};
    return g_memdup2(&reading, sizeof reading);
}

void sp_reading_free(sp_reading *reading) {
    for (size_t i = 0; i < G_N_ELEMENTS(reading->slots); i++) {
        sp_object_file_free(reading->slots[i].file);
        sp_atoms_clear(&reading->slots[i].atoms);
    }
    g_clear_error(&reading->first_error);
    g_free(reading);
}

const GError *sp_reading_first_error(const sp_reading *reading) {
    return reading->first_error;
}

static bool load(const sp_link_member *member, slot *into, GError **error) {
    if (!sp_object_reader_for(member->data, member->size))
        return sp_fail(error, "is not an object file");
    if (!sp_object_file_read(into->file, member->data, member->size, error))
        return false;
    sp_atoms_split(&into->atoms, into->file, member->base);
    return into->atoms.end < LAST_ADDRESS || sp_fail(error, "takes the link past the limit of 128 TiB");
}

static void read_member(sp_reading *reading, sp_id id) {
    sp_link_member *member = sp_link_member_at(reading->members, id);
    slot *into = &reading->slots[id % 2];
    if (!reading->is_first_run) {
        member->readable = member->readable && load(member, into, NULL);
        return;
    }
    member->base = reading->next_address;
    member->readable = load(member, into, reading->first_error ? NULL : &reading->first_error);
    if (member->readable)
        reading->next_address = into->atoms.end;
}

static void work_on_member(sp_reading *reading, sp_id id) {
    sp_linker *link = reading->link;
    link->member = sp_link_member_at(reading->members, id);
    link->member_id = id;
    link->file = reading->slots[id % 2].file;
    link->atoms = reading->slots[id % 2].atoms;
    if (link->member->readable)
        reading->pass(link);
    link->file = NULL;
    sp_file_release(link->member->data, link->member->size);
}

static void do_half_of_step(void *context, size_t half) {
    sp_reading *reading = context;
    if (half == 0 && reading->next > 0)
        work_on_member(reading, reading->next - 1);
    if (half == 1 && reading->next < reading->members->len)
        read_member(reading, reading->next);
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

void sp_reading_run(sp_reading *reading, sp_linker *link, bool with_overheads,
                    void (*pass)(sp_linker *link)) {
    reading->link = link;
    reading->pass = pass;
    reading->slots[0].file->lists_overheads = reading->slots[1].file->lists_overheads = with_overheads;
    for (reading->next = 0; reading->next <= reading->members->len; reading->next++) {
        if (reading->next < reading->members->len &&
            sp_link_member_at(reading->members, reading->next)->size >= WORTH_A_THREAD) {
            sp_parallel_for(2, do_half_of_step, reading);
        } else {
            do_half_of_step(reading, 0);
            do_half_of_step(reading, 1);
        }
    }
    if (reading->is_first_run)
        add_findings(&link->input->facts->binary, &reading->scratch->binary);
    reading->is_first_run = false;
}
