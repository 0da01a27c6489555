#include "analyzer/image/deferred.h"

typedef struct {
    const char *name;
    uint64_t address;
    sp_root_kind kind;
} deferred_root;

// A large library has millions of charges, and they wait while the cut needs the most memory. In nearly all,
// the addresses fit 32 bits and the rest fits 16 or 8. Such a charge is kept in half the room.
typedef struct {
    uint32_t owner, offset;
    uint16_t length, section;
    uint8_t kind, measures, rule;
    bool is_wide; // Then it is a placeholder for the next of the wide charges.
} narrow_charge;

sp_deferred sp_deferred_new(uint64_t file_size) {
    return (sp_deferred){.charges = g_array_new(false, false, sizeof(narrow_charge)),
                         .wide_charges = g_array_new(false, false, sizeof(sp_charge)),
                         .roots = g_array_new(false, false, sizeof(deferred_root)),
                         .steps_left = MIN(file_size, 1 << 24) + file_size / 16 + (1 << 16)};
}

void sp_deferred_clear(sp_deferred *deferred) {
    g_clear_pointer(&deferred->charges, g_array_unref);
    g_clear_pointer(&deferred->wide_charges, g_array_unref);
    g_clear_pointer(&deferred->roots, g_array_unref);
}

void sp_defer_charge(sp_deferred *deferred, sp_charge charge) {
    if (charge.length == 0)
        return;
    narrow_charge narrow = {
        .owner = (uint32_t)charge.owner,
        .offset = (uint32_t)charge.offset,
        .length = (uint16_t)charge.length,
        .section = (uint16_t)charge.section,
        .kind = charge.kind,
        .measures = charge.measures,
        .rule = charge.rule,
        .is_wide =
            (charge.owner | charge.offset) > UINT32_MAX || (charge.length | charge.section) > UINT16_MAX,
    };
    g_array_append_val(deferred->charges, narrow);
    if (narrow.is_wide)
        g_array_append_val(deferred->wide_charges, charge);
}

bool sp_deferred_next_charge(const sp_deferred *deferred, sp_charge_place *place, sp_charge *charge) {
    if (place->all == deferred->charges->len)
        return false;
    const narrow_charge *narrow = &g_array_index(deferred->charges, narrow_charge, place->all++);
    if (narrow->is_wide)
        *charge = g_array_index(deferred->wide_charges, sp_charge, place->wide++);
    else
        *charge = (sp_charge){.owner = narrow->owner,
                              .offset = narrow->offset,
                              .length = narrow->length,
                              .section = narrow->section,
                              .kind = narrow->kind,
                              .measures = narrow->measures,
                              .rule = narrow->rule};
    return true;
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
    sp_charge_place place = {0};
    sp_charge last = {.owner = SP_NO_OWNER};
    sp_id item = SP_NONE;
    for (sp_charge charge; sp_deferred_next_charge(deferred, &place, &charge); last = charge) {
        if (charge.owner != last.owner || charge.rule != last.rule) // An entry and its name have one owner.
            item = owner_of(&charge, image);
        if (item != SP_NONE || charge.rule == SP_CHARGE_ANYWAY)
            sp_ledger_claim(input->ledger, sp_piece_of(item, charge.section, charge.kind, charge.measures),
                            charge.offset, charge.length);
    }
}

void sp_deferred_add_roots(const sp_deferred *deferred, sp_image *image) {
    for (guint i = 0; i < deferred->roots->len; i++) {
        const deferred_root *root = &g_array_index(deferred->roots, deferred_root, i);
        sp_image_add_root(image, root->address, root->kind, root->name);
    }
}
