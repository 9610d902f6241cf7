#include "views/overview.h"

#include "base/units.h"
#include "base/unknown.h"
#include "unit/gate/trial.h"
#include "unit/suite.h"

struct fixture {
    struct document document;
    struct view view;
    struct overview overview;
    struct trial *trial;
};

static void open_fixture(struct fixture *fixture, struct trial *trial)
{
    *fixture = (struct fixture){.trial = trial};
    fixture->view.document = &fixture->document;
    fixture->overview = (struct overview){.view = &fixture->view, .limits = &trial->gate.limits};
    document_heading(&fixture->document, "details");
}

/* Stages "old" and "new", and returns the second. */
static struct run_result *stage_pair(struct fixture *fixture, int64_t before, int64_t now)
{
    staged_add_peak(&fixture->trial->staged, "old", 0, before);
    return staged_add_peak(&fixture->trial->staged, "new", 1, now);
}

/* Judges what is staged, and clears the stage. */
static void add_staged(struct fixture *fixture, char *name)
{
    struct trial *trial = fixture->trial;
    trial->staged.experiment.name = name;
    assert_true(trial_judge(trial));
    overview_add(&fixture->overview, &trial->staged.result, &trial->comparison);
    comparison_free(&trial->comparison);
    staged_free(&trial->staged);
}

static void add_pair(struct fixture *fixture, char *name, int64_t before, int64_t now)
{
    stage_pair(fixture, before, now);
    add_staged(fixture, name);
}

/* `rows` has a line of each row's texts. It frees the fixture. */
static void expect_overview(struct fixture *fixture, const char *verdict, const char *rows)
{
    overview_close(&fixture->overview);
    const struct part *parts = fixture->document.parts.items;
    assert_int_equal(fixture->document.parts.count, 3);
    assert_string_equal(parts[0].text, verdict);
    assert_string_equal(parts[2].text, "details");
    assert_int_equal(fixture->document.tables.count, 0);

    const struct table *table = parts[1].display.table;
    struct buffer actual = {0};
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t column = 0; column < table->columns.count; column++)
            if (table_cell_type(table, column) == CELL_TEXT && !table_is_empty(table, row, column))
                buffer_printf(&actual, column == 0 ? "%s" : " %s", table_text(table, row, column));
        buffer_add(&actual, "\n");
    }
    assert_string_equal(buffer_text(&actual), rows);
    buffer_free(&actual);
    document_free(&fixture->document);
}

static void one_experiment_has_no_overview(void **state)
{
    struct trial *trial = *state;
    struct fixture fixture;
    open_fixture(&fixture, trial);
    add_pair(&fixture, "only", GIB, 2 * GIB);
    overview_close(&fixture.overview);
    assert_int_equal(fixture.document.parts.count, 1);
    document_free(&fixture.document);
}

static void failures_come_first_then_what_was_not_checked_then_what_is_incomplete(void **state)
{
    struct trial *trial = *state;
    struct fixture fixture;
    open_fixture(&fixture, trial);
    trial->gate.limits.peak = 4 * GIB;
    add_pair(&fixture, "a", GIB, 4 * GIB);
    stage_pair(&fixture, GIB, 3 * GIB)->complete = false;
    add_staged(&fixture, "b");
    overview_add_unchecked(&fixture.overview, "c");
    add_pair(&fixture, "d", 9 * GIB, 5 * GIB);
    expect_overview(&fixture,
                    "Failed: of 4 experiments, 1 failed, 1 not checked, 1 incomplete, 1 within the limits",
                    "d new cuda:0 failed\nc not checked\nb new cuda:0 incomplete\na new cuda:0 ok\n");
}

static void an_obstacle_keeps_the_whole_from_passing(void **state)
{
    struct trial *trial = *state;
    struct fixture fixture;
    open_fixture(&fixture, trial);
    trial->gate.limits.increase.bytes = 0;
    add_pair(&fixture, "a", GIB, GIB);
    staged_add_device(stage_pair(&fixture, GIB, GIB), "cpu", 1);
    add_staged(&fixture, "b");
    expect_overview(&fixture, "Not passed: of 2 experiments, 1 not checked, 1 within the limits",
                    "b new cuda:0 not checked\na new cuda:0 ok\n");
}

static void so_does_an_incomplete_reference(void **state)
{
    struct trial *trial = *state;
    struct fixture fixture;
    open_fixture(&fixture, trial);
    trial->gate.limits.increase.bytes = 0;
    add_pair(&fixture, "a", GIB, GIB);
    staged_add_peak(&trial->staged, "old", 0, GIB)->complete = false;
    staged_add_peak(&trial->staged, "new", 1, GIB);
    add_staged(&fixture, "b");
    expect_overview(&fixture, "Not passed: of 2 experiments, 1 incomplete, 1 within the limits",
                    "b new cuda:0 incomplete\na new cuda:0 ok\n");
}

static void rows_of_one_outcome_go_by_failed_requests_then_growth_then_size_then_name(void **state)
{
    struct trial *trial = *state;
    struct fixture fixture;
    open_fixture(&fixture, trial);
    add_pair(&fixture, "lower", 9 * GIB, 8 * GIB);
    add_pair(&fixture, "same10", GIB, GIB);
    add_pair(&fixture, "same9", GIB, GIB);
    add_pair(&fixture, "same_large", 5 * GIB, 5 * GIB);
    add_pair(&fixture, "doubled", MIB, 2 * MIB);
    add_pair(&fixture, "from_nothing", 0, 1);
    stage_pair(&fixture, 2 * GIB, GIB)->summary.devices.items[0].failures = 1;
    add_staged(&fixture, "out");
    overview_add_unchecked(&fixture.overview, "gone");
    expect_overview(&fixture,
                    "Of 8 experiments, 1 out of memory, 2 higher, 1 lower, 3 the same, 1 not compared",
                    "gone not checked\nout new cuda:0\nfrom_nothing new cuda:0\ndoubled new cuda:0\n"
                    "same_large new cuda:0\nsame9 new cuda:0\nsame10 new cuda:0\nlower new cuda:0\n");
}

/* Adds an experiment whose memory grows on the CPU, while its GPU stays at 1 KiB. */
static void add_host_growth(struct fixture *fixture, char *name, const char *device, int64_t now)
{
    struct staged *staged = &fixture->trial->staged;
    staged_add_device(staged_add_peak(staged, "old", 0, KIB), device, 1);
    staged_add_device(staged_add_peak(staged, "new", 1, KIB), device, now);
    add_staged(fixture, name);
}

static void the_worst_device_of_any_run_stands_for_an_experiment(void **state)
{
    struct trial *trial = *state;
    struct fixture fixture;
    open_fixture(&fixture, trial);
    trial->gate.limits.peak = 8 * GIB;
    add_host_growth(&fixture, "a", "cpu", GIB);
    stage_pair(&fixture, GIB, 2 * GIB);
    staged_add_peak(&trial->staged, "worst", 2, 4 * GIB);
    staged_add_peak(&trial->staged, "last", 3, 3 * GIB);
    add_staged(&fixture, "b");
    assert_int_equal(fixture.overview.rows.items[1].size, 4 * GIB);
    assert_int_equal(fixture.overview.rows.items[1].before, GIB);
    expect_overview(&fixture, "Passed: of 2 experiments, 2 within the limits",
                    "a new cpu ok\nb worst cuda:0 ok\n");
}

static void a_minor_cpu_or_shared_stands_for_it_only_by_failing(void **state)
{
    struct trial *trial = *state;
    struct fixture fixture;
    open_fixture(&fixture, trial);
    trial->gate.limits.peak = 2 * KIB;
    add_host_growth(&fixture, "a", "cpu", 2 * KIB);
    add_host_growth(&fixture, "b", "shared", GIB);
    add_host_growth(&fixture, "c", "cpu", 3 * KIB);
    trial->gate.device_choice = "gpu,shared";
    add_host_growth(&fixture, "d", "shared", GIB);
    expect_overview(&fixture, "Failed: of 4 experiments, 2 failed, 2 within the limits",
                    "d new shared failed\nc new cpu failed\na new cuda:0 ok\nb new cuda:0 ok\n");
}

UNIT_SUITE(overview)
{
    const struct CMUnitTest tests[] = {
        TRIAL(one_experiment_has_no_overview),
        TRIAL(failures_come_first_then_what_was_not_checked_then_what_is_incomplete),
        TRIAL(an_obstacle_keeps_the_whole_from_passing),
        TRIAL(so_does_an_incomplete_reference),
        TRIAL(rows_of_one_outcome_go_by_failed_requests_then_growth_then_size_then_name),
        TRIAL(the_worst_device_of_any_run_stands_for_an_experiment),
        TRIAL(a_minor_cpu_or_shared_stands_for_it_only_by_failing),
    };
    return cmocka_run_group_tests_name("overview", tests, NULL, NULL);
}
