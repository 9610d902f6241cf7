#include "blocks/replay.h"
#include "blocks/roles.h"
#include "unit/memory/brute_force.h"
#include "unit/memory/brute_passes.h"
#include "unit/memory/sample.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

#include <stdlib.h>

enum { NEVER = 0 };

static const struct sample_span two_steps[] = {
    SAMPLE_STEP(1, 100, 200), SAMPLE_NODE(130, 160, .thread = 1), SAMPLE_OPTIMIZER(170, 190),
    SAMPLE_STEP(2, 200, 300), SAMPLE_NODE(230, 260, .thread = 1), SAMPLE_OPTIMIZER(270, 290),
};

static const struct sample_span closure[] = {SAMPLE_OPTIMIZER(100, 190), SAMPLE_NODE(130, 160)};

/* The role of the block that has that many allocations before it. */
static enum role role_of(struct trace *trace, uint64_t serial)
{
    struct block_log log = sample_log(trace, NULL, sample_log_options(BY_ROLE));
    struct replay replay;
    replay_open(&replay, &log, (struct replay_options){.by = BY_DEFAULT});
    enum role role = ROLE_COUNT;
    while (replay_step(&replay, LATEST_TIME))
        if (replay.born && replay.born->serial == serial)
            role = replay.born->role;
    replay_close(&replay);
    block_log_free(&log);
    return role;
}

static void assert_role(const struct sample_span *spans, size_t span_count, int64_t birth, int64_t death,
                        const char *expected)
{
    const struct sample_event events[] = {
        {.time = birth, .bytes = 512, .total = 512, .address = 4096},
        {.time = death, .bytes = -512, .total = 0, .address = 4096},
    };
    struct sample sample;
    sample_make(&sample, events, death == NEVER ? 1 : 2, spans, span_count);
    assert_string_equal(roles_name(role_of(&sample.trace, 0)), expected);
    sample_free(&sample);
}

static void a_block_of_the_optimizer_is_its_state_unless_the_same_step_frees_it(void **state)
{
    assert_role(two_steps, COUNT_OF(two_steps), 170, 189, "optimizer temporaries");
    assert_role(two_steps, COUNT_OF(two_steps), 170, 190, "optimizer state");
    assert_role(two_steps, COUNT_OF(two_steps), 170, 240, "optimizer state");
    assert_role(two_steps, COUNT_OF(two_steps), 170, 280, "optimizer state");
    assert_role(two_steps, COUNT_OF(two_steps), 170, NEVER, "optimizer state");
}

static void a_block_of_backward_is_a_gradient_unless_backward_frees_it(void **state)
{
    assert_role(two_steps, COUNT_OF(two_steps), 130, 159, "backward temporaries");
    assert_role(two_steps, COUNT_OF(two_steps), 130, 240, "gradients");
    assert_role(two_steps, COUNT_OF(two_steps), 130, 160, "gradients");
    assert_role(two_steps, COUNT_OF(two_steps), 130, 180, "gradients");
    assert_role(two_steps, COUNT_OF(two_steps), 130, NEVER, "gradients");
}

static void any_other_block_is_told_by_where_it_is_freed(void **state)
{
    assert_role(two_steps, COUNT_OF(two_steps), 110, 130, "activations");
    assert_role(two_steps, COUNT_OF(two_steps), 110, 129, "forward temporaries");
    assert_role(two_steps, COUNT_OF(two_steps), 110, 180, "forward temporaries");
    assert_role(two_steps, COUNT_OF(two_steps), 110, NEVER, "persistent");
}

static void a_model_that_runs_in_a_closure_keeps_its_roles(void **state)
{
    assert_role(closure, COUNT_OF(closure), 110, 120, "forward temporaries");
    assert_role(closure, COUNT_OF(closure), 110, 140, "activations");
    assert_role(closure, COUNT_OF(closure), 140, 180, "gradients");
    assert_role(closure, COUNT_OF(closure), 160, 180, "optimizer temporaries");
    assert_role(closure, COUNT_OF(closure), 160, NEVER, "optimizer state");
}

static void a_role_is_found_by_its_whole_name(void **state)
{
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        assert_string_equal(roles_name(role), brute_role_names[role]);
        assert_int_equal(roles_find(brute_role_names[role]), role);
    }
    assert_int_equal(roles_find("optimizer"), ROLE_COUNT);
}

/* A training loop in which each part has a random length, and some are missing. */
static void draw_loop(struct sample *sample)
{
    bool has_closures = random_below(&sample->random, 3) == 0;
    uint32_t backward_thread = random_below(&sample->random, 2);
    sample->spans.count = 0;
    int64_t time = sample->events.items[0].time;
    while (time < ARRAY_LAST(sample->events).time) {
        size_t step = sample->spans.count;
        if (has_closures)
            *ARRAY_PUSH(sample->spans) = (struct sample_span)SAMPLE_OPTIMIZER(time, time);
        time += 1 + random_below(&sample->random, 10);
        for (uint32_t nodes = random_below(&sample->random, 4); nodes > 0; nodes--) {
            int64_t end = time + 1 + random_below(&sample->random, 8);
            *ARRAY_PUSH(sample->spans) =
                (struct sample_span)SAMPLE_NODE(time, end, .thread = backward_thread);
            time = end + random_below(&sample->random, 2);
        }
        int64_t end = time + random_below(&sample->random, 15);
        if (has_closures)
            sample->spans.items[step].end = end;
        else
            *ARRAY_PUSH(sample->spans) = (struct sample_span)SAMPLE_OPTIMIZER(time, end);
        time = end;
    }
}

static size_t blocks_checked[ROLE_COUNT];

/* ROLE_COUNT where the two times alone do not tell. */
static enum role role_within_step(const struct sample *sample, int64_t birth, int64_t death)
{
    int64_t step = brute_optimizer_step(sample, birth);
    if (step != 0)
        return brute_optimizer_step(sample, death) == step ? ROLE_OPTIMIZER_TEMPORARIES : ROLE_COUNT;
    if (!brute_in_backward(sample, birth))
        return brute_in_backward(sample, death) && !brute_in_closure(sample, birth) ? ROLE_ACTIVATIONS
                                                                                    : ROLE_COUNT;
    for (int64_t time = birth; time <= death; time++)
        if (!brute_in_backward(sample, time))
            return ROLE_COUNT;
    return ROLE_BACKWARD_TEMPORARIES;
}

static void check_roles(struct sample *random)
{
    draw_loop(random);
    struct sample sample;
    sample_make(&sample, random->events.items, random->events.count, random->spans.items,
                random->spans.count);
    summary_measure(&sample.trace, random->window, random->device_choice, &sample.summary);
    bool is_chosen[SAMPLE_DEVICE_COUNT] = {false};
    ARRAY_EACH (device, sample.summary.devices)
        is_chosen[sample_device_named(device->name)] = true;
    struct block_log log = sample_log(&sample.trace, &sample.summary, sample_log_options(BY_ROLE));
    struct replay replay;
    replay_open(&replay, &log, (struct replay_options){.by = BY_DEFAULT});
    struct brute_fate *fates = brute_fates(&sample);
    for (size_t i = 0; i < sample.events.count; i++) {
        assert_true(replay_step(&replay, LATEST_TIME));
        if (!fates[i].allocates || !is_chosen[fates[i].device])
            continue;
        assert_true(replay.born->role < ROLE_COUNT);
        if (fates[i].ended_by == BRUTE_NO_EVENT)
            continue;
        enum role role = role_within_step(&sample, sample.events.items[i].time,
                                          sample.events.items[fates[i].ended_by].time);
        if (role != ROLE_COUNT) {
            assert_int_equal(replay.born->role, role);
            blocks_checked[role]++;
        }
    }
    free(fates);
    replay_close(&replay);
    block_log_free(&log);
    sample_free(&sample);
}

static void roles_within_a_step_match_brute_force(void **state)
{
    sample_check_random(check_roles);
    assert_true(blocks_checked[ROLE_ACTIVATIONS] >= 50);
    assert_true(blocks_checked[ROLE_BACKWARD_TEMPORARIES] >= 50);
    assert_true(blocks_checked[ROLE_OPTIMIZER_TEMPORARIES] >= 50);
}

#define NODE(ts, dur) SPAN_OF(7, "cpu_op", SAMPLE_NODE_NAME, ts, dur)
#define OPTIMIZER(ts, dur) SPAN_OF(7, "user_annotation", "Optimizer.step#SGD.step", ts, dur)

/* It rises by 1000 bytes, and is over at 30. */
#define WHOLE_STEP ON_GPU(1, 1000, 1000) NODE(10, 10) ON_GPU(15, -1000, 0) OPTIMIZER(20, 10)

/* `expected` is NULL for no note. */
static void assert_note(const char *quoted, const char *expected)
{
    struct trace trace = spelled_load(quoted);
    struct block_log log = sample_log(&trace, NULL, sample_log_options(BY_ROLE));
    finding_list findings = {0};
    roles_describe(&log.roles, &trace, &findings);
    assert_int_equal(findings.count, expected ? 1 : 0);
    ARRAY_EACH (finding, findings)
        sample_assert_finding(finding, SEVERITY_NOTE, expected);
    findings_free(&findings);
    block_log_free(&log);
    trace_free(&trace);
}

static void a_trace_without_any_pass_says_so(void **state)
{
    assert_note(FILE_OF(ON_GPU(1, 1000, 1000)),
                "it shows no forward or backward pass, so what lasts counts as persistent, and the rest as "
                "forward temporaries; if the run had one, record with ProfilerActivity.CPU, or make its "
                "export again with this version");
    assert_note(FILE_OF(SPAN_OF(7, "cpu_op", "aten::linear", 0, 5) ON_GPU(1, 1000, 1000)), NULL);
    assert_note(FILE_OF(WHOLE_STEP), NULL);
}

static void what_a_cut_backward_pass_has_just_made_is_no_gradient(void **state)
{
#define LAST_PASS WHOLE_STEP NODE(40, 10) ON_GPU(45, 900, 900)
    struct trace cut = spelled_load("{'traceEvents':[" LAST_PASS "{'ph':'i','na");
    assert_int_equal(role_of(&cut, 1), ROLE_BACKWARD_TEMPORARIES);
    trace_free(&cut);
    struct trace whole = spelled_load(FILE_OF(LAST_PASS));
    assert_int_equal(role_of(&whole, 1), ROLE_GRADIENTS);
    trace_free(&whole);
}

static void assert_roles_of_cycles(const char *second_cycle, enum role first_block)
{
    struct trace trace = spelled_join(TEXTS(FILE_OF(STEP(1, 10, 10) ON_GPU(11, 8, 8)), second_cycle));
    assert_int_equal(role_of(&trace, 0), first_block);
    assert_int_equal(role_of(&trace, 1), ROLE_GRADIENTS);
    trace_free(&trace);
}

static void a_block_is_followed_into_the_next_cycle_only_if_no_step_ran_unseen(void **state)
{
    assert_roles_of_cycles(FILE_OF(STEP(2, 30, 10) NODE(31, 5) ON_GPU(32, -8, 0) ON_GPU(33, 4, 4)),
                           ROLE_ACTIVATIONS);
    assert_roles_of_cycles(FILE_OF(STEP(5, 30, 10) NODE(31, 5) ON_GPU(32, -8, 0) ON_GPU(33, 4, 4)),
                           ROLE_PERSISTENT);
}

UNIT_SUITE(roles)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_of_the_optimizer_is_its_state_unless_the_same_step_frees_it),
        cmocka_unit_test(a_block_of_backward_is_a_gradient_unless_backward_frees_it),
        cmocka_unit_test(any_other_block_is_told_by_where_it_is_freed),
        cmocka_unit_test(a_model_that_runs_in_a_closure_keeps_its_roles),
        cmocka_unit_test(a_role_is_found_by_its_whole_name),
        SAMPLE_TEST(roles_within_a_step_match_brute_force),
        cmocka_unit_test(a_trace_without_any_pass_says_so),
        cmocka_unit_test(what_a_cut_backward_pass_has_just_made_is_no_gradient),
        cmocka_unit_test(a_block_is_followed_into_the_next_cycle_only_if_no_step_ran_unseen),
    };
    return cmocka_run_group_tests_name("roles", tests, NULL, NULL);
}
