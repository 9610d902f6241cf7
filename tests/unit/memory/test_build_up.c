#include "base/buffer.h"
#include "base/units.h"
#include "memory/leaks.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <inttypes.h>

/* A synthetic loop on a GPU. Each operator is a site, and each step needs 40 MiB for a moment at its end. */
struct loop {
    struct buffer text;
    int64_t time; /* microseconds */
    int64_t step_start;
    int steps;
    int64_t level;
    ARRAY(int64_t) sizes; /* by address; 0 once freed */
    ARRAY(const char *) operators;

    struct trace trace;
    struct summary summary;
    struct step_history history;
    finding_list findings;
};

#define BACKWARD "autograd::engine::evaluate_function: MmBackward0"

static void add_span(struct loop *loop, const char *category, const char *name, int64_t start)
{
    buffer_printf(&loop->text,
                  "{'ph':'X','cat':'%s','name':'%s','pid':1,'tid':1,'ts':%" PRId64 ",'dur':%" PRId64 "},",
                  category, name, start, loop->time - start);
}

static void add_event(struct loop *loop, const char *operator_name, size_t block, int64_t bytes)
{
    loop->level += bytes;
    buffer_printf(&loop->text,
                  "{'ph':'i','name':'[memory]','pid':1,'tid':1,'ts':%" PRId64 ",'args':{'Device Type':1,"
                  "'Device Id':0,'Addr':%zu,'Bytes':%" PRId64 ",'Total Allocated':%" PRId64 "}},",
                  loop->time + 2, block + 1, bytes, loop->level);
    loop->time += 3;
    add_span(loop, "cpu_op", operator_name, loop->time - 2);
    loop->time++;
}

static void allocate(struct loop *loop, const char *operator_name, int64_t bytes)
{
    add_event(loop, operator_name, loop->sizes.count, bytes);
    *ARRAY_PUSH(loop->sizes) = bytes;
    *ARRAY_PUSH(loop->operators) = operator_name;
}

/* Frees the oldest live blocks of that operator, at most `count`, inside the operator `freer`. */
static void free_in(struct loop *loop, const char *freer, const char *operator_name, size_t count)
{
    for (size_t i = 0; i < loop->sizes.count && count > 0; i++) {
        if (loop->sizes.items[i] == 0 || strcmp(loop->operators.items[i], operator_name) != 0)
            continue;
        add_event(loop, freer, i, -loop->sizes.items[i]);
        loop->sizes.items[i] = 0;
        count--;
    }
}

static void free_all(struct loop *loop, const char *operator_name)
{
    free_in(loop, "other", operator_name, SIZE_MAX);
}

static void end_step(struct loop *loop)
{
    allocate(loop, "work", 40 * MIB);
    free_all(loop, "work");
    char *name = alloc_printf("ProfilerStep#%d", loop->steps);
    add_span(loop, "user_annotation", name, loop->step_start);
    free(name);
    loop->steps++;
    loop->step_start = loop->time;
}

/* Each step leaves that many bytes, after it has freed those of all earlier steps if it is a fourth. */
static void stash(struct loop *loop, int64_t bytes)
{
    if (loop->steps % 4 == 0)
        free_all(loop, "stash");
    allocate(loop, "stash", bytes);
}

static const struct device_history *measure(struct loop *loop)
{
    char *file = alloc_printf(FILE_OF("%s"), buffer_text(&loop->text));
    loop->trace = spelled_load(file);
    free(file);
    summary_measure(&loop->trace, WINDOW_WHOLE, NULL, &loop->summary);
    struct error error;
    assert_true(leaks_measure(&loop->trace, WINDOW_WHOLE, &loop->summary,
                              &(struct leaks_request){.by = BY_OP}, &loop->history, &loop->findings, &error));
    return &loop->history.devices.items[0];
}

static void loop_free(struct loop *loop)
{
    findings_free(&loop->findings);
    step_history_free(&loop->history);
    summary_free(&loop->summary);
    trace_free(&loop->trace);
    buffer_free(&loop->text);
    free(loop->sizes.items);
    free(loop->operators.items);
}

static void assert_only_owner(const struct explanation *held, const char *name, int64_t bytes)
{
    assert_non_null(held);
    assert_int_equal(held->owners.rows.count, 1);
    assert_string_equal(held->owners.rows.items[0].name, name);
    assert_int_equal(held->owners.rows.items[0].bytes, bytes);
}

/* It frees the loop. */
static void assert_no_build_up(struct loop *loop, enum growth_verdict verdict)
{
    const struct device_history *gpu = measure(loop);
    assert_false(gpu->leaves_out_build_up);
    assert_int_equal(gpu->growth.verdict, verdict);
    loop_free(loop);
}

static void a_sawtooth_is_no_leak_wherever_the_recording_ends(void **state)
{
    for (int steps = 7; steps <= 14; steps++) {
        struct loop loop = {0};
        while (loop.steps < steps) {
            stash(&loop, 8 * MIB);
            end_step(&loop);
        }
        const struct device_history *gpu = measure(&loop);
        assert_int_equal(gpu->growth.verdict, GROWTH_STEADY);
        assert_int_equal(gpu->growth.net, 0);
        assert_int_equal(gpu->build_up.step, 3);
        assert_int_equal(gpu->build_up.added, 24 * MIB);
        assert_only_owner(gpu->waiting, "stash", 24 * MIB);
        assert_null(gpu->survivors);
        loop_free(&loop);
    }
}

static void a_leak_beside_a_sawtooth_has_its_own_rate_and_owner(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 11) {
        stash(&loop, 8 * MIB);
        allocate(&loop, "leak", 512);
        end_step(&loop);
    }
    const struct device_history *gpu = measure(&loop);
    assert_int_equal(gpu->growth.verdict, GROWTH_GROWING);
    assert_int_equal(steps_growth_rate(&gpu->growth), 512);
    assert_int_equal(gpu->growers.rows.count, 1);
    assert_int_equal(gpu->growers.rows.items[0].net, 10 * 512);
    assert_only_owner(gpu->survivors, "leak", INT64_C(10) * 512);
    assert_only_owner(gpu->waiting, "stash", 24 * MIB);
    loop_free(&loop);
}

static void a_site_that_builds_up_can_also_leak(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 12) {
        stash(&loop, 8 * MIB);
        allocate(&loop, "stash", MIB);
        ARRAY_LAST(loop.operators) = "never freed";
        end_step(&loop);
    }
    const struct device_history *gpu = measure(&loop);
    assert_int_equal(gpu->growth.verdict, GROWTH_GROWING);
    assert_int_equal(steps_growth_rate(&gpu->growth), MIB);
    assert_int_equal(gpu->growers.rows.items[0].median, MIB);
    assert_int_equal(gpu->growers.rows.items[0].net, gpu->growth.net);
    loop_free(&loop);
}

static void memory_that_is_no_longer_collected_grows(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 20) {
        if (loop.steps == 4 || loop.steps == 8)
            free_all(&loop, "stash");
        allocate(&loop, "stash", 8 * MIB);
        end_step(&loop);
    }
    assert_no_build_up(&loop, GROWTH_GROWING);
}

/* It frees the loop. Garbage that is tiny beside a leak may count with it. */
static void assert_grows(struct loop *loop, const char *grower, int64_t rate)
{
    const struct device_history *gpu = measure(loop);
    assert_int_equal(gpu->growth.verdict, GROWTH_GROWING);
    assert_in_range(steps_growth_rate(&gpu->growth), rate, rate + rate / 1000);
    assert_int_equal(gpu->growers.rows.count, 1);
    assert_string_equal(names_text(&gpu->growers.names, gpu->growers.rows.items[0].name), grower);
    assert_int_equal(gpu->growers.rows.items[0].net, gpu->growth.net);
    loop_free(loop);
}

static void a_cache_that_is_replaced_as_it_grows_cannot_hide_in_a_pile(void **state)
{
    const int64_t garbage[] = {512, 64 * MIB};
    /* The shorter run has one collection. */
    const int steps[] = {20, 8};
    for (size_t i = 0; i < COUNT_OF(garbage) * COUNT_OF(steps); i++) {
        struct loop loop = {0};
        while (loop.steps < steps[i / COUNT_OF(garbage)]) {
            stash(&loop, garbage[i % COUNT_OF(garbage)]);
            free_all(&loop, "cache");
            allocate(&loop, "stash", (loop.steps + 1) * MIB);
            ARRAY_LAST(loop.operators) = "cache";
            end_step(&loop);
        }
        assert_grows(&loop, "stash", MIB);
    }
}

static void a_pile_of_ever_larger_blocks_grows(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 20) {
        stash(&loop, (loop.steps + 1) * MIB);
        end_step(&loop);
    }
    assert_grows(&loop, "stash", MIB);
}

static void what_an_older_generation_frees_is_no_growth(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 38) {
        if (loop.steps % 20 == 0)
            free_all(&loop, "promoted");
        stash(&loop, 8 * MIB);
        if (loop.steps % 4 == 3)
            ARRAY_LAST(loop.operators) = "promoted";
        end_step(&loop);
    }
    const struct device_history *gpu = measure(&loop);
    assert_int_equal(gpu->growth.verdict, GROWTH_STEADY);
    assert_int_equal(gpu->growth.net, 0);
    loop_free(&loop);
}

static void what_outlives_each_collection_is_unclear_until_it_is_freed(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 24) {
        stash(&loop, 8 * MIB);
        if (loop.steps % 4 == 3)
            ARRAY_LAST(loop.operators) = "promoted";
        end_step(&loop);
    }
    const struct device_history *gpu = measure(&loop);
    assert_int_equal(gpu->growth.verdict, GROWTH_UNEVEN);
    assert_in_range(gpu->growth.net, 4 * 8 * MIB, 6 * 8 * MIB);
    loop_free(&loop);
}

static void a_few_collections_that_each_leave_a_block_are_no_period(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 39) {
        allocate(&loop, "stash", 8 * MIB);
        if (loop.steps % 12 == 1) {
            ARRAY_LAST(loop.operators) = "promoted";
            free_all(&loop, "stash");
        }
        end_step(&loop);
    }
    assert_int_equal(measure(&loop)->growth.verdict, GROWTH_UNEVEN);
    loop_free(&loop);
}

static void a_small_survivor_hides_no_leak_in_each_period(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 24) {
        stash(&loop, 8 * MIB);
        if (loop.steps == 7) {
            allocate(&loop, "stash", 512);
            ARRAY_LAST(loop.operators) = "promoted";
        }
        if (loop.steps % 4 == 1)
            allocate(&loop, "leak", 16 * MIB);
        end_step(&loop);
    }
    assert_int_equal(measure(&loop)->growth.verdict, GROWTH_GROWING);
    loop_free(&loop);
}

static void outputs_of_uneven_size_beside_a_pile_are_no_cache(void **state)
{
    const int64_t sizes[] = {5, 17, 19, 4, 10, 18, 19, 12};
    struct loop loop = {0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        stash(&loop, 8 * MIB);
        free_all(&loop, "output");
        allocate(&loop, "stash", sizes[i] * MIB);
        ARRAY_LAST(loop.operators) = "output";
        end_step(&loop);
    }
    assert_int_not_equal(measure(&loop)->growth.verdict, GROWTH_GROWING);
    loop_free(&loop);
}

static void a_collection_of_small_blocks_excuses_no_large_ones(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 5) {
        if (loop.steps == 2)
            free_all(&loop, "stash");
        for (int i = 0; i < 3; i++)
            allocate(&loop, "stash", 512);
        allocate(&loop, "stash", 100 * MIB);
        ARRAY_LAST(loop.operators) = "never freed";
        end_step(&loop);
    }
    const struct device_history *gpu = measure(&loop);
    assert_int_equal(gpu->growth.verdict, GROWTH_GROWING);
    assert_int_equal(gpu->growth.median / MIB, 100);
    assert_null(gpu->waiting);
    loop_free(&loop);
}

static void a_collection_excuses_only_as_much_as_it_freed(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 30) {
        if (loop.steps == 10)
            free_all(&loop, "stash");
        allocate(&loop, "stash", MIB);
        end_step(&loop);
    }
    /* It freed 10 blocks, and 19 have come since. */
    assert_int_equal(measure(&loop)->growth.net, 9 * MIB);
    loop_free(&loop);
}

/* The first step of each period takes 8 MiB, and the last frees them and keeps `leak` bytes. */
static void repeat(struct loop *loop, int period, int steps, int64_t leak)
{
    while (loop->steps < steps) {
        if (loop->steps % period == 0)
            allocate(loop, "gradients", 8 * MIB);
        if (loop->steps == period - 1)
            allocate(loop, "state", 16 * MIB);
        if (loop->steps % period == period - 1)
            free_all(loop, "gradients");
        if (loop->steps % period == period - 1 && leak > 0)
            allocate(loop, "leak", leak);
        end_step(loop);
    }
}

static void steps_that_repeat_are_judged_over_whole_periods(void **state)
{
    for (int period = 2; period <= 8; period++) {
        for (int steps = 3 * period; steps <= 4 * period; steps++) {
            struct loop healthy = {0};
            repeat(&healthy, period, steps, 0);
            assert_no_build_up(&healthy, GROWTH_STEADY);
            struct loop leaky = {0};
            repeat(&leaky, period, steps, period * INT64_C(512));
            assert_grows(&leaky, "leak", 512);
        }
    }
}

static void a_small_build_up_is_neither_a_leak_nor_reported(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 12) {
        stash(&loop, 512);
        end_step(&loop);
    }
    const struct device_history *gpu = measure(&loop);
    assert_int_equal(gpu->growth.verdict, GROWTH_STEADY);
    assert_int_equal(gpu->growth.net, 0);
    assert_null(gpu->waiting);
    loop_free(&loop);
}

static void what_a_backward_pass_makes_or_uses_is_neither_a_leak_nor_reported(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 16) {
        if (loop.steps % 6 == 0) {
            free_in(&loop, BACKWARD, "saved", SIZE_MAX);
            free_all(&loop, BACKWARD);
        }
        allocate(&loop, "saved", 8 * MIB);
        allocate(&loop, BACKWARD, 8 * MIB);
        end_step(&loop);
    }
    const struct device_history *gpu = measure(&loop);
    assert_int_equal(gpu->growth.verdict, GROWTH_STEADY);
    assert_null(gpu->waiting);
    loop_free(&loop);
}

/* The healthy loops leak a little, so that their blocks are looked at. */
static void end_leaky_step(struct loop *loop)
{
    allocate(loop, "leak", 64 * MIB);
    end_step(loop);
}

static void a_warm_up_is_no_build_up(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 12) {
        if (loop.steps >= 4)
            free_all(&loop, "tune");
        allocate(&loop, "tune", 8 * MIB);
        end_leaky_step(&loop);
    }
    assert_no_build_up(&loop, GROWTH_GROWING);
}

static void blocks_that_come_in_one_step_or_last_for_one_are_no_build_up(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 16) {
        if (loop.steps % 4 == 3)
            free_all(&loop, "evaluate");
        for (int i = 0; i < 3 && loop.steps % 4 == 0; i++)
            allocate(&loop, "evaluate", 8 * MIB);
        free_all(&loop, "batch");
        for (int i = 0; i <= loop.steps % 4; i++)
            allocate(&loop, "batch", 8 * MIB);
        end_leaky_step(&loop);
    }
    assert_no_build_up(&loop, GROWTH_GROWING);
}

static void a_queue_that_is_dropped_in_each_epoch_is_no_build_up(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 24) {
        int place = loop.steps % 8;
        if (place == 0)
            free_all(&loop, "prefetch");
        if (place >= 3)
            free_in(&loop, "other", "prefetch", 1);
        allocate(&loop, "prefetch", 8 * MIB);
        end_leaky_step(&loop);
    }
    assert_no_build_up(&loop, GROWTH_GROWING);
}

static void a_queue_that_is_filled_in_one_step_is_no_build_up(void **state)
{
    struct loop loop = {0};
    while (loop.steps < 12) {
        int place = loop.steps % 3;
        if (place == 0)
            allocate(&loop, "prefetch", 8 * MIB);
        else
            free_in(&loop, "other", "prefetch", (size_t)place);
        if (place < 2)
            allocate(&loop, "prefetch", 8 * MIB);
        end_leaky_step(&loop);
    }
    assert_no_build_up(&loop, GROWTH_GROWING);
}

static void requests_that_come_and_go_are_no_build_up(void **state)
{
    const size_t finished[] = {0, 0, 0, 2, 1, 1, 1, 1, 2, 2};
    struct loop loop = {0};
    while (loop.steps < 30) {
        free_in(&loop, "other", "request", finished[loop.steps % 10]);
        allocate(&loop, "request", 8 * MIB);
        end_leaky_step(&loop);
    }
    assert_no_build_up(&loop, GROWTH_GROWING);
}

static void only_blocks_that_grow_in_number_call_for_the_log(void **state)
{
    struct step_levels levels[] = {{.end = 8 * MIB}, {.end = 16 * MIB}, {.end = 24 * MIB}, {.end = 8 * MIB}};
    const struct growth steady = {.verdict = GROWTH_STEADY};
    assert_false(build_up_is_possible(levels, COUNT_OF(levels), &steady));
    levels[2].blocks = 2;
    assert_false(build_up_is_possible(levels, COUNT_OF(levels), &steady));
    levels[1].blocks = 1;
    assert_true(build_up_is_possible(levels, COUNT_OF(levels), &steady));
}

UNIT_SUITE(build_up)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sawtooth_is_no_leak_wherever_the_recording_ends),
        cmocka_unit_test(a_leak_beside_a_sawtooth_has_its_own_rate_and_owner),
        cmocka_unit_test(a_site_that_builds_up_can_also_leak),
        cmocka_unit_test(memory_that_is_no_longer_collected_grows),
        cmocka_unit_test(a_cache_that_is_replaced_as_it_grows_cannot_hide_in_a_pile),
        cmocka_unit_test(a_pile_of_ever_larger_blocks_grows),
        cmocka_unit_test(what_an_older_generation_frees_is_no_growth),
        cmocka_unit_test(what_outlives_each_collection_is_unclear_until_it_is_freed),
        cmocka_unit_test(a_few_collections_that_each_leave_a_block_are_no_period),
        cmocka_unit_test(a_small_survivor_hides_no_leak_in_each_period),
        cmocka_unit_test(outputs_of_uneven_size_beside_a_pile_are_no_cache),
        cmocka_unit_test(a_collection_of_small_blocks_excuses_no_large_ones),
        cmocka_unit_test(a_collection_excuses_only_as_much_as_it_freed),
        cmocka_unit_test(steps_that_repeat_are_judged_over_whole_periods),
        cmocka_unit_test(a_small_build_up_is_neither_a_leak_nor_reported),
        cmocka_unit_test(what_a_backward_pass_makes_or_uses_is_neither_a_leak_nor_reported),
        cmocka_unit_test(a_warm_up_is_no_build_up),
        cmocka_unit_test(blocks_that_come_in_one_step_or_last_for_one_are_no_build_up),
        cmocka_unit_test(a_queue_that_is_dropped_in_each_epoch_is_no_build_up),
        cmocka_unit_test(a_queue_that_is_filled_in_one_step_is_no_build_up),
        cmocka_unit_test(requests_that_come_and_go_are_no_build_up),
        cmocka_unit_test(only_blocks_that_grow_in_number_call_for_the_log),
    };
    return cmocka_run_group_tests_name("build_up", tests, NULL, NULL);
}
