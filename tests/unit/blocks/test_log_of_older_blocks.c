/* The births and deaths of blocks from before a snapshot's history. */
#include "unit/suite.h"

#include "blocks/replay.h"
#include "unit/formats/snapshot/pickled.h"
#include "unit/memory/sample.h"

/* Of the older blocks, only that of 1 KiB is live and has a stack. That of 4 KiB is freed. */
#define OLDER_BLOCKS                                                                                         \
    SNAPSHOT(SEGMENT(0, 16K,                                                                                 \
                     OWNED(1K, IN_FORWARD) USED(2K) USED(4K)                                                 \
                         BLOCK(active_pending_free, 9K, 9K, IN_FORWARD)),                                    \
             FREE(3K, 4K) ENTRY(alloc, 3K, 4K))

struct replayed {
    struct trace trace;
    struct block_log log;
    struct replay replay;
};

static void open_snapshot(struct replayed *replayed, const char *literal, const struct summary *summary)
{
    pickled_load(literal, &replayed->trace);
    replayed->log = sample_log(&replayed->trace, summary, (struct log_options){0});
    replay_open(&replayed->replay, &replayed->log, (struct replay_options){.by = BY_DEFAULT});
}

static void close_snapshot(struct replayed *replayed)
{
    replay_close(&replayed->replay);
    block_log_free(&replayed->log);
    trace_free(&replayed->trace);
}

static void a_live_older_block_with_a_stack_is_born_before_all_events(void **state)
{
    struct replayed replayed;
    open_snapshot(&replayed, OLDER_BLOCKS, NULL);
    struct replay *replay = &replayed.replay;
    assert_true(replay_step(replay, -LATEST_TIME));
    assert_int_equal(replay->born->size, KIB);
    assert_int_equal(replay->born->birth, BEFORE_THE_HISTORY);
    assert_int_equal(replay->change.kind, CHANGE_ASIDE);
    assert_int_equal(replay->change.after, 7 * KIB);
    assert_false(replay_step(replay, -LATEST_TIME));
    assert_int_equal(replay->position, 0);
    assert_int_equal(replay->devices[0].older, 6 * KIB);
    close_snapshot(&replayed);
}

static void the_free_of_an_older_block_without_a_stack_ends_no_known_block(void **state)
{
    struct replayed replayed;
    open_snapshot(&replayed, OLDER_BLOCKS, NULL);
    while (replay_step(&replayed.replay, LATEST_TIME))
        assert_int_equal(replayed.replay.died.count, 0);

    const struct device_totals *totals = &replayed.replay.devices[0];
    assert_int_equal(totals->older, 2 * KIB);
    assert_int_equal(totals->slots.count, 2);
    assert_int_equal(totals->slots.items[0].size + totals->slots.items[1].size, 5 * KIB);
    assert_int_not_equal(totals->slots.items[0].serial, totals->slots.items[1].serial);
    close_snapshot(&replayed);
}

static void a_device_that_is_not_followed_has_no_births(void **state)
{
    struct replayed replayed;
    open_snapshot(&replayed, OLDER_BLOCKS, &(struct summary){0});
    assert_false(replay_step(&replayed.replay, -LATEST_TIME));
    close_snapshot(&replayed);
}

static void a_block_keeps_the_size_that_was_asked_for(void **state)
{
    struct replayed replayed;
    open_snapshot(&replayed,
                  SNAPSHOT(SEGMENT(0, 2K,
                                   BLOCK(active_allocated, 1K, 900, IN_FORWARD)
                                       BLOCK(active_allocated, 1K, 700, IN_FORWARD)),
                           ENTRY(alloc, 1K, 700)),
                  NULL);
    replay_skip(&replayed.replay, LATEST_TIME);
    const struct block *blocks = replayed.replay.devices[0].slots.items;
    assert_int_equal(blocks[0].size, KIB);
    assert_int_equal(blocks[0].requested, 900);
    assert_int_equal(blocks[1].size, KIB);
    assert_int_equal(blocks[1].requested, 700);
    close_snapshot(&replayed);
}

UNIT_SUITE(log_of_older_blocks)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_live_older_block_with_a_stack_is_born_before_all_events),
        cmocka_unit_test(the_free_of_an_older_block_without_a_stack_ends_no_known_block),
        cmocka_unit_test(a_device_that_is_not_followed_has_no_births),
        cmocka_unit_test(a_block_keeps_the_size_that_was_asked_for),
    };
    return cmocka_run_group_tests_name("log_of_older_blocks", tests, NULL, NULL);
}
