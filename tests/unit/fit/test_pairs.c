#include "fit/pairs.h"

#include "unit/fit/written.h"
#include "unit/suite.h"

enum { SHARED_SITES = 5, OWN_SITE = 100 };

/* The common blocks repeat a few sites, and their sizes tell them apart. Each run has extra ones in between.
 */
static void extra_blocks_cost_no_other_its_partner(void **state)
{
    enum { BLOCKS = 600, ODD_BASE = 100001 };
    for (uint64_t seed = 1; seed <= 50; seed++) {
        uint64_t random = seed;
        struct recorded_device runs[2] = {0};
        for (int64_t i = 0; i < BLOCKS; i++) {
            uint32_t site = random_below(&random, SHARED_SITES);
            for (int64_t run = 0; run < 2; run++) {
                uint32_t extras = random_below(&random, 20) == 0 ? random_below(&random, (uint32_t)seed) : 0;
                for (; extras > 0; extras--)
                    written_block(&runs[run].history, OWN_SITE + (uint32_t)run, 8, ROLE_ACTIVATIONS);
                written_block(&runs[run].history, site, (ODD_BASE + 2 * i) << run, ROLE_ACTIVATIONS);
            }
        }
        struct pairs pairs = pairs_find(&runs[0], &runs[1], &(struct size_pair){.smaller = 2, .larger = 4});
        assert_int_equal(pairs.list.count, BLOCKS);
        ARRAY_EACH (pair, pairs.list)
            assert_int_equal(2 * runs[0].history.blocks.items[pair->smaller].size,
                             runs[1].history.blocks.items[pair->larger].size);
        free(pairs.list.items);
        recorded_free(&runs[0]);
        recorded_free(&runs[1]);
    }
}

static void blocks_that_follow_no_power_are_paired_by_site(void **state)
{
    struct recorded_device runs[2] = {0};
    for (uint32_t site = 1; site <= 3; site++) {
        written_block(&runs[0].history, site, 100, ROLE_ACTIVATIONS);
        written_block(&runs[1].history, site, site == 2 ? 300 : 200, ROLE_ACTIVATIONS);
    }
    struct pairs pairs = pairs_find(&runs[0], &runs[1], &(struct size_pair){.smaller = 2, .larger = 4});
    assert_int_equal(pairs.list.count, 3);
    free(pairs.list.items);
    recorded_free(&runs[0]);
    recorded_free(&runs[1]);
}

UNIT_SUITE(pairs)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extra_blocks_cost_no_other_its_partner),
        cmocka_unit_test(blocks_that_follow_no_power_are_paired_by_site),
    };
    return cmocka_run_group_tests_name("pairs", tests, NULL, NULL);
}
