#include "fit/allocator.h"

#include "base/units.h"
#include "unit/fit/written.h"
#include "unit/suite.h"

/* A size above 0 is a request, and -n frees the n-th request. The list ends with 0. */
static struct allocator_outcome play(const int64_t *script, struct allocator_options options,
                                     int64_t *last_size)
{
    struct history history = {0};
    for (; *script != 0; script++) {
        if (*script > 0)
            written_block(&history, 1, *script, ROLE_ACTIVATIONS);
        else
            written_event(&history, EVENT_FREE, (uint32_t)(-*script - 1));
    }
    struct start_pool pool = {0};
    struct allocator_start start = {.pools = {.items = &pool, .count = 1}};
    int64_t *sizes = history_sizes(&history);
    struct allocator_outcome outcome = allocator_play(&history, &start, options, sizes);
    *last_size = sizes[history.blocks.count - 1];
    free(sizes);
    history_free(&history);
    return outcome;
}

static void segments_and_blocks_have_the_sizes_of_their_class(void **state)
{
    static const int64_t cases[][3] = {
        {1, 512, 2 * MIB},
        {MIB, MIB, 2 * MIB},
        {MIB + 1, MIB + 512, 20 * MIB},
        {10 * MIB + 512, 10 * MIB + 512, 12 * MIB},
        {11 * MIB, 12 * MIB, 12 * MIB},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t size;
        struct allocator_outcome outcome =
            play((int64_t[]){cases[i][0], 0}, (struct allocator_options){.limit = NO_LIMIT}, &size);
        assert_int_equal(size, cases[i][1]);
        assert_int_equal(outcome.peak_reserved, cases[i][2]);
    }
}

static void the_cache_is_given_back_only_under_a_limit(void **state)
{
    const int64_t script[] = {30 * MIB, -1, 50 * MIB, 0};
    int64_t size;
    assert_int_equal(play(script, (struct allocator_options){.limit = NO_LIMIT}, &size).peak_reserved,
                     80 * MIB);
    struct allocator_outcome limited = play(script, (struct allocator_options){.limit = 50 * MIB}, &size);
    assert_true(limited.fits);
    assert_int_equal(limited.peak_reserved, 50 * MIB);
    assert_false(play(script, (struct allocator_options){.limit = 50 * MIB - 1}, &size).fits);
}

static void a_split_segment_stays_unless_it_is_expandable(void **state)
{
    const int64_t script[] = {100 * MIB, -1, 20 * MIB, 90 * MIB, 0};
    int64_t size;
    assert_false(play(script, (struct allocator_options){.limit = 120 * MIB}, &size).fits);
    struct allocator_outcome expanded =
        play(script, (struct allocator_options){.is_expandable = true, .limit = 120 * MIB}, &size);
    assert_true(expanded.fits);
    assert_int_equal(expanded.peak_reserved, 120 * MIB);
}

UNIT_SUITE(allocator_model)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(segments_and_blocks_have_the_sizes_of_their_class),
        cmocka_unit_test(the_cache_is_given_back_only_under_a_limit),
        cmocka_unit_test(a_split_segment_stays_unless_it_is_expandable),
    };
    return cmocka_run_group_tests_name("allocator_model", tests, NULL, NULL);
}
