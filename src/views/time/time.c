#include "views/time/time.h"

#include "base/text.h"
#include "base/unknown.h"
#include "report/top_rows.h"

#include <stdio.h>

/* A few runs side by side: a column for each run, with its ratio to the first */

struct joined_row {
    uint32_t label;
    int64_t longest;          /* of `times` */
    int64_t times[MANY_RUNS]; /* by run; UNKNOWN where a run does not have the row */
};

/* This holds the rows of all runs, joined by their labels. It is empty when zeroed. */
struct joined_rows {
    struct names labels;
    ARRAY(struct joined_row) rows;
};

struct joined_timings {
    struct joined_rows totals;
    struct joined_rows sections;
    struct joined_rows phases;
    struct joined_rows categories;
    struct joined_rows cpu_operators;
    struct joined_rows gpu_operators;
};

enum { LABEL_COLUMN };

/* After the label come the first run's time, and then the time and the ratio of each other run. */
static size_t time_column(size_t run)
{
    return run == 0 ? 1 : 2 * run;
}

static size_t ratio_column(size_t run)
{
    return 2 * run + 1;
}

static void join_time(struct joined_rows *joined, size_t run, const char *name, enum timing_state state,
                      int64_t time)
{
    if (time == UNKNOWN)
        return;
    struct buffer label = {0};
    buffer_add(&label, name);
    if (state != STATE_NONE)
        buffer_printf(&label, ", %s", time_view_state_name(state));
    uint32_t number = names_add(&joined->labels, buffer_slice(&label));
    buffer_free(&label);

    if (number == joined->rows.count) {
        struct joined_row fresh = {.label = number};
        for (size_t i = 0; i < MANY_RUNS; i++)
            fresh.times[i] = UNKNOWN;
        *ARRAY_PUSH(joined->rows) = fresh;
    }
    struct joined_row *row = &joined->rows.items[number];
    row->times[run] = time;
    row->longest = MAXIMUM(row->longest, time);
}

static void join_run(struct joined_timings *joined, size_t run, const struct timing *timing,
                     const struct operator_filter *filter)
{
    ARRAY_EACH (total, timing->totals) {
        if (total->section == SECTION_ALL) {
            join_time(&joined->totals, run, "wall", total->state, total->wall);
            join_time(&joined->totals, run, "CPU", total->state, total->cpu);
            join_time(&joined->totals, run, "GPU busy", total->state, total->gpu_busy);
        } else {
            const char *section = names_text(&timing->sections, total->section);
            join_time(&joined->sections, run, section, total->state, total->gpu_busy);
        }
    }
    ARRAY_EACH (phase, timing->phases)
        join_time(&joined->phases, run, names_text(&timing->names, phase->name), phase->state, phase->total);
    ARRAY_EACH (category, timing->categories)
        join_time(&joined->categories, run, names_text(&timing->names, category->name), category->state,
                  category->total);
    ARRAY_EACH (row, timing->operators) {
        const char *name = names_text(&timing->names, row->name);
        struct joined_rows *operators = row->gpu ? &joined->gpu_operators : &joined->cpu_operators;
        if (row->section == SECTION_ALL && run_timing_keeps(filter, name, row->gpu))
            join_time(operators, run, name, STATE_NONE, row->self);
    }
}

/* Long labels above the figures would leave no room for the rows' names. */
static bool labels_are_too_long(const struct experiment_result *result)
{
    enum { ROOM_FOR_ALL = 56, WIDTH_OF_A_TIME = 8 };
    ARRAY_EACH (run, result->shown)
        if (text_width((*run)->label) > MAXIMUM(ROOM_FOR_ALL / result->shown.count, WIDTH_OF_A_TIME))
            return true;
    return false;
}

static struct table *add_table(struct document *document, const struct experiment_result *result,
                               const char *subject)
{
    struct table_column columns[2 * MANY_RUNS] = {
        [LABEL_COLUMN] = {.heading = subject, .type = COLUMN_TEXT, .rest = REST_LABEL},
    };
    char numbers[MANY_RUNS][sizeof "run 18446744073709551615"];
    for (size_t run = 0; run < result->shown.count; run++) {
        snprintf(numbers[run], sizeof numbers[run], "run %zu", run + 1);
        const char *label = labels_are_too_long(result) ? numbers[run] : result->shown.items[run]->label;
        columns[time_column(run)] =
            (struct table_column){.heading = label, .type = COLUMN_TIME, .rest = REST_SUM};
        if (run > 0)
            columns[ratio_column(run)] = (struct table_column){.heading = "ratio", .type = COLUMN_RATIO};
    }
    return document_add_private_table(document, subject, columns, 2 * result->shown.count);
}

/* Sets the ratios of the table's last row from its times. */
static void set_ratios(struct table *table, const struct experiment_result *result)
{
    size_t row = table->row_count - 1;
    for (size_t run = 1; run < result->shown.count; run++) {
        for (size_t reference = 0; reference < run; reference++) {
            if (result->shown.items[reference] != result->shown.items[run]->reference)
                continue;
            int64_t time = table_integer(table, row, time_column(run));
            int64_t before = table_integer(table, row, time_column(reference));
            table_set_real(table, ratio_column(run), unknown_ratio(time, before));
        }
    }
}

/* The first `limit` rows are shown singly, and the rest as one. */
static void display_rows(struct document *document, const struct experiment_result *result,
                         const char *subject, const struct joined_rows *joined, size_t limit)
{
    struct table *table = add_table(document, result, subject);
    struct top_rows top = top_rows_begin(table, limit);
    ARRAY_EACH (row, joined->rows) {
        table_add_row(table);
        table_set_text(table, LABEL_COLUMN, names_text(&joined->labels, row->label));
        for (size_t run = 0; run < result->shown.count; run++)
            table_set_integer(table, time_column(run), row->times[run]);
        set_ratios(table, result);
        top_rows_add(&top);
    }
    if (top_rows_end(&top))
        set_ratios(table, result);

    struct display *display = document_display(document, table, 0);
    display->keeps_names_whole = true;
    for (size_t column = 0; column < table->columns.count; column++) {
        if (table->columns.items[column].type == COLUMN_RATIO)
            display_add_optional(display, column);
        else
            display_add(display, column);
    }
}

static int compare_rows(const void *a, const void *b)
{
    const struct joined_row *first = a;
    const struct joined_row *second = b;
    if (first->longest != second->longest)
        return ORDER(second->longest, first->longest);
    return ORDER(first->label, second->label);
}

static void display_ranking(const struct view *view, const struct time_view_options *options,
                            const struct experiment_result *result, const char *subject,
                            struct joined_rows *joined)
{
    ARRAY_SORT(joined->rows, compare_rows);
    display_rows(view->document, result, subject, joined, time_view_top(view, options, joined->rows.count));
}

static void free_rows(struct joined_rows *joined)
{
    names_free(&joined->labels);
    free(joined->rows.items);
}

/* The experiment must show no more than MANY_RUNS runs. */
static void add_side_by_side(const struct view *view, const struct time_view_options *options,
                             const struct experiment_result *result)
{
    const struct run_result *first = result->shown.items[0];
    if (experiment_result_pairs_workers(result))
        document_heading(view->document, "%s, each worker against the same worker in %s",
                         result->experiment->name, first->run->job);
    else
        document_heading(view->document, "%s (reference: %s)", result->experiment->name, first->label);
    if (labels_are_too_long(result))
        for (size_t run = 0; run < result->shown.count; run++)
            document_detail(view->document, "run %zu: %s", run + 1, result->shown.items[run]->label);
    char *caveat = view_caveat(result);
    if (caveat)
        document_sentence(view->document, "%s", caveat);
    free(caveat);

    struct joined_timings joined = {0};
    for (size_t run = 0; run < result->shown.count; run++)
        join_run(&joined, run, &result->shown.items[run]->timing, &options->filter);

    if (time_view_shows(options, "totals")) {
        display_rows(view->document, result, "total", &joined.totals, joined.totals.rows.count);
        if (!time_view_is_brief(view, options) || joined.phases.rows.count == 0)
            display_ranking(view, options, result, "GPU busy by section", &joined.sections);
    }
    if (time_view_shows(options, "phases"))
        display_ranking(view, options, result, "phase", &joined.phases);
    if (time_view_shows_categories(options))
        display_ranking(view, options, result, "category", &joined.categories);
    if (time_view_shows(options, "operators")) {
        display_ranking(view, options, result, "CPU self time", &joined.cpu_operators);
        display_ranking(view, options, result, "GPU time", &joined.gpu_operators);
    }

    free_rows(&joined.totals);
    free_rows(&joined.sections);
    free_rows(&joined.phases);
    free_rows(&joined.categories);
    free_rows(&joined.cpu_operators);
    free_rows(&joined.gpu_operators);
}

/* A whole experiment */

struct time_view time_view_open(const struct view *view, struct time_view_options options)
{
    return (struct time_view){.view = view, .options = options, .tables = time_tables_open(view->document)};
}

static const struct timing *reference_timing(const struct experiment_result *result,
                                             const struct run_result *run)
{
    static const struct timing none = {0};
    if (run->reference)
        return &run->reference->timing;
    bool is_of_first_job = run->run->folder == result->shown.items[0]->run->folder;
    return is_of_first_job ? &run->timing : &none;
}

void time_view_add(const struct time_view *time, const struct experiment_result *result)
{
    bool is_brief = time_view_is_brief(time->view, &time->options);
    bool asks_for_shapes = time->options.table && time_view_shows(&time->options, "shapes");
    bool side_by_side = result->shown.count > 1 && result->shown.count <= MANY_RUNS && !asks_for_shapes;
    bool only_totals = result->shown.count > MANY_RUNS && is_brief;
    size_t first_total = time->tables.totals->row_count;
    ARRAY_EACH (run, result->shown) {
        struct timed_run timed = {
            .view = time->view,
            .options = &time->options,
            .run = *run,
            .timing = &(*run)->timing,
            .reference = reference_timing(result, *run),
            .displayed = !side_by_side && !only_totals,
        };
        if (timed.displayed)
            view_run_heading(time->view, *run, NULL);
        time_tables_add_run(&time->tables, &timed);
    }
    if (side_by_side)
        add_side_by_side(time->view, &time->options, result);
    if (only_totals) {
        document_heading(time->view->document, "%s", result->experiment->name);
        time_tables_display_totals(time->view, time->tables.totals, first_total);
    }
    /* A log has nothing more to show, so it gets no such hint. */
    if (is_brief && (result->shown.items[0]->event_count > 0 || only_totals)) {
        document_break(time->view->document);
        document_sentence(time->view->document,
                          "--table totals, phases, operators or shapes shows more of each.");
    }
}
