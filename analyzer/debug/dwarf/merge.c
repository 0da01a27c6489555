#include "analyzer/debug/dwarf/merge.h"

typedef struct {
    sp_id caller, origin;
    const char *name;
} call;

typedef struct {
    sp_facts *facts;
    sp_charges *charges;
    GHashTable *known_names; // Copies in the facts.
    GHashTable *known_calls; // call
    bool *placed;            // For each item: whether DWARF has given it a source.
    uint32_t *function_of;   // For each item: the function whose inlined calls divide it, or zero.

    // The scene that earlier findings have set.
    sp_id task, source, owner;
    const char *directory;
    uint32_t function, owners;
    GPtrArray *names;
    GArray *origins; // For each of the function's calls.

    size_t units, damaged, missing;
    const char *first_missing;
} merger;

static guint hash_call(const void *pointer) {
    const call *key = pointer;
    return g_direct_hash(key->name) * 31 + key->caller * 2654435761U;
}

static gboolean equal_calls(const void *left, const void *right) {
    const call *a = left, *b = right;
    return a->name == b->name && a->caller == b->caller;
}

static void add_name(merger *self, const char *text) {
    const char *name = g_hash_table_lookup(self->known_names, text);
    if (!name && *text) {
        name = sp_facts_copy(self->facts, text, -1);
        g_hash_table_add(self->known_names, (char *)name);
    }
    g_ptr_array_add(self->names, (char *)name);
}

// A call whose function has no name counts as part of its caller.
static void add_call(merger *self, sp_id caller, uint64_t name) {
    call key = {.caller = caller < self->origins->len ? g_array_index(self->origins, sp_id, caller) : SP_NONE,
                .name = name < self->names->len ? self->names->pdata[name] : NULL};
    const call *known = g_hash_table_lookup(self->known_calls, &key);
    key.origin = known ? known->origin : key.caller;
    if (!known && key.name) {
        key.origin = sp_facts_add_origin(self->facts, (sp_origin){key.name, key.caller, SP_NONE, SP_NONE});
        g_hash_table_add(self->known_calls, g_memdup2(&key, sizeof key));
    }
    g_array_append_val(self->origins, key.origin);
}

// Functions that a linker folded into one each describe the same bytes.
static void add_bytes(merger *self, sp_id item, uint64_t bytes) {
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
static void set_source(merger *self, const char *name) {
    bool is_absolute = name[0] == '/' || name[0] == '\\' || (g_ascii_isalpha(name[0]) && name[1] == ':');
    g_autofree char *path = g_build_filename(is_absolute ? "" : self->directory, name, NULL);
    self->source = sp_facts_source(self->facts, path);
    if (*self->directory)
        sp_text_set_add(&self->facts->binary.build_folders, self->directory);
}

static void place_item(merger *self, sp_id item) {
    if (item >= self->facts->items->len || self->placed[item] || self->source == SP_NONE)
        return;
    self->placed[item] = true;
    sp_facts_item(self->facts, item)->source = self->source;
}

static void take(merger *self, const sp_finding *finding) {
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
        self->owner = self->owners++ == 0 || self->owner == self->source ? self->source : SP_NONE;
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
        if (self->charges)
            sp_charges_add(self->charges, self->task, finding);
        break;
    case SP_FOUND_NAME:
        add_name(self, finding->text);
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
            self->first_missing = finding->text;
        break;
    }
}

static void merge_task(merger *self, GBytes *result) {
    self->source = self->owner = SP_NONE;
    self->owners = 0;
    self->units += !result;
    self->damaged += !result;
    sp_finding finding;
    for (sp_cursor stream = sp_findings_open(result); sp_findings_next(&stream, &finding);)
        take(self, &finding);
    if (self->charges)
        sp_charges_set_source(self->charges, self->task, self->owner);
}

static void warn(const merger *self) {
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

sp_id *sp_merge_findings(sp_facts *facts, const GPtrArray *results, sp_charges *charges) {
    g_autoptr(GHashTable) known_names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) known_calls = g_hash_table_new_full(hash_call, equal_calls, g_free, NULL);
    g_autofree bool *placed = g_new0(bool, facts->items->len);
    g_autofree uint32_t *function_of = g_new0(uint32_t, facts->items->len);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_autoptr(GArray) origins = g_array_new(false, false, sizeof(sp_id));
    merger self = {facts,       charges,         known_names,    known_calls,       placed,
                   function_of, .directory = "", .names = names, .origins = origins};
    sp_id *owners = g_new(sp_id, results->len);
    for (; self.task < results->len; self.task++) {
        merge_task(&self, results->pdata[self.task]);
        owners[self.task] = self.owner;
    }
    warn(&self);
    return owners;
}
