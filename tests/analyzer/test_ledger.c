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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_byte_stays_with_its_first_claimant),
        cmocka_unit_test(carving_moves_no_more_than_an_item_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
