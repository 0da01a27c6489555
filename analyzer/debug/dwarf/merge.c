#include "analyzer/debug/dwarf/merge.h"

#include "analyzer/debug/calls.h"

struct sp_merger {
    sp_facts *facts;
    sp_call_origins *known_calls;
    bool *placed;          // For each item: whether DWARF has given it a source.
    uint32_t *function_of; // For each item: the function whose inlined calls divide it, or zero.

    // The scene that earlier findings have set.
    sp_id source, owner;
    const char *directory;
    uint32_t function;
    GPtrArray *names;
    GArray *origins; // For each of the function's calls.

    size_t units, damaged, missing;
    const char *first_missing;
};

sp_merger *sp_merger_new(sp_facts *facts) {
    sp_merger self = {
        .facts = facts,
        .known_calls = sp_call_origins_new(facts),
        .placed = g_new0(bool, facts->items->len),
        .function_of = g_new0(uint32_t, facts->items->len),
        .names = g_ptr_array_new(),
        .origins = g_array_new(false, false, sizeof(sp_id)),
    };
    return g_memdup2(&self, sizeof self);
}

void sp_merger_free(sp_merger *self) {
    sp_call_origins_free(self->known_calls);
    g_free(self->placed);
    g_free(self->function_of);
    g_ptr_array_unref(self->names);
    g_array_unref(self->origins);
    g_free(self);
}

static void add_call(sp_merger *self, sp_id caller, uint64_t name) {
    sp_id origin =
        sp_call_origin(self->known_calls, name < self->names->len ? self->names->pdata[name] : NULL,
                       caller < self->origins->len ? g_array_index(self->origins, sp_id, caller) : SP_NONE);
    g_array_append_val(self->origins, origin);
}

// Functions that a linker folded into one each describe the same bytes.
static void add_bytes(sp_merger *self, sp_id item, uint64_t bytes) {
    if (item >= self->facts->items->len || self->origins->len == 0)
        return;
    if (self->function_of[item] == 0)
        self->function_of[item] = self->function;
    sp_id origin = g_array_index(self->origins, sp_id, self->origins->len - 1);
    if (self->function_of[item] == self->function && origin != SP_NONE)
        sp_facts_carve(self->facts, item, sp_facts_item(self->facts, item)->section, SP_KIND_CODE, origin,
                       bytes);
}

// Paths are recorded whole, for rules to match. The profile shortens them, knowing the build folders.
static void set_source(sp_merger *self, const char *name) {
    bool is_absolute = name[0] == '/' || name[0] == '\\' || (g_ascii_isalpha(name[0]) && name[1] == ':');
    g_autofree char *path = g_build_filename(is_absolute ? "" : self->directory, name, NULL);
    self->source = sp_facts_source(self->facts, path);
    if (*self->directory)
        sp_text_set_add(&self->facts->binary.build_folders, self->directory);
}

static void place_item(sp_merger *self, sp_id item) {
    if (item >= self->facts->items->len || self->placed[item] || self->source == SP_NONE)
        return;
    self->placed[item] = true;
    sp_facts_edit_item(self->facts, item)->source = self->source;
}

static void take(sp_merger *self, const sp_finding *finding, sp_charges *charges, sp_id unit) {
    switch (finding->kind) {
    case SP_FOUND_UNIT:
        self->units++;
        g_ptr_array_set_size(self->names, 0);
        break;
    case SP_FOUND_DIRECTORY:
        self->directory = finding->text;
        break;
    case SP_FOUND_SOURCE:
        set_source(self, finding->text);
        break;
    case SP_FOUND_OWNER:
        self->owner = self->source;
        break;
    case SP_FOUND_ITEM:
        place_item(self, finding->id);
        break;
    case SP_FOUND_PRODUCER:
        if (*finding->text)
            sp_text_set_add(&self->facts->binary.producers, finding->text);
        break;
    case SP_FOUND_START:
    case SP_FOUND_STRING:
        if (charges)
            sp_charges_add(charges, unit, finding);
        break;
    case SP_FOUND_NAME:
        g_ptr_array_add(self->names, (char *)sp_call_name(self->known_calls, finding->text));
        break;
    case SP_FOUND_FUNCTION:
        self->function++;
        g_array_set_size(self->origins, 0);
        break;
    case SP_FOUND_CALL:
        add_call(self, finding->id, finding->number);
        break;
    case SP_FOUND_BYTES:
        add_bytes(self, finding->id, finding->number);
        break;
    case SP_FOUND_DAMAGE:
        self->damaged++;
        break;
    case SP_FOUND_NO_DWO:
        if (self->missing++ == 0)
            self->first_missing = sp_facts_copy(self->facts, finding->text, -1);
        break;
    case SP_FOUND_PARTIAL_LINK:
        break;
    }
}

sp_id sp_merger_add(sp_merger *self, GBytes *findings, sp_charges *charges, sp_id unit) {
    self->source = self->owner = SP_NONE;
    self->directory = "";
    self->units += !findings;
    self->damaged += !findings;
    sp_finding finding;
    for (sp_cursor stream = sp_findings_open(findings); sp_findings_next(&stream, &finding);)
        take(self, &finding, charges, unit);
    if (charges)
        sp_charges_set_source(charges, unit, self->owner);
    return self->owner;
}

void sp_merger_warn(const sp_merger *self) {
    if (self->damaged)
        sp_facts_warn(self->facts,
                      "the debug info is damaged or could not be read in %zu of %zu units, so some bytes "
                      "have no source",
                      self->damaged, self->units);
    if (self->missing)
        sp_facts_warn(
            self->facts,
            "%zu of the .dwo files are missing or from another build, such as %s, so their variables "
            "and inlined functions are unknown",
            self->missing, self->first_missing);
}
