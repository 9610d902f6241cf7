/* The roles of a snapshot's blocks, which its stacks tell. */
#include "unit/suite.h"

#include "blocks/roles.h"
#include "unit/formats/snapshot/pickled.h"

#define OLDER(frames) SNAPSHOT(SEGMENT(0, 1K, OWNED(1K, frames)), "")
#define OLDER_FREED(allocator, freer)                                                                        \
    SNAPSHOT(SEGMENT(0, 1K, BLOCK(active_pending_free, 1K, 1K, allocator)),                                  \
             ENTRY_AT(1, free_requested, 0, 1K, freer))
#define FREED(allocator, freer)                                                                              \
    SNAPSHOT(SEGMENT(0, 1K, GAP(1K)),                                                                        \
             ENTRY_AT(1, alloc, 0, 1K, allocator) ENTRY_AT(1, free_requested, 0, 1K, freer))

static struct block_roles roles_of(const char *literal)
{
    struct trace trace;
    pickled_load(literal, &trace);
    struct summary summary;
    summary_measure(&trace, WINDOW_WHOLE, NULL, &summary);
    struct block_roles roles;
    roles_measure(&trace, &summary, &roles);
    summary_free(&summary);
    trace_free(&trace);
    return roles;
}

/* The snapshot has one block. */
static void assert_role(const char *literal, enum role expected)
{
    struct block_roles roles = roles_of(literal);
    assert_int_equal(roles_of_block(&roles, &(struct block){.serial = 0}), expected);
    roles_free(&roles);
}

static void an_older_blocks_stack_tells_its_role(void **state)
{
    assert_role(OLDER(IN_FORWARD), ROLE_PERSISTENT);
    assert_role(OLDER(IN_BACKWARD), ROLE_GRADIENTS);
    assert_role(OLDER(IN_OPTIMIZER), ROLE_OPTIMIZER_STATE);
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
    struct block_roles roles = roles_of(OLDER(IN_FORWARD));
    assert_true(roles.lacks_history);
    roles_free(&roles);
    roles = roles_of(FREED(IN_FORWARD, IN_FORWARD));
    assert_false(roles.lacks_history);
    roles_free(&roles);
}

UNIT_SUITE(roles_of_stacks)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_older_blocks_stack_tells_its_role),
        cmocka_unit_test(an_older_block_that_backward_frees_is_an_activation),
        cmocka_unit_test(an_older_block_of_the_optimizer_is_no_temporary_of_a_later_step),
        cmocka_unit_test(both_stacks_tell_the_role_even_within_one_microsecond),
        cmocka_unit_test(only_a_snapshot_without_events_lacks_a_history),
    };
    return cmocka_run_group_tests_name("roles_of_stacks", tests, NULL, NULL);
}
