/* Why a request failed, for gaps that are given segment by segment. */
#include "unit/suite.h"

#include "memory/failure.h"

#define MIB (INT64_C(1) << 20)

static const struct pool OWN = {0};
static const struct pool OTHER_STREAM = {.stream = 7};
static const struct pool SMALL = {.is_small = true};
static const struct pool GRAPH = {.id = {.second = 1}, .stream = 7};
static const struct pool UNNAMED = {.id = {.first = UNKNOWN, .second = UNKNOWN}};

/* Sizes are MiB. A segment that is left out has no gaps. */
struct trial {
    int64_t request;
    struct pool pool;
    int64_t device_free;
    int64_t pending;
    struct segment_gaps segments[3];
    struct allocator_settings settings;
};

/* A segment with gaps of 40 MiB between its blocks. */
static struct segment_gaps split(struct pool pool, int64_t free)
{
    return (struct segment_gaps){
        .pool = pool, .free = free * MIB, .largest = 40 * MIB, .whole_pages = free * MIB};
}

static struct segment_gaps empty(struct pool pool, int64_t size)
{
    return (struct segment_gaps){
        .pool = pool, .free = size * MIB, .largest = size * MIB, .whole_pages = size * MIB, .is_empty = true};
}

/* A segment with gaps of half a MiB. */
static struct segment_gaps crumbs(struct pool pool, int64_t free, bool is_expandable)
{
    return (struct segment_gaps){
        .pool = pool, .free = free * MIB, .largest = MIB / 2, .is_expandable = is_expandable};
}

static struct failure_verdict judge(struct trial trial)
{
    segment_gaps_list segments = {.items = trial.segments, .count = COUNT_OF(trial.segments)};
    return failure_judge(&(struct failure_scene){.request = trial.request * MIB,
                                                 .pool = trial.pool,
                                                 .device_free = trial.device_free * MIB,
                                                 .pending = trial.pending * MIB,
                                                 .segments = &segments,
                                                 .settings = &trial.settings});
}

#define assert_cause(expected, ...) assert_int_equal(judge((struct trial){__VA_ARGS__}).cause, expected)

static void it_is_fragmentation_if_own_gaps_and_free_memory_would_cover_it(void **state)
{
    assert_cause(FAILURE_FRAGMENTATION, .request = 100, .device_free = 20, .segments = {split(OWN, 80)});
    assert_cause(FAILURE_TOO_MUCH, .request = 101, .device_free = 20, .segments = {split(OWN, 80)});
    assert_cause(FAILURE_PENDING, .request = 101, .device_free = 20, .pending = 1,
                 .segments = {split(OWN, 80)});
}

static void expandable_segments_could_use_only_whole_pages_of_the_free_memory(void **state)
{
    assert_cause(FAILURE_NO_WHOLE_PAGE, .request = 3, .device_free = 2, .segments = {crumbs(OWN, 2, false)});
    assert_cause(FAILURE_FRAGMENTATION, .request = 100, .device_free = 39, .segments = {split(OWN, 80)});
    assert_cause(FAILURE_NO_WHOLE_PAGE, .request = 101, .device_free = 39, .segments = {split(OWN, 80)});
}

static void the_split_limit_is_blamed_only_for_a_gap_that_it_bars(void **state)
{
    const struct allocator_settings limit = {.rounding.max_split_size = 40 * MIB};
    assert_cause(FAILURE_UNNAMED_POOL, .request = 10, .segments = {empty(OWN, 39)}, .settings = limit);
    assert_cause(FAILURE_SPLIT_LIMIT, .request = 39, .segments = {empty(OWN, 40)}, .settings = limit);
    assert_cause(FAILURE_UNNAMED_POOL, .request = 40, .segments = {empty(OWN, 59)}, .settings = limit);
    assert_cause(FAILURE_SPLIT_LIMIT, .request = 40, .segments = {empty(OWN, 60)}, .settings = limit);
}

static void other_streams_gaps_count_only_as_far_as_whole_pages_could_go_back(void **state)
{
    assert_cause(FAILURE_FRAGMENTATION, .request = 80, .segments = {split(OTHER_STREAM, 80)});
    assert_cause(FAILURE_OTHER_POOLS, .request = 80, .segments = {crumbs(OTHER_STREAM, 80, false)});
    assert_cause(FAILURE_OTHER_POOLS, .request = 80, .segments = {crumbs(SMALL, 80, false)});
    assert_cause(FAILURE_OTHER_POOLS, .request = 80, .segments = {empty(OTHER_STREAM, 80)});
}

static void a_private_pools_gaps_serve_only_its_own_requests(void **state)
{
    assert_cause(FAILURE_OTHER_POOLS, .request = 80, .segments = {split(GRAPH, 80)});
    assert_cause(FAILURE_FRAGMENTATION, .request = 80, .pool = GRAPH, .segments = {split(GRAPH, 80)});
    assert_cause(FAILURE_OTHER_POOLS, .request = 80, .pool = GRAPH, .segments = {split(OWN, 80)});
}

static void a_segment_of_no_named_pool_is_private_if_it_is_empty_and_was_not_released(void **state)
{
    assert_cause(FAILURE_OTHER_POOLS, .request = 80, .segments = {empty(UNNAMED, 40), empty(UNNAMED, 40)});
    assert_cause(FAILURE_FRAGMENTATION, .request = 80, .segments = {split(UNNAMED, 80)});
}

static void a_gap_that_fits_was_refused_by_a_setting_or_is_of_another_pool(void **state)
{
    assert_cause(FAILURE_SPLIT_LIMIT, .request = 30, .segments = {split(OWN, 80)},
                 .settings.rounding.max_split_size = 32 * MIB);
    assert_cause(FAILURE_UNNAMED_POOL, .request = 30, .segments = {split(OWN, 80)});
}

static void with_expandable_segments_it_is_never_fragmentation(void **state)
{
    assert_cause(FAILURE_PARTS_OF_PAGES, .request = 80, .segments = {crumbs(OWN, 80, true)});
    assert_cause(FAILURE_SETTING_IGNORED, .request = 80, .segments = {split(OWN, 80)},
                 .settings.expandable_segments = true);
    assert_cause(FAILURE_TOO_MUCH, .request = 81, .segments = {crumbs(OWN, 80, true)});
}

static void a_limit_is_blamed_only_if_the_device_had_room_for_the_segment(void **state)
{
    assert_cause(FAILURE_PROCESS_LIMIT, .request = 80, .device_free = 90, .segments = {split(OWN, 80)});
    assert_cause(FAILURE_PROCESS_LIMIT, .request = 1, .device_free = 19);
    assert_cause(FAILURE_SEGMENT_SIZE, .request = 1, .device_free = 3);
    assert_cause(FAILURE_SEGMENT_SIZE, .request = 2, .device_free = 19);
    assert_cause(FAILURE_PROCESS_LIMIT, .request = 22, .device_free = 39);
    assert_cause(FAILURE_SEGMENT_SIZE, .request = 22, .device_free = 39, .segments = {crumbs(OWN, 1, true)});
    assert_cause(FAILURE_FRAGMENTATION, .request = 2, .device_free = 19, .segments = {crumbs(OWN, 2, false)});
}

static void a_private_pools_gaps_are_added_up_over_its_streams(void **state)
{
    struct pool same_graph = {.id = GRAPH.id, .stream = 8};
    struct failure_verdict verdict = judge((struct trial){
        .request = 500, .segments = {split(GRAPH, 80), split(OTHER_STREAM, 120), split(same_graph, 80)}});
    assert_int_equal(verdict.barred.barrier, BARRIER_POOL_ID);
    assert_int_equal(verdict.barred.free, 160 * MIB);
}

static void an_absurd_request_is_too_much(void **state)
{
    assert_cause(FAILURE_TOO_MUCH, .request = INT64_MAX / MIB, .device_free = 1000);
}

UNIT_SUITE(failure)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_fragmentation_if_own_gaps_and_free_memory_would_cover_it),
        cmocka_unit_test(expandable_segments_could_use_only_whole_pages_of_the_free_memory),
        cmocka_unit_test(the_split_limit_is_blamed_only_for_a_gap_that_it_bars),
        cmocka_unit_test(other_streams_gaps_count_only_as_far_as_whole_pages_could_go_back),
        cmocka_unit_test(a_private_pools_gaps_serve_only_its_own_requests),
        cmocka_unit_test(a_segment_of_no_named_pool_is_private_if_it_is_empty_and_was_not_released),
        cmocka_unit_test(a_gap_that_fits_was_refused_by_a_setting_or_is_of_another_pool),
        cmocka_unit_test(with_expandable_segments_it_is_never_fragmentation),
        cmocka_unit_test(a_limit_is_blamed_only_if_the_device_had_room_for_the_segment),
        cmocka_unit_test(a_private_pools_gaps_are_added_up_over_its_streams),
        cmocka_unit_test(an_absurd_request_is_too_much),
    };
    return cmocka_run_group_tests_name("failure", tests, NULL, NULL);
}
