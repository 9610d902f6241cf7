#include "blocks/replay.h"
#include "unit/memory/sample.h"
#include "unit/model/recording.h"
#include "unit/suite.h"

#include <stdlib.h>

/* The allocation that a free ends, or NULL if a gap lies between them. */
static const struct recorded_change *allocation_of(const struct recording *recording,
                                                   const struct recorded_change *freeing)
{
    const struct recorded_change *found = NULL;
    for (const struct recorded_change *change = recording->changes.items; change < freeing; change++) {
        if (change->kind == CHANGE_RESTARTED)
            found = NULL;
        else if (change->address == freeing->address)
            found = change;
    }
    return found;
}

static void check_change(const struct recording *recording, const struct recorded_change *change,
                         const struct replay *replay)
{
    assert_int_equal(replay->born != NULL, change->bytes > 0);
    if (change->kind == CHANGE_RESTARTED) {
        const struct device_totals *totals = &replay->devices[change->device];
        assert_int_equal(totals->older, change->level);
        for (enum role role = 0; role < ROLE_COUNT; role++)
            assert_int_equal(totals->roles[role], 0);
        return;
    }
    const struct recorded_change *allocation = change->bytes < 0 ? allocation_of(recording, change) : NULL;
    assert_int_equal(replay->died.count, allocation != NULL);
    if (allocation) {
        assert_int_equal(replay->died.items[0].birth, allocation->time);
        assert_int_equal(replay->died.items[0].size, allocation->bytes);
    }
}

static void check_log(struct recording *recording)
{
    struct block_log log = sample_log(&recording->trace, NULL, (struct log_options){0});
    struct replay replay;
    replay_open(&replay, &log, (struct replay_options){.by = BY_DEFAULT});

    /* A device without events in the cycle after a gap shows only later what it did unseen. */
    bool is_in_doubt[RECORDED_DEVICE_COUNT] = {false};
    ARRAY_EACH (change, recording->changes) {
        assert_true(replay_step(&replay, LATEST_TIME));
        check_change(recording, change, &replay);
        if (change->kind == CHANGE_RESTARTED)
            is_in_doubt[change->device] = false;
        if (change->kind == CHANGE_RESUMED && replay.change.before != change->level)
            is_in_doubt[change->device] = true;
    }

    for (uint32_t device = 0; device < RECORDED_DEVICE_COUNT; device++) {
        int64_t held = replay.devices[device].older;
        ARRAY_EACH (block, replay.devices[device].slots)
            held += block->size;
        if (!is_in_doubt[device])
            assert_int_equal(held, recording_level(recording, device, LATEST_TIME));
    }
    replay_close(&replay);
    block_log_free(&log);
}

static void blocks_outlive_a_cycle_but_not_a_gap_and_add_up_to_the_level(void **state)
{
    recording_check_random(check_log);
}

UNIT_SUITE(log_of_cycles)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(blocks_outlive_a_cycle_but_not_a_gap_and_add_up_to_the_level),
    };
    return cmocka_run_group_tests_name("log_of_cycles", tests, NULL, NULL);
}
