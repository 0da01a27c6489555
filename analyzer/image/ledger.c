#include "analyzer/image/ledger.h"

#include "support/hash.h"

// One bit for each byte of the file, in blocks. A block that is claimed from front to back, as most are,
// needs no bits at all.
enum { BLOCK_BYTES = 1 << 15, BLOCK_WORDS = BLOCK_BYTES / 64 };

enum { RECENT_PIECES = 64 };

typedef struct {
    uint64_t *bits; // NULL while the claimed bytes are the first of the block.
    uint32_t claimed;
} block;

struct sp_ledger {
    sp_facts *facts;
    uint64_t size, unclaimed;
    block *blocks;
    sp_download_view download;
    sp_id recent[RECENT_PIECES]; // By a hash of what they are like.
};

sp_ledger *sp_ledger_new(sp_facts *facts, uint64_t file_size) {
    sp_ledger ledger = {.facts = facts,
                        .size = file_size,
                        .unclaimed = file_size,
                        .blocks = g_new0(block, file_size / BLOCK_BYTES + 1)};
    return g_memdup2(&ledger, sizeof ledger);
}

void sp_ledger_free(sp_ledger *ledger) {
    if (!ledger)
        return;
    for (uint64_t i = 0; i <= ledger->size / BLOCK_BYTES; i++)
        g_free(ledger->blocks[i].bits);
    g_free(ledger->blocks);
    g_free(ledger);
}

void sp_ledger_count_download(sp_ledger *ledger, sp_download_view view) {
    ledger->download = view;
    ledger->facts->binary.has_download = view.map != NULL;
}

// The first place in [start, end) whose bit is `wanted`, or `end`.
static uint32_t find_bit(const uint64_t *bits, uint32_t start, uint32_t end, bool wanted) {
    for (; start < end; start += 64 - start % 64) {
        uint64_t ahead = (wanted ? bits[start / 64] : ~bits[start / 64]) >> (start % 64);
        if (ahead)
            return MIN(start + (uint32_t)__builtin_ctzll(ahead), end);
    }
    return end;
}

// The download size of the unclaimed bytes in [start, end) of the block that begins at `base`.
static uint32_t unclaimed_download(const sp_ledger *ledger, uint64_t base, uint32_t start, uint32_t end) {
    const block *part = &ledger->blocks[base / BLOCK_BYTES];
    if (!part->bits)
        return sp_download_between(ledger->download, base + CLAMP(part->claimed, start, end), base + end);
    uint32_t cost = 0;
    while ((start = find_bit(part->bits, start, end, false)) < end) {
        uint32_t run_end = find_bit(part->bits, start, end, true);
        cost += sp_download_between(ledger->download, base + start, base + run_end);
        start = run_end;
    }
    return cost;
}

static uint32_t set_bits(uint64_t *bits, uint32_t start, uint32_t end) {
    uint32_t fresh = 0;
    while (start < end) {
        uint32_t count = MIN(64 - start % 64, end - start);
        uint64_t mask = UINT64_MAX >> (64 - count) << (start % 64), *word = &bits[start / 64];
        fresh += *word & mask ? (uint32_t)__builtin_popcountll(mask & ~*word) : count;
        *word |= mask;
        start += count;
    }
    return fresh;
}

static uint32_t claim_in_block(block *part, uint32_t start, uint32_t end) {
    if (!part->bits && start > part->claimed) {
        part->bits = g_new0(uint64_t, BLOCK_WORDS);
        set_bits(part->bits, 0, part->claimed);
    }
    uint32_t fresh = part->bits ? set_bits(part->bits, start, end) : end - MIN(end, part->claimed);
    part->claimed += fresh;
    if (part->claimed == BLOCK_BYTES)
        g_clear_pointer(&part->bits, g_free);
    return fresh;
}

// Adds what was unclaimed to `piece`.
static void claim_range(sp_ledger *ledger, uint64_t offset, uint64_t length, sp_piece *piece) {
    if (offset >= ledger->size)
        return;
    uint64_t end = offset + MIN(length, ledger->size - offset), fresh = 0;
    while (offset < end) {
        uint32_t start = offset % BLOCK_BYTES, count = (uint32_t)MIN(BLOCK_BYTES - start, end - offset);
        if (ledger->download.map)
            piece->download += unclaimed_download(ledger, offset - start, start, start + count);
        fresh += claim_in_block(&ledger->blocks[offset / BLOCK_BYTES], start, start + count);
        offset += count;
    }
    ledger->unclaimed -= fresh;
    piece->bytes += fresh;
}

static bool alike(const sp_piece *a, const sp_piece *b) {
    return a->item == b->item && a->section == b->section && a->origin == b->origin && a->kind == b->kind &&
           a->measures == b->measures;
}

uint64_t sp_ledger_claim(sp_ledger *ledger, sp_piece like, uint64_t offset, uint64_t length) {
    like.bytes = like.download = 0;
    if (like.measures & SP_IN_FILE)
        claim_range(ledger, offset, length, &like);
    else
        like.bytes = length;
    if (like.bytes == 0 || like.measures == 0)
        return 0;
    // Tables are claimed entry by entry, and entries that lie close together often have one owner.
    sp_id *recent = &ledger->recent[sp_hash_mix(like.item, (uint64_t)like.section << 32) % RECENT_PIECES];
    if (*recent < ledger->facts->pieces->len && alike(sp_facts_piece(ledger->facts, *recent), &like)) {
        sp_piece *known = sp_facts_edit_piece(ledger->facts, *recent);
        known->bytes += like.bytes;
        known->download += like.download;
    } else {
        *recent = sp_facts_add_piece(ledger->facts, like);
    }
    return like.bytes;
}

uint64_t sp_ledger_unclaimed(const sp_ledger *ledger) {
    return ledger->unclaimed;
}
