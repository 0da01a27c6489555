#include "analyzer/debug/dwarf/inlines.h"

#include "analyzer/debug/calls.h"
#include "analyzer/debug/dwarf/findings.h"
#include "analyzer/facts/addresses.h"

#include <dwarf.h>

typedef struct {
    sp_id caller, name;
} call;

// The calls of each function form a list through the picks.
typedef struct {
    sp_id function; // The pick of the function that this one is, or is inlined into.
    sp_id next, last;
    sp_id call;
} pick_links;

struct sp_inlines {
    const sp_unit *unit;
    const GArray *picks;
    const sp_facts *facts;
    GByteArray *out;
    pick_links *links;
    GHashTable *names; // The reference to an inlined function -> its number
    sp_id name_count;
    GArray *ranges, *calls, *spans; // Reused for each function.
};

static void link_picks(sp_inlines *self) {
    for (sp_id i = 0; i < self->picks->len; i++) {
        const sp_pick *pick = &g_array_index(self->picks, sp_pick, i);
        sp_id function = pick->tag == DW_TAG_subprogram ? i : SP_NONE;
        if (pick->tag == DW_TAG_inlined_subroutine && pick->parent != SP_NONE)
            function = self->links[pick->parent].function;
        self->links[i] = (pick_links){.function = function, .next = SP_NONE, .last = i, .call = SP_NONE};
        if (function != SP_NONE && function != i) {
            self->links[self->links[function].last].next = i;
            self->links[function].last = i;
        }
    }
}

sp_inlines *sp_inlines_new(const sp_unit *unit, const GArray *picks, const sp_facts *facts, GByteArray *out) {
    sp_inlines self = {
        .unit = unit,
        .picks = picks,
        .facts = facts,
        .out = out,
        .links = g_new0(pick_links, picks->len + 1),
        .names = g_hash_table_new(NULL, NULL),
        .ranges = g_array_new(false, false, sizeof(sp_code_range)),
        .calls = g_array_new(false, false, sizeof(call)),
        .spans = g_array_new(false, false, sizeof(sp_call_span)),
    };
    link_picks(&self);
    return g_memdup2(&self, sizeof self);
}

void sp_inlines_free(sp_inlines *self) {
    if (!self)
        return;
    GArray *arrays[] = {self->ranges, self->calls, self->spans};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_hash_table_unref(self->names);
    g_free(self->links);
    g_free(self);
}

bool sp_inlines_any(const sp_inlines *self, sp_id function) {
    return self->links[function].next != SP_NONE;
}

static sp_id name_number(sp_inlines *self, const sp_die *entry) {
    gpointer key = GSIZE_TO_POINTER(entry->origin.number * 4 + entry->origin.kind % 4);
    gpointer known;
    if (g_hash_table_lookup_extended(self->names, key, NULL, &known))
        return GPOINTER_TO_UINT(known);
    sp_findings_add_text(self->out, SP_FOUND_NAME, sp_unit_entry_name(self->unit, *entry));
    g_hash_table_insert(self->names, key, GUINT_TO_POINTER(self->name_count));
    return self->name_count++;
}

static bool read_call(sp_inlines *self, sp_id index, uint64_t shift) {
    const sp_pick *pick = &g_array_index(self->picks, sp_pick, index);
    sp_die entry;
    if (!sp_adapter_read(self->unit->adapter, pick->offset, &entry) ||
        !sp_unit_ranges(self->unit, &entry, self->ranges))
        return false;
    sp_id number = self->links[index].call = self->calls->len;
    g_array_append_vals(
        self->calls, &(call){.caller = self->links[pick->parent].call, .name = name_number(self, &entry)}, 1);
    for (guint i = 0; i < self->ranges->len; i++) {
        sp_code_range range = g_array_index(self->ranges, sp_code_range, i);
        g_array_append_vals(
            self->spans,
            &(sp_call_span){.start = range.start + shift, .end = range.end + shift, .call = number}, 1);
    }
    return true;
}

// Reports the bytes of call `number`, whose spans start at `index`, and returns the index after them.
static guint report_bytes(const sp_inlines *self, sp_id number, guint index) {
    sp_id item = SP_NONE;
    uint64_t bytes = 0;
    for (; index < self->spans->len && g_array_index(self->spans, sp_call_span, index).call == number;
         index++) {
        sp_call_span own = g_array_index(self->spans, sp_call_span, index);
        sp_id id = sp_item_from(self->facts, own.start);
        for (; sp_item_starts_before(self->facts, id, own.end); id++) {
            if (id != item && bytes > 0) {
                sp_findings_add(self->out, SP_FOUND_BYTES, item, bytes);
                bytes = 0;
            }
            const sp_item *holder = sp_facts_item(self->facts, id);
            bytes += MIN(own.end, holder->address + holder->size) - MAX(own.start, holder->address);
            item = id;
        }
    }
    if (bytes > 0)
        sp_findings_add(self->out, SP_FOUND_BYTES, item, bytes);
    return index;
}

bool sp_inlines_scan(sp_inlines *self, sp_id function, uint64_t shift) {
    GArray *arrays[] = {self->calls, self->spans};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_set_size(arrays[i], 0);
    bool whole = true;
    for (sp_id pick = self->links[function].next; pick != SP_NONE; pick = self->links[pick].next)
        whole &= read_call(self, pick, shift);
    sp_flatten_calls(self->spans);
    sp_findings_add(self->out, SP_FOUND_FUNCTION, 0, 0);
    for (guint number = 0, index = 0; number < self->calls->len; number++) {
        call inlined = g_array_index(self->calls, call, number);
        sp_findings_add(self->out, SP_FOUND_CALL, inlined.caller, inlined.name);
        index = report_bytes(self, number, index);
    }
    return whole;
}
