#include "unit/suite.h"

#include "base/threads.h"

enum { MOST_CALLS = 500 };

/* Each call writes only its own entries. */
struct calls {
    int count[MOST_CALLS];
    pthread_t thread[MOST_CALLS];
};

static void note_call(void *context, size_t index)
{
    struct calls *calls = context;
    calls->count[index]++;
    calls->thread[index] = pthread_self();
}

static void assert_each_index_once(size_t count, size_t threads)
{
    struct calls calls = {0};
    threads_for_each(count, threads, note_call, &calls);
    for (size_t i = 0; i < MOST_CALLS; i++)
        assert_int_equal(calls.count[i], i < count ? 1 : 0);
}

static void each_index_is_worked_on_once(void **state)
{
    assert_each_index_once(0, 4);
    assert_each_index_once(3, 8);
    assert_each_index_once(MOST_CALLS - 1, 4);
    assert_each_index_once(5, 0);
}

static void one_thread_means_the_caller_alone(void **state)
{
    struct calls calls = {0};
    threads_for_each(MOST_CALLS, 1, note_call, &calls);
    for (size_t i = 0; i < MOST_CALLS; i++)
        assert_true(pthread_equal(calls.thread[i], pthread_self()));
}

static void *note_thread(void *context)
{
    pthread_t *thread = context;
    *thread = pthread_self();
    return NULL;
}

static void started_work_runs_on_another_thread(void **state)
{
    pthread_t started;
    pthread_t seen = pthread_self();
    assert_true(threads_start(&started, note_thread, &seen));
    pthread_join(started, NULL);
    assert_false(pthread_equal(seen, pthread_self()));
}

UNIT_SUITE(threads)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_index_is_worked_on_once),
        cmocka_unit_test(one_thread_means_the_caller_alone),
        cmocka_unit_test(started_work_runs_on_another_thread),
    };
    return cmocka_run_group_tests_name("threads", tests, NULL, NULL);
}
