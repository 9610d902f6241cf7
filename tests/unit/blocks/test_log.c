#include "blocks/pairing.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

#include <stdlib.h>

static void assert_is_occasion_of(const struct sample *sample, struct occasion occasion, size_t event)
{
    assert_int_equal(occasion.time, sample->events.items[event].time);
    assert_int_equal(sample_thread(sample, occasion.thread), sample->events.items[event].thread);
}

static void assert_is_block_of(const struct sample *sample, const struct block *block, size_t event)
{
    assert_int_equal(block->size, sample->events.items[event].bytes);
    assert_int_equal(block->address, sample->events.items[event].address);
    assert_is_occasion_of(sample, block->birth, event);
}

/* Tags each new block with the number of its event. */
static void check_event(const struct sample *sample, struct brute_fate fate, size_t number,
                        const struct lifetime_event *event)
{
    assert_is_occasion_of(sample, lifetimes_occasion(&event->change.event), number);
    assert_int_equal(event->died != NULL, fate.ends != BRUTE_NO_EVENT);
    if (event->died) {
        assert_int_equal(event->died->tag, fate.ends);
        assert_is_block_of(sample, event->died, fate.ends);
    }
    assert_int_equal(event->born != NULL, fate.allocates);
    if (event->born) {
        assert_is_block_of(sample, event->born, number);
        assert_int_equal(event->born->tag, 0);
        event->born->tag = (uint32_t)number;
    }
}

static void check_live(const struct sample *sample, const struct brute_fate *fates, enum sample_device device,
                       size_t position, const struct live_memory *live)
{
    assert_int_equal(live->older, brute_older(sample, fates, device, position));
    size_t live_count = 0;
    for (size_t event = 0; event < sample->events.count; event++) {
        if (!brute_is_live(fates, event, device, position))
            continue;
        size_t matches = 0;
        ARRAY_EACH (block, live->blocks)
            if (block->tag == event)
                matches++;
        assert_int_equal(matches, 1);
        live_count++;
    }
    assert_int_equal(live->blocks.count, live_count);
}

/* Follows one device up to a random position, and after that none. */
static void check_device(struct sample *sample, const struct brute_fate *fates, uint32_t number)
{
    static const struct brute_fate unseen = {.ends = BRUTE_NO_EVENT};
    const struct device *followed = &sample->trace.devices.items[number];
    enum sample_device device = sample_device_named(followed->name);
    assert_int_equal(lifetimes_are_guessed(followed), !brute_has_addresses(sample, device));
    size_t stop = random_below(&sample->random, (uint32_t)sample->events.count + 1);

    struct lifetimes lifetimes;
    struct lifetime_event event;
    lifetimes_open(&lifetimes, &sample->trace);
    lifetimes_follow(&lifetimes, number);
    for (size_t i = 0; i < stop; i++) {
        assert_true(lifetimes_step(&lifetimes, LATEST_TIME, &event));
        bool is_followed = fates[i].device == device;
        check_event(sample, is_followed ? fates[i] : unseen, i, &event);
        assert_int_equal(lifetimes_older(&lifetimes, number), brute_older(sample, fates, device, i + 1));
    }
    struct live_memory live = lifetimes_stop(&lifetimes, number);
    for (size_t i = stop; i < sample->events.count; i++) {
        assert_true(lifetimes_step(&lifetimes, LATEST_TIME, &event));
        check_event(sample, unseen, i, &event);
    }
    assert_false(lifetimes_step(&lifetimes, LATEST_TIME, &event));
    lifetimes_close(&lifetimes);
    check_live(sample, fates, device, stop, &live);
    free(live.blocks.items);
}

static void check_lifetimes(struct sample *sample)
{
    struct brute_fate *fates = brute_fates(sample);
    for (uint32_t number = 0; number < sample->trace.devices.count; number++)
        check_device(sample, fates, number);
    free(fates);
}

static void births_deaths_and_live_blocks_match_brute_force(void **state)
{
    sample_check_random(check_lifetimes);
}

static void memory_follows_the_live_blocks_and_not_the_events(void **state)
{
    enum { PAIR_COUNT = 500 };
    ARRAY(struct sample_event) events = {0};
    for (int64_t i = 1; i <= PAIR_COUNT; i++) {
        uint64_t address = 512 * (uint64_t)i;
        *ARRAY_PUSH(events) =
            (struct sample_event){.time = 2 * i, .bytes = 8, .total = 8, .address = address};
        *ARRAY_PUSH(events) = (struct sample_event){.time = 2 * i + 1, .bytes = -8, .address = address};
    }
    struct sample sample;
    sample_make(&sample, events.items, events.count, NULL, 0);
    free(events.items);

    struct lifetimes lifetimes;
    struct lifetime_event event;
    lifetimes_open(&lifetimes, &sample.trace);
    lifetimes_follow(&lifetimes, 0);
    while (lifetimes_step(&lifetimes, LATEST_TIME, &event))
        continue;
    struct live_memory live = lifetimes_stop(&lifetimes, 0);
    assert_int_equal(live.blocks.count, 0);
    assert_in_range(live.blocks.capacity, 1, PAIR_COUNT / 10);
    free(live.blocks.items);
    lifetimes_close(&lifetimes);
    sample_free(&sample);
}

UNIT_SUITE(lifetimes)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(births_deaths_and_live_blocks_match_brute_force),
        cmocka_unit_test(memory_follows_the_live_blocks_and_not_the_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
