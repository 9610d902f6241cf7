#include "base/names.h"
#include "base/unknown.h"
#include "blocks/forward_calls.h"
#include "unit/suite.h"

enum { FORWARD_THREAD, BACKWARD_THREAD, THREAD_COUNT };

static const struct names no_names;

static struct record span_of(uint32_t thread, int64_t start, int64_t end, int64_t number)
{
    return (struct record){.thread = thread, .time = start, .span = {.end = end, .correlation = number}};
}

/* An operator with that number, directly in the module of that name. */
static void run_module(struct forward_calls *calls, uint32_t thread, int64_t time, uint32_t name,
                       int64_t number)
{
    struct record span = span_of(thread, time, time + 1, number);
    span.span.name = name;
    forward_calls_enter_module(calls, &span);
    forward_calls_add_operator(calls, &span, &(struct call_site){0});
}

/* 0 if the node's operator is not known. */
static uint32_t module_of_node(struct forward_calls *calls, int64_t start, int64_t end, int64_t number)
{
    struct record node = span_of(BACKWARD_THREAD, start, end, number);
    struct call_site site;
    return forward_calls_find(calls, &node, &site) ? site.module : 0;
}

static void a_node_without_a_known_number_has_no_operator(void **state)
{
    struct forward_calls *calls = forward_calls_new(THREAD_COUNT, &no_names);
    assert_int_equal(module_of_node(calls, 1, 2, 0), 0);
    run_module(calls, FORWARD_THREAD, 10, 'a', 0);
    assert_int_equal(module_of_node(calls, 20, 21, 0), 'a');
    assert_int_equal(module_of_node(calls, 22, 23, 1), 0);
    assert_int_equal(module_of_node(calls, 24, 25, -1), 0);
    assert_int_equal(module_of_node(calls, 26, 27, UNKNOWN), 0);
    forward_calls_free(calls);
}

static void a_number_that_is_forgotten_is_not_taken_for_another(void **state)
{
    const int64_t far_later = 1 << 30;
    struct forward_calls *calls = forward_calls_new(THREAD_COUNT, &no_names);
    run_module(calls, FORWARD_THREAD, 10, 'a', 5);
    run_module(calls, FORWARD_THREAD, 11, 'b', 5 + far_later);
    assert_int_not_equal(module_of_node(calls, 20, 21, 5), 'b');
    assert_int_equal(module_of_node(calls, 22, 23, 5 + far_later), 'b');
    forward_calls_free(calls);
}

static void what_checkpointing_runs_again_serves_only_the_nodes_inside(void **state)
{
    struct forward_calls *calls = forward_calls_new(THREAD_COUNT, &no_names);
    run_module(calls, FORWARD_THREAD, 10, 'a', 1);
    run_module(calls, FORWARD_THREAD, 11, 'b', 2);
    run_module(calls, FORWARD_THREAD, 12, 'c', 3);
    assert_int_equal(module_of_node(calls, 20, 40, 3), 'c');
    run_module(calls, BACKWARD_THREAD, 21, 'r', 1);
    assert_int_equal(module_of_node(calls, 30, 31, 1), 'r');
    assert_int_equal(module_of_node(calls, 32, 33, 2), 'b');
    assert_int_equal(module_of_node(calls, 40, 41, 1), 'a');
    forward_calls_free(calls);
}

static void the_work_of_a_node_is_not_its_forward_operator(void **state)
{
    struct forward_calls *calls = forward_calls_new(THREAD_COUNT, &no_names);
    run_module(calls, FORWARD_THREAD, 10, 'a', 1);
    assert_int_equal(module_of_node(calls, 20, 30, 1), 'a');
    run_module(calls, BACKWARD_THREAD, 21, 'w', 1);
    assert_int_equal(module_of_node(calls, 25, 26, 1), 'a');
    assert_int_equal(module_of_node(calls, 40, 50, 1), 'a');
    forward_calls_free(calls);
}

enum { SEED_COUNT = 300, SPAN_COUNT = 60, NUMBER_COUNT = 12 };

enum part { PART_MODULE, PART_CALL, PART_OPERATOR, PART_COUNT };

/* A span's name is its place. */
struct forward_pass {
    struct record spans[SPAN_COUNT];
    enum part parts[SPAN_COUNT];
};

static uint32_t innermost_around(const struct forward_pass *pass, size_t place, enum part part)
{
    const struct record *asked = &pass->spans[place];
    uint32_t found = NAME_NONE;
    for (uint32_t i = 0; i < place; i++)
        if (pass->parts[i] == part && pass->spans[i].thread == asked->thread &&
            pass->spans[i].span.end > asked->time)
            found = i;
    return found;
}

static void check_node(const struct forward_pass *pass, struct forward_calls *calls, int64_t number)
{
    size_t last = SPAN_COUNT;
    for (size_t i = 0; i < SPAN_COUNT; i++)
        if (pass->parts[i] == PART_OPERATOR && pass->spans[i].span.correlation == number)
            last = i;
    struct record node = span_of(BACKWARD_THREAD, 1000 + number, 1001 + number, number);
    struct call_site site = {0};
    assert_int_equal(forward_calls_find(calls, &node, &site), last < SPAN_COUNT);
    if (last == SPAN_COUNT)
        return;
    assert_int_equal(site.module, innermost_around(pass, last, PART_MODULE));
    assert_int_equal(site.call, innermost_around(pass, last, PART_CALL));
}

static void check_seed(uint64_t random)
{
    struct forward_calls *calls = forward_calls_new(THREAD_COUNT, &no_names);
    struct forward_pass pass;
    int64_t time = 0;
    for (uint32_t i = 0; i < SPAN_COUNT; i++) {
        time += random_below(&random, 3);
        struct record *span = &pass.spans[i];
        *span = (struct record){.time = time, .span.name = i};
        span->thread = random_below(&random, THREAD_COUNT);
        span->span.end = time + random_below(&random, 15);
        span->span.correlation = random_below(&random, NUMBER_COUNT);
        pass.parts[i] = random_below(&random, PART_COUNT);
        if (pass.parts[i] == PART_MODULE)
            forward_calls_enter_module(calls, span);
        else if (pass.parts[i] == PART_CALL)
            forward_calls_enter_call(calls, span);
        else
            forward_calls_add_operator(calls, span, &(struct call_site){0});
    }
    for (int64_t number = 0; number < NUMBER_COUNT; number++)
        check_node(&pass, calls, number);
    forward_calls_free(calls);
}

static void a_node_goes_to_the_innermost_spans_around_the_last_operator_of_its_number(void **state)
{
    for (uint64_t seed = 1; seed <= SEED_COUNT; seed++)
        check_seed(seed);
}

UNIT_SUITE(forward_calls)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_node_without_a_known_number_has_no_operator),
        cmocka_unit_test(a_number_that_is_forgotten_is_not_taken_for_another),
        cmocka_unit_test(what_checkpointing_runs_again_serves_only_the_nodes_inside),
        cmocka_unit_test(the_work_of_a_node_is_not_its_forward_operator),
        cmocka_unit_test(a_node_goes_to_the_innermost_spans_around_the_last_operator_of_its_number),
    };
    return cmocka_run_group_tests_name("forward_calls", tests, NULL, NULL);
}
