// A linked file's tables both tell where items start and are owned by those items. So that each
// is parsed once, before the cut, its reader leaves here what can be done only afterwards.
#pragma once
#include "analyzer/image/image.h"
#include "support/cursor.h"

#define SP_NO_OWNER UINT64_MAX

// What becomes of a charge whose owner is not an item.
typedef enum {
    SP_CHARGE_ANYWAY,      // The bytes get their kind, and no item.
    SP_CHARGE_IF_OWNED,    // They are left to later claims.
    SP_CHARGE_IF_OWN_ITEM, // The same, and a slot or stub does not stand for what it leads to.
} sp_charge_rule;

// Bytes of the file for the item at the address `owner`.
typedef struct {
    uint64_t owner;
    uint64_t offset, length;
    sp_id section;
    uint8_t kind;     // An sp_kind.
    uint8_t measures; // SP_IN_*
    uint8_t rule;     // An sp_charge_rule.
} sp_charge;

typedef struct sp_deferred {
    GArray *charges, *wide_charges; // Where they overlap, the first wins.
    GArray *roots;
    uint64_t steps_left;
} sp_deferred;

sp_deferred sp_deferred_new(uint64_t file_size);
void sp_deferred_clear(sp_deferred *deferred);

void sp_defer_charge(sp_deferred *deferred, sp_charge charge);
void sp_defer_root(sp_deferred *deferred, uint64_t address, sp_root_kind kind, const char *name);

// Reads the charges in order, from a place that starts as zeros. False after the last.
typedef struct {
    unsigned all, wide;
} sp_charge_place;
bool sp_deferred_next_charge(const sp_deferred *deferred, sp_charge_place *place, sp_charge *charge);

// Tables point at tables, so a crafted file can have the same bytes read any number of times. Loops ask
// here before each step, and are refused once they have taken many more than the file's size explains.
bool sp_deferred_spend(sp_deferred *deferred, uint64_t steps);

// Reads a string, and pays for its length.
const char *sp_deferred_string(sp_deferred *deferred, sp_cursor *cursor);

// Fails if steps were refused.
bool sp_deferred_check(const sp_deferred *deferred, GError **error);

// Claims what is left of some bytes, for no item.
void sp_claim_unowned(const sp_input *input, sp_id section, sp_kind kind, unsigned measures, uint64_t offset,
                      uint64_t length);

// For the cut, which does so as soon as there are items.
void sp_deferred_add_roots(const sp_deferred *deferred, sp_image *image);

// Claims the charges, once the image is cut. Without an image, charges have no owner.
void sp_deferred_apply(const sp_deferred *deferred, const sp_input *input, sp_image *image);
