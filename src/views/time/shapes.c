#include "views/time/shapes.h"

#include "report/top_rows.h"

enum {
    SHAPES_NAME = RUN_COLUMN_COUNT,
    SHAPES_COUNT,
    SHAPES_FIRST_CALLS,
    SHAPES_FIRST,
    SHAPES_REPEATS,
    SHAPES_STEADY,
    SHAPES_COMPLETE,
    SHAPES_FIRST_MEAN,
    SHAPES_STEADY_MEAN,
};

/* The times of nested operators overlap, so the rest has no sum of them. */
static const struct table_column columns[] = {
    RUN_COLUMNS,
    [SHAPES_NAME] = {.key = "name", .heading = "operator", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [SHAPES_COUNT] = {.key = "shapes", .heading = "shapes", .type = COLUMN_COUNT, .rest = REST_SUM},
    [SHAPES_FIRST_CALLS] = {.key = "first_calls",
                            .heading = "first calls",
                            .type = COLUMN_COUNT,
                            .rest = REST_SUM},
    [SHAPES_FIRST] = {.key = "first_ns", .heading = "first", .type = COLUMN_TIME},
    [SHAPES_REPEATS] = {.key = "steady_calls", .heading = "repeats", .type = COLUMN_COUNT, .rest = REST_SUM},
    [SHAPES_STEADY] = {.key = "steady_ns", .heading = "steady", .type = COLUMN_TIME},
    [SHAPES_COMPLETE] = COMPLETE_COLUMN,
    [SHAPES_FIRST_MEAN] = {.heading = "mean", .type = COLUMN_TIME},
    [SHAPES_STEADY_MEAN] = {.heading = "mean", .type = COLUMN_TIME},
};

struct table *shapes_view_add_table(const struct view *view)
{
    return document_add_table(view->document, "shapes", columns, COUNT_OF(columns));
}

void shapes_view_add(const struct timed_run *timed, struct table *table)
{
    const bool on_gpu = false; /* only the host's operators have input shapes */
    size_t first_row = table->row_count;
    struct top_rows top = top_rows_begin(table, view_top(timed->view, timed->timing->shapes.count));
    ARRAY_EACH (row, timed->timing->shapes) {
        const char *name = names_text(&timed->timing->names, row->name);
        if (!run_timing_keeps(&timed->options->filter, name, on_gpu))
            continue;
        view_add_run_row(table, timed->run, SHAPES_COMPLETE);
        table_set_text(table, SHAPES_NAME, name);
        table_set_integer(table, SHAPES_COUNT, row->shapes);
        table_set_integer(table, SHAPES_FIRST_CALLS, row->first_calls);
        table_set_integer(table, SHAPES_FIRST, row->first);
        table_set_integer(table, SHAPES_FIRST_MEAN, time_view_mean(row->first, row->first_calls));
        table_set_integer(table, SHAPES_REPEATS, row->steady_calls);
        table_set_integer(table, SHAPES_STEADY, row->steady);
        table_set_integer(table, SHAPES_STEADY_MEAN, time_view_mean(row->steady, row->steady_calls));
        top_rows_take(&top);
    }
    top_rows_end(&top);
    if (table->row_count == first_row || !timed_run_displays(timed, table))
        return;
    if (time_view_is_brief(timed->view, timed->options))
        return;

    document_heading(timed->view->document, "The first call at each input shape against its repeats");
    struct display *display = document_display(timed->view->document, table, first_row);
    display_add(display, SHAPES_NAME);
    display_add(display, SHAPES_COUNT);
    display_add(display, SHAPES_FIRST);
    display_add(display, SHAPES_FIRST_MEAN);
    display_add(display, SHAPES_REPEATS);
    display_add(display, SHAPES_STEADY);
    display_add(display, SHAPES_STEADY_MEAN);
}
