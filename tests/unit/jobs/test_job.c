#include "jobs/job.h"

#include "base/units.h"
#include "base/unknown.h"
#include "unit/jobs/staged.h"
#include "unit/suite.h"

/* Those of the staged results from `first` on. */
static struct job job_of(struct staged *staged, size_t first, size_t count)
{
    return (struct job){.workers = &staged->result.all.items[first], .count = count};
}

static void a_worker_is_idle_only_beside_one_that_has_memory_events(void **state)
{
    (void)state;
    struct staged staged = {0};
    struct run_result *front_end = staged_add_worker(&staged, "job", 0, "front", UNKNOWN);
    struct run_result *broken = staged_add_worker(&staged, "job", 0, "broken", UNKNOWN);
    struct run_result *engine = staged_add_worker(&staged, "job", 0, "engine", 0);
    front_end->state = RUN_FAILED;
    front_end->may_be_idle = true;
    broken->state = RUN_FAILED;
    job_pass_over_idle(job_of(&staged, 0, 2));
    assert_int_equal(front_end->state, RUN_FAILED);

    job_pass_over_idle(job_of(&staged, 0, 3));
    assert_int_equal(front_end->state, RUN_IDLE);
    assert_int_equal(broken->state, RUN_FAILED);
    assert_int_equal(engine->state, RUN_DONE);
    staged_free(&staged);
}

/* Reruns */

struct process_case {
    const char *name; /* two of one name are processes of one run */
    int64_t rank;
    const char *id;
    const char *host;
    int64_t start; /* it lasts 10 ns */
};

enum sharing { APART, RANKS_DECLARED, IN_ONE_FILE };

static struct run_result *add_process(struct staged *staged, struct process_case given)
{
    struct run_result *worker = staged_add_worker(staged, "job", 0, given.name, given.rank);
    free(worker->process.id);
    worker->process.id = given.id ? alloc_text(given.id) : NULL;
    worker->process.host = given.host ? alloc_text(given.host) : NULL;
    worker->process.time = (struct extent){.any = true, .start = given.start, .end = given.start + 10};
    return worker;
}

/* `sign` is part of the message, or NULL if they are of one launch. */
static void expect_in_order(struct process_case first, struct process_case second, enum sharing sharing,
                            const char *sign)
{
    struct staged staged = {0};
    struct run_result *one = add_process(&staged, first);
    struct run_result *other = add_process(&staged, second);
    if (strcmp(first.name, second.name) == 0) {
        /* The staged files lie side by side. */
        staged.runs[0].files.count = 2;
        other->run = one->run;
        other->process.origin.first_file = sharing == IN_ONE_FILE ? 0 : 1;
    }
    struct error error;
    bool found = job_find_reruns(job_of(&staged, 0, 2), sharing == RANKS_DECLARED, &error);
    assert_int_equal(found, sign != NULL);
    assert_int_equal(one->is_rerun, found);
    assert_int_equal(other->is_rerun, found);
    if (sign)
        assert_non_null(strstr(error.cause, sign));
    staged_free(&staged);
}

static void expect_sign(struct process_case one, struct process_case other, enum sharing sharing,
                        const char *sign)
{
    expect_in_order(one, other, sharing, sign);
    expect_in_order(other, one, sharing, sign);
}

static void processes_of_one_name_are_reruns_unless_they_are_declared_ranks(void **state)
{
    (void)state;
    struct process_case first = {.name = "w", .rank = 0, .id = "1"};
    struct process_case second = {.name = "w", .rank = 1, .id = "2"};
    expect_sign(first, second, APART, "the same worker's name");
    expect_sign(first, second, RANKS_DECLARED, NULL);
    second.rank = 0;
    expect_sign(first, second, RANKS_DECLARED, "the same worker's name");
    second.rank = UNKNOWN;
    expect_sign(first, second, RANKS_DECLARED, "the same worker's name");
}

static void processes_of_one_rank_are_reruns_even_if_they_overlap(void **state)
{
    (void)state;
    struct process_case first = {.name = "a", .rank = 3, .id = "1"};
    struct process_case second = {.name = "b", .rank = 3, .id = "2"};
    expect_sign(first, second, APART, "the same rank");
    expect_sign(first, second, RANKS_DECLARED, "the same rank");
}

static void processes_without_ranks_are_reruns_unless_they_overlap(void **state)
{
    (void)state;
    struct process_case first = {.name = "a", .rank = UNKNOWN, .id = "1"};
    struct process_case second = {.name = "b", .rank = UNKNOWN, .id = "2", .start = 10};
    expect_sign(first, second, APART, NULL);
    second.start = 11;
    expect_sign(first, second, APART, "do not overlap in time");
}

static void different_ranks_are_one_launch_whatever_their_clocks_and_numbers(void **state)
{
    (void)state;
    struct process_case first = {.name = "a", .rank = 0, .id = "1"};
    struct process_case second = {.name = "b", .rank = 1, .id = "1", .start = 99};
    expect_sign(first, second, APART, NULL);
    second.id = "2";
    expect_sign(first, second, APART, NULL);
    second.rank = UNKNOWN;
    expect_sign(first, second, APART, NULL);
}

static void the_stages_of_one_process_are_no_reruns(void **state)
{
    (void)state;
    struct process_case fit = {.name = "fit", .rank = 0, .id = "7", .host = "node"};
    struct process_case test = {.name = "test", .rank = 0, .id = "7", .host = "node", .start = 99};
    expect_sign(fit, test, APART, NULL);
    fit.rank = UNKNOWN;
    test.rank = UNKNOWN;
    test.host = NULL;
    expect_sign(fit, test, APART, NULL);
}

static void containers_that_give_the_same_process_number_are_told_apart_by_host(void **state)
{
    (void)state;
    struct process_case first = {.name = "fit", .rank = 0, .id = "7", .host = "pod-a"};
    struct process_case second = {.name = "test", .rank = 0, .id = "7", .host = "pod-b"};
    expect_sign(first, second, APART, "the same rank");

    first = (struct process_case){.name = "pod-a_7", .rank = 0, .id = "7"};
    second = (struct process_case){.name = "pod-b_7", .rank = 0, .id = "7"};
    expect_sign(first, second, APART, "the same rank");
}

static void processes_of_one_file_are_no_reruns(void **state)
{
    (void)state;
    struct process_case first = {.name = "merged", .rank = 0, .id = "1"};
    struct process_case second = {.name = "merged", .rank = 0, .id = "2", .start = 99};
    expect_sign(first, second, IN_ONE_FILE, NULL);
}

static void logs_have_no_process_and_are_no_reruns(void **state)
{
    (void)state;
    struct process_case first = {.name = "a", .rank = UNKNOWN};
    struct process_case second = {.name = "b", .rank = UNKNOWN, .start = 99};
    expect_sign(first, second, APART, NULL);
}

static void the_refusal_names_the_first_files_of_the_reruns_and_no_others(void **state)
{
    (void)state;
    static const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    struct staged staged = {0};
    staged_add_worker(&staged, "job", 0, "alone", 1);
    staged_add_worker(&staged, "job", 0, "unread", 0)->state = RUN_FAILED;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        staged_add_worker(&staged, "job", 0, names[i], 0);
    struct error error;
    assert_true(job_find_reruns(job_of(&staged, 0, staged.result.all.count), false, &error));
    assert_string_equal(error.cause, "job holds more than one recording, since different processes have the "
                                     "same rank: a, b, c, d, e, f and 2 more");
    staged_free(&staged);
}

/* Counterparts */

/* A job's workers are written as a letter for the name, and then the rank, ? for none, or ! if it was not
 * read. */
static struct job stage_job(struct staged *staged, const char *workers)
{
    size_t first = staged->result.all.count;
    for (const char *at = workers; *at; at += 2) {
        struct run_result *worker = staged_add_worker(staged, "job", first, "worker", UNKNOWN);
        worker->worker = alloc_printf("%c", at[0]);
        if (at[1] == '!')
            worker->state = RUN_FAILED;
        else if (at[1] != '?')
            worker->rank = at[1] - '0';
    }
    return job_of(staged, first, staged->result.all.count - first);
}

/* `expected` has the name of each counterpart, or a dash, for the workers that were read. */
static void expect_counterparts(const char *reference_workers, const char *workers, const char *expected)
{
    struct staged staged = {0};
    struct job reference = stage_job(&staged, reference_workers);
    struct job job = stage_job(&staged, workers);
    struct buffer actual = {0};
    for (size_t i = 0; i < job.count; i++) {
        if (job.workers[i].state != RUN_DONE)
            continue;
        const struct run_result *found = job_counterpart(reference, job, &job.workers[i]);
        buffer_add(&actual, found ? found->worker : "-");
    }
    assert_string_equal(buffer_text(&actual), expected);
    buffer_free(&actual);
    staged_free(&staged);
}

static void a_counterpart_has_the_same_rank_whatever_its_name(void **state)
{
    (void)state;
    expect_counterparts("a0b1", "a1b0", "ba");
    expect_counterparts("a0b1c2", "x2", "c");
}

static void among_stages_of_one_rank_or_without_ranks_it_has_the_same_name(void **state)
{
    (void)state;
    expect_counterparts("a0b0", "b0a0", "ba");
    expect_counterparts("a?b?c?", "c?a?", "ca");
}

static void otherwise_it_has_the_same_place_in_a_job_of_the_same_size(void **state)
{
    (void)state;
    expect_counterparts("a?b?", "x?y?", "ab");
    expect_counterparts("a!b?c?", "x?y!z?", "bc");
    expect_counterparts("a?b?c?", "x?y?", "--");
}

static void another_rank_is_a_counterpart_only_between_lone_workers(void **state)
{
    (void)state;
    expect_counterparts("a0b1", "a0b2", "a-");
    expect_counterparts("a0", "x5", "a");
}

UNIT_SUITE(job)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_worker_is_idle_only_beside_one_that_has_memory_events),
        cmocka_unit_test(processes_of_one_name_are_reruns_unless_they_are_declared_ranks),
        cmocka_unit_test(processes_of_one_rank_are_reruns_even_if_they_overlap),
        cmocka_unit_test(processes_without_ranks_are_reruns_unless_they_overlap),
        cmocka_unit_test(different_ranks_are_one_launch_whatever_their_clocks_and_numbers),
        cmocka_unit_test(the_stages_of_one_process_are_no_reruns),
        cmocka_unit_test(containers_that_give_the_same_process_number_are_told_apart_by_host),
        cmocka_unit_test(processes_of_one_file_are_no_reruns),
        cmocka_unit_test(logs_have_no_process_and_are_no_reruns),
        cmocka_unit_test(the_refusal_names_the_first_files_of_the_reruns_and_no_others),
        cmocka_unit_test(a_counterpart_has_the_same_rank_whatever_its_name),
        cmocka_unit_test(among_stages_of_one_rank_or_without_ranks_it_has_the_same_name),
        cmocka_unit_test(otherwise_it_has_the_same_place_in_a_job_of_the_same_size),
        cmocka_unit_test(another_rank_is_a_counterpart_only_between_lone_workers),
    };
    return cmocka_run_group_tests_name("job", tests, NULL, NULL);
}
