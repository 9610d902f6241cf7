#include "views/memory/steps.h"

#include "base/units.h"
#include "base/unknown.h"
#include "report/top_rows.h"
#include "views/memory/owners.h"
#include "views/memory/stack.h"

#include <inttypes.h>

enum {
    STEPS_DEVICE = RUN_COLUMN_COUNT,
    STEPS_NAME,
    STEPS_START_TIME,
    STEPS_DURATION,
    STEPS_START,
    STEPS_PEAK,
    STEPS_END,
    STEPS_GROWTH,
    STEPS_COMPLETE,
    STEPS_CYCLE,
    STEPS_REQUESTED_GROWTH,
};

static const struct table_column step_columns[] = {
    RUN_COLUMNS,
    [STEPS_DEVICE] = DEVICE_COLUMN,
    [STEPS_NAME] = {.key = "step", .heading = "step", .type = COLUMN_TEXT},
    [STEPS_START_TIME] = {.key = "start_time_ns", .heading = "at", .type = COLUMN_TIME},
    [STEPS_DURATION] = {.key = "duration_ns", .heading = "duration", .type = COLUMN_TIME},
    [STEPS_START] = {.key = "start_bytes", .heading = "start", .type = COLUMN_BYTES},
    [STEPS_PEAK] = {.key = "peak_bytes", .heading = "peak", .type = COLUMN_BYTES},
    [STEPS_END] = {.key = "end_bytes", .heading = "end", .type = COLUMN_BYTES},
    [STEPS_GROWTH] = {.key = "growth_bytes", .heading = "growth", .type = COLUMN_CHANGE},
    [STEPS_COMPLETE] = COMPLETE_COLUMN,
    [STEPS_CYCLE] = {.key = "cycle", .heading = "cycle", .type = COLUMN_PLAIN},
    [STEPS_REQUESTED_GROWTH] = {.key = "requested_growth_bytes",
                                .heading = "asked for",
                                .type = COLUMN_CHANGE},
};

enum {
    TREND_DEVICE = RUN_COLUMN_COUNT,
    TREND_STEPS,
    TREND_MEDIAN,
    TREND_NET,
    TREND_GROWING,
    TREND_COMPLETE,
    TREND_BUILD_UP,
};

static const struct table_column growth_columns[] = {
    RUN_COLUMNS,
    [TREND_DEVICE] = DEVICE_COLUMN,
    [TREND_STEPS] = {.key = "steps", .heading = "steps", .type = COLUMN_COUNT},
    [TREND_MEDIAN] = {.key = "median_growth_bytes", .heading = "median growth", .type = COLUMN_CHANGE},
    [TREND_NET] = {.key = "net_growth_bytes", .heading = "net growth", .type = COLUMN_CHANGE},
    [TREND_GROWING] = {.key = "growing", .heading = "growing", .type = COLUMN_FLAG},
    [TREND_COMPLETE] = COMPLETE_COLUMN,
    [TREND_BUILD_UP] = {.key = "build_up_bytes", .heading = "build-up", .type = COLUMN_BYTES},
};

enum { GROWERS_DEVICE = RUN_COLUMN_COUNT, GROWERS_OWNER, GROWERS_MEDIAN, GROWERS_NET, GROWERS_COMPLETE };

static const struct table_column grower_columns[] = {
    RUN_COLUMNS,
    [GROWERS_DEVICE] = DEVICE_COLUMN,
    [GROWERS_OWNER] = {.key = "owner", .heading = "grower", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [GROWERS_MEDIAN] = {.key = "median_growth_bytes", .heading = "median", .type = COLUMN_CHANGE},
    [GROWERS_NET] = {.key = "net_growth_bytes", .heading = "in all", .type = COLUMN_CHANGE, .rest = REST_SUM},
    [GROWERS_COMPLETE] = COMPLETE_COLUMN,
};

struct steps_view steps_view_open(const struct view *view, bool by_span)
{
    struct steps_view steps = {.view = view, .noun = by_span ? "span" : "step"};
    steps.steps = document_add_table(view->document, "steps", step_columns, COUNT_OF(step_columns));
    steps.growth = document_add_table(view->document, "growth", growth_columns, COUNT_OF(growth_columns));
    steps.survivors = owners_view_add_steps_table(view, "survivors");
    steps.growers = document_add_table(view->document, "growers", grower_columns, COUNT_OF(grower_columns));
    steps.build_up = owners_view_add_steps_table(view, "build_up");
    return steps;
}

/* The steps, and the verdict on their growth */

/* The first step is no part of the verdict, so its slack needs no explaining. */
static bool slack_changes(const struct step_history *history, const struct step_levels *levels)
{
    for (size_t i = 1; i < history->steps.count; i++)
        if (levels[i].end_slack != levels[i].start_slack || levels[i].end_slack != levels[i - 1].end_slack)
            return true;
    return false;
}

/* Adds one row for the steps from `first` to `last`. */
static void add_step_row(const struct steps_view *steps, const struct run_result *run, const char *device,
                         const struct step_levels *levels, size_t first, size_t last)
{
    struct table *table = steps->steps;
    const struct history_step *step = &run->history.steps.items[first];
    view_add_run_row(table, run, STEPS_COMPLETE);
    table_set_text(table, STEPS_DEVICE, device);
    table_set_integer(table, STEPS_CYCLE, step->cycle);
    if (first == last) {
        table_set_text(table, STEPS_NAME, names_text(&run->history.names, step->name));
        table_set_integer(table, STEPS_DURATION, run_result_time(run, step->duration));
    } else {
        char *name = alloc_printf("(%s)", units_amount((int64_t)(last - first + 1), steps->noun).text);
        table_set_text(table, STEPS_NAME, name);
        free(name);
    }
    int64_t peak = levels[first].peak;
    for (size_t i = first + 1; i <= last; i++)
        peak = MAXIMUM(peak, levels[i].peak);
    int64_t growth = levels[last].end - levels[first].start;
    table_set_integer(table, STEPS_START_TIME, run_result_time(run, step->start));
    table_set_integer(table, STEPS_START, levels[first].start);
    table_set_integer(table, STEPS_PEAK, peak);
    table_set_integer(table, STEPS_END, levels[last].end);
    table_set_integer(table, STEPS_GROWTH, growth);
    table_set_integer(table, STEPS_REQUESTED_GROWTH,
                      growth - (levels[last].end_slack - levels[first].start_slack));
}

static void add_steps(const struct steps_view *steps, const struct run_result *run, const char *device,
                      const struct step_levels *levels)
{
    /* People get the first and the last steps of a long run singly, and those between in a few equal groups.
     * That keeps the verdict on the screen, and still shows where memory rose. */
    enum { MOST_SINGLY = 40, AT_EACH_END = 5, GROUPS = 10 };
    struct table *table = steps->steps;
    size_t first_row = table->row_count;
    size_t count = run->history.steps.count;
    bool groups = !steps->view->for_scripts && steps->view->top != 0 && count > MOST_SINGLY;
    for (size_t first = 0; first < count;) {
        size_t end = first + 1;
        if (groups && first >= AT_EACH_END)
            while (end < first + count / GROUPS && end < count - AT_EACH_END &&
                   !run->history.steps.items[end].after_gap)
                end++;
        add_step_row(steps, run, device, levels, first, end - 1);
        first = end;
    }

    struct display *display = document_display(steps->view->document, table, first_row);
    display_add(display, STEPS_NAME);
    display_add(display, STEPS_CYCLE);
    display_add(display, STEPS_START_TIME);
    display_add(display, STEPS_DURATION);
    display_add(display, STEPS_START);
    display_add(display, STEPS_PEAK);
    display_add(display, STEPS_END);
    display_add(display, STEPS_GROWTH);
    if (slack_changes(&run->history, levels))
        display_add(display, STEPS_REQUESTED_GROWTH);
}

static void add_growth(struct table *table, const struct run_result *run, const char *device,
                       const struct device_history *history)
{
    const struct growth *growth = &history->growth;
    view_add_run_row(table, run, TREND_COMPLETE);
    table_set_text(table, TREND_DEVICE, device);
    table_set_integer(table, TREND_STEPS, growth->steps);
    table_set_integer(table, TREND_MEDIAN, growth->median);
    table_set_integer(table, TREND_NET, growth->net);
    table_set_integer(table, TREND_BUILD_UP, history->build_up.added);
    /* An unclear verdict leaves the cell empty. */
    if (growth->verdict == GROWTH_GROWING || growth->verdict == GROWTH_NOW_AND_THEN || history->tail.rate > 0)
        table_set_flag(table, TREND_GROWING, true);
    else if (growth->verdict == GROWTH_STEADY && !leaks_grows_unseen(history))
        table_set_flag(table, TREND_GROWING, false);
}

/* Writes what the verdict leaves out, to follow the words "This leaves out". */
static void write_uncounted(struct buffer *out, const char *noun, const struct step_history *history,
                            const struct device_history *device)
{
    if (device->leaves_out_build_up) {
        buffer_add(out, "warm-up, and memory that is freed every so often");
    } else if (device->period > 1) {
        buffer_add(out, "warm-up");
    } else if (device->counts_between) {
        buffer_printf(out, "warm-up, and includes what happens between %ss", noun);
    } else if (device->growth.ends_in_clean_up) {
        buffer_printf(out, "warm-up, and a last %s that cleans up", noun);
    } else {
        int64_t stubs = 0;
        ARRAY_EACH (step, history->steps)
            if (step->is_stub && step != history->steps.items)
                stubs++;
        bool has_more_warm_up = (int64_t)history->steps.count - stubs - device->growth.steps > 1;
        buffer_printf(out, "the first %s%s%s", noun, has_more_warm_up ? " of each cycle" : "",
                      stubs > 0 ? ", and an empty last one" : "");
    }
}

static void describe_growth(const struct steps_view *steps, const struct step_history *history,
                            const struct device_history *device)
{
    static const char *const verdicts[] = {
        [GROWTH_STEADY] = "Not growing",
        [GROWTH_GROWING] = "Growing",
        [GROWTH_NOW_AND_THEN] = "Growing now and then",
        [GROWTH_UNEVEN] = "Unclear",
    };
    struct document *document = steps->view->document;
    const struct growth *growth = &device->growth;
    if (leaks_grows_unseen(device))
        document_sentence(document, "Growing between cycles: %s in all, in steps that were not recorded.",
                          units_change(device->between_cycles).text);
    if (device->tail.rate > 0)
        document_sentence(document, "Growing after the last step: about %s a forward pass, %s in all.",
                          units_change(device->tail.rate).text, units_change(device->tail.bytes).text);
    if (growth->verdict == GROWTH_TOO_FEW) {
        document_sentence(document, "Unclear: there are too few %ss to judge growth.", steps->noun);
        return;
    }
    const char *verdict = verdicts[growth->verdict];
    if (growth->verdict == GROWTH_STEADY && leaks_grows_unseen(device))
        verdict = "Within cycles";
    else if (growth->verdict == GROWTH_STEADY && device->tail.rate > 0)
        verdict = "Within steps";
    else if (growth->verdict == GROWTH_STEADY && device->waiting)
        verdict = "No leak";
    int64_t period = (int64_t)device->period;
    char *compared = period > 1 ? alloc_printf("periods of %" PRId64 " %ss", period, steps->noun)
                                : alloc_printf("%ss", steps->noun);
    struct buffer uncounted = {0};
    write_uncounted(&uncounted, steps->noun, history, device);
    document_sentence(document, "%s: %s rose in %" PRId64 " of %" PRId64 " %s. This leaves out %s.", verdict,
                      device->leaves_out_build_up ? "the memory that stays" : "memory",
                      growth->rising / period, growth->steps / period, compared, buffer_text(&uncounted));
    buffer_free(&uncounted);
    /* The median would hide a leak in a minority of the steps. */
    bool tells_mean = growth->verdict == GROWTH_NOW_AND_THEN;
    document_sentence(document, "The %s change is %s a %s, and the total is %s.",
                      tells_mean ? "mean" : "median",
                      units_change(tells_mean ? steps_growth_rate(growth) : growth->median).text, steps->noun,
                      units_change(growth->net).text);
    free(compared);
    if (slack_changes(history, device->levels))
        document_sentence(document,
                          "Only the bytes that were asked for count. The rest of a %s's growth is slack, "
                          "which the allocator leaves in its blocks.",
                          steps->noun);
}

static void describe_build_up(const struct steps_view *steps, const struct step_history *history,
                              const struct device_history *device)
{
    const struct build_up *build_up = &device->build_up;
    document_sentence(steps->view->document,
                      "Building up: memory is kept for several %ss and then freed at once. It adds %s to the "
                      "peak of %s in %s.",
                      steps->noun, units_bytes(build_up->added).text,
                      units_bytes(device->levels[build_up->step].peak).text,
                      names_text(&history->names, history->steps.items[build_up->step].name));
}

/* Who grows, and what is left at the end */

/* Adds and displays the owners whose live bytes change from one step's end to the next. Returns whether it
 * lists any. */
static bool add_growers(const struct view *view, struct table *table, const struct run_result *run,
                        const char *device, const struct growers *growers)
{
    size_t first_row = table->row_count;
    /* People get few rows, since the survivors follow and mostly have the same owners. */
    enum { DEFAULT_TEXT_ROWS = 5 };
    size_t limit = view_top(view, growers->rows.count);
    if (view->top == UNKNOWN && !view->for_scripts)
        limit = MINIMUM(limit, DEFAULT_TEXT_ROWS);
    struct top_rows top = top_rows_begin(table, limit);
    ARRAY_EACH (grower, growers->rows) {
        if (!view->for_scripts && grower->median == 0 && grower->net == 0)
            continue;
        view_add_run_row(table, run, GROWERS_COMPLETE);
        table_set_text(table, GROWERS_DEVICE, device);
        table_set_text(table, GROWERS_OWNER, names_text(&growers->names, grower->name));
        table_set_integer(table, GROWERS_MEDIAN, grower->median);
        table_set_integer(table, GROWERS_NET, grower->net);
        top_rows_add(&top);
    }
    top_rows_end(&top);

    struct display *display = document_display(view->document, table, first_row);
    display_add(display, GROWERS_OWNER);
    display_add(display, GROWERS_MEDIAN);
    display_add(display, GROWERS_NET);
    return table->row_count > first_row;
}

/* Adds and displays the owners, and the stack that most of their bytes share. `heading` says what they hold.
 */
static void add_owners(const struct steps_view *steps, struct table *table, const struct run_result *run,
                       const char *device, const struct explanation *held, const char *heading)
{
    struct document *document = steps->view->document;
    int64_t whole = 0;
    ARRAY_EACH (owner, held->owners.rows)
        whole += owner->bytes;
    if (whole != 0)
        document_sentence(document, "%s: %s, by %s.", heading, units_bytes(whole).text,
                          owners_view_grouping_name(run->history.by));
    struct owner_listing listing = {.run = run, .device = device, .owners = &held->owners, .whole = whole};
    owners_view_add(steps->view, table, listing);
    if (held->stack.count == 0)
        return;
    document_sentence(document, "Of that, %s (%s) was allocated in:", units_bytes(held->stack_bytes).text,
                      units_percent(unknown_ratio(held->stack_bytes, whole)).text);
    stack_view_add(steps->view, held);
}

static void add_survivors(const struct steps_view *steps, const struct run_result *run, const char *device,
                          const struct device_history *history, bool lists_growers)
{
    const struct explanation *survivors = history->survivors;
    /* The survivors' table would repeat the growers, with a total that lacks the last step. */
    if (history->survivors_lack_first_step && lists_growers) {
        if (survivors->stack.count > 0) {
            document_sentence(steps->view->document,
                              "Most of the memory that is never freed was allocated in:");
            stack_view_add(steps->view, survivors);
        }
        return;
    }
    struct buffer heading = {0};
    if (history->survivors_lack_first_step)
        buffer_printf(&heading, "Never freed, from all %ss but the first and the last", steps->noun);
    else if (run->history.steps.count > 0)
        buffer_printf(&heading, "Never freed, from all %ss but the last", steps->noun);
    else
        buffer_add(&heading, "Never freed");
    add_owners(steps, steps->survivors, run, device, survivors, buffer_text(&heading));
    buffer_free(&heading);
}

static void add_build_up(const struct steps_view *steps, const struct run_result *run, const char *device,
                         const struct device_history *history)
{
    const struct history_step *step = &run->history.steps.items[history->build_up.step];
    char *heading = alloc_printf("Built up before %s", names_text(&run->history.names, step->name));
    document_break(steps->view->document);
    add_owners(steps, steps->build_up, run, device, history->waiting, heading);
    free(heading);
    document_break(steps->view->document);
    document_sentence(
        steps->view->document,
        "Tensors in a reference cycle wait like this for Python's collector. Break the cycle, or call "
        "gc.collect() in each %s. If a list holds them, empty it sooner.",
        steps->noun);
}

/* A whole experiment */

static void add_device(const struct steps_view *steps, const struct run_result *run,
                       const struct device_summary *device, const struct device_history *history)
{
    char *subject = alloc_printf(run->summary.of_reserved ? "%s, reserved" : "%s", device->name);
    view_run_heading(steps->view, run, subject);
    free(subject);
    add_growth(steps->growth, run, device->name, history);
    if (history->waiting)
        describe_build_up(steps, &run->history, history);
    if (run->history.steps.count > 0)
        describe_growth(steps, &run->history, history);
    else
        document_sentence(steps->view->document,
                          "The run has no steps. It starts at %s, peaks at %s and ends at %s.",
                          units_bytes(device->baseline).text, units_bytes(device->peak).text,
                          units_bytes(device->end).text);
    add_steps(steps, run, device->name, history->levels);
    bool lists_growers = add_growers(steps->view, steps->growers, run, device->name, &history->growers);
    if (history->survivors)
        add_survivors(steps, run, device->name, history, lists_growers);
    if (history->tail_owners)
        add_owners(steps, steps->survivors, run, device->name, history->tail_owners,
                   "Kept after the last step");
    if (history->waiting)
        add_build_up(steps, run, device->name, history);
}

void steps_view_add(const struct steps_view *steps, const struct experiment_result *result,
                    const finding_list *verdicts)
{
    ARRAY_EACH (place, result->shown) {
        const struct run_result *run = *place;
        for (size_t i = 0; i < run->summary.devices.count; i++) {
            const struct device_summary *device = &run->summary.devices.items[i];
            if (!view_hides(steps->view, result, device))
                add_device(steps, run, device, &run->history.devices.items[i]);
        }
    }
    view_mention_minor_devices(steps->view, result);
    ARRAY_EACH (verdict, *verdicts)
        findings_add_copy(&steps->view->document->findings, NULL, verdict);
}
