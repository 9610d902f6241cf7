#include "base/order.h"
#include "blocks/owners.h"
#include "memory/holdings.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <stdlib.h>

static const enum grouping groupings[] = {BY_OP,    BY_OUTER_OP, BY_PHASE, BY_MODULE,
                                          BY_FRAME, BY_STACK,    BY_ROLE};

/* One device of a sample, and the holdings that were measured for it. */
struct subject {
    const struct sample *sample;
    const struct brute_fate *fates;
    char **owners; /* for each event, as are the next three */
    char **peak_owners;
    char **roles;
    char **phases;
    size_t first; /* the positions at the window's start and end */
    size_t last;
    enum sample_device device;
    const struct holdings *holdings;
};

static bool allocates(const struct subject *subject, size_t event)
{
    return subject->fates[event].allocates && subject->fates[event].device == subject->device;
}

/* With an address or without. */
static bool rises(const struct subject *subject, size_t event)
{
    const struct sample_event *rise = &subject->sample->events.items[event];
    return !rise->failed && rise->bytes > 0 && subject->fates[event].device == subject->device;
}

/* Without `names`, of the memory from before the trace. */
static int64_t held_at(const struct subject *subject, char *const *names, const char *name, size_t position)
{
    if (!names)
        return brute_older(subject->sample, subject->fates, subject->device, position);
    return brute_held(subject->sample, subject->fates, names, name, subject->device, position);
}

/* Whether the window's latest allocation by then is in that phase. */
static bool is_in_phase(const struct subject *subject, size_t position, uint32_t phase)
{
    for (size_t after = position; after > subject->first; after--)
        if (rises(subject, after - 1))
            return phase != NAME_NONE && strcmp(subject->phases[after - 1],
                                                names_text(&subject->holdings->phase_names, phase)) == 0;
    return phase == NAME_NONE;
}

static void check_holding(const struct subject *subject, char *const *names, const char *name,
                          const struct holding *actual)
{
    const struct sample *sample = subject->sample;
    int64_t highest = INT64_MIN;
    int64_t peak = INT64_MIN;
    int64_t peak_without = INT64_MIN;
    int64_t peak_without_in_phase = INT64_MIN;
    for (size_t position = subject->first; position <= subject->last; position++) {
        int64_t held = held_at(subject, names, name, position);
        int64_t level = brute_level(sample, subject->device, position);
        highest = MAXIMUM(highest, held);
        peak = MAXIMUM(peak, level);
        peak_without = MAXIMUM(peak_without, level - held);
        if (is_in_phase(subject, position, actual->next_phase))
            peak_without_in_phase = MAXIMUM(peak_without_in_phase, level - held);
    }
    assert_int_equal(actual->highest, highest);
    assert_int_equal(actual->saving, MAXIMUM(peak - peak_without, 0));
    assert_int_equal(peak_without_in_phase, peak_without);

    struct window drawn = brute_drawn(sample);
    int64_t byte_time = 0;
    for (int64_t time = drawn.from; time < drawn.to; time++)
        byte_time += held_at(subject, names, name, brute_position(sample, time + 1));
    assert_int_equal((int64_t)actual->byte_time, byte_time);
}

static void check_owners(const struct subject *subject)
{
    struct names seen = {0};
    for (size_t i = 0; i < subject->last; i++)
        if (allocates(subject, i))
            names_add(&seen, slice_of(subject->owners[i]));
    assert_int_equal(subject->holdings->owners.count, names_count(&seen));
    for (uint32_t i = 0; i < names_count(&seen); i++) {
        const struct holding *holding = holdings_find(subject->holdings, names_text(&seen, i));
        assert_non_null(holding);
        check_holding(subject, subject->owners, names_text(&seen, i), holding);
    }
    assert_null(holdings_find(subject->holdings, "nobody"));
    names_free(&seen);
}

static void check_roles_and_older_memory(const struct subject *subject)
{
    for (enum role role = 0; role < ROLE_COUNT; role++)
        check_holding(subject, subject->roles, brute_role_names[role], &subject->holdings->roles[role]);
    check_holding(subject, NULL, NULL, holdings_find(subject->holdings, "(before the trace)"));
}

static int64_t level_after(const struct subject *subject, size_t event)
{
    return brute_level(subject->sample, subject->device, event + 1);
}

static bool sets_peak_of_its_phase(const struct subject *subject, size_t event)
{
    for (size_t i = subject->first; i < subject->last; i++) {
        if (!rises(subject, i) || strcmp(subject->phases[i], subject->phases[event]) != 0)
            continue;
        int64_t lead = level_after(subject, i) - level_after(subject, event);
        if (lead > 0 || (lead == 0 && i < event))
            return false;
    }
    return rises(subject, event);
}

static void check_phase_peaks(const struct subject *subject)
{
    const struct holdings *holdings = subject->holdings;
    size_t matches = 0;
    size_t phases = 0;
    for (size_t i = subject->first; i < subject->last; i++) {
        if (!sets_peak_of_its_phase(subject, i))
            continue;
        phases++;
        ARRAY_EACH (peak, holdings->peaks) {
            if (strcmp(names_text(&holdings->phase_names, peak->phase), subject->phases[i]) != 0)
                continue;
            assert_int_equal(peak->level, level_after(subject, i));
            assert_int_equal(peak->time,
                             subject->sample->events.items[i].time - brute_origin(subject->sample));
            assert_string_equal(names_text(&holdings->peak_owner_names, peak->owner),
                                allocates(subject, i) ? subject->peak_owners[i] : "(unaccounted)");
            matches++;
        }
    }
    assert_int_equal(matches, phases);
    assert_int_equal(holdings->peaks.count, phases);
    for (size_t i = 1; i < holdings->peaks.count; i++)
        assert_true(holdings->peaks.items[i - 1].level >= holdings->peaks.items[i].level);
}

static void check_devices(struct sample *sample, void (*check)(const struct subject *subject))
{
    struct brute_fate *fates = brute_fates(sample);
    enum grouping by = groupings[random_below(&sample->random, COUNT_OF(groupings))];
    struct block_log log = sample_log(&sample->trace, &sample->summary, sample_log_options(by));
    struct holdings holdings[SAMPLE_DEVICE_COUNT];
    holdings_measure(&log, sample->window, &sample->summary, by, NULL, holdings);
    struct subject subject = {
        .sample = sample,
        .fates = fates,
        .owners = brute_owners(sample, fates, by),
        .peak_owners = brute_owners(sample, fates, by == BY_STACK ? BY_FRAME : by),
        .roles = brute_owners(sample, fates, BY_ROLE),
        .phases = brute_owners(sample, fates, BY_PHASE),
        .first = brute_position(sample, sample->window.from),
        .last = brute_position(sample, sample->window.to + 1),
    };
    for (size_t i = 0; i < sample->summary.devices.count; i++) {
        subject.device = sample_device_named(sample->summary.devices.items[i].name);
        subject.holdings = &holdings[i];
        check(&subject);
        holdings_free(&holdings[i]);
    }
    brute_free_owners(subject.owners);
    brute_free_owners(subject.peak_owners);
    brute_free_owners(subject.roles);
    brute_free_owners(subject.phases);
    block_log_free(&log);
    free(fates);
}

static void check_all_owners(struct sample *sample)
{
    check_devices(sample, check_owners);
}

static void check_all_roles(struct sample *sample)
{
    check_devices(sample, check_roles_and_older_memory);
}

static void check_all_phases(struct sample *sample)
{
    check_devices(sample, check_phase_peaks);
}

static void what_owners_hold_and_would_save_matches_brute_force(void **state)
{
    sample_check_random(check_all_owners);
}

static void what_roles_and_older_memory_hold_and_would_save_matches_brute_force(void **state)
{
    sample_check_random(check_all_roles);
}

static void the_peaks_of_phases_match_brute_force(void **state)
{
    sample_check_random(check_all_phases);
}

/* Of a trace with one device, which it frees. */
static struct holdings measure_phases(struct trace trace)
{
    struct summary summary;
    summary_measure(&trace, WINDOW_WHOLE, NULL, &summary);
    struct block_log log = sample_log(&trace, &summary, sample_log_options(BY_PHASE));
    struct holdings holdings;
    holdings_measure(&log, WINDOW_WHOLE, &summary, BY_PHASE, NULL, &holdings);
    block_log_free(&log);
    summary_free(&summary);
    trace_free(&trace);
    return holdings;
}

#define PHASE(name, ts, dur) SPAN_OF(7, "user_annotation", name, ts, dur)

static void a_saving_ends_where_the_next_peak_takes_over(void **state)
{
    struct holdings holdings = measure_phases(spelled_load(FILE_OF(
        PHASE("a", 10, 5) ON_GPU(11, 32, 132) ON_GPU(12, -32, 100) PHASE("b", 20, 5) ON_GPU(21, 31, 131))));
    const struct holding *first = holdings_find(&holdings, "a");
    assert_int_equal(first->highest, 32);
    assert_int_equal(first->saving, 1);
    assert_string_equal(names_text(&holdings.phase_names, first->next_phase), "b");
    assert_int_equal(holdings_find(&holdings, "b")->saving, 0);
    assert_int_equal(holdings.older.saving, 100);
    holdings_free(&holdings);
}

static void after_a_gap_what_an_owner_held_is_older_memory(void **state)
{
    struct holdings holdings =
        measure_phases(spelled_join(TEXTS(FILE_OF(STEP(1, 10, 5) PHASE("a", 10, 5) ON_GPU(11, 50, 50)),
                                          FILE_OF(STEP(5, 20, 5) PHASE("a", 20, 5) ON_GPU(21, 8, 58)))));
    assert_int_equal(holdings_find(&holdings, "a")->highest, 50);
    assert_int_equal(holdings_find(&holdings, "a")->saving, 8);
    assert_int_equal(holdings.roles[ROLE_PERSISTENT].highest, 50);
    assert_int_equal(holdings.older.highest, 50);
    holdings_free(&holdings);
}

static void a_peak_before_a_gap_is_named_in_place_of_an_equal_one_after_it(void **state)
{
    struct holdings holdings = measure_phases(spelled_join(
        TEXTS(FILE_OF(STEP(1, 10, 5) PHASE("a", 10, 5) ON_GPU(11, 50, 50)),
              FILE_OF(STEP(5, 20, 5) SPAN_OF(7, "cpu_op", SAMPLE_NODE_NAME, 20, 5) ON_GPU(21, 8, 58)))));
    const struct holding *gradients = &holdings.roles[ROLE_GRADIENTS];
    assert_int_equal(gradients->saving, 8);
    assert_int_not_equal(gradients->next_phase, NAME_NONE);
    assert_string_equal(names_text(&holdings.phase_names, gradients->next_phase), "a");
    holdings_free(&holdings);
}

UNIT_SUITE(holdings)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(what_owners_hold_and_would_save_matches_brute_force),
        SAMPLE_TEST(what_roles_and_older_memory_hold_and_would_save_matches_brute_force),
        SAMPLE_TEST(the_peaks_of_phases_match_brute_force),
        cmocka_unit_test(a_saving_ends_where_the_next_peak_takes_over),
        cmocka_unit_test(after_a_gap_what_an_owner_held_is_older_memory),
        cmocka_unit_test(a_peak_before_a_gap_is_named_in_place_of_an_equal_one_after_it),
    };
    return cmocka_run_group_tests_name("holdings", tests, NULL, NULL);
}
