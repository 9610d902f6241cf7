#include "base/order.h"
#include "memory/leaks.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/sample.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <stdlib.h>

#define OLDER "(before the trace)"

enum { MOST_STEPS = 12 };

static const enum grouping groupings[] = {BY_OP,    BY_OUTER_OP, BY_PHASE, BY_MODULE,
                                          BY_FRAME, BY_STACK,    BY_ROLE};

/* One device of a sample. */
struct subject {
    const struct sample *sample;
    const struct brute_fate *fates;
    char **owners;
    enum sample_device device;
    const record_list *steps;
    const bool *counts;
};

static int64_t held_after(const struct subject *subject, const char *owner, size_t step)
{
    size_t position = brute_position(subject->sample, subject->steps->items[step].span.end);
    if (strcmp(owner, OLDER) == 0)
        return brute_older(subject->sample, subject->fates, subject->device, position);
    return brute_held(subject->sample, subject->fates, subject->owners, owner, subject->device, position);
}

/* Returns whether the owner changes at all. */
static bool check_owner(const struct subject *subject, const char *owner, const struct growers *growers)
{
    int64_t changes[MOST_STEPS];
    size_t count = 0;
    int64_t net = 0;
    bool moves = false;
    for (size_t step = 1; step < subject->steps->count; step++) {
        if (!subject->counts[step])
            continue;
        changes[count] = held_after(subject, owner, step) - held_after(subject, owner, step - 1);
        net += changes[count];
        if (changes[count] != 0)
            moves = true;
        count++;
    }
    if (!moves)
        return false;
    qsort(changes, count, sizeof *changes, order_compare_int64);
    size_t rows = 0;
    ARRAY_EACH (row, growers->rows) {
        if (strcmp(names_text(&growers->names, row->name), owner) != 0)
            continue;
        assert_int_equal(row->net, net);
        assert_int_equal(row->median, changes[(count - 1) / 2]);
        rows++;
    }
    assert_int_equal(rows, 1);
    return true;
}

static void check_rows(const struct subject *subject, const struct growers *growers)
{
    struct names owners = {0};
    names_add(&owners, slice_of(OLDER));
    for (size_t i = 0; i < subject->sample->events.count; i++)
        names_add(&owners, slice_of(subject->owners[i]));
    size_t count = 0;
    for (uint32_t i = 0; i < names_count(&owners); i++)
        if (check_owner(subject, names_text(&owners, i), growers))
            count++;
    assert_int_equal(growers->rows.count, count);
    for (size_t i = 1; i < growers->rows.count; i++)
        assert_true(growers->rows.items[i - 1].net >= growers->rows.items[i].net);
    names_free(&owners);
}

static void check_growers(struct sample *sample)
{
    struct record spans[MOST_STEPS];
    bool counts[MOST_STEPS] = {false};
    record_list steps = {.items = spans, .count = random_below(&sample->random, MOST_STEPS + 1)};
    int64_t time = sample->events.items[0].time;
    for (size_t i = 0; i < steps.count; i++) {
        spans[i] = (struct record){.time = time, .span.end = time + random_below(&sample->random, 15)};
        counts[i] = i > 0 && random_below(&sample->random, 5) > 0;
        time = spans[i].span.end + random_below(&sample->random, 3);
    }

    struct brute_fate *fates = brute_fates(sample);
    enum grouping by = groupings[random_below(&sample->random, COUNT_OF(groupings))];
    struct log_options options = sample_log_options(by);
    options.steps = &steps;
    struct block_log log = sample_log(&sample->trace, &sample->summary, options);
    struct subject subject = {.sample = sample,
                              .fates = fates,
                              .owners = brute_owners(sample, fates, by),
                              .steps = &steps,
                              .counts = counts};
    ARRAY_EACH (device, sample->summary.devices) {
        subject.device = sample_device_named(device->name);
        struct growers growers = {0};
        const struct step_levels without_slack[MOST_STEPS] = {0};
        static const struct build_up_sites none;
        struct growers_request request = {
            .device = device->number, .by = by, .counts = counts, .levels = without_slack, .left_out = &none};
        growers_measure(&log, request, &growers);
        check_rows(&subject, &growers);
        growers_free(&growers);
    }
    brute_free_owners(subject.owners);
    block_log_free(&log);
    free(fates);
}

static void the_growth_of_each_owner_matches_brute_force(void **state)
{
    sample_check_random(check_growers);
}

/* "aten::cat" must be the only one in the trace's history. It frees the trace. */
static void assert_grows(struct trace trace, int64_t median, int64_t net)
{
    struct summary summary;
    summary_measure(&trace, WINDOW_WHOLE, NULL, &summary);
    struct step_history history = {0};
    finding_list findings = {0};
    struct error error;
    assert_true(leaks_measure(&trace, WINDOW_WHOLE, &summary, &(struct leaks_request){.by = BY_OP}, &history,
                              &findings, &error));
    const struct growers *growers = &history.devices.items[0].growers;
    assert_int_equal(growers->rows.count, 1);
    assert_string_equal(names_text(&growers->names, growers->rows.items[0].name), "aten::cat");
    assert_int_equal(growers->rows.items[0].median, median);
    assert_int_equal(growers->rows.items[0].net, net);
    findings_free(&findings);
    step_history_free(&history);
    summary_free(&summary);
    trace_free(&trace);
}

#define CAT(ts, dur) SPAN_OF(7, "cpu_op", "aten::cat", ts, dur)

static void a_cache_that_is_replaced_as_it_grows_has_an_owner(void **state)
{
    const char *text =
        FILE_OF(CAT(10, 30) STEP(1, 10, 10) STEP(2, 20, 10) STEP(3, 30, 10) STEP(4, 40, 1) ON_GPU(11, 10, 10)
                    ON_GPU(21, 20, 30) ON_GPU(22, -10, 20) ON_GPU(31, 35, 55) ON_GPU(32, -20, 35));
    assert_grows(spelled_load(text), 10, 25);
}

static void the_change_across_a_gap_does_not_count(void **state)
{
    const char *first =
        FILE_OF(CAT(10, 20) STEP(1, 10, 10) STEP(2, 20, 10) ON_GPU(11, 1, 1) ON_GPU(21, 2, 3));
    const char *second =
        FILE_OF(CAT(50, 20) STEP(7, 50, 10) STEP(8, 60, 10) ON_GPU(51, 4, 104) ON_GPU(61, 8, 112));
    assert_grows(spelled_join(TEXTS(first, second)), 2, 10);
}

UNIT_SUITE(growers)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(the_growth_of_each_owner_matches_brute_force),
        cmocka_unit_test(a_cache_that_is_replaced_as_it_grows_has_an_owner),
        cmocka_unit_test(the_change_across_a_gap_does_not_count),
    };
    return cmocka_run_group_tests_name("growers", tests, NULL, NULL);
}
