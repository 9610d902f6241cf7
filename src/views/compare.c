#include "views/compare.h"

#include "base/units.h"
#include "base/unknown.h"

#include <inttypes.h>
#include <math.h>

/* The tables `changes` and `phases` have the same columns. */
enum {
    COMPARE_REFERENCE = RUN_COLUMN_COUNT,
    COMPARE_PHASE,
    COMPARE_DEVICE,
    COMPARE_PEAK,
    COMPARE_REFERENCE_PEAK,
    COMPARE_PEAK_CHANGE,
    COMPARE_PEAK_RATIO,
    COMPARE_RISE,
    COMPARE_REFERENCE_RISE,
    COMPARE_TIME,
    COMPARE_REFERENCE_TIME,
    COMPARE_SPEEDUP,
    COMPARE_GPU_BUSY,
    COMPARE_REFERENCE_GPU_BUSY,
    COMPARE_VERDICT,
    COMPARE_RATE,
    COMPARE_REFERENCE_RATE,
    COMPARE_RATE_RATIO,
    COMPARE_COMPLETE,
    COMPARE_FAILURES,
    COMPARE_REFERENCE_FAILURES,
    COMPARE_WORKER,
    COMPARE_RANK,
    COMPARE_CYCLE,
    COMPARE_COVERS,
    COMPARE_WHO,
    COMPARE_VERDICT_IN_WORDS,
    COMPARE_SPEEDUP_REMARK,
};

static const struct table_column columns[] = {
    RUN_COLUMNS,
    [COMPARE_REFERENCE] = {.key = "reference", .heading = "reference", .type = COLUMN_TEXT},
    [COMPARE_PHASE] = {.key = "phase", .heading = "phase", .type = COLUMN_TEXT},
    [COMPARE_DEVICE] = DEVICE_COLUMN,
    [COMPARE_PEAK] = {.key = "peak_bytes", .heading = "peak", .type = COLUMN_BYTES},
    [COMPARE_REFERENCE_PEAK] = {.key = "reference_peak_bytes", .heading = "was", .type = COLUMN_BYTES},
    [COMPARE_PEAK_CHANGE] = {.key = "peak_change_bytes", .heading = "change", .type = COLUMN_CHANGE},
    [COMPARE_PEAK_RATIO] = {.key = "peak_ratio", .heading = "ratio", .type = COLUMN_RATIO},
    [COMPARE_RISE] = {.key = "rise_bytes", .heading = "rise", .type = COLUMN_BYTES},
    [COMPARE_REFERENCE_RISE] = {.key = "reference_rise_bytes", .heading = "was", .type = COLUMN_BYTES},
    [COMPARE_TIME] = {.key = "time_ns", .heading = "step time", .type = COLUMN_TIME},
    [COMPARE_REFERENCE_TIME] = {.key = "reference_time_ns", .heading = "was", .type = COLUMN_TIME},
    [COMPARE_SPEEDUP] = {.key = "speedup", .heading = "speedup", .type = COLUMN_RATIO},
    [COMPARE_GPU_BUSY] = {.key = "gpu_busy_ns", .heading = "GPU busy", .type = COLUMN_TIME},
    [COMPARE_REFERENCE_GPU_BUSY] = {.key = "reference_gpu_busy_ns", .heading = "was", .type = COLUMN_TIME},
    [COMPARE_VERDICT] = {.key = "verdict", .heading = "verdict", .type = COLUMN_TEXT},
    [COMPARE_RATE] = {.key = "samples_per_s", .heading = "samples/s", .type = COLUMN_REAL},
    [COMPARE_REFERENCE_RATE] = {.key = "reference_samples_per_s", .heading = "was", .type = COLUMN_REAL},
    [COMPARE_RATE_RATIO] = {.key = "samples_per_s_ratio", .heading = "ratio", .type = COLUMN_RATIO},
    [COMPARE_COMPLETE] = COMPLETE_COLUMN,
    [COMPARE_FAILURES] = {.key = "oom_events", .heading = "OOM", .type = COLUMN_COUNT},
    [COMPARE_REFERENCE_FAILURES] = {.key = "reference_oom_events", .heading = "was", .type = COLUMN_COUNT},
    [COMPARE_WORKER] = {.key = "worker", .heading = "worker", .type = COLUMN_TEXT},
    [COMPARE_RANK] = {.key = "rank", .heading = "rank", .type = COLUMN_PLAIN},
    [COMPARE_CYCLE] = {.key = "peak_cycle", .heading = "cycle", .type = COLUMN_PLAIN},
    [COMPARE_COVERS] = {.key = "covers", .heading = "covers", .type = COLUMN_TEXT},
    [COMPARE_WHO] = {.heading = "worker", .type = COLUMN_TEXT},
    [COMPARE_VERDICT_IN_WORDS] = {.heading = "verdict", .type = COLUMN_TEXT},
    [COMPARE_SPEEDUP_REMARK] = {.heading = "note", .type = COLUMN_TEXT},
};

/* Scripts know only two verdicts, and what was not checked has not passed. */
static const char *const verdicts_for_scripts[] = {
    [GATE_UNJUDGED] = NULL,
    [GATE_OK] = "ok",
    [GATE_FAILED] = "failed",
    [GATE_UNCHECKED] = "failed",
};

static const char *verdict_in_words(const struct device_comparison *row)
{
    if (row->verdict == GATE_UNCHECKED)
        return "not checked";
    /* A plain "ok" would seem wrong beside a ratio that is over the limit. */
    if (row->verdict == GATE_OK && row->is_increase_ignored)
        return "ok (under --ignore-below)";
    return verdicts_for_scripts[row->verdict];
}

struct compare_view compare_view_open(const struct view *view, struct compare_view_options options)
{
    struct compare_view compare = {.view = view, .options = options};
    compare.changes = document_add_table(view->document, "changes", columns, COUNT_OF(columns));
    compare.phases = document_add_table(view->document, "phases", columns, COUNT_OF(columns));
    /* A row of `changes` is of a whole run, so scripts get no column for its phase. */
    compare.changes->columns.items[COMPARE_PHASE].key = NULL;
    /* Nor does a phase get the columns that are only known of a whole run. */
    static const size_t of_whole_runs[] = {
        COMPARE_FAILURES, COMPARE_REFERENCE_FAILURES, COMPARE_WORKER, COMPARE_RANK, COMPARE_CYCLE,
        COMPARE_COVERS,
    };
    for (size_t i = 0; i < COUNT_OF(of_whole_runs); i++)
        compare.phases->columns.items[of_whole_runs[i]].key = NULL;
    return compare;
}

/* The rows */

static void start_row(struct table *table, const char *experiment, const struct device_comparison *row)
{
    const struct compared_job *reference = row->reference;
    table_add_row(table);
    table_set_text(table, RUN_COLUMN_EXPERIMENT, experiment);
    table_set_text(table, RUN_COLUMN_RUN, row->job->label);
    table_set_text(table, COMPARE_DEVICE, row->slot->highest.device->name);
    if (reference)
        table_set_text(table, COMPARE_REFERENCE, reference->label);
    table_set_flag(table, COMPARE_COMPLETE, row->job->complete && (!reference || reference->complete));
}

static double samples_per_second(double samples, int64_t time)
{
    if (samples <= 0 || time <= 0)
        return NAN;
    return samples * (double)SECOND / (double)time;
}

static void set_measures(struct table *table, struct compared_measures now, struct compared_measures before,
                         double samples)
{
    table_set_integer(table, COMPARE_PEAK, now.peak);
    table_set_integer(table, COMPARE_REFERENCE_PEAK, before.peak);
    table_set_integer(table, COMPARE_PEAK_CHANGE, unknown_difference(now.peak, before.peak));
    table_set_real(table, COMPARE_PEAK_RATIO, unknown_ratio(now.peak, before.peak));
    table_set_integer(table, COMPARE_RISE, now.rise);
    table_set_integer(table, COMPARE_REFERENCE_RISE, before.rise);

    table_set_integer(table, COMPARE_TIME, now.time);
    table_set_integer(table, COMPARE_REFERENCE_TIME, before.time);
    table_set_real(table, COMPARE_SPEEDUP, unknown_ratio(before.time, now.time));
    table_set_integer(table, COMPARE_GPU_BUSY, now.gpu_busy);
    table_set_integer(table, COMPARE_REFERENCE_GPU_BUSY, before.gpu_busy);

    double rate = samples_per_second(samples, now.time);
    double reference_rate = samples_per_second(samples, before.time);
    table_set_real(table, COMPARE_RATE, rate);
    table_set_real(table, COMPARE_REFERENCE_RATE, reference_rate);
    table_set_real(table, COMPARE_RATE_RATIO, rate / reference_rate);
}

/* Names the worker and the cycle that failed, or else those that have the peak. */
static void set_worker_and_cycle(struct table *table, const struct device_comparison *row)
{
    const struct compared_worker *worker = row->blamed.worker;
    table_set_text(table, COMPARE_WORKER, worker->name);
    table_set_integer(table, COMPARE_RANK, worker->rank);
    table_set_integer(table, COMPARE_CYCLE, row->blamed_cycle);
    if (row->job->workers.count == 1)
        return;
    if (worker->rank == UNKNOWN) {
        table_set_text(table, COMPARE_WHO, worker->name);
        return;
    }
    char *rank = alloc_printf("rank %" PRId64, worker->rank);
    table_set_text(table, COMPARE_WHO, rank);
    free(rank);
}

static void add_phases(const struct compare_view *compare, const char *experiment,
                       const struct device_comparison *row)
{
    const struct compared_job *reference = row->reference;
    struct names phases = {0};
    compared_job_list_phases(row->job, &phases);
    for (uint32_t i = 0; i < names_count(&phases); i++) {
        const char *phase = names_text(&phases, i);
        start_row(compare->phases, experiment, row);
        table_set_text(compare->phases, COMPARE_PHASE, phase);
        set_measures(compare->phases, compared_phase(row->job, row->slot->slot, phase),
                     compared_phase(reference, row->slot->slot, phase), compare->options.samples);
    }
    names_free(&phases);
}

static void add_device(const struct compare_view *compare, const char *experiment,
                       const struct device_comparison *row)
{
    const struct compared_job *reference = row->reference;
    struct table *changes = compare->changes;
    start_row(changes, experiment, row);
    set_measures(changes, compared_job_whole(row->job, row->slot->highest.device),
                 compared_job_whole(reference, row->reference_device), compare->options.samples);
    set_worker_and_cycle(changes, row);
    table_set_integer(changes, COMPARE_FAILURES, row->slot->failures);
    table_set_integer(changes, COMPARE_REFERENCE_FAILURES, row->reference_failures);
    table_set_text(changes, COMPARE_VERDICT, verdicts_for_scripts[row->verdict]);
    table_set_text(changes, COMPARE_COVERS, row->covers);
    table_set_text(changes, COMPARE_VERDICT_IN_WORDS, verdict_in_words(row));
    if (reference && comparison_speedup_is_unclear(row->job, reference))
        table_set_text(changes, COMPARE_SPEEDUP_REMARK, "may be noise");
    add_phases(compare, experiment, row);
}

/* What people read */

static void add_heading(const struct compare_view *compare, const char *experiment,
                        const struct comparison *comparison)
{
    struct buffer text = {0};
    if (!comparison->reference)
        buffer_add(&text, experiment);
    else if (strcmp(experiment, comparison->reference->label) == 0)
        buffer_printf(&text, "Compared with %s", experiment);
    else
        buffer_printf(&text, "%s (reference: %s)", experiment, comparison->reference->label);
    if (compare->options.reserved)
        buffer_add(&text, ", reserved memory");
    document_heading(compare->view->document, "%s%s", buffer_text(&text),
                     view_incomplete_mark(comparison_is_complete(comparison)));
    buffer_free(&text);
}

static bool has_failures(const struct comparison *comparison)
{
    ARRAY_EACH (row, comparison->devices)
        if (row->slot->failures > 0 || row->reference_failures > 0)
            return true;
    return false;
}

static void display_memory(const struct compare_view *compare, const struct table *table, size_t first_row,
                           const struct comparison *comparison)
{
    struct display *display = document_display(compare->view->document, table, first_row);
    display_add(display, RUN_COLUMN_RUN);
    display_add(display, COMPARE_PHASE);
    display_add(display, COMPARE_DEVICE);
    display_add(display, COMPARE_PEAK);
    display_add(display, COMPARE_REFERENCE_PEAK);
    display_add(display, COMPARE_PEAK_CHANGE);
    display_add(display, COMPARE_PEAK_RATIO);
    if (compare->options.shows_rise) {
        display_add(display, COMPARE_RISE);
        display_add(display, COMPARE_REFERENCE_RISE);
    }
    if (has_failures(comparison))
        display_add(display, COMPARE_FAILURES);
    display_add(display, COMPARE_WHO);
    display_add(display, COMPARE_CYCLE);
    display_add(display, COMPARE_VERDICT_IN_WORDS);
    if (!comparison_is_complete(comparison))
        display_add(display, COMPARE_COMPLETE);
}

static void display_time(const struct compare_view *compare, const struct table *table, size_t first_row)
{
    struct display *display = document_display(compare->view->document, table, first_row);
    /* Each of a run's devices has a row, and all have the same times. */
    display->without_repeats = true;
    display_add(display, RUN_COLUMN_RUN);
    display_add(display, COMPARE_PHASE);
    display_add(display, COMPARE_TIME);
    display_add(display, COMPARE_REFERENCE_TIME);
    display_add(display, COMPARE_SPEEDUP);
    display_add(display, COMPARE_SPEEDUP_REMARK);
    display_add(display, COMPARE_GPU_BUSY);
    display_add(display, COMPARE_REFERENCE_GPU_BUSY);
    if (table == compare->changes) {
        display_add(display, COMPARE_RATE);
        display_add(display, COMPARE_RATE_RATIO);
    }
}

static bool any_has_time(const struct comparison *comparison)
{
    ARRAY_EACH (job, comparison->compared_jobs)
        if (job->profile && job->profile->whole.time != UNKNOWN)
            return true;
    return false;
}

static void describe_times(struct document *document, const struct comparison *comparison)
{
    ARRAY_EACH (job, comparison->compared_jobs) {
        if (job->profile && !job->profile->per_step) {
            document_sentence(
                document,
                "A run's time is that of its median step. A run without steps is timed as a whole.");
            return;
        }
    }
}

/* Where running out of memory breaks a limit, the line of that breach already reports it. */
static bool is_reported_as_breach(const struct comparison *comparison, const struct compared_slot *slot)
{
    ARRAY_EACH (row, comparison->devices)
        if (row->slot == slot)
            return row->fails_for_failures;
    return false;
}

static void describe_failures(struct document *document, const struct comparison *comparison)
{
    ARRAY_EACH (job, comparison->compared_jobs) {
        ARRAY_EACH (slot, job->slots) {
            if (slot->failures == 0 || is_reported_as_breach(comparison, slot))
                continue;
            struct buffer place = {0};
            comparison_write_place(&place, job, slot->failing, slot->failing.device->failure_cycle);
            document_sentence(document, "Out of memory: %s (%s), so its peak is not all that it needs.",
                              buffer_text(&place), units_amount(slot->failures, "failed request").text);
            buffer_free(&place);
        }
    }
}

void compare_view_add(const struct compare_view *compare, const struct experiment_result *result,
                      const struct comparison *comparison)
{
    struct document *document = compare->view->document;
    size_t first_change = compare->changes->row_count;
    size_t first_phase = compare->phases->row_count;
    ARRAY_EACH (row, comparison->devices)
        if (!view_hides(compare->view, result, row->slot->highest.device) || row->verdict == GATE_FAILED)
            add_device(compare, result->experiment->name, row);

    add_heading(compare, result->experiment->name, comparison);
    display_memory(compare, compare->changes, first_change, comparison);
    bool has_times = any_has_time(comparison);
    if (has_times)
        display_time(compare, compare->changes, first_change);
    display_memory(compare, compare->phases, first_phase, comparison);
    if (has_times)
        display_time(compare, compare->phases, first_phase);
    view_mention_minor_devices(compare->view, result);
    if (has_times)
        describe_times(document, comparison);
    describe_failures(document, comparison);
}
