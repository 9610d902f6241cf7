#include "base/units.h"
#include "base/unknown.h"
#include "gate/gate.h"
#include "model/limits.h"
#include "unit/gate/trial.h"
#include "unit/suite.h"

#include <inttypes.h>
#include <stdio.h>

static const struct names no_names;

static void limits_hold_to_the_byte(void **state)
{
    (void)state;
    struct limits limits = limits_none();
    assert_false(limits_exceed_peak(&limits, INT64_MAX));
    assert_false(limits_exceed_increase(&limits, GIB, 0));

    limits.peak = GIB;
    assert_false(limits_exceed_peak(&limits, GIB));
    assert_true(limits_exceed_peak(&limits, GIB + 1));

    /* 100 GiB times 125% in millionths passes 64 bits. */
    limits.increase.millionths = 125 * PERCENT;
    assert_false(limits_exceed_increase(&limits, 225 * GIB, 100 * GIB));
    assert_true(limits_exceed_increase(&limits, 225 * GIB + 1, 100 * GIB));

    limits.increase = (struct increase_limit){.bytes = 0, .millionths = UNKNOWN};
    assert_false(limits_exceed_increase(&limits, GIB + MIB - 1, GIB));
    assert_true(limits_exceed_increase(&limits, GIB + MIB, GIB));
}

static void each_run_is_judged_against_the_first(void **state)
{
    struct trial *trial = *state;
    staged_add_peak(&trial->staged, "old", 0, 100 * MIB);
    staged_add_peak(&trial->staged, "worse", 1, 120 * MIB);
    staged_add_peak(&trial->staged, "near", 2, 105 * MIB);
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_UNJUDGED);
    staged_expect_findings(&trial->findings, "");

    trial->gate.limits.increase.millionths = 5 * PERCENT;
    trial->gate.limits.peak = 110 * MIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_FAILED);
    assert_int_equal(trial_verdict(trial, 1), GATE_OK);
    staged_expect_findings(
        &trial->findings,
        "exceeded: model: worse, cuda:0: the peak of 120.0 MiB is 10.00 MiB over --max-peak 110.0 MiB\n"
        "exceeded: model: worse, cuda:0: the peak grew by 20.00 MiB (20.0%) against \"old\". That is 15.00 "
        "MiB more than --max-increase 5% allows\n");
}

static void the_first_run_escapes_a_limit_on_the_peak_only_as_the_yardstick_of_an_increase(void **state)
{
    struct trial *trial = *state;
    staged_add_peak(&trial->staged, "old", 0, 3 * GIB);
    staged_add_peak(&trial->staged, "new", 1, GIB);
    trial->gate.limits.peak = 2 * GIB;
    assert_true(trial_judge(trial));
    staged_expect_findings(
        &trial->findings,
        "exceeded: model: old, cuda:0: the peak of 3.00 GiB is 1.00 GiB over --max-peak 2.00 GiB\n");

    trial->gate.limits.increase.bytes = 0;
    assert_true(trial_judge(trial));
    staged_expect_findings(&trial->findings, "");

    trial->staged.result.all.items[0].rank = 0;
    trial->staged.result.all.items[1].rank = 1;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_FAILED);
}

static void a_first_step_does_not_pass_a_limit_that_the_next_would_break(void **state)
{
    struct trial *trial = *state;
    staged_add_peak(&trial->staged, "only", 0, GIB)->summary.devices.items[0].next_step_adds = GIB;
    trial->gate.limits.peak = 2 * GIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_OK);
    trial->gate.limits.peak--;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_FAILED);
}

static void relative_limits_apply_to_the_rise(void **state)
{
    struct trial *trial = *state;
    staged_add_device(staged_add_run(&trial->staged, "old", 0), "cuda:0", GIB)->baseline = GIB;
    staged_add_device(staged_add_run(&trial->staged, "new", 1), "cuda:0", 8 * MIB)->baseline = 2 * MIB;
    trial->gate.limits.increase.bytes = 4 * MIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_OK);

    trial->gate.limits.relative = true;
    assert_true(trial_judge(trial));
    staged_expect_findings(&trial->findings,
                           "exceeded: model: new, cuda:0: the rise grew by 6.00 MiB (from nothing) against "
                           "\"old\". That is 2.00 MiB more than --max-increase 4.00 MiB allows\n");
}

static void a_lone_run_takes_only_a_limit_on_its_peak(void **state)
{
    struct trial *trial = *state;
    struct error error;
    staged_add_peak(&trial->staged, "only", 0, 2 * GIB);
    assert_false(gate_check_operands(&trial->gate, &trial->staged.experiment, &error));

    trial->gate.limits.peak = GIB;
    assert_true(gate_check_operands(&trial->gate, &trial->staged.experiment, &error));
    assert_true(trial_judge(trial));
    assert_null(trial->comparison.reference);
    assert_int_equal(trial_verdict(trial, 0), GATE_FAILED);

    trial->gate.limits.increase.bytes = 0;
    assert_false(gate_check_operands(&trial->gate, &trial->staged.experiment, &error));
}

static void a_missing_reference_is_not_replaced_by_the_next_run(void **state)
{
    struct trial *trial = *state;
    staged_add_run(&trial->staged, "old", 0)->state = RUN_UNREAD;
    staged_add_peak(&trial->staged, "new", 1, GIB);
    staged_add_peak(&trial->staged, "newer", 2, GIB);
    assert_false(trial_judge(trial));
    staged_expect_findings(&trial->findings, "");

    trial->gate.limits.peak = 2 * GIB;
    assert_false(trial_judge(trial));
    staged_expect_findings(&trial->findings,
                           "error: model: the run in old is missing, so the limit cannot be checked\n");
}

static void a_lost_device_is_an_error_under_any_limit(void **state)
{
    struct trial *trial = *state;
    staged_add_device(staged_add_peak(&trial->staged, "old", 0, GIB), "cuda:1", GIB);
    staged_add_peak(&trial->staged, "new", 1, GIB);
    assert_true(trial_judge(trial));
    staged_expect_findings(&trial->findings, "warning: model: new has no device to match cuda:1 of old\n");

    trial->gate.limits.peak = 2 * GIB;
    assert_true(trial_judge(trial));
    staged_expect_findings(&trial->findings, "error: model: new has no device to match cuda:1 of old, so the "
                                             "limit cannot be checked\n");
}

static void a_new_device_obstructs_only_a_limit_on_the_increase(void **state)
{
    struct trial *trial = *state;
    staged_add_peak(&trial->staged, "old", 0, GIB);
    staged_add_device(staged_add_peak(&trial->staged, "new", 1, GIB), "cuda:1", GIB);
    trial->gate.limits.peak = 2 * GIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 1), GATE_OK);
    staged_expect_findings(&trial->findings, "warning: model: old has no device to match cuda:1 of new\n");

    trial->gate.limits.increase.bytes = GIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 1), GATE_UNCHECKED);
    assert_true(findings_have(&trial->findings, SEVERITY_ERROR));
}

static void a_run_without_the_chosen_devices_does_not_pass(void **state)
{
    struct trial *trial = *state;
    staged_add_run(&trial->staged, "only", 0);
    trial->gate.limits.peak = GIB;
    assert_true(trial_judge(trial));
    staged_expect_findings(
        &trial->findings,
        "error: model: only has none of the chosen devices, so the limit cannot be checked\n");
}

static void a_job_has_the_highest_peak_of_each_device_and_that_workers_time(void **state)
{
    struct trial *trial = *state;
    staged_add_device(staged_add_peak(&trial->staged, "old", 0, GIB), "cpu", GIB);
    struct run_result *low = staged_add_peak(&trial->staged, "new", 1, 2 * GIB);
    struct run_result *high = staged_add_run(&trial->staged, "new", 1);
    staged_add_device(low, "cpu", 5 * GIB);
    staged_add_device(high, "cuda:1", 3 * GIB);
    staged_add_device(high, "cpu", 4 * GIB);
    low->profile.whole.time = 10;
    low->complete = false;
    high->profile.whole.time = 20;
    high->profile.per_step = true;

    assert_true(trial_judge(trial));
    const struct device_comparison *rows = trial->comparison.devices.items;
    assert_int_equal(trial->comparison.devices.count, 2);
    assert_int_equal(compared_job_whole(rows[0].job, rows[0].slot->highest.device).peak, 3 * GIB);
    assert_int_equal(compared_job_whole(rows[1].job, rows[1].slot->highest.device).peak, 5 * GIB);
    assert_int_equal(compared_job_whole(rows[0].job, rows[0].slot->highest.device).time, 20);
    assert_false(comparison_is_complete(&trial->comparison));
    staged_expect_findings(
        &trial->findings,
        "warning: model: new has 2 workers, and old has 1\n"
        "warning: model: only one of new and old has steps, so a step is compared with a whole run\n");
}

static void a_second_gpu_that_only_one_worker_has_is_judged(void **state)
{
    struct trial *trial = *state;
    staged_add_peak(&trial->staged, "job", 0, GIB);
    staged_add_device(staged_add_peak(&trial->staged, "job", 0, GIB), "cuda:1", 3 * GIB);
    staged_add_peak(&trial->staged, "job", 0, GIB);
    trial->gate.limits.peak = 2 * GIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_OK);
    assert_int_equal(trial_verdict(trial, 1), GATE_FAILED);
}

static void a_saved_job_is_its_first_folders_ranks_in_any_order_of_devices(void **state)
{
    struct trial *trial = *state;
    trial_save(trial, "other", "old", "cuda:0", 9 * GIB);
    trial_save_worker(trial, "old", "a", 0, 5 * GIB)->device = "cpu";
    trial_save_worker(trial, "old", "a", 0, GIB);
    trial_save_worker(trial, "old", "b", 1, 2 * GIB)->device = "cuda:1";
    trial_save_worker(trial, "old", "b", 1, 4 * GIB)->device = "cpu";
    trial_save_worker(trial, "older", "a", 0, 8 * GIB);
    staged_add_device(staged_add_peak(&trial->staged, "new", 0, GIB), "cpu", GIB);

    assert_true(trial_judge(trial));
    assert_string_equal(trial->comparison.reference->label, "old");
    assert_int_equal(trial->comparison.reference->workers.count, 2);
    assert_int_equal(trial->comparison.devices.items[0].reference_device->peak, 2 * GIB);
    assert_int_equal(trial->comparison.devices.items[1].reference_device->peak, 5 * GIB);

    trial->gate.device_choice = "gpu";
    assert_true(trial_judge(trial));
    assert_null(trial->comparison.devices.items[1].reference_device);
}

static void a_saved_summary_of_one_experiment_serves_one_run_under_any_name(void **state)
{
    struct trial *trial = *state;
    trial_save(trial, "renamed", "old", "cuda:0", GIB)->complete = false;
    staged_add_peak(&trial->staged, "new", 0, GIB);
    assert_true(trial_judge(trial));
    assert_false(comparison_is_complete(&trial->comparison));
    staged_expect_findings(&trial->findings,
                           "warning: model: saved.json was saved from an incomplete trace\n");

    trial->gate.has_one_experiment = false;
    assert_false(trial_judge(trial));
    staged_expect_findings(&trial->findings, "warning: model: saved.json has no experiment model\n");
    trial->gate.limits.peak = GIB;
    assert_false(trial_judge(trial));
    assert_true(findings_have(&trial->findings, SEVERITY_ERROR));
}

static void a_saved_experiment_that_a_search_did_not_find_is_reported_once(void **state)
{
    struct trial *trial = *state;
    trial_save(trial, "model", "old", "cuda:0", GIB);
    trial_save(trial, "gone", "old", "cuda:0", GIB);
    trial_save(trial, "gone", "old", "cpu", GIB);
    staged_add_peak(&trial->staged, "new", 0, GIB);
    struct names not_run = {0};
    gate_check_all_were_run(&trial->gate, &no_names, &not_run, &trial->findings);
    staged_expect_findings(&trial->findings, "");

    trial->staged.experiment.found_by_search = true;
    gate_check_all_were_run(&trial->gate, &no_names, &not_run, &trial->findings);
    staged_expect_findings(&trial->findings, "warning: the experiment gone of saved.json has no run\n");
    trial->gate.limits.peak = GIB;
    gate_check_all_were_run(&trial->gate, &no_names, &not_run, &trial->findings);
    staged_expect_findings(
        &trial->findings,
        "error: the experiment gone of saved.json has no run, so the limit cannot be checked\n");
    assert_int_equal(names_count(&not_run), 1);
    assert_string_equal(names_text(&not_run, 0), "gone");
    names_free(&not_run);
}

static void a_phase_has_its_own_peak_and_time(void **state)
{
    struct trial *trial = *state;
    struct run_result *run = staged_add_run(&trial->staged, "only", 0);
    struct buffer text = {0};
    struct trace trace;
    struct error error;
    staged_write_memory(&text, 1, 1, 100, 100);
    staged_write_span(&text, "user_annotation", "forward", 10, 5);
    staged_write_memory(&text, 12, 2, 20, 120);
    staged_write_memory(&text, 30, 3, 50, 170);
    staged_load(&text, &trace, run);
    trial->gate.phase_pattern = "*ward";
    assert_true(gate_run_measure(&trial->gate, &trace, NULL, WINDOW_WHOLE, run, &error));
    trace_free(&trace);

    assert_true(trial_judge(trial));
    const struct device_comparison *row = &trial->comparison.devices.items[0];
    struct compared_measures forward = compared_phase(row->job, row->slot->slot, "forward");
    assert_int_equal(forward.peak, 120);
    assert_int_equal(forward.rise, 20);
    assert_int_equal(forward.time, 5000);
    assert_true(compared_phase(row->job, row->slot->slot, "backward").peak == UNKNOWN);
    assert_true(compared_phase(NULL, 0, "forward").time == UNKNOWN);
}

/* Jobs */

static void a_job_is_judged_by_its_highest_peak_whichever_rank_has_it(void **state)
{
    struct trial *trial = *state;
    staged_add_rank(&trial->staged, "old", 0, 0, 3 * GIB);
    staged_add_rank(&trial->staged, "old", 0, 1, GIB);
    staged_add_rank(&trial->staged, "new", 1, 0, GIB);
    struct device_summary *last =
        staged_add_rank(&trial->staged, "new", 1, 1, 3 * GIB)->summary.devices.items;
    trial->gate.limits.increase.bytes = 0;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_OK);
    staged_expect_findings(&trial->findings, "");

    last->peak += MIB;
    last->peak_cycle = 2;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_FAILED);
    assert_non_null(strstr(trial->findings.items[0].cause, "model: new, rank 1, cycle 2, cuda:0: "));
}

static void a_missing_rank_is_an_obstacle_under_any_limit(void **state)
{
    struct trial *trial = *state;
    staged_add_rank(&trial->staged, "old", 0, 0, GIB);
    staged_add_rank(&trial->staged, "old", 0, 1, GIB);
    staged_add_rank(&trial->staged, "new", 1, 0, GIB);
    assert_true(trial_judge(trial));
    assert_false(trial->comparison.is_unchecked);
    staged_expect_findings(&trial->findings, "warning: model: new lacks rank 1 of old\n");

    trial->gate.limits.peak = 2 * GIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 1), GATE_UNCHECKED);
    assert_true(trial->comparison.is_unchecked);
    staged_expect_findings(&trial->findings,
                           "error: model: new lacks rank 1 of old, so the limit cannot be checked\n");
}

static void a_breach_is_reported_even_if_a_rank_is_missing(void **state)
{
    struct trial *trial = *state;
    staged_add_rank(&trial->staged, "old", 0, 0, GIB);
    staged_add_rank(&trial->staged, "old", 0, 1, GIB);
    staged_add_rank(&trial->staged, "new", 1, 0, 3 * GIB);
    trial->gate.limits.peak = 2 * GIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 1), GATE_FAILED);
    assert_true(findings_have(&trial->findings, SEVERITY_ERROR));
    assert_true(findings_have(&trial->findings, SEVERITY_EXCEEDED));
}

static void ranks_that_neither_side_recorded_are_only_a_warning(void **state)
{
    struct trial *trial = *state;
    staged_add_rank(&trial->staged, "old", 0, 0, GIB)->world_size = 8;
    staged_add_rank(&trial->staged, "new", 1, 0, GIB)->world_size = 8;
    trial->gate.limits.increase.bytes = 0;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_OK);
    assert_string_equal(trial->comparison.devices.items[0].covers, "1 of 8 ranks");
    staged_expect_findings(&trial->findings, "warning: new has 1 of its job's 8 ranks\n");
}

static void add_unreadable_rank(struct trial *trial, const char *job, size_t folder, int64_t rank)
{
    struct error error;
    error_set(&error, "it is empty");
    run_result_fail(staged_add_rank(&trial->staged, job, folder, rank, GIB), &error);
}

static void a_worker_that_could_not_be_read_is_an_obstacle(void **state)
{
    struct trial *trial = *state;
    staged_add_rank(&trial->staged, "job", 0, 0, GIB);
    add_unreadable_rank(trial, "job", 0, 1);
    trial->gate.limits.peak = 2 * GIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_UNCHECKED);
    assert_true(trial->comparison.is_unchecked);
    staged_expect_findings(&trial->findings, "");
}

static void a_worker_of_the_reference_that_could_not_be_read_is_one_too(void **state)
{
    struct trial *trial = *state;
    staged_add_rank(&trial->staged, "old", 0, 0, GIB);
    add_unreadable_rank(trial, "old", 0, 1);
    staged_add_rank(&trial->staged, "new", 1, 0, GIB);
    trial->gate.limits.increase.bytes = 0;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_UNCHECKED);
    assert_true(trial->comparison.is_unchecked);
    staged_expect_findings(&trial->findings, "");
}

static void running_out_of_memory_is_no_improvement(void **state)
{
    struct trial *trial = *state;
    staged_add_peak(&trial->staged, "old", 0, 2 * GIB);
    staged_add_peak(&trial->staged, "new", 1, GIB)->summary.devices.items[0].failures = 1;
    trial->gate.limits.increase.millionths = 5 * PERCENT;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_FAILED);
    assert_true(trial->comparison.devices.items[0].fails_for_failures);

    trial->gate.limits.allows_failures = true;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_OK);
    assert_false(trial->comparison.devices.items[0].fails_for_failures);
}

static void name_product(struct run_result *run, const char *product)
{
    snprintf(run->summary.devices.items[0].product, DEVICE_PRODUCT_SIZE, "%s", product);
}

static void another_kind_of_gpu_gets_a_note(void **state)
{
    struct trial *trial = *state;
    name_product(staged_add_peak(&trial->staged, "old", 0, GIB), "A100");
    name_product(staged_add_peak(&trial->staged, "same", 1, GIB), "A100");
    name_product(staged_add_peak(&trial->staged, "other", 2, GIB), "H100");
    staged_add_peak(&trial->staged, "unnamed", 3, GIB);
    assert_true(trial_judge(trial));
    staged_expect_findings(&trial->findings, "note: model: other ran on H100, and old on A100\n");
}

/* The device shared */

static void shared_counts_from_nothing_and_fails_only_if_it_is_named(void **state)
{
    struct trial *trial = *state;
    staged_add_peak(&trial->staged, "old", 0, GIB);
    staged_add_device(staged_add_peak(&trial->staged, "new", 1, GIB), "shared", 8 * MIB);
    trial->gate.limits.increase.bytes = 2 * MIB;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 1), GATE_UNJUDGED);
    staged_expect_findings(&trial->findings,
                           "warning: model: new, shared: the peak grew by 8.00 MiB (from nothing) against "
                           "\"old\". That is 6.00 MiB more than --max-increase 2.00 MiB allows\n");

    trial->gate.device_choice = "gpu,shared";
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 1), GATE_FAILED);
    assert_true(findings_have(&trial->findings, SEVERITY_EXCEEDED));
}

/* Saved summaries */

static void a_saved_job_requires_its_ranks_and_cycles_and_allows_its_failures(void **state)
{
    struct trial *trial = *state;
    struct saved_device *saved = trial_save_worker(trial, "old", "a", 0, GIB);
    saved->cycles = 3;
    saved->failures = 2;
    struct run_result *run = staged_add_rank(&trial->staged, "new", 0, 0, GIB);
    run->cycle_count = 3;
    run->summary.devices.items[0].failures = 2;
    trial->gate.limits.increase.bytes = 0;
    assert_true(trial_judge(trial));
    assert_int_equal(trial_verdict(trial, 0), GATE_OK);
    staged_expect_findings(&trial->findings, "");

    saved->cycles = 4;
    assert_true(trial_judge(trial));
    staged_expect_findings(
        &trial->findings,
        "error: model: rank 0 has 3 cycles in new, and 4 in old, so the limit cannot be checked\n");

    trial_save_worker(trial, "old", "b", 1, GIB);
    assert_true(trial_judge(trial));
    staged_expect_findings(&trial->findings,
                           "error: model: new lacks rank 1 of old, so the limit cannot be checked\n");
}

static void a_saved_summary_serves_only_its_own_window_and_cycle(void **state)
{
    struct trial *trial = *state;
    struct saved_device *saved = trial_save_worker(trial, "old", "a", 0, GIB);
    staged_add_rank(&trial->staged, "new", 0, 0, GIB);
    trial->gate.limits.increase.bytes = 0;
    trial->window.step = 2;
    assert_false(trial_judge(trial));
    staged_expect_findings(&trial->findings, "error: model: saved.json holds the whole run, and this call "
                                             "looks at step 2, so the limit cannot be checked\n");
    saved->window = "step 2";
    assert_true(trial_judge(trial));
    saved->cycle = 3;
    assert_false(trial_judge(trial));
}

static void a_summary_that_was_saved_from_reruns_serves_only_without_limits(void **state)
{
    struct trial *trial = *state;
    trial_save_worker(trial, "old", "a", 0, GIB)->is_rerun = true;
    staged_add_rank(&trial->staged, "new", 0, 0, GIB);
    assert_true(trial_judge(trial));
    staged_expect_findings(&trial->findings,
                           "warning: model: saved.json was saved from more than one recording\n");

    trial->gate.limits.increase.bytes = 0;
    assert_false(trial_judge(trial));
    assert_true(findings_have(&trial->findings, SEVERITY_ERROR));
}

static void a_saved_job_under_another_folders_name_counts_as_run(void **state)
{
    struct trial *trial = *state;
    trial_save_worker(trial, "old", "a", 0, GIB)->experiment = "old";
    trial_save(trial, "gone", "old", "cuda:0", GIB)->cycles = 1;
    staged_add_rank(&trial->staged, "new", 0, 0, GIB);
    trial->staged.experiment.found_by_search = true;
    struct names not_run = {0};
    gate_check_all_were_run(&trial->gate, &no_names, &not_run, &trial->findings);
    staged_expect_findings(&trial->findings, "warning: the experiment gone of saved.json has no run\n");
    names_free(&not_run);
}

/* Measuring */

/* Frees the text. */
static bool measure(struct trial *trial, struct buffer *text, struct run_result *run)
{
    struct trace trace;
    struct error error;
    staged_load(text, &trace, run);
    bool measured = gate_run_measure(&trial->gate, &trace, NULL, WINDOW_WHOLE, run, &error);
    trace_free(&trace);
    return measured;
}

static struct buffer write_reservation(int64_t reserved)
{
    struct buffer text = {0};
    buffer_printf(&text,
                  "{\"ph\":\"i\",\"name\":\"[memory]\",\"ts\":2,\"args\":{\"Device Type\":1,\"Device Id\":0,"
                  "\"Addr\":1,\"Bytes\":8,\"Total Allocated\":8,\"Total Reserved\":%" PRId64 "}}\n",
                  reserved);
    return text;
}

static void reserved_memory_can_fail_where_allocated_memory_is_the_same(void **state)
{
    struct trial *trial = *state;
    trial->gate.limits.reserved = true;
    trial->gate.limits.increase.bytes = GIB;
    struct buffer before = write_reservation(GIB);
    struct buffer now = write_reservation(4 * GIB);
    assert_true(measure(trial, &before, staged_add_run(&trial->staged, "old", 0)));
    assert_true(measure(trial, &now, staged_add_run(&trial->staged, "new", 1)));
    assert_true(trial_judge(trial));
    staged_expect_findings(&trial->findings,
                           "exceeded: model: new, cuda:0: the reserved peak grew by 3.00 GiB (300.0%) "
                           "against \"old\". That is 2.00 GiB more than --max-increase 1.00 GiB allows\n");
}

static void a_trace_that_reports_no_reserved_memory_cannot_be_judged_by_it(void **state)
{
    struct trial *trial = *state;
    trial->gate.limits.reserved = true;
    struct buffer text = {0};
    staged_write_memory(&text, 1, 1, 8, 8);
    assert_false(measure(trial, &text, staged_add_run(&trial->staged, "only", 0)));
}

static bool is_measured_with_too_many_blocks(struct trial *trial, bool is_first_step)
{
    struct run_result *run = staged_add_run(&trial->staged, "only", 0);
    struct buffer text = {0};
    staged_write_memory(&text, 1, 1, 8, 8);
    staged_write_span(&text, "cpu_op", "autograd::engine::evaluate_function: MmBackward0", 10, 5);
    staged_write_memory(&text, 11, 2, 8, 16);
    staged_write_span(&text, "user_annotation", "Optimizer.step#Adam.step", is_first_step ? 20 : 2, 5);
    staged_write_memory(&text, 21, 3, 8, 24);
    struct trace trace;
    struct error error;
    staged_load(&text, &trace, run);
    struct run_limits usual = run_limits;
    run_limits.live_blocks = 1;
    bool is_measured = gate_run_measure(&trial->gate, &trace, NULL, WINDOW_WHOLE, run, &error) &&
                       trace_check(&trace, &error);
    run_limits = usual;
    trace_free(&trace);
    return is_measured;
}

static void a_first_step_with_too_many_blocks_to_predict_the_next_is_refused(void **state)
{
    struct trial *trial = *state;
    trial->gate.limits.peak = GIB;
    assert_true(is_measured_with_too_many_blocks(trial, false));
    assert_false(is_measured_with_too_many_blocks(trial, true));
}

static void write_correlated(struct buffer *text, const char *category, const char *name, int time,
                             int correlation)
{
    buffer_printf(text,
                  "{\"ph\":\"X\",\"cat\":\"%s\",\"name\":\"%s\",\"pid\":1,\"tid\":1,\"ts\":%d,\"dur\":1,"
                  "\"args\":{\"correlation\":%d}}\n",
                  category, name, time, correlation);
}

static void launches_without_kernels_get_a_warning(void **state)
{
    struct trial *trial = *state;
    struct run_result *run = staged_add_run(&trial->staged, "only", 0);
    struct buffer text = {0};
    staged_write_memory(&text, 1, 1, 8, 8);
    write_correlated(&text, "cuda_runtime", "cudaLaunchKernel", 2, 1);
    write_correlated(&text, "cuda_runtime", "cudaLaunchKernel", 4, 2);
    write_correlated(&text, "kernel", "gemm", 9, 1);
    assert_true(measure(trial, &text, run));
    staged_expect_findings(&run->findings, "warning: no kernel was recorded for 1 of its 2 launches\n");
}

UNIT_SUITE(gate)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(limits_hold_to_the_byte),
        TRIAL(each_run_is_judged_against_the_first),
        TRIAL(the_first_run_escapes_a_limit_on_the_peak_only_as_the_yardstick_of_an_increase),
        TRIAL(a_first_step_does_not_pass_a_limit_that_the_next_would_break),
        TRIAL(a_saved_summary_serves_only_its_own_window_and_cycle),
        TRIAL(relative_limits_apply_to_the_rise),
        TRIAL(a_lone_run_takes_only_a_limit_on_its_peak),
        TRIAL(a_missing_reference_is_not_replaced_by_the_next_run),
        TRIAL(a_lost_device_is_an_error_under_any_limit),
        TRIAL(a_new_device_obstructs_only_a_limit_on_the_increase),
        TRIAL(a_run_without_the_chosen_devices_does_not_pass),
        TRIAL(a_job_has_the_highest_peak_of_each_device_and_that_workers_time),
        TRIAL(a_second_gpu_that_only_one_worker_has_is_judged),
        TRIAL(a_saved_job_is_its_first_folders_ranks_in_any_order_of_devices),
        TRIAL(a_saved_summary_of_one_experiment_serves_one_run_under_any_name),
        TRIAL(a_saved_experiment_that_a_search_did_not_find_is_reported_once),
        TRIAL(a_phase_has_its_own_peak_and_time),
        TRIAL(a_job_is_judged_by_its_highest_peak_whichever_rank_has_it),
        TRIAL(a_missing_rank_is_an_obstacle_under_any_limit),
        TRIAL(a_breach_is_reported_even_if_a_rank_is_missing),
        TRIAL(ranks_that_neither_side_recorded_are_only_a_warning),
        TRIAL(a_worker_that_could_not_be_read_is_an_obstacle),
        TRIAL(a_worker_of_the_reference_that_could_not_be_read_is_one_too),
        TRIAL(running_out_of_memory_is_no_improvement),
        TRIAL(another_kind_of_gpu_gets_a_note),
        TRIAL(shared_counts_from_nothing_and_fails_only_if_it_is_named),
        TRIAL(a_saved_job_requires_its_ranks_and_cycles_and_allows_its_failures),
        TRIAL(a_summary_that_was_saved_from_reruns_serves_only_without_limits),
        TRIAL(a_saved_job_under_another_folders_name_counts_as_run),
        TRIAL(reserved_memory_can_fail_where_allocated_memory_is_the_same),
        TRIAL(a_trace_that_reports_no_reserved_memory_cannot_be_judged_by_it),
        TRIAL(a_first_step_with_too_many_blocks_to_predict_the_next_is_refused),
        TRIAL(launches_without_kernels_get_a_warning),
    };
    return cmocka_run_group_tests_name("gate", tests, NULL, NULL);
}
