/* The roles of a snapshot's blocks, which its stacks tell. */
#include "unit/suite.h"

#include "blocks/replay.h"
#include "blocks/roles.h"
#include "unit/formats/snapshot/pickled.h"
#include "unit/memory/sample.h"

#define OLDER(frames) SNAPSHOT(SEGMENT(0, 1K, OWNED(1K, frames)), "")
#define OLDER_FREED(allocator, freer)                                                                        \
    SNAPSHOT(SEGMENT(0, 1K, BLOCK(active_pending_free, 1K, 1K, allocator)),                                  \
             ENTRY_AT(1, free_requested, 0, 1K, freer))
#define FREED(allocator, freer)                                                                              \
    SNAPSHOT(SEGMENT(0, 1K, GAP(1K)),                                                                        \
             ENTRY_AT(1, alloc, 0, 1K, allocator) ENTRY_AT(1, free_requested, 0, 1K, freer))

/* The snapshot has one block. */
static void assert_role(const char *literal, enum role expected)
{
    struct trace trace;
    pickled_load(literal, &trace);
    struct block_log log = sample_log(&trace, NULL, sample_log_options(BY_ROLE));
    struct replay replay;
    replay_open(&replay, &log, (struct replay_options){.by = BY_DEFAULT});
    while (!replay.born)
        assert_true(replay_step(&replay, LATEST_TIME));
    assert_int_equal(replay.born->role, expected);
    replay_close(&replay);
    block_log_free(&log);
    trace_free(&trace);
}

static bool is_said_to_lack_frees(const char *literal)
{
    struct trace trace;
    pickled_load(literal, &trace);
    struct block_log log = sample_log(&trace, NULL, (struct log_options){.detail = LOG_ONLY_ROLES});
    finding_list findings = {0};
    roles_describe(&log.roles, &trace, &findings);
    assert_int_equal(findings.count, 1);
    bool is_said = strstr(findings.items[0].cause, "no block is seen to be freed") != NULL;
    findings_free(&findings);
    block_log_free(&log);
    trace_free(&trace);
    return is_said;
}

static void an_older_blocks_stack_tells_its_role(void **state)
{
    assert_role(OLDER(IN_FORWARD), ROLE_PERSISTENT);
    assert_role(OLDER(IN_BACKWARD), ROLE_GRADIENTS);
    assert_role(OLDER(IN_OPTIMIZER), ROLE_OPTIMIZER_STATE);
}

static void a_workspace_is_persistent_and_a_loaded_optimizer_has_state(void **state)
{
    assert_role(OLDER(FRAME("??", 0, "at::cuda::getNewWorkspace()") IN_BACKWARD), ROLE_PERSISTENT);
    assert_role(OLDER(FRAME("/env/site-packages/torch/optim/optimizer.py", 9, "load_state_dict")),
                ROLE_OPTIMIZER_STATE);
    assert_role(OLDER(FRAME("/env/site-packages/torch/optim/swa_utils.py", 9, "__init__")), ROLE_PERSISTENT);
}

static void what_a_module_holds_at_a_dump_without_a_history_is_activations(void **state)
{
    assert_role(OLDER(FRAME("/job/model.py", 9, "forward") IN_FORWARD), ROLE_ACTIVATIONS);
}

static void an_older_block_that_backward_frees_is_an_activation(void **state)
{
    assert_role(OLDER_FREED(IN_FORWARD, IN_BACKWARD), ROLE_ACTIVATIONS);
}

static void an_older_block_of_the_optimizer_is_no_temporary_of_a_later_step(void **state)
{
    assert_role(OLDER_FREED(IN_OPTIMIZER, IN_OPTIMIZER), ROLE_OPTIMIZER_STATE);
}

static void both_stacks_tell_the_role_even_within_one_microsecond(void **state)
{
    assert_role(FREED(IN_FORWARD, IN_FORWARD), ROLE_FORWARD_TEMPORARIES);
    assert_role(FREED(IN_FORWARD, IN_BACKWARD), ROLE_ACTIVATIONS);
    assert_role(FREED(IN_BACKWARD, IN_BACKWARD), ROLE_BACKWARD_TEMPORARIES);
    assert_role(FREED(IN_BACKWARD, IN_FORWARD), ROLE_GRADIENTS);
    assert_role(FREED(IN_OPTIMIZER, IN_OPTIMIZER), ROLE_OPTIMIZER_TEMPORARIES);
    assert_role(FREED(IN_OPTIMIZER, IN_FORWARD), ROLE_OPTIMIZER_STATE);
}

static void only_a_snapshot_without_events_lacks_a_history(void **state)
{
    assert_true(is_said_to_lack_frees(OLDER(IN_FORWARD)));
    assert_false(is_said_to_lack_frees(FREED(IN_FORWARD, IN_FORWARD)));
}

UNIT_SUITE(roles_of_stacks)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_older_blocks_stack_tells_its_role),
        cmocka_unit_test(a_workspace_is_persistent_and_a_loaded_optimizer_has_state),
        cmocka_unit_test(what_a_module_holds_at_a_dump_without_a_history_is_activations),
        cmocka_unit_test(an_older_block_that_backward_frees_is_an_activation),
        cmocka_unit_test(an_older_block_of_the_optimizer_is_no_temporary_of_a_later_step),
        cmocka_unit_test(both_stacks_tell_the_role_even_within_one_microsecond),
        cmocka_unit_test(only_a_snapshot_without_events_lacks_a_history),
    };
    return cmocka_run_group_tests_name("roles_of_stacks", tests, NULL, NULL);
}
