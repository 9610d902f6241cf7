#include "blocks/pairing.h"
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

static void check_event(const struct recording *recording, const struct recorded_change *change,
                        const struct lifetime_event *event)
{
    assert_int_equal(event->born != NULL, change->bytes > 0);
    const struct recorded_change *allocation = change->bytes < 0 ? allocation_of(recording, change) : NULL;
    assert_int_equal(event->died != NULL, allocation != NULL);
    if (event->died && allocation) {
        assert_int_equal(event->died->birth.time, allocation->time);
        assert_int_equal(event->died->size, allocation->bytes);
    }
}

static void check_lifetimes(struct recording *recording)
{
    struct lifetimes lifetimes;
    lifetimes_open(&lifetimes, &recording->trace);
    for (uint32_t device = 0; device < RECORDED_DEVICE_COUNT; device++)
        lifetimes_follow(&lifetimes, device);
    /* A device without events in the cycle after a gap shows only later what it did unseen. */
    bool is_in_doubt[RECORDED_DEVICE_COUNT] = {false};
    ARRAY_EACH (change, recording->changes) {
        struct lifetime_event event;
        assert_true(lifetimes_step(&lifetimes, LATEST_TIME, &event));
        check_event(recording, change, &event);
        if (change->kind == CHANGE_RESTARTED) {
            assert_int_equal(lifetimes_older(&lifetimes, change->device), change->level);
            is_in_doubt[change->device] = false;
        }
        if (change->kind == CHANGE_RESUMED && event.change.before != change->level)
            is_in_doubt[change->device] = true;
    }
    for (uint32_t device = 0; device < RECORDED_DEVICE_COUNT; device++) {
        struct live_memory live = lifetimes_stop(&lifetimes, device);
        int64_t held = live.older;
        ARRAY_EACH (block, live.blocks)
            held += block->size;
        if (!is_in_doubt[device])
            assert_int_equal(held, recording_level(recording, device, LATEST_TIME));
        free(live.blocks.items);
    }
    lifetimes_close(&lifetimes);
}

static void blocks_outlive_a_cycle_but_not_a_gap_and_add_up_to_the_level(void **state)
{
    recording_check_random(check_lifetimes);
}

UNIT_SUITE(lifetimes_of_cycles)
{
    const struct CMUnitTest tests[] = {
        RECORDING_TEST(blocks_outlive_a_cycle_but_not_a_gap_and_add_up_to_the_level),
    };
    return cmocka_run_group_tests_name("lifetimes_of_cycles", tests, NULL, NULL);
}
