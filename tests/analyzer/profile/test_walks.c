// The walks against their definitions, on seeded random graphs and on the shapes that trip naive ones.
#include "analyzer/facts/builder.h"
#include "analyzer/profile/attribution/attribute.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static sp_facts *facts_new(void) {
    sp_facts *facts = sp_facts_new();
    sp_facts_add_section(facts, (sp_section){.name = ".text", .arch = "x86-64"});
    return facts;
}

static sp_id add_item(sp_facts *facts, const char *name, uint64_t size, uint32_t flags, sp_id object) {
    sp_item item = {.name = name ? sp_facts_copy(facts, name, -1) : NULL,
                    .size = size,
                    .flags = flags,
                    .object = object,
                    .source = SP_NONE};
    sp_id id = sp_facts_add_item(facts, item);
    sp_facts_add_piece(facts,
                       (sp_piece){.bytes = size, .item = id, .origin = SP_NONE, .measures = SP_IN_ALL});
    return id;
}

static sp_id add_function(sp_facts *facts, const char *name, uint64_t size, sp_id object) {
    return add_item(facts, name, size, SP_ITEM_FUNCTION, object);
}

static void add_edge(sp_facts *facts, sp_id from, sp_id to, uint32_t offset) {
    sp_facts_add_edge(facts, (sp_edge){.from = from, .to = to, .offset = offset});
}

static sp_id add_table(sp_facts *facts, uint32_t rows, sp_id object) {
    sp_id table = add_item(facts, "rt_kernels", 8 * rows, 0, object);
    sp_facts_add_root(facts, (sp_root){.item = table, .kind = SP_ROOT_ENTRY});
    return table;
}

static sp_profile *attribute(sp_facts *facts) {
    sp_facts_seal(facts);
    sp_profile *profile = sp_attribute(facts, "test", &(sp_request){.dimensions = SP_ALL_DIMENSIONS}, NULL);
    assert_non_null(profile);
    return profile;
}

static int64_t saving(const sp_profile *profile, sp_cut cut) {
    g_autofree bool *dropped = sp_profile_dropped(profile, &cut);
    return sp_profile_sizes_of(profile, dropped).ship;
}

enum { KERNELS = 24, ITEMS = 160, OBJECTS = 30 };

static sp_profile *random_profile(GRand *random, bool with_objects) {
    sp_facts *facts = facts_new();
    for (sp_id i = 0; with_objects && i < OBJECTS; i++)
        sp_facts_add_object(facts,
                            (sp_object){"a", "o", i ? SP_LINKED_ON_DEMAND : SP_LINKED_DIRECTLY, SP_NONE});
    sp_id table = add_table(facts, KERNELS, with_objects ? 0 : SP_NONE);
    for (sp_id i = 0; i < ITEMS; i++) {
        g_autofree char *name =
            g_strdup_printf(i < KERNELS ? "rt_kernel_Op%u_%s" : "helper%u%s", i / 2, i % 2 ? "int8" : "bool");
        sp_id item = add_function(facts, name, g_rand_int_range(random, 1, 1000),
                                  with_objects ? (sp_id)g_rand_int_range(random, 1, OBJECTS) : SP_NONE);
        if (i < KERNELS)
            add_edge(facts, table, item, 8 * i);
        else if (g_rand_int_range(random, 0, 40) == 0)
            sp_facts_add_root(facts, (sp_root){.item = item, .kind = SP_ROOT_INITIALIZER});
    }
    for (int i = g_rand_int_range(random, ITEMS / 4, 2 * ITEMS); i > 0; i--)
        add_edge(facts, g_rand_int_range(random, 1, ITEMS + 1), g_rand_int_range(random, 1, ITEMS + 1), i);
    return attribute(facts);
}

typedef struct {
    const bool *cut;
    int64_t saved;
} share_sum;

static void add_if_cut(void *context, const sp_share *share) {
    share_sum *sum = context;
    bool goes = true;
    for (uint32_t i = 0; i < share->count; i++)
        goes &= sum->cut[share->registrations[i]];
    sum->saved += goes ? share->sizes.ship : 0;
}

static int64_t saving_by_shares(const sp_profile *profile, const bool *cut) {
    share_sum sum = {cut, 0};
    assert_true(sp_profile_shares_after(profile, &(sp_cut){0}, add_if_cut, &sum));
    return sum.saved;
}

static int64_t row_size(const sp_profile *profile, const char *name) {
    sp_sizes sizes = {0};
    for (sp_id piece = 0; piece < profile->facts->pieces->len; piece++)
        if (g_str_equal(
                sp_profile_label_text(profile, SP_DIM_OP, sp_profile_label(profile, SP_DIM_OP, piece)), name))
            sp_sizes_add_piece(&sizes, sp_facts_piece(profile->facts, piece));
    return sizes.ship;
}

static void keeping_more_never_predicts_less(void **state) {
    (void)state;
    for (guint32 seed = 0; seed < 200; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(sp_profile) profile = random_profile(random, seed % 2);
        assert_int_equal(profile->registration_count, KERNELS);
        bool cut[KERNELS] = {false};
        int64_t before = saving(profile, (sp_cut){.registrations = cut});
        assert_int_equal(before, 0);
        for (int step = 0; step < 2 * KERNELS; step++) {
            cut[g_rand_int_range(random, 0, KERNELS)] = true;
            int64_t now = saving(profile, (sp_cut){.registrations = cut});
            assert_true(now >= before);
            assert_int_equal(saving_by_shares(profile, cut), now);
            before = now;
        }
    }
}

static void rows_and_needs_agree_with_walks(void **state) {
    (void)state;
    for (guint32 seed = 0; seed < 100; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(sp_profile) profile = random_profile(random, seed % 2);
        bool all[KERNELS], own[KERNELS], others[KERNELS];
        for (sp_id op = 0; op < profile->op_count; op++) {
            for (sp_id i = 0; i < KERNELS; i++) {
                all[i] = true;
                own[i] = profile->registrations[i].op == op;
                others[i] = !own[i];
            }
            assert_int_equal(row_size(profile, profile->ops[op]),
                             saving(profile, (sp_cut){.registrations = own}));
            assert_int_equal(sp_profile_op_needs(profile, op).ship,
                             saving(profile, (sp_cut){.registrations = all}) -
                                 saving(profile, (sp_cut){.registrations = others}));
        }
    }
}

// Two kernels in a table of two rows. Each row takes its pointer, but only in the profile's view.
static void the_base_stays_as_it_was_read(void **state) {
    (void)state;
    sp_facts *facts = facts_new();
    sp_id table = add_table(facts, 2, SP_NONE);
    sp_id add = add_function(facts, "rt_kernel_Add", 100, SP_NONE);
    sp_id mul = add_function(facts, "rt_kernel_Mul", 200, SP_NONE);
    add_edge(facts, table, add, 0);
    add_edge(facts, table, mul, 8);
    sp_facts_seal(facts);
    sp_request request = {.dimensions = SP_ALL_DIMENSIONS, .needs = SP_NEED_SITES};
    g_autoptr(sp_profile) profile = sp_attribute(facts, "test", &request, NULL);
    assert_int_equal(row_size(profile, "Mul"), 208);
    assert_int_equal(sp_facts_edge(profile->facts, 1)->to, profile->registrations[1].row);

    assert_ptr_equal(profile->base, facts);
    assert_int_equal(facts->items->len, 3);
    assert_int_equal(facts->edges->len, 2);
    assert_int_equal(sp_facts_edge(facts, 1)->to, mul);
    assert_int_equal(sp_facts_piece(facts, facts->first_piece[table])->bytes, 16);
}

// main.o calls train.o, whose initializer calls streams.o, which has an initializer and an export too.
static void initializers_go_with_their_objects(void **state) {
    (void)state;
    for (int whole = 0; whole < 2; whole++) {
        sp_facts *facts = facts_new();
        sp_id main = sp_facts_add_object(facts, (sp_object){NULL, "main.o", SP_LINKED_DIRECTLY, SP_NONE});
        sp_id train = sp_facts_add_object(facts, (sp_object){"t.a", "train.o", SP_LINKED_ON_DEMAND, main});
        sp_id streams = sp_facts_add_object(
            facts, (sp_object){"s.a", "streams.o", whole ? SP_LINKED_WHOLE : SP_LINKED_ON_DEMAND, train});
        sp_id api = add_function(facts, "api", 1, main), fit = add_function(facts, "fit", 10, train);
        sp_id train_init = add_function(facts, "train_init", 100, train);
        sp_id print = add_function(facts, "print", 1000, streams);
        sp_id streams_init = add_function(facts, "streams_init", 10000, streams);
        sp_id scan = add_function(facts, "scan", 100000, streams);
        add_edge(facts, api, fit, 0);
        add_edge(facts, train_init, print, 0);
        sp_root roots[] = {{"api", api, SP_ROOT_EXPORT},
                           {"scan", scan, SP_ROOT_EXPORT},
                           {NULL, train_init, SP_ROOT_INITIALIZER},
                           {NULL, streams_init, SP_ROOT_INITIALIZER}};
        g_array_append_vals(facts->roots, roots, G_N_ELEMENTS(roots));
        g_autoptr(sp_profile) profile = attribute(facts);
        bool items[6] = {false}, cut_roots[4] = {true};
        items[fit] = items[train_init] = true;
        assert_int_equal(saving(profile, (sp_cut){.items = items}), whole ? 1110 : 111110);
        // Hiding the export drops its code, but the linker has taken train.o by then.
        assert_int_equal(saving(profile, (sp_cut){.roots = cut_roots}), 11);
    }
}

static void a_million_calls_deep(void **state) {
    (void)state;
    enum { DEPTH = 1000000 };
    sp_facts *facts = facts_new();
    sp_id last = add_table(facts, 1, SP_NONE);
    for (int i = 0; i < DEPTH; i++) {
        sp_id next = add_function(facts, i ? NULL : "rt_kernel_Deep", 1, SP_NONE);
        add_edge(facts, last, next, 0);
        last = next;
    }
    add_edge(facts, last, 1, 0);
    g_autoptr(sp_profile) profile = attribute(facts);
    assert_int_equal(sp_profile_op_needs(profile, 0).ship, DEPTH + 8);
    assert_int_equal(sp_profile_label_count(profile, SP_DIM_MODULE), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeping_more_never_predicts_less),
        cmocka_unit_test(rows_and_needs_agree_with_walks),
        cmocka_unit_test(the_base_stays_as_it_was_read),
        cmocka_unit_test(initializers_go_with_their_objects),
        cmocka_unit_test(a_million_calls_deep),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
