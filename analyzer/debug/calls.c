#include "analyzer/debug/calls.h"

#include "analyzer/facts/builder.h"

// ---- Spans

static int by_start(const void *left, const void *right) {
    const sp_call_span *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return a->call < b->call ? -1 : a->call > b->call;
}

static int by_call(const void *left, const void *right) {
    const sp_call_span *a = left, *b = right;
    return a->call != b->call ? (a->call < b->call ? -1 : 1) : by_start(left, right);
}

// Gives the addresses from `*at` up to `limit` to the spans that are open, the latest first.
static void advance(GArray *open, GArray *own, uint64_t *at, uint64_t limit) {
    while (open->len > 0 && *at < limit) {
        sp_call_span top = g_array_index(open, sp_call_span, open->len - 1);
        uint64_t end = MIN(top.end, limit);
        if (end > *at)
            g_array_append_vals(own, &(sp_call_span){.start = *at, .end = end, .call = top.call}, 1);
        *at = MAX(*at, end);
        if (top.end <= limit)
            g_array_set_size(open, open->len - 1);
    }
    *at = limit;
}

void sp_flatten_calls(GArray *spans) {
    g_array_sort(spans, by_start);
    gsize count = 0;
    g_autofree sp_call_span *nested = g_array_steal(spans, &count);
    g_autoptr(GArray) open = g_array_new(false, false, sizeof(sp_call_span));
    uint64_t at = 0;
    for (gsize i = 0; i < count; i++) {
        advance(open, spans, &at, nested[i].start);
        g_array_append_val(open, nested[i]);
    }
    advance(open, spans, &at, UINT64_MAX);
    g_array_sort(spans, by_call);
}

// ---- Origins

typedef struct {
    sp_id caller, origin;
    const char *name;
} call;

struct sp_call_origins {
    sp_facts *facts;
    GHashTable *names; // Copies in the facts.
    GHashTable *calls; // call
};

static guint hash_call(const void *pointer) {
    const call *key = pointer;
    return g_direct_hash(key->name) * 31 + key->caller * 2654435761U;
}

static gboolean equal_calls(const void *left, const void *right) {
    const call *a = left, *b = right;
    return a->name == b->name && a->caller == b->caller;
}

sp_call_origins *sp_call_origins_new(sp_facts *facts) {
    sp_call_origins self = {.facts = facts,
                            .names = g_hash_table_new(g_str_hash, g_str_equal),
                            .calls = g_hash_table_new_full(hash_call, equal_calls, g_free, NULL)};
    return g_memdup2(&self, sizeof self);
}

void sp_call_origins_free(sp_call_origins *self) {
    g_hash_table_unref(self->names);
    g_hash_table_unref(self->calls);
    g_free(self);
}

const char *sp_call_name(sp_call_origins *self, const char *text) {
    const char *name = g_hash_table_lookup(self->names, text);
    if (!name && *text) {
        name = sp_facts_copy(self->facts, text, -1);
        g_hash_table_add(self->names, (char *)name);
    }
    return name;
}

sp_id sp_call_origin(sp_call_origins *self, const char *name, sp_id caller) {
    if (!name)
        return caller;
    call key = {.caller = caller, .name = name};
    const call *known = g_hash_table_lookup(self->calls, &key);
    if (known)
        return known->origin;
    sp_origin origin = {.inlined = name, .caller = caller, .source = SP_NONE, .object = SP_NONE};
    key.origin = sp_facts_add_origin(self->facts, origin);
    g_hash_table_add(self->calls, g_memdup2(&key, sizeof key));
    return key.origin;
}
