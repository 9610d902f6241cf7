/* The births and deaths of blocks from before a snapshot's history. */
#include "unit/suite.h"

#include "blocks/pairing.h"
#include "unit/formats/snapshot/pickled.h"

/* Of the older blocks, only that of 1 KiB is live and has a stack. That of 4 KiB is freed. */
#define OLDER_BLOCKS                                                                                         \
    SNAPSHOT(SEGMENT(0, 16K,                                                                                 \
                     OWNED(1K, IN_FORWARD) USED(2K) USED(4K)                                                 \
                         BLOCK(active_pending_free, 9K, 9K, IN_FORWARD)),                                    \
             FREE(3K, 4K) ENTRY(alloc, 3K, 4K))

static void a_live_older_block_with_a_stack_is_born_before_all_events(void **state)
{
    struct trace trace;
    pickled_load(OLDER_BLOCKS, &trace);
    struct lifetimes lifetimes;
    lifetimes_open(&lifetimes, &trace);
    lifetimes_follow(&lifetimes, 0);
    struct lifetime_event event;
    assert_true(lifetimes_step(&lifetimes, -LATEST_TIME, &event));
    assert_int_equal(event.born->size, KIB);
    assert_int_equal(event.born->birth.time, BEFORE_THE_HISTORY);
    assert_int_equal(event.change.kind, CHANGE_ASIDE);
    assert_int_equal(event.change.after, 7 * KIB);
    assert_false(lifetimes_step(&lifetimes, -LATEST_TIME, &event));
    assert_int_equal(lifetimes_older(&lifetimes, 0), 6 * KIB);
    lifetimes_close(&lifetimes);
    trace_free(&trace);
}

static void the_free_of_an_older_block_without_a_stack_ends_no_known_block(void **state)
{
    struct trace trace;
    pickled_load(OLDER_BLOCKS, &trace);
    struct lifetimes lifetimes;
    lifetimes_open(&lifetimes, &trace);
    lifetimes_follow(&lifetimes, 0);
    struct lifetime_event event;
    while (lifetimes_step(&lifetimes, LATEST_TIME, &event))
        assert_null(event.died);
    struct live_memory live = lifetimes_stop(&lifetimes, 0);
    assert_int_equal(live.older, 2 * KIB);
    assert_int_equal(live.blocks.count, 2);
    assert_int_equal(live.blocks.items[0].size + live.blocks.items[1].size, 5 * KIB);
    assert_int_not_equal(live.blocks.items[0].serial, live.blocks.items[1].serial);
    free(live.blocks.items);
    lifetimes_close(&lifetimes);
    trace_free(&trace);
}

static void a_device_that_is_not_followed_has_no_births(void **state)
{
    struct trace trace;
    pickled_load(OLDER_BLOCKS, &trace);
    struct lifetimes lifetimes;
    lifetimes_open(&lifetimes, &trace);
    struct lifetime_event event;
    assert_false(lifetimes_step(&lifetimes, -LATEST_TIME, &event));
    lifetimes_close(&lifetimes);
    trace_free(&trace);
}

UNIT_SUITE(lifetimes_of_older_blocks)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_live_older_block_with_a_stack_is_born_before_all_events),
        cmocka_unit_test(the_free_of_an_older_block_without_a_stack_ends_no_known_block),
        cmocka_unit_test(a_device_that_is_not_followed_has_no_births),
    };
    return cmocka_run_group_tests_name("lifetimes_of_older_blocks", tests, NULL, NULL);
}
