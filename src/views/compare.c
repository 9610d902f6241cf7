#include "views/compare.h"

#include "base/units.h"
#include "base/unknown.h"

#include <math.h>

/* Of both tables. */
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
    [COMPARE_TIME] = {.key = "time_ns", .heading = "time", .type = COLUMN_TIME},
    [COMPARE_REFERENCE_TIME] = {.key = "reference_time_ns", .heading = "was", .type = COLUMN_TIME},
    [COMPARE_SPEEDUP] = {.key = "speedup", .heading = "speedup", .type = COLUMN_RATIO},
    [COMPARE_GPU_BUSY] = {.key = "gpu_busy_ns", .heading = "GPU busy", .type = COLUMN_TIME},
    [COMPARE_REFERENCE_GPU_BUSY] = {.key = "reference_gpu_busy_ns", .heading = "was", .type = COLUMN_TIME},
    [COMPARE_VERDICT] = {.key = "verdict", .heading = "verdict", .type = COLUMN_TEXT},
    [COMPARE_RATE] = {.key = "samples_per_s", .heading = "samples/s", .type = COLUMN_REAL},
    [COMPARE_REFERENCE_RATE] = {.key = "reference_samples_per_s", .heading = "was", .type = COLUMN_REAL},
    [COMPARE_RATE_RATIO] = {.key = "samples_per_s_ratio", .heading = "ratio", .type = COLUMN_RATIO},
    [COMPARE_COMPLETE] = COMPLETE_COLUMN,
};

static const char *const verdict_names[] = {
    [GATE_UNJUDGED] = NULL,
    [GATE_OK] = "ok",
    [GATE_FAILED] = "failed",
};

struct compare_view compare_view_open(const struct view *view, struct compare_view_options options)
{
    struct compare_view compare = {.view = view, .options = options};
    compare.changes = document_add_table(view->document, "changes", columns, COUNT_OF(columns));
    compare.phases = document_add_table(view->document, "phases", columns, COUNT_OF(columns));
    /* A row of `changes` is of a whole run, so scripts get no column for its phase. */
    compare.changes->columns.items[COMPARE_PHASE].key = NULL;
    return compare;
}

static void start_row(struct table *table, const char *experiment, const struct contender *reference,
                      const struct device_comparison *row)
{
    table_add_row(table);
    table_set_text(table, RUN_COLUMN_EXPERIMENT, experiment);
    table_set_text(table, RUN_COLUMN_RUN, row->contender->label);
    table_set_text(table, COMPARE_DEVICE, row->device->name);
    if (reference)
        table_set_text(table, COMPARE_REFERENCE, reference->label);
    table_set_flag(table, COMPARE_COMPLETE, row->contender->complete && (!reference || reference->complete));
}

static double samples_per_second(double samples, int64_t time)
{
    if (samples <= 0 || time <= 0)
        return NAN;
    return samples * (double)SECOND / (double)time;
}

static void set_measures(struct table *table, struct contender_measures now, struct contender_measures before,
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

static void add_device(const struct compare_view *compare, const char *experiment,
                       const struct contender *reference, const struct device_comparison *row)
{
    double samples = compare->options.samples;
    start_row(compare->changes, experiment, reference, row);
    set_measures(compare->changes, contender_whole(row->contender, row->device),
                 contender_whole(reference, row->reference_device), samples);
    table_set_text(compare->changes, COMPARE_VERDICT, verdict_names[row->verdict]);

    ARRAY_EACH (phase, row->contender->profile->phases) {
        start_row(compare->phases, experiment, reference, row);
        table_set_text(compare->phases, COMPARE_PHASE, phase->name);
        set_measures(compare->phases, contender_phase(row->contender, row->device, phase->name),
                     contender_phase(reference, row->reference_device, phase->name), samples);
    }
}

static void add_heading(struct document *document, const char *experiment,
                        const struct comparison *comparison)
{
    const char *mark = view_incomplete_mark(comparison_is_complete(comparison));
    if (!comparison->reference)
        document_heading(document, "%s%s", experiment, mark);
    else if (strcmp(experiment, comparison->reference->label) == 0)
        document_heading(document, "Against %s%s", experiment, mark);
    else
        document_heading(document, "%s, against %s%s", experiment, comparison->reference->label, mark);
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
    display_add(display, COMPARE_VERDICT);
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
    display_add(display, COMPARE_GPU_BUSY);
    display_add(display, COMPARE_REFERENCE_GPU_BUSY);
    if (table == compare->changes) {
        display_add(display, COMPARE_RATE);
        display_add(display, COMPARE_RATE_RATIO);
    }
}

static bool all_have_steps(const struct comparison *comparison)
{
    ARRAY_EACH (contender, comparison->contenders)
        if (contender->profile && !contender->profile->per_step)
            return false;
    return true;
}

void compare_view_add(const struct compare_view *compare, const struct experiment_result *result,
                      const struct comparison *comparison)
{
    struct document *document = compare->view->document;
    size_t first_change = compare->changes->row_count;
    size_t first_phase = compare->phases->row_count;
    ARRAY_EACH (row, comparison->devices)
        if (!view_hides(compare->view, result, row->device))
            add_device(compare, result->experiment->name, comparison->reference, row);

    add_heading(document, result->experiment->name, comparison);
    display_memory(compare, compare->changes, first_change, comparison);
    display_time(compare, compare->changes, first_change);
    display_memory(compare, compare->phases, first_phase, comparison);
    display_time(compare, compare->phases, first_phase);
    view_mention_minor_cpu(compare->view, result);
    if (all_have_steps(comparison))
        document_sentence(document, "Time is that of the median step.");
    else
        document_sentence(document, "Time is that of the median step, or without steps of all work.");
    ARRAY_EACH (breach, comparison->breaches)
        document_sentence(document, "Failed: %s.", breach->cause);
}
