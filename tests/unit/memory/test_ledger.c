#include "base/order.h"
#include "memory/ledger.h"
#include "unit/suite.h"

enum { SEED_COUNT = 500, MOST_LEVELS = 60, HOLDER_COUNT = 4 };

/* The cause of each level is its place. */
struct history {
    size_t count;
    int64_t times[MOST_LEVELS + 1]; /* and then the end */
    int64_t levels[MOST_LEVELS];
    int64_t held[MOST_LEVELS][HOLDER_COUNT];
};

static void check_holder(const struct history *history, size_t number, const struct holder *holder,
                         int64_t saving)
{
    int64_t peak = INT64_MIN;
    int64_t peak_without = INT64_MIN;
    int64_t highest = INT64_MIN;
    int64_t byte_time = 0;
    for (size_t i = 0; i < history->count; i++) {
        int64_t held = history->held[i][number];
        peak = MAXIMUM(peak, history->levels[i]);
        peak_without = MAXIMUM(peak_without, history->levels[i] - held);
        highest = MAXIMUM(highest, held);
        byte_time += held * (history->times[i + 1] - history->times[i]);
    }
    assert_int_equal(holder->highest, highest);
    assert_int_equal(holder->peak_without, peak_without);
    assert_int_equal(saving, MAXIMUM(peak - peak_without, 0));
    assert_int_equal((int64_t)holder->byte_time, byte_time);
    uint32_t cause = holder->cause_without.phase;
    assert_true(cause < history->count);
    assert_int_equal(history->levels[cause] - history->held[cause][number], peak_without);
}

static void check_seed(uint64_t random)
{
    struct history history = {.count = 1 + random_below(&random, MOST_LEVELS), .times = {100}};
    struct ledger ledger = {0};
    struct holder *holders = alloc_zeroed(HOLDER_COUNT, sizeof *holders);
    int64_t held[HOLDER_COUNT] = {0};
    /* Levels that mostly fall make the ledger's list long. */
    int64_t fall = random_below(&random, 4);
    for (size_t i = 0; i < history.count; i++) {
        /* An amount that is set again before the next level was never held. */
        for (uint32_t changes = random_below(&random, 3); changes > 0; changes--) {
            uint32_t number = random_below(&random, HOLDER_COUNT);
            held[number] = (int64_t)random_below(&random, 30) - 5;
            ledger_set(&ledger, &holders[number], history.times[i], held[number]);
        }
        memcpy(history.held[i], held, sizeof held);
        history.levels[i] = random_below(&random, 12) - fall * (int64_t)i;
        history.times[i + 1] = history.times[i] + random_below(&random, 4);
        ledger_add_level(&ledger, history.times[i], history.levels[i],
                         (struct level_cause){.phase = (uint32_t)i});
    }
    for (size_t number = 0; number < HOLDER_COUNT; number++) {
        ledger_settle(&ledger, &holders[number], history.times[history.count]);
        check_holder(&history, number, &holders[number], ledger_saving(&ledger, &holders[number]));
    }
    ledger_free(&ledger);
    free(holders);
}

static void the_figures_of_each_holder_match_brute_force(void **state)
{
    for (uint64_t seed = 1; seed <= SEED_COUNT; seed++)
        check_seed(seed);
}

static void a_tie_goes_to_the_latest_level_while_a_holder_stays_and_else_to_the_earliest(void **state)
{
    struct ledger ledger = {0};
    struct holder holder = {0};
    ledger_add_level(&ledger, 1, 10, (struct level_cause){.phase = 'a'});
    ledger_add_level(&ledger, 2, 10, (struct level_cause){.phase = 'b'});
    ledger_set(&ledger, &holder, 3, 5);
    ledger_add_level(&ledger, 3, 15, (struct level_cause){.phase = 'c'});
    ledger_settle(&ledger, &holder, 4);
    assert_int_equal(holder.peak_without, 10);
    assert_int_equal(holder.cause_without.phase, 'b');
    ledger_free(&ledger);
}

UNIT_SUITE(ledger)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_figures_of_each_holder_match_brute_force),
        cmocka_unit_test(a_tie_goes_to_the_latest_level_while_a_holder_stays_and_else_to_the_earliest),
    };
    return cmocka_run_group_tests_name("ledger", tests, NULL, NULL);
}
