#include "fit/warm_up.h"

#include "base/units.h"
#include "unit/fit/written.h"
#include "unit/suite.h"

/* A model of one weight, in a step with one activation. Both are large enough for a segment of their own. */
enum { WEIGHT = 12 * MIB, ACTIVATION = 100 * MIB };

static void write_older(struct history *history, int64_t size, enum block_origin origin)
{
    uint32_t block = written_block(history, 0, size, ROLE_WEIGHTS);
    history->blocks.items[block].origin = origin;
}

static void write_step(struct history *history)
{
    uint32_t activation = written_block(history, 1, ACTIVATION, ROLE_ACTIVATIONS);
    uint32_t gradient = written_block(history, 2, WEIGHT, ROLE_GRADIENTS);
    written_event(history, EVENT_FREE, activation);
    written_event(history, EVENT_FREE, gradient);
}

/* The state splits the activation's first segment, so the next step needs a second. */
static void assert_state_lies_in_a_segment(struct history *history, size_t states)
{
    struct warm_up warm_up = warm_up_add(history);
    assert_int_equal(warm_up.lasting.count, states);
    struct start_pool pool = {0};
    struct allocator_start start = {.pools = {.items = &pool, .count = 1}};
    int64_t *sizes = history_sizes(&warm_up.history);
    struct allocator_outcome outcome =
        warm_up_play(&warm_up, &start, (struct allocator_options){.limit = NO_LIMIT}, sizes);
    assert_int_equal(outcome.peak_reserved, 2 * WEIGHT + 2 * ACTIVATION);
    assert_int_equal(history_find_peak(history, sizes).bytes, (2 + states) * WEIGHT + ACTIVATION);
    free(sizes);
    warm_up_free(&warm_up);
    history_free(history);
}

static void a_trace_has_the_state_within_its_older_memory(void **state)
{
    for (size_t states = 1; states <= 2; states++) {
        struct history history = {0};
        write_older(&history, (int64_t)(1 + states) * WEIGHT, ORIGIN_OLDER_REST);
        write_step(&history);
        assert_state_lies_in_a_segment(&history, states);
    }
}

static void a_snapshot_has_the_state_as_older_blocks_even_if_it_frees_them_in_the_end(void **state)
{
    struct history history = {0};
    for (size_t i = 0; i < 3; i++)
        write_older(&history, WEIGHT, ORIGIN_OLDER);
    write_step(&history);
    for (uint32_t block = 0; block < 3; block++)
        written_event(&history, EVENT_FREE, block);
    assert_state_lies_in_a_segment(&history, 2);
}

static void a_later_cycle_gets_a_warm_up_though_the_first_made_the_state(void **state)
{
    struct history history = {0};
    write_older(&history, WEIGHT, ORIGIN_OLDER_REST);
    uint32_t made = written_block(&history, 3, 2 * WEIGHT, ROLE_OPTIMIZER_STATE);
    written_event(&history, EVENT_FREE, made);
    written_event(&history, EVENT_FREE, 0);
    written_event(&history, EVENT_EMPTY_CACHE, 0);
    write_older(&history, 3 * WEIGHT, ORIGIN_OLDER_REST);
    write_step(&history);
    assert_state_lies_in_a_segment(&history, 2);
}

static void older_memory_beyond_the_state_is_a_workspace_that_the_backward_pass_takes(void **state)
{
    enum { WORKSPACE = 32 * MIB, LARGE_WEIGHT = 200 * MIB };
    struct history history = {0};
    write_older(&history, 3 * LARGE_WEIGHT + 2 * WORKSPACE, ORIGIN_OLDER_REST);
    written_event(&history, EVENT_FREE, written_block(&history, 1, LARGE_WEIGHT, ROLE_GRADIENTS));
    struct warm_up warm_up = warm_up_add(&history);
    assert_int_equal(warm_up.lasting.count, 3);
    assert_int_equal(warm_up.lasting.items[0].size, WORKSPACE);
    assert_int_equal(warm_up.history.events.items[1].block, warm_up.lasting.items[0].block);
    warm_up_free(&warm_up);
    history_free(&history);
}

static void there_is_no_warm_up_without_older_state(void **state)
{
    struct history history = {0};
    write_older(&history, WEIGHT, ORIGIN_OLDER_REST);
    write_step(&history);
    assert_int_equal(warm_up_add(&history).history.events.count, 0);

    history.blocks.items[0].requested = 5 * WEIGHT;
    written_block(&history, 3, WEIGHT, ROLE_OPTIMIZER_STATE);
    assert_int_equal(warm_up_add(&history).history.events.count, 0);
    history_free(&history);
}

UNIT_SUITE(warm_up)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_has_the_state_within_its_older_memory),
        cmocka_unit_test(a_snapshot_has_the_state_as_older_blocks_even_if_it_frees_them_in_the_end),
        cmocka_unit_test(a_later_cycle_gets_a_warm_up_though_the_first_made_the_state),
        cmocka_unit_test(older_memory_beyond_the_state_is_a_workspace_that_the_backward_pass_takes),
        cmocka_unit_test(there_is_no_warm_up_without_older_state),
    };
    return cmocka_run_group_tests_name("warm_up", tests, NULL, NULL);
}
