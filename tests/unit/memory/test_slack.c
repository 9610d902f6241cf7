#include "base/units.h"
#include "memory/slack.h"
#include "unit/suite.h"

static void apply(struct slack *slack, uint64_t address, int64_t bytes, int64_t requested)
{
    struct change change = {.event.memory = {.address = address, .bytes = bytes}, .requested = requested};
    slack_apply(slack, &change);
}

static void a_free_takes_away_the_slack_of_its_block_however_old(void **state)
{
    struct older_block older[] = {
        {.device = 1, .address = 1, .size = 512, .requested = 500},
        {.device = 1, .address = 2, .size = 512, .requested = UNKNOWN},
        {.device = 1, .address = 3, .size = 512, .requested = 4, .is_pending = true},
    };
    struct trace trace = {.devices.count = 2, .older.blocks = {.items = older, .count = COUNT_OF(older)}};
    struct slack *by_device = slack_open(&trace);
    struct slack *slack = &by_device[1];
    assert_int_equal(by_device[0].bytes, 0);
    assert_int_equal(slack->bytes, 12);
    apply(slack, 4, 1024, 1000);
    apply(slack, 2, -512, -512);
    assert_int_equal(slack->bytes, 36);
    apply(slack, 1, -512, -512);
    assert_int_equal(slack->bytes, 24);
    apply(slack, 1, 512, 512);
    apply(slack, 1, -512, -512);
    assert_int_equal(slack->bytes, 24);
    slack_close(by_device, &trace);
}

static void the_slack_of_a_contradictory_block_stays_in_range(void **state)
{
    assert_int_equal(slack_of_block(512, GIB), 0);
    assert_int_equal(slack_of_block(64 * GIB, 1), 4 * GIB - 2);
}

UNIT_SUITE(slack)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_free_takes_away_the_slack_of_its_block_however_old),
        cmocka_unit_test(the_slack_of_a_contradictory_block_stays_in_range),
    };
    return cmocka_run_group_tests_name("slack", tests, NULL, NULL);
}
