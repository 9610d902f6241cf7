#include "gate/comparison.h"

#include "base/unknown.h"
#include "unit/suite.h"

static void expect_place(struct compared_worker worker, size_t worker_count, int64_t cycle,
                         const char *expected)
{
    struct compared_worker workers[] = {worker, {.name = "other", .rank = 7}};
    struct compared_job compared = {.label = "new", .workers = {.items = workers, .count = worker_count}};
    struct device_summary device = {.name = "cuda:3"};
    struct buffer text = {0};
    comparison_write_place(&text, &compared, (struct worker_device){.worker = workers, .device = &device},
                           cycle);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
}

static void a_place_names_only_the_parts_of_which_there_are_several(void **state)
{
    (void)state;
    struct compared_worker ranked = {.name = "node_1", .rank = 0};
    struct compared_worker unranked = {.name = "node_1", .rank = UNKNOWN};
    expect_place(ranked, 1, UNKNOWN, "new, cuda:3");
    expect_place(ranked, 1, 2, "new, cycle 2, cuda:3");
    expect_place(ranked, 2, 2, "new, rank 0, cycle 2, cuda:3");
    expect_place(unranked, 2, UNKNOWN, "new, node_1, cuda:3");
}

/* Its median lies midway. */
static struct profile steps_between(int64_t shortest, int64_t longest)
{
    return (struct profile){
        .whole.time = (shortest + longest) / 2,
        .per_step = true,
        .shortest_step = shortest,
        .longest_step = longest,
    };
}

static bool is_unclear(struct profile first, struct profile second)
{
    struct compared_job one = {.profile = &first};
    struct compared_job other = {.profile = &second};
    bool unclear = comparison_speedup_is_unclear(&one, &other);
    assert_int_equal(comparison_speedup_is_unclear(&other, &one), unclear);
    return unclear;
}

static void a_speedup_is_unclear_if_the_step_times_overlap(void **state)
{
    (void)state;
    assert_false(is_unclear(steps_between(10, 20), steps_between(21, 31)));
    assert_true(is_unclear(steps_between(10, 20), steps_between(20, 30)));
    assert_true(is_unclear(steps_between(10, 40), steps_between(12, 14)));
}

static void no_speedup_is_unclear_without_steps_or_a_difference(void **state)
{
    (void)state;
    struct profile steps = steps_between(10, 20);
    struct profile whole_run = steps_between(12, 22);
    whole_run.per_step = false;
    assert_false(is_unclear(steps, whole_run));
    assert_false(is_unclear(steps, steps));

    struct compared_job saved = {0};
    assert_false(comparison_speedup_is_unclear(&(struct compared_job){.profile = &steps}, &saved));
}

static void one_incomplete_side_makes_the_comparison_incomplete(void **state)
{
    (void)state;
    struct compared_job sides[] = {{.complete = true}, {.complete = true}};
    struct comparison comparison = {.compared_jobs = {.items = sides, .count = COUNT_OF(sides)}};
    assert_true(comparison_is_complete(&comparison));
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        sides[i].complete = false;
        assert_false(comparison_is_complete(&comparison));
        sides[i].complete = true;
    }
}

UNIT_SUITE(comparison)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_place_names_only_the_parts_of_which_there_are_several),
        cmocka_unit_test(a_speedup_is_unclear_if_the_step_times_overlap),
        cmocka_unit_test(no_speedup_is_unclear_without_steps_or_a_difference),
        cmocka_unit_test(one_incomplete_side_makes_the_comparison_incomplete),
    };
    return cmocka_run_group_tests_name("comparison", tests, NULL, NULL);
}
