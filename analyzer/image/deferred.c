#include "analyzer/image/deferred.h"

typedef struct {
    const char *name;
    uint64_t address;
    sp_root_kind kind;
} deferred_root;

sp_deferred sp_deferred_new(uint64_t file_size) {
    return (sp_deferred){.charges = g_string_new(NULL),
                         .roots = g_array_new(false, false, sizeof(deferred_root)),
                         .steps_left = MIN(file_size, 1 << 24) + file_size / 16 + (1 << 16)};
}

void sp_deferred_clear(sp_deferred *deferred) {
    if (deferred->charges)
        g_string_free(g_steal_pointer(&deferred->charges), true);
    g_clear_pointer(&deferred->roots, g_array_unref);
}

static void append_uleb(GString *bytes, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        g_string_append_c(bytes, (char)(value | 0x80));
    g_string_append_c(bytes, (char)value);
}

// A large library has millions of charges, and they wait while the cut needs the most memory. As LEB128
// they take under half the room.
void sp_defer_charge(sp_deferred *deferred, sp_charge charge) {
    if (charge.length == 0)
        return;
    const uint64_t fields[] = {charge.owner, charge.offset,   charge.length, charge.section,
                               charge.kind,  charge.measures, charge.rule};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        append_uleb(deferred->charges, fields[i]);
}

sp_cursor sp_deferred_charges(const sp_deferred *deferred) {
    return sp_cursor_new((const uint8_t *)deferred->charges->str, deferred->charges->len);
}

sp_charge sp_next_charge(sp_cursor *cursor) {
    sp_charge charge;
    charge.owner = sp_cursor_uleb(cursor);
    charge.offset = sp_cursor_uleb(cursor);
    charge.length = sp_cursor_uleb(cursor);
    charge.section = (sp_id)sp_cursor_uleb(cursor);
    charge.kind = (uint8_t)sp_cursor_uleb(cursor);
    charge.measures = (uint8_t)sp_cursor_uleb(cursor);
    charge.rule = (uint8_t)sp_cursor_uleb(cursor);
    return charge;
}

void sp_defer_root(sp_deferred *deferred, uint64_t address, sp_root_kind kind, const char *name) {
    deferred_root root = {.name = name, .address = address, .kind = kind};
    g_array_append_val(deferred->roots, root);
}

bool sp_deferred_spend(sp_deferred *deferred, uint64_t steps) {
    deferred->steps_left -= MIN(steps, deferred->steps_left);
    return deferred->steps_left > 0;
}

const char *sp_deferred_string(sp_deferred *deferred, sp_cursor *cursor) {
    uint64_t left = sp_cursor_left(cursor);
    cursor->failed |= deferred->steps_left == 0;
    const char *text = sp_cursor_string(cursor);
    sp_deferred_spend(deferred, (left - sp_cursor_left(cursor)) / 16);
    return text;
}

bool sp_deferred_check(const sp_deferred *deferred, GError **error) {
    return deferred->steps_left > 0 ||
           sp_fail(error, "its tables describe far more than a file of this size can hold; is it damaged?");
}

void sp_claim_unowned(const sp_input *input, sp_id section, sp_kind kind, unsigned measures, uint64_t offset,
                      uint64_t length) {
    sp_ledger_claim(input->ledger, sp_piece_of(SP_NONE, section, kind, measures), offset, length);
}

static sp_id owner_of(const sp_charge *charge, const sp_image *image) {
    if (!image || charge->owner == SP_NO_OWNER)
        return SP_NONE;
    return charge->rule == SP_CHARGE_IF_OWN_ITEM ? sp_image_own_item_at(image, charge->owner)
                                                 : sp_image_item_at(image, charge->owner);
}

void sp_deferred_apply(const sp_deferred *deferred, const sp_input *input, sp_image *image) {
    sp_cursor charges = sp_deferred_charges(deferred);
    while (sp_cursor_left(&charges) > 0) {
        sp_charge charge = sp_next_charge(&charges);
        sp_id item = owner_of(&charge, image);
        if (item == SP_NONE && charge.rule != SP_CHARGE_ANYWAY)
            continue;
        sp_ledger_claim(input->ledger, sp_piece_of(item, charge.section, charge.kind, charge.measures),
                        charge.offset, charge.length);
    }
    for (guint i = 0; image && i < deferred->roots->len; i++) {
        const deferred_root *root = &g_array_index(deferred->roots, deferred_root, i);
        sp_image_add_root(image, root->address, root->kind, root->name);
    }
}
