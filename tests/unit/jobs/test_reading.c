#include "jobs/reading.h"

#include "unit/base/sandbox.h"
#include "unit/formats/snapshot/pickled.h"
#include "unit/model/spelled.h"
#include "unit/suite.h"

#define SOUND FILE_OF(ON_GPU(1, 8, 8))
#define CUT "{'traceEvents':[" ON_GPU(1, 8, 8) "{'ph':"
#define WITHOUT_MEMORY FILE_OF(SPAN_OF(7, "cpu_op", "aten::mm", 1, 5))
#define LOG "{'kind':'warm','total_s':2,'phases':[{'name':'forward','secs':1}]}\n"
#define CUT_LOG LOG "{'kind':'warm','total_s':2,'phases':["

/* An experiment with one run, whose file is "t". It must not move. */
struct fixture {
    struct experiment experiment;
    struct run *run;
    struct reading_options options;
    struct run_result result;
    struct error error;
};

static void start(struct fixture *fixture)
{
    *fixture = (struct fixture){.options.window = {.from = UNKNOWN, .to = UNKNOWN, .step = UNKNOWN}};
    fixture->run = experiment_add_run(&fixture->experiment, 0, "job");
    experiment_add_file(fixture->run, "t", 1);
}

static void finish(struct fixture *fixture)
{
    run_result_free(&fixture->result);
    experiment_free(&fixture->experiment);
}

/* Each reading gets a fresh result. */
static struct reading open_reading(struct fixture *fixture)
{
    run_result_free(&fixture->result);
    fixture->result = run_result_unread(&fixture->experiment, fixture->run);
    return reading_open(&fixture->options, &fixture->result, 1, NULL);
}

static bool load_file(struct fixture *fixture)
{
    struct reading reading = open_reading(fixture);
    bool loaded = reading_load_memory(&reading, WANT_MEMORY, &fixture->error);
    reading_close(&reading);
    return loaded;
}

static bool load_trace(struct fixture *fixture, const char *quoted)
{
    spelled_write("t", quoted);
    return load_file(fixture);
}

static bool load_log(struct fixture *fixture, const char *quoted)
{
    spelled_write("t", quoted);
    struct reading reading = open_reading(fixture);
    bool is_log;
    assert_true(reading_sniff(&reading, &is_log, &fixture->error));
    assert_true(is_log);
    rule_list rules = {0};
    timing_open(&fixture->result.timing);
    bool loaded = reading_load_log(&reading, &(struct timing_request){.rules = &rules}, &fixture->error);
    reading_close(&reading);
    return loaded;
}

static void assert_cause_starts(const struct fixture *fixture, const char *expected)
{
    if (!slice_starts(slice_of(fixture->error.cause), expected))
        fail_msg("the cause is '%s'", fixture->error.cause);
}

/* --strict */

static void a_cut_trace_is_incomplete_and_strict_refuses_it(void **state)
{
    struct fixture fixture;
    start(&fixture);
    assert_true(load_trace(&fixture, CUT));
    assert_false(fixture.result.complete);

    fixture.options.strict = true;
    assert_false(load_trace(&fixture, CUT));
    assert_cause_starts(&fixture, "refused by --strict: ");
    assert_true(load_trace(&fixture, SOUND));
    assert_true(fixture.result.complete);
    finish(&fixture);
}

static void strict_refuses_a_trace_whose_totals_show_a_lost_peak(void **state)
{
    /* Before the free the total was 1 GiB, which no allocation reaches. */
    const char *text = FILE_OF(ON_GPU(1, 8, 8) ON_GPU(2, -1073741816, 8));
    struct fixture fixture;
    start(&fixture);
    assert_true(load_trace(&fixture, text));
    assert_false(fixture.result.complete);

    fixture.options.strict = true;
    assert_false(load_trace(&fixture, text));
    assert_cause_starts(&fixture, "refused by --strict: a total of cuda:0 shows ");
    finish(&fixture);
}

static void strict_refuses_a_cut_log(void **state)
{
    struct fixture fixture;
    start(&fixture);
    assert_true(load_log(&fixture, CUT_LOG));
    assert_false(fixture.result.complete);

    fixture.options.strict = true;
    assert_false(load_log(&fixture, CUT_LOG));
    assert_cause_starts(&fixture, "refused by --strict: ");
    assert_true(load_log(&fixture, LOG));
    finish(&fixture);
}

/* Workers without memory events, or without the chosen cycle */

static void only_a_worker_may_be_idle(void **state)
{
    struct fixture fixture;
    start(&fixture);
    assert_false(load_trace(&fixture, WITHOUT_MEMORY));
    assert_cause_starts(&fixture, "it has no memory events");
    assert_false(fixture.result.may_be_idle);

    fixture.experiment.of_workers = true;
    assert_false(load_trace(&fixture, WITHOUT_MEMORY));
    assert_true(fixture.result.may_be_idle);
    finish(&fixture);
}

static void a_worker_with_a_rank_or_gpu_work_or_damage_is_not_idle(void **state)
{
    static const char *const texts[] = {
        FILE_WITH("'distributedInfo':{'rank':1},", SPAN_OF(7, "cpu_op", "aten::mm", 1, 5)),
        FILE_OF(SPAN_OF(7, "cpu_op", "aten::mm", 1, 5) SPAN_OF(0, "kernel", "gemm", 2, 5)),
        "{'traceEvents':[" SPAN_OF(7, "cpu_op", "aten::mm", 1, 5) "{'ph':",
    };
    struct fixture fixture;
    start(&fixture);
    fixture.experiment.of_workers = true;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        assert_false(load_trace(&fixture, texts[i]));
        assert_cause_starts(&fixture, "it has no ");
        assert_false(fixture.result.may_be_idle);
    }
    finish(&fixture);
}

static void a_worker_without_the_chosen_cycle_is_refused_but_may_be_idle(void **state)
{
    struct fixture fixture;
    start(&fixture);
    fixture.experiment.of_workers = true;
    fixture.run->missing_cycle = 3;
    fixture.options.cycle_chosen = true;
    assert_false(load_trace(&fixture, SOUND));
    assert_string_equal(fixture.error.cause, "it has no cycle 3");
    assert_false(fixture.result.may_be_idle);

    assert_false(load_trace(&fixture, WITHOUT_MEMORY));
    assert_string_equal(fixture.error.cause, "it has no cycle 3");
    assert_true(fixture.result.may_be_idle);
    finish(&fixture);
}

/* Options that do not fit the kind of file */

static void a_snapshot_has_no_counters(void **state)
{
    struct buffer pickle = {0};
    pickled_write(&pickle, SNAPSHOT(SEGMENT(0, 1K, USED(1K)), ENTRY(alloc, 0, 1K)));
    sandbox_write("t", buffer_slice(&pickle));
    buffer_free(&pickle);
    struct fixture fixture;
    start(&fixture);
    assert_true(load_file(&fixture));

    char *counter = "process:rss";
    fixture.options.counters = (struct counter_choice){.texts = &counter, .count = 1};
    assert_false(load_file(&fixture));
    assert_string_equal(fixture.error.cause, "it is a memory snapshot, which has no events for --counter");
    finish(&fixture);
}

static void a_log_has_no_window(void **state)
{
    struct fixture fixture;
    start(&fixture);
    assert_true(load_log(&fixture, LOG));

    fixture.options.window.step = 1;
    assert_false(load_log(&fixture, LOG));
    assert_string_equal(fixture.error.cause, "it is a log, which has no clock for a window");
    finish(&fixture);
}

UNIT_SUITE(reading)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_cut_trace_is_incomplete_and_strict_refuses_it),
        SANDBOX_TEST(strict_refuses_a_trace_whose_totals_show_a_lost_peak),
        SANDBOX_TEST(strict_refuses_a_cut_log),
        SANDBOX_TEST(only_a_worker_may_be_idle),
        SANDBOX_TEST(a_worker_with_a_rank_or_gpu_work_or_damage_is_not_idle),
        SANDBOX_TEST(a_worker_without_the_chosen_cycle_is_refused_but_may_be_idle),
        SANDBOX_TEST(a_snapshot_has_no_counters),
        SANDBOX_TEST(a_log_has_no_window),
    };
    return cmocka_run_group_tests_name("reading", tests, NULL, NULL);
}
