#include "views/memory/devices.h"

#include "base/text_match.h"
#include "base/unknown.h"

#include <math.h>

enum {
    DEVICES_DEVICE = RUN_COLUMN_COUNT,
    DEVICES_EVENTS,
    DEVICES_BASELINE,
    DEVICES_PEAK,
    DEVICES_PEAK_TIME,
    DEVICES_RISE,
    DEVICES_END,
    DEVICES_RESERVED,
    DEVICES_RESERVED_RISE,
    DEVICES_CAPACITY,
    DEVICES_HEADROOM,
    DEVICES_FAILURES,
    DEVICES_DURATION,
    DEVICES_RANK,
    DEVICES_ABSOLUTE,
    DEVICES_COMPLETE,
    DEVICES_TRACE_EVENTS,
    DEVICES_CYCLES,
    DEVICES_PEAK_CYCLE,
    DEVICES_WORKER,
    DEVICES_JOB,
    DEVICES_PRODUCT,
    DEVICES_WORLD_SIZE,
    DEVICES_RERUN,
    DEVICES_WINDOW,
    DEVICES_CYCLE,
    DEVICES_OTHER_FAILURES,
    DEVICES_LACKS,
    DEVICES_RECORDED_STEPS,
    DEVICES_SPARK,
};

static const struct table_column device_columns[] = {
    RUN_COLUMNS,
    [DEVICES_DEVICE] = DEVICE_COLUMN,
    [DEVICES_EVENTS] = {.key = "events", .heading = "events", .type = COLUMN_COUNT},
    [DEVICES_BASELINE] = {.key = "baseline_bytes", .heading = "baseline", .type = COLUMN_BYTES},
    [DEVICES_PEAK] = {.key = "peak_bytes", .heading = "peak", .type = COLUMN_BYTES},
    [DEVICES_PEAK_TIME] = {.key = "peak_time_ns", .heading = "at", .type = COLUMN_TIME},
    [DEVICES_RISE] = {.key = "rise_bytes", .heading = "rise", .type = COLUMN_BYTES},
    [DEVICES_END] = {.key = "end_bytes", .heading = "end", .type = COLUMN_BYTES},
    [DEVICES_RESERVED] = {.key = "peak_reserved_bytes", .heading = "reserved", .type = COLUMN_BYTES},
    [DEVICES_RESERVED_RISE] = {.key = "reserved_rise_bytes",
                               .heading = "reserved rise",
                               .type = COLUMN_BYTES},
    [DEVICES_CAPACITY] = {.key = "capacity_bytes", .heading = "capacity", .type = COLUMN_BYTES},
    [DEVICES_HEADROOM] = {.key = "headroom_bytes", .heading = "headroom", .type = COLUMN_BYTES},
    [DEVICES_FAILURES] = {.key = "oom_events", .heading = "OOM", .type = COLUMN_COUNT},
    [DEVICES_DURATION] = {.key = "duration_ns", .heading = "duration", .type = COLUMN_TIME},
    [DEVICES_RANK] = {.key = "rank", .heading = "rank", .type = COLUMN_PLAIN},
    [DEVICES_ABSOLUTE] = {.key = "absolute", .heading = "absolute", .type = COLUMN_FLAG},
    [DEVICES_COMPLETE] = COMPLETE_COLUMN,
    [DEVICES_TRACE_EVENTS] = {.key = "trace_events", .heading = "trace events", .type = COLUMN_COUNT},
    [DEVICES_CYCLES] = {.key = "cycles", .heading = "cycles", .type = COLUMN_COUNT},
    [DEVICES_PEAK_CYCLE] = {.key = "peak_cycle", .heading = "in cycle", .type = COLUMN_PLAIN},
    [DEVICES_WORKER] = {.key = "worker", .heading = "worker", .type = COLUMN_TEXT},
    [DEVICES_JOB] = {.key = "job", .heading = "job", .type = COLUMN_TEXT},
    [DEVICES_PRODUCT] = {.key = "device_name", .heading = "name", .type = COLUMN_TEXT},
    [DEVICES_WORLD_SIZE] = {.key = "world_size", .heading = "ranks", .type = COLUMN_COUNT},
    [DEVICES_RERUN] = {.key = "rerun", .heading = "rerun", .type = COLUMN_FLAG},
    [DEVICES_WINDOW] = {.key = "window", .heading = "window", .type = COLUMN_TEXT},
    [DEVICES_CYCLE] = {.key = "cycle", .heading = "cycle", .type = COLUMN_PLAIN},
    [DEVICES_OTHER_FAILURES] = {.key = "other_oom_events", .heading = "other OOM", .type = COLUMN_COUNT},
    [DEVICES_LACKS] = {.key = "lacks", .heading = "lacks", .type = COLUMN_TEXT},
    [DEVICES_RECORDED_STEPS] = {.key = "recorded_steps", .heading = "steps", .type = COLUMN_COUNT},
    [DEVICES_SPARK] = {.heading = "timeline", .type = COLUMN_SPARK},
};

enum { SPREAD_DEVICE = RUN_COLUMN_COUNT, SPREAD_PLACE, SPREAD_PEAK, SPREAD_COMPLETE };

static const struct table_column spread_columns[] = {
    RUN_COLUMNS,
    [SPREAD_DEVICE] = DEVICE_COLUMN,
    [SPREAD_PLACE] = {.key = "place", .heading = "peak of all runs", .type = COLUMN_TEXT},
    [SPREAD_PEAK] = {.key = "peak_bytes", .heading = "peak", .type = COLUMN_BYTES},
    [SPREAD_COMPLETE] = COMPLETE_COLUMN,
};

/* Some columns are shown only if a row has something unusual in them. */
struct extra_columns {
    bool baseline;
    bool failures;
    bool summed;
    bool cycles;
};

struct devices_view devices_view_open(const struct view *view)
{
    struct devices_view devices = {.view = view};
    devices.devices = document_add_table(view->document, "devices", device_columns, COUNT_OF(device_columns));
    devices.spread = document_add_table(view->document, "spread", spread_columns, COUNT_OF(spread_columns));
    return devices;
}

/* The table `devices` */

static void set_sparkline(struct table *table, const struct device_summary *device)
{
    enum { HIGHEST_DIGIT = 7 };
    /* The scale starts at 0, unless a running sum went below that. */
    int64_t bottom = 0;
    for (size_t i = 0; i < SPARK_LENGTH; i++)
        bottom = MINIMUM(bottom, device->spark[i]);
    double range = (double)MAXIMUM(device->peak - bottom, 1);

    char digits[SPARK_LENGTH + 1] = {0};
    for (size_t i = 0; i < SPARK_LENGTH; i++)
        digits[i] = (char)('0' + lround(HIGHEST_DIGIT * (double)(device->spark[i] - bottom) / range));
    table_set_text(table, DEVICES_SPARK, digits);
}

static void add_device(struct table *table, const struct run_result *run, const struct device_summary *device)
{
    view_add_run_row(table, run, DEVICES_COMPLETE);
    table_set_text(table, DEVICES_DEVICE, device->name);
    table_set_integer(table, DEVICES_EVENTS, device->events);
    table_set_integer(table, DEVICES_BASELINE, device->baseline);
    table_set_integer(table, DEVICES_PEAK, device->peak);
    table_set_integer(table, DEVICES_PEAK_TIME, run_result_time(run, device->peak_time));
    table_set_integer(table, DEVICES_RISE, summary_rise(device));
    table_set_integer(table, DEVICES_END, device->end);
    table_set_integer(table, DEVICES_RESERVED, device->peak_reserved);
    table_set_integer(table, DEVICES_RESERVED_RISE,
                      unknown_difference(device->peak_reserved, device->first_reserved));
    table_set_integer(table, DEVICES_CAPACITY, device->capacity);
    int64_t usable = device->room == UNKNOWN ? device->capacity : device->room;
    table_set_integer(table, DEVICES_HEADROOM, unknown_difference(usable, device->peak_reserved));
    table_set_integer(table, DEVICES_FAILURES, device->failures);
    table_set_integer(table, DEVICES_DURATION, run_result_time(run, run->summary.duration));
    table_set_integer(table, DEVICES_RANK, run->rank);
    table_set_flag(table, DEVICES_ABSOLUTE, device->absolute);
    table_set_integer(table, DEVICES_TRACE_EVENTS, run->event_count);
    table_set_integer(table, DEVICES_CYCLES, run->cycle_count);
    table_set_integer(table, DEVICES_PEAK_CYCLE, device->peak_cycle);
    table_set_text(table, DEVICES_WORKER, run->worker);
    table_set_text(table, DEVICES_JOB, run->run->job);
    if (device->product[0] != '\0')
        table_set_text(table, DEVICES_PRODUCT, device->product);
    table_set_integer(table, DEVICES_WORLD_SIZE, run->world_size);
    table_set_flag(table, DEVICES_RERUN, run->is_rerun);
    set_sparkline(table, device);
}

/* Sets what a gate must know of the last row once the table is saved as its reference. */
static void set_scope(struct table *table, const struct run_result *run, const struct window_request *window)
{
    struct buffer text = {0};
    if (window)
        window_write_request(&text, window);
    table_set_text(table, DEVICES_WINDOW, text.length > 0 ? buffer_text(&text) : NULL);
    if (text.length == 0 && run->recorded_steps > 0)
        table_set_integer(table, DEVICES_RECORDED_STEPS, run->recorded_steps);
    text.length = 0;
    lacks_write(run->lacks & ~LACKS_OF_WEIGHTS, &text);
    table_set_text(table, DEVICES_LACKS, text.length > 0 ? buffer_text(&text) : NULL);
    buffer_free(&text);
    table_set_integer(table, DEVICES_CYCLE, experiment_chosen_cycle(run->run));
    table_set_integer(table, DEVICES_OTHER_FAILURES, run->summary.other_failures);
}

static void choose_columns(struct display *display, struct extra_columns extra, bool complete)
{
    display_add(display, RUN_COLUMN_RUN);
    display_add(display, DEVICES_DEVICE);
    display_add(display, DEVICES_PEAK);
    if (extra.cycles) {
        display_add(display, DEVICES_PEAK_CYCLE);
        display_add(display, DEVICES_CYCLES);
    }
    if (extra.failures)
        display_add(display, DEVICES_FAILURES);
    if (extra.summed)
        display_add(display, DEVICES_ABSOLUTE);
    if (!complete)
        display_add(display, DEVICES_COMPLETE);
    if (extra.baseline) {
        display_add(display, DEVICES_BASELINE);
        display_add_optional(display, DEVICES_RISE);
    }
    display_add_optional(display, DEVICES_RESERVED);
    display_add_optional(display, DEVICES_HEADROOM);
    display_add_optional(display, DEVICES_PEAK_TIME);
    display_add_optional(display, DEVICES_END);
    display_add_optional(display, DEVICES_EVENTS);
    display_add(display, DEVICES_SPARK);
}

/* The table `spread`: the lowest, median and highest peak of many runs */

/* Of runs that tie, the one with the first label counts as the highest. */
static int compare_peaks(const void *a, const void *b)
{
    const struct run_result *first = *(const struct run_result *const *)a;
    const struct run_result *second = *(const struct run_result *const *)b;
    int by_peak = ORDER(summary_leader(&first->summary)->peak, summary_leader(&second->summary)->peak);
    if (by_peak != 0)
        return by_peak;
    return text_compare_natural(second->label, first->label);
}

static void add_spread_row(struct table *table, const char *place, const struct run_result *run)
{
    const struct device_summary *leader = summary_leader(&run->summary);
    view_add_run_row(table, run, SPREAD_COMPLETE);
    table_set_text(table, SPREAD_DEVICE, leader->name);
    table_set_text(table, SPREAD_PLACE, place);
    table_set_integer(table, SPREAD_PEAK, leader->peak);
}

static void add_spread(const struct devices_view *devices, const struct experiment_result *result)
{
    ARRAY(const struct run_result *) runs = {0};
    ARRAY_EACH (run, result->shown)
        if ((*run)->summary.devices.count > 0)
            *ARRAY_PUSH(runs) = *run;
    if (runs.count == 0)
        return;
    ARRAY_SORT(runs, compare_peaks);

    size_t first_row = devices->spread->row_count;
    add_spread_row(devices->spread, "lowest", runs.items[0]);
    add_spread_row(devices->spread, "median", runs.items[(runs.count - 1) / 2]);
    add_spread_row(devices->spread, "highest", ARRAY_LAST(runs));
    free(runs.items);

    struct display *display = document_display(devices->view->document, devices->spread, first_row);
    display_add(display, SPREAD_PLACE);
    display_add(display, SPREAD_PEAK);
    display_add(display, RUN_COLUMN_RUN);
    display_add(display, SPREAD_DEVICE);
}

/* A whole experiment */

void devices_view_add(const struct devices_view *devices, const struct experiment_result *result)
{
    const struct view *view = devices->view;
    size_t first_row = devices->devices->row_count;
    struct extra_columns extra = {0};
    ARRAY_EACH (run, result->shown) {
        ARRAY_EACH (device, (*run)->summary.devices) {
            if (view_hides(view, result, device))
                continue;
            add_device(devices->devices, *run, device);
            set_scope(devices->devices, *run, view->window);
            if (device->baseline != 0)
                extra.baseline = true;
            if (device->failures != 0)
                extra.failures = true;
            if (summary_lacks_totals(device))
                extra.summed = true;
            if (device->peak_cycle != UNKNOWN)
                extra.cycles = true;
        }
    }

    bool complete = experiment_result_is_complete(result);
    char *title = view_title(result);
    struct buffer window = {0};
    view_write_window(&window, view->window);
    document_heading(view->document, "%s%s%s", title, buffer_text(&window), view_incomplete_mark(complete));
    buffer_free(&window);
    free(title);
    choose_columns(document_display(view->document, devices->devices, first_row), extra, complete);
    if (result->shown.count > MANY_RUNS)
        add_spread(devices, result);
    view_mention_minor_devices(view, result);
}
