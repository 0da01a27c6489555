#include "analyzer/image/ledger.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static sp_piece code_of(sp_id item) {
    return sp_piece_of(item, 0, SP_KIND_CODE, SP_IN_ALL);
}

// Against the plainest possible ledger: one flag for each byte.
static void a_byte_stays_with_its_first_claimant(void **state) {
    (void)state;
    enum { SIZE = 200001 };
    g_autoptr(sp_facts) facts = sp_facts_new();
    g_autoptr(sp_ledger) ledger = sp_ledger_new(facts, SIZE);
    g_autofree bool *taken = g_new0(bool, SIZE);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    uint64_t left = SIZE;
    for (int i = 0; i < 2000; i++) {
        uint64_t start = g_rand_int_range(random, 0, SIZE + 100), fresh = 0;
        uint64_t length = g_rand_int_range(random, 0, i % 500 == 499 ? 100000 : 150);
        for (uint64_t at = start; at < MIN(start + length, SIZE); at++) {
            fresh += !taken[at];
            taken[at] = true;
        }
        assert_int_equal(sp_ledger_claim(ledger, code_of(SP_NONE), start, length), fresh);
        left -= fresh;
    }
    assert_int_equal(sp_ledger_unclaimed(ledger), left);
    assert_int_equal(sp_ledger_claim(ledger, code_of(SP_NONE), 0, UINT64_MAX), left);
    assert_int_equal(sp_facts_total(facts).file, SIZE);
}

static void carving_moves_no_more_than_an_item_has(void **state) {
    (void)state;
    g_autoptr(sp_facts) facts = sp_facts_new();
    g_autoptr(sp_ledger) ledger = sp_ledger_new(facts, 100);
    sp_id first = sp_facts_add_item(facts, (sp_item){0}), second = sp_facts_add_item(facts, (sp_item){0});
    sp_ledger_claim(ledger, code_of(second), 0, 30);
    sp_ledger_claim(ledger, code_of(first), 30, 50);
    sp_ledger_claim(ledger, code_of(second), 80, 20);
    sp_facts_carve(facts, second, 0, SP_KIND_CODE, 7, 40);
    sp_facts_carve(facts, second, 0, SP_KIND_CODE, 8, 40);
    sp_facts_seal(facts);

    assert_int_equal(facts->pieces->len, 3);
    assert_int_equal(facts->first_piece[second], 1);
    assert_int_equal(sp_facts_piece(facts, 0)->bytes, 50);
    assert_int_equal(sp_facts_piece(facts, 1)->origin, 7);
    assert_int_equal(sp_facts_piece(facts, 1)->bytes, 40);
    assert_int_equal(sp_facts_piece(facts, 2)->bytes, 10);
}

// More pieces than the seal moves at once, and many for each item, in no order. Against a table of sums.
static void sealing_sorts_and_merges_pieces(void **state) {
    (void)state;
    enum { ITEMS = 5, SECTIONS = 3, ORIGINS = 40, PIECES = 150000 };
    uint64_t sums[ITEMS][SECTIONS][SP_KIND_COUNT][ORIGINS] = {0};
    g_autoptr(sp_facts) facts = sp_facts_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_array_set_size(facts->items, ITEMS);
    g_array_set_size(facts->sections, SECTIONS);
    for (int i = 0; i < PIECES; i++) {
        sp_piece piece = sp_piece_of(g_rand_int(random) % ITEMS, g_rand_int(random) % SECTIONS,
                                     g_rand_int(random) % SP_KIND_COUNT, SP_IN_ALL);
        piece.origin = g_rand_int(random) % ORIGINS;
        piece.bytes = 1 + g_rand_int(random) % 100;
        sums[piece.item][piece.section][piece.kind][piece.origin] += piece.bytes;
        sp_facts_add_piece(facts, piece);
    }
    sp_facts_seal(facts);
    enum { PER_ITEM = SECTIONS * SP_KIND_COUNT * ORIGINS };
    assert_int_equal(facts->pieces->len, ITEMS * PER_ITEM);
    for (sp_id id = 0; id < facts->pieces->len; id++) {
        const sp_piece *piece = sp_facts_piece(facts, id);
        assert_int_equal(id, facts->first_piece[piece->item] +
                                 (piece->section * SP_KIND_COUNT + piece->kind) * ORIGINS + piece->origin);
        assert_int_equal(piece->bytes, sums[piece->item][piece->section][piece->kind][piece->origin]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_byte_stays_with_its_first_claimant),
        cmocka_unit_test(carving_moves_no_more_than_an_item_has),
        cmocka_unit_test(sealing_sorts_and_merges_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
