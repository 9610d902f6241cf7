#include "base/order.h"
#include "memory/samples.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <stdlib.h>

/* One device of a sample, and its part of the samples. */
struct subject {
    bool keeps_all_blocks;
    const struct sample *sample;
    const struct brute_fate *fates;
    char **owners; /* for each event, as are the roles */
    char **roles;
    enum sample_device device;
    const struct samples *samples;
    const struct device_samples *result;
};

static int64_t held_by(const struct subject *subject, char *const *names, const char *name, size_t position)
{
    return brute_held(subject->sample, subject->fates, names, name, subject->device, position);
}

static void check_live_memory(const struct subject *subject, const struct live_memory *live, size_t position)
{
    assert_int_equal(live->older, brute_older(subject->sample, subject->fates, subject->device, position));
    int64_t in_roles = 0;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        assert_int_equal(live->roles[role],
                         held_by(subject, subject->roles, brute_role_names[role], position));
        in_roles += live->roles[role];
    }

    int64_t in_owners = 0;
    for (size_t i = 0; i < live->listed_count; i++) {
        const struct owner_share *share = &live->owners[i];
        const char *name = names_text(&subject->samples->texts, share->owner);
        assert_int_equal(share->bytes, held_by(subject, subject->owners, name, position));
        assert_true(i == 0 || share->bytes <= live->owners[i - 1].bytes);
        in_owners += share->bytes;
    }
    assert_true(live->listed_count >= MINIMUM(live->owner_count, LARGEST_OWNERS));
    if (live->listed_count == live->owner_count)
        assert_int_equal(in_owners, in_roles);
}

/* The blocks that are kept as live hold no more than their owner does. */
static void check_blocks(const struct subject *subject, const struct live_memory *live, size_t position)
{
    for (size_t i = 0; i < live->listed_count; i++) {
        int64_t kept = 0;
        ARRAY_EACH (block, subject->result->blocks)
            if (block->owner == live->owners[i].owner && block->serial < live->next_serial &&
                block->death > position)
                kept += block->size;
        if (subject->keeps_all_blocks)
            assert_int_equal(kept, live->owners[i].bytes);
        else
            assert_true(kept <= live->owners[i].bytes);
    }
}

static void check_device(const struct subject *subject)
{
    const struct sample *sample = subject->sample;
    size_t first = brute_position(sample, sample->window.from);
    size_t last = brute_position(sample, sample->window.to + 1);
    size_t peak = brute_peak_position(sample, subject->device, first, last);
    int64_t lowest = INT64_MAX;
    for (size_t position = first; position <= last; position++)
        lowest = MINIMUM(lowest, brute_level(sample, subject->device, position));

    bool has_peak = false;
    int64_t kept_lowest = INT64_MAX;
    for (size_t i = 0; i < subject->result->ranges.count; i++) {
        const struct event_range *range = &subject->result->ranges.items[i];
        assert_int_equal(range->level, brute_level(sample, subject->device, range->position));
        check_live_memory(subject, &subject->result->live.items[i], range->position);
        check_blocks(subject, &subject->result->live.items[i], range->position);
        kept_lowest = MINIMUM(kept_lowest, range->lowest);
        if (range->position == peak)
            has_peak = true;
    }
    assert_true(has_peak);
    assert_int_equal(kept_lowest, lowest);
    assert_int_equal(ARRAY_LAST(subject->result->ranges).last, brute_level(sample, subject->device, last));
}

static void check_sample(struct sample *sample)
{
    struct samples samples = {0};
    finding_list findings = {0};
    bool is_ample = random_below(&sample->random, 4) == 0;
    struct samples_request request = {.moments = is_ample ? 100000 : 1 + random_below(&sample->random, 100)};
    struct error error;
    assert_true(samples_measure(&sample->trace, sample->window, &sample->summary, &request, &samples,
                                &findings, &error));
    struct brute_fate *fates = brute_fates(sample);
    struct subject subject = {
        .sample = sample,
        .fates = fates,
        .owners = brute_owners(sample, fates, samples.by),
        .roles = brute_owners(sample, fates, BY_ROLE),
        .samples = &samples,
        .keeps_all_blocks = is_ample,
    };
    do {
        for (size_t i = 0; i < sample->summary.devices.count; i++) {
            subject.device = sample_device_named(sample->summary.devices.items[i].name);
            subject.result = &samples.devices.items[i];
            check_device(&subject);
        }
        subject.keeps_all_blocks = false;
    } while (samples_coarsen(&samples));
    brute_free_owners(subject.owners);
    brute_free_owners(subject.roles);
    free(fates);
    findings_free(&findings);
    samples_free(&samples);
}

static void every_moment_matches_brute_force_however_coarse(void **state)
{
    sample_check_random(check_sample);
}

#define OPERATOR(name, ts) SPAN_OF(7, "cpu_op", name, ts, 2)

static void after_a_gap_an_owners_blocks_are_older_memory(void **state)
{
    struct trace trace = spelled_join(TEXTS(FILE_OF(STEP(1, 10, 5) OPERATOR("a", 10) ON_GPU(11, 50, 50)),
                                            FILE_OF(STEP(5, 20, 5) OPERATOR("b", 20) ON_GPU(21, 8, 58))));
    struct summary summary;
    summary_measure(&trace, WINDOW_WHOLE, NULL, &summary);
    struct samples samples = {0};
    finding_list findings = {0};
    struct error error;
    assert_true(samples_measure(&trace, WINDOW_WHOLE, &summary, &(struct samples_request){.moments = 100},
                                &samples, &findings, &error));

    const struct device_samples *device = &samples.devices.items[0];
    const struct live_memory *last = &ARRAY_LAST(device->live);
    assert_int_equal(last->older, 50);
    assert_int_equal(last->owner_count, 1);
    assert_string_equal(names_text(&samples.texts, last->owners[0].owner), "b");
    assert_int_equal(device->blocks.count, 2);
    assert_int_equal(device->blocks.items[0].size, 8);
    assert_true(device->blocks.items[1].death < ARRAY_LAST(device->ranges).position);

    findings_free(&findings);
    samples_free(&samples);
    summary_free(&summary);
    trace_free(&trace);
}

static void a_failed_request_stays_a_moment_however_coarse(void **state)
{
    /* Each place is tried, since coarsening joins only some of them. */
    enum { EVENT_COUNT = 40 };
    for (int64_t failed = 1; failed < EVENT_COUNT; failed++) {
        struct sample_event events[EVENT_COUNT];
        int64_t total = 0;
        for (int64_t i = 0; i < EVENT_COUNT; i++) {
            total += i == failed ? 0 : 8;
            events[i] = (struct sample_event){.time = 10 + i,
                                              .bytes = 8,
                                              .total = total,
                                              .address = 512 * (uint64_t)(i + 1),
                                              .failed = i == failed};
        }
        struct sample sample;
        sample_make(&sample, events, EVENT_COUNT, NULL, 0);
        summary_measure(&sample.trace, WINDOW_WHOLE, NULL, &sample.summary);
        struct samples samples = {0};
        finding_list findings = {0};
        struct error error;
        assert_true(samples_measure(&sample.trace, WINDOW_WHOLE, &sample.summary,
                                    &(struct samples_request){.moments = 100}, &samples, &findings, &error));
        while (samples_coarsen(&samples))
            continue;

        const event_range_list *ranges = &samples.devices.items[0].ranges;
        assert_true(ranges->count < EVENT_COUNT / 2);
        size_t failures = 0;
        ARRAY_EACH (range, *ranges) {
            if (!range->is_failure)
                continue;
            assert_int_equal(range->events, 1);
            assert_int_equal(range->time, failed);
            failures++;
        }
        assert_int_equal(failures, 1);
        findings_free(&findings);
        samples_free(&samples);
        sample_free(&sample);
    }
}

UNIT_SUITE(samples)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(every_moment_matches_brute_force_however_coarse),
        cmocka_unit_test(a_failed_request_stays_a_moment_however_coarse),
        cmocka_unit_test(after_a_gap_an_owners_blocks_are_older_memory),
    };
    return cmocka_run_group_tests_name("samples", tests, NULL, NULL);
}
