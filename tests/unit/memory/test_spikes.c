#include "base/order.h"
#include "memory/curves.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/suite.h"

#include <stdlib.h>

/* One device of a sample. A spike is known by the position just after its allocation. */
struct subject {
    const struct sample *sample;
    char **phases; /* for each event, as are the owners */
    char **owners;
    size_t first; /* the positions at the window's start and end */
    size_t last;
    enum sample_device device;
    int64_t swing;
};

static int64_t level_at(const struct subject *subject, size_t position)
{
    return brute_level(subject->sample, subject->device, position);
}

static bool follows_allocation(const struct subject *subject, size_t position)
{
    return position > subject->first && subject->sample->events.items[position - 1].bytes > 0 &&
           brute_moves(subject->sample, position - 1, subject->device);
}

static bool is_reached_by_a_rise(const struct subject *subject, size_t position)
{
    int64_t level = level_at(subject, position);
    for (size_t after = position; after > subject->first; after--) {
        int64_t earlier = level_at(subject, after - 1);
        if (earlier <= level - subject->swing)
            return true;
        if (earlier >= level && follows_allocation(subject, after - 1))
            return false;
    }
    return false;
}

/* The end of the window serves as a fall. */
static bool is_left_by_a_fall(const struct subject *subject, size_t position)
{
    int64_t level = level_at(subject, position);
    for (size_t next = position + 1; next <= subject->last; next++) {
        int64_t later = level_at(subject, next);
        if (later <= level - subject->swing)
            return true;
        if (later > level && follows_allocation(subject, next))
            return false;
    }
    return true;
}

static bool is_listed(const struct subject *subject, size_t position, const spike_list *spikes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(spikes->items[i].phase, subject->phases[position - 1]) == 0 &&
            strcmp(spikes->items[i].owner, subject->owners[position - 1]) == 0)
            return true;
    return false;
}

/* The first of the highest spikes that differ from the first `count` of the list; 0 for none. */
static size_t next_spike(const struct subject *subject, const spike_list *spikes, size_t count)
{
    size_t best = 0;
    for (size_t position = subject->first + 1; position <= subject->last; position++) {
        if (!follows_allocation(subject, position) || is_listed(subject, position, spikes, count))
            continue;
        if (best != 0 && level_at(subject, position) <= level_at(subject, best))
            continue;
        if (is_reached_by_a_rise(subject, position) && is_left_by_a_fall(subject, position))
            best = position;
    }
    return best;
}

static void check_device(const struct subject *subject, const spike_list *spikes, size_t most)
{
    assert_true(spikes->count <= most);
    for (size_t i = 0; i < spikes->count; i++) {
        size_t position = next_spike(subject, spikes, i);
        assert_int_not_equal(position, 0);
        assert_int_equal(spikes->items[i].level, level_at(subject, position));
        assert_int_equal(spikes->items[i].time, subject->sample->events.items[position - 1].time);
        assert_string_equal(spikes->items[i].phase, subject->phases[position - 1]);
        assert_string_equal(spikes->items[i].owner, subject->owners[position - 1]);
    }
    if (spikes->count < most)
        assert_int_equal(next_spike(subject, spikes, spikes->count), 0);
}

static void check_spikes(struct sample *sample)
{
    size_t most = 1 + random_below(&sample->random, 8);
    spike_list spikes[SAMPLE_DEVICE_COUNT] = {0};
    finding_list findings = {0};
    spikes_measure(&sample->trace, sample->window, &sample->summary, (struct frame_skips){0}, most, spikes,
                   &findings);
    assert_int_equal(findings.count, 0);

    struct brute_fate *fates = brute_fates(sample);
    struct subject subject = {
        .sample = sample,
        .phases = brute_owners(sample, fates, BY_PHASE),
        .owners = brute_owners(sample, fates, BY_FRAME),
        .first = brute_position(sample, sample->window.from),
        .last = brute_position(sample, sample->window.to + 1),
    };
    for (size_t i = 0; i < sample->summary.devices.count; i++) {
        subject.device = sample_device_named(sample->summary.devices.items[i].name);
        size_t peak = brute_peak_position(sample, subject.device, subject.first, subject.last);
        int64_t rise = level_at(&subject, peak) - level_at(&subject, subject.first);
        subject.swing = MAXIMUM(rise / 10, 1);
        check_device(&subject, &spikes[i], most);
        spikes_free(&spikes[i]);
    }
    brute_free_owners(subject.phases);
    brute_free_owners(subject.owners);
    free(fates);
}

static void the_highest_distinct_spikes_match_brute_force(void **state)
{
    sample_check_random(check_spikes);
}

/* The level rises to 1000 in "a", falls by `dip`, and regains that in "b". */
static size_t count_spikes_around(int64_t dip)
{
    const struct sample_event events[] = {
        {.time = 10, .bytes = 1000, .total = 1000},
        {.time = 15, .bytes = -dip, .total = 1000 - dip},
        {.time = 20, .bytes = dip, .total = 1000},
    };
    const struct sample_span spans[] = {SAMPLE_OPERATOR("a", 10, 11), SAMPLE_OPERATOR("b", 20, 21)};
    struct sample sample;
    sample_make(&sample, events, COUNT_OF(events), spans, COUNT_OF(spans));
    summary_measure(&sample.trace, WINDOW_WHOLE, NULL, &sample.summary);
    spike_list spikes = {0};
    finding_list findings = {0};
    spikes_measure(&sample.trace, WINDOW_WHOLE, &sample.summary, (struct frame_skips){0}, 5, &spikes,
                   &findings);
    size_t count = spikes.count;
    spikes_free(&spikes);
    sample_free(&sample);
    return count;
}

static void it_takes_a_dip_of_a_tenth_of_the_rise_to_part_two_spikes(void **state)
{
    assert_int_equal(count_spikes_around(99), 1);
    assert_int_equal(count_spikes_around(100), 2);
}

UNIT_SUITE(spikes)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(the_highest_distinct_spikes_match_brute_force),
        cmocka_unit_test(it_takes_a_dip_of_a_tenth_of_the_rise_to_part_two_spikes),
    };
    return cmocka_run_group_tests_name("spikes", tests, NULL, NULL);
}
