/* With memory to spare. The tests of the command line run the program short of it. */
#include "chart/backend/font_guard.h"
#include "unit/suite.h"

#include <signal.h>

static const int CRASH_SIGNALS[] = {SIGABRT, SIGTRAP, SIGSEGV};

static volatile sig_atomic_t caught;

static void on_signal(int number)
{
    caught = number;
}

/* Returns the action that the signal had. */
static struct sigaction catch_signal(int number)
{
    struct sigaction action = {.sa_handler = on_signal};
    struct sigaction before;
    sigemptyset(&action.sa_mask);
    assert_int_equal(sigaction(number, &action, &before), 0);
    return before;
}

static bool is_caught_here(int number)
{
    struct sigaction action;
    assert_int_equal(sigaction(number, NULL, &action), 0);
    return action.sa_handler == on_signal;
}

static void the_guard_holds_the_signals_only_while_it_is_armed(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(CRASH_SIGNALS); i++) {
        int number = CRASH_SIGNALS[i];
        struct sigaction before = catch_signal(number);
        font_guard_arm();
        assert_false(is_caught_here(number));
        font_guard_disarm();
        assert_true(is_caught_here(number));
        sigaction(number, &before, NULL);
    }
}

static void a_crash_with_memory_to_spare_reaches_the_earlier_handler(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(CRASH_SIGNALS); i++) {
        int number = CRASH_SIGNALS[i];
        struct sigaction before = catch_signal(number);
        caught = 0;
        font_guard_arm();
        raise(number);
        font_guard_disarm();
        sigaction(number, &before, NULL);
        assert_int_equal(caught, number);
    }
}

UNIT_SUITE(font_guard)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_guard_holds_the_signals_only_while_it_is_armed),
        cmocka_unit_test(a_crash_with_memory_to_spare_reaches_the_earlier_handler),
    };
    return cmocka_run_group_tests_name("font_guard", tests, NULL, NULL);
}
