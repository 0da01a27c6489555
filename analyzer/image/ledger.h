// The ledger is why rows add up. Symbols alias, tables overlap and headers lie, so a byte of the file
// stays with its first claimant: claim precise owners first, then sweep up the rest.
#pragma once
#include "analyzer/facts/builder.h"
#include "analyzer/facts/download.h"

typedef struct sp_ledger sp_ledger;

sp_ledger *sp_ledger_new(sp_facts *facts, uint64_t file_size);
void sp_ledger_free(sp_ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sp_ledger, sp_ledger_free)

// Gives each later claim the download size of its bytes.
void sp_ledger_count_download(sp_ledger *ledger, sp_download_view view);

// Describes the bytes of a claim.
static inline sp_piece sp_piece_of(sp_id item, sp_id section, sp_kind kind, unsigned measures) {
    return (sp_piece){
        .item = item, .section = section, .origin = SP_NONE, .kind = kind, .measures = (uint8_t)measures};
}

// Makes the unclaimed bytes of [offset, offset + length) a piece like `like`, and returns how many there
// were. What lies past the file's end is ignored. Bytes that are not SP_IN_FILE (zero-filled memory, the
// alignment that a link adds, a thin archive's members) have no offset, and are all granted.
uint64_t sp_ledger_claim(sp_ledger *ledger, sp_piece like, uint64_t offset, uint64_t length);

// How many bytes of the file nobody has claimed.
uint64_t sp_ledger_unclaimed(const sp_ledger *ledger);
