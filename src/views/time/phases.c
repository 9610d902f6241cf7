#include "views/time/phases.h"

#include "base/unknown.h"
#include "report/top_rows.h"

#include <inttypes.h>
#include <math.h>

enum {
    PHASES_STATE = RUN_COLUMN_COUNT,
    PHASES_RECORD,
    PHASES_NAME,
    PHASES_CATEGORY,
    PHASES_COUNT,
    PHASES_TIME,
    PHASES_SHARE,
    PHASES_RATIO,
    PHASES_COMPLETE,
};

static const struct table_column phase_columns[] = {
    RUN_COLUMNS,
    [PHASES_STATE] = {.key = "state", .heading = "state", .type = COLUMN_TEXT, .rest = REST_SAME},
    [PHASES_RECORD] = {.key = "record", .heading = "record", .type = COLUMN_PLAIN, .rest = REST_SAME},
    [PHASES_NAME] = {.key = "name", .heading = "phase", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [PHASES_CATEGORY] = {.key = "category", .heading = "category", .type = COLUMN_TEXT},
    [PHASES_COUNT] = {.key = "count", .heading = "count", .type = COLUMN_COUNT},
    [PHASES_TIME] = {.key = "total_ns", .heading = "time", .type = COLUMN_TIME, .rest = REST_SUM},
    [PHASES_SHARE] = {.key = "share", .heading = "share", .type = COLUMN_SHARE, .rest = REST_SUM},
    [PHASES_RATIO] = RATIO_COLUMN,
    [PHASES_COMPLETE] = COMPLETE_COLUMN,
};

enum {
    CATEGORIES_STATE = RUN_COLUMN_COUNT,
    CATEGORIES_NAME,
    CATEGORIES_TIME,
    CATEGORIES_SHARE,
    CATEGORIES_RATIO,
    CATEGORIES_COMPLETE,
};

static const struct table_column category_columns[] = {
    RUN_COLUMNS,
    [CATEGORIES_STATE] = {.key = "state", .heading = "state", .type = COLUMN_TEXT, .rest = REST_SAME},
    [CATEGORIES_NAME] = {.key = "category", .heading = "category", .type = COLUMN_TEXT, .rest = REST_LABEL},
    [CATEGORIES_TIME] = {.key = "total_ns", .heading = "time", .type = COLUMN_TIME, .rest = REST_SUM},
    [CATEGORIES_SHARE] = {.key = "share", .heading = "share", .type = COLUMN_SHARE, .rest = REST_SUM},
    [CATEGORIES_RATIO] = RATIO_COLUMN,
    [CATEGORIES_COMPLETE] = COMPLETE_COLUMN,
};

/* The rows of one state and record, which stand together in a ranked timing. */
struct phase_ranking {
    const struct phase_time *rows;
    size_t count;
};

struct table *phases_view_add_table(const struct view *view)
{
    return document_add_table(view->document, "phases", phase_columns, COUNT_OF(phase_columns));
}

struct table *categories_view_add_table(const struct view *view)
{
    return document_add_table(view->document, "categories", category_columns, COUNT_OF(category_columns));
}

static struct phase_ranking ranking_at(const phase_time_list *list, size_t start)
{
    const struct phase_time *first = &list->items[start];
    size_t count = 1;
    while (start + count < list->count && first[count].state == first->state &&
           first[count].record == first->record)
        count++;
    return (struct phase_ranking){.rows = first, .count = count};
}

/* `candidates` are the reference's phases or categories. Of a log's several records in one state, the last is
 * the reference. */
static double ratio_to_reference(const struct timed_run *timed, const struct phase_time *row,
                                 const phase_time_list *candidates)
{
    if (timed->timing == timed->reference)
        return unknown_ratio(row->total, row->total);
    uint32_t name = timed_run_reference_name(timed, row->name);
    for (size_t after = candidates->count; after > 0; after--) {
        const struct phase_time *candidate = &candidates->items[after - 1];
        if (candidate->name == name && candidate->state == row->state)
            return unknown_ratio(row->total, candidate->total);
    }
    return NAN;
}

static void add_heading(struct document *document, const char *subject, const struct phase_time *first)
{
    const char *state = time_view_state_name(first->state);
    if (first->record == UNKNOWN)
        document_heading(document, "%s, %s", subject, state);
    else
        document_heading(document, "%s, %s (record %" PRId64 ")", subject, state, first->record);
}

static void add_phase_rows(const struct timed_run *timed, struct table *table, struct phase_ranking ranking)
{
    const struct names *names = &timed->timing->names;
    struct top_rows top = top_rows_begin(table, time_view_top(timed->view, timed->options, ranking.count));
    for (size_t i = 0; i < ranking.count; i++) {
        const struct phase_time *phase = &ranking.rows[i];
        view_add_run_row(table, timed->run, PHASES_COMPLETE);
        table_set_text(table, PHASES_STATE, time_view_state_name(phase->state));
        table_set_integer(table, PHASES_RECORD, phase->record);
        table_set_text(table, PHASES_NAME, names_text(names, phase->name));
        if (phase->category != NAME_NONE)
            table_set_text(table, PHASES_CATEGORY, names_text(names, phase->category));
        table_set_integer(table, PHASES_COUNT, phase->count);
        table_set_integer(table, PHASES_TIME, phase->total);
        table_set_real(table, PHASES_SHARE, phase->share);
        /* The search is linear, and the rest has no ratio. */
        if (i < top.limit)
            table_set_real(table, PHASES_RATIO, ratio_to_reference(timed, phase, &timed->reference->phases));
        top_rows_take(&top);
    }
    top_rows_end(&top);
}

static void introduce_phases(const struct timed_run *timed, struct phase_ranking ranking)
{
    struct document *document = timed->view->document;
    const struct names *names = &timed->timing->names;
    add_heading(document, "Phases", ranking.rows);

    struct biggest biggest = {0};
    for (size_t i = 0; i < ranking.count; i++)
        biggest_add(&biggest, names_text(names, ranking.rows[i].name), ranking.rows[i].total,
                    ranking.rows[i].share);
    biggest_write(&biggest, document);
    biggest_free(&biggest);

    bool of_trace = ranking.rows[0].record == UNKNOWN;
    if (of_trace && strcmp(names_text(names, ranking.rows[0].name), PHASE_UNACCOUNTED) == 0)
        document_sentence(
            document,
            "Unaccounted time lies in no phase or operator: Python, or waiting. record_function names it.");
}

static void add_phases(const struct timed_run *timed, struct table *table, struct phase_ranking ranking)
{
    size_t first_row = table->row_count;
    add_phase_rows(timed, table, ranking);
    if (!timed_run_displays(timed, table))
        return;

    introduce_phases(timed, ranking);
    struct display *display = document_display(timed->view->document, table, first_row);
    display_add(display, PHASES_NAME);
    if (timed->options->has_rules)
        display_add(display, PHASES_CATEGORY);
    display_add(display, PHASES_COUNT);
    display_add(display, PHASES_TIME);
    display_add_with_bar(display, PHASES_SHARE);
}

void phases_view_add(const struct timed_run *timed, struct table *table)
{
    size_t start = 0;
    while (start < timed->timing->phases.count) {
        struct phase_ranking ranking = ranking_at(&timed->timing->phases, start);
        add_phases(timed, table, ranking);
        start += ranking.count;
    }
}

bool categories_view_is_wanted(const struct time_view_options *options)
{
    if (options->table)
        return time_view_shows(options, "categories");
    return options->has_rules;
}

static void add_categories(const struct timed_run *timed, struct table *table, struct phase_ranking ranking)
{
    size_t first_row = table->row_count;
    struct top_rows top = top_rows_begin(table, time_view_top(timed->view, timed->options, ranking.count));
    for (size_t i = 0; i < ranking.count; i++) {
        const struct phase_time *category = &ranking.rows[i];
        view_add_run_row(table, timed->run, CATEGORIES_COMPLETE);
        table_set_text(table, CATEGORIES_STATE, time_view_state_name(category->state));
        table_set_text(table, CATEGORIES_NAME, names_text(&timed->timing->names, category->name));
        table_set_integer(table, CATEGORIES_TIME, category->total);
        table_set_real(table, CATEGORIES_SHARE, category->share);
        table_set_real(table, CATEGORIES_RATIO,
                       ratio_to_reference(timed, category, &timed->reference->categories));
        top_rows_take(&top);
    }
    top_rows_end(&top);
    if (!timed->displayed || !categories_view_is_wanted(timed->options))
        return;

    add_heading(timed->view->document, "Categories", ranking.rows);
    struct display *display = document_display(timed->view->document, table, first_row);
    display_add(display, CATEGORIES_NAME);
    display_add(display, CATEGORIES_TIME);
    display_add_with_bar(display, CATEGORIES_SHARE);
}

void categories_view_add(const struct timed_run *timed, struct table *table)
{
    size_t start = 0;
    while (start < timed->timing->categories.count) {
        struct phase_ranking ranking = ranking_at(&timed->timing->categories, start);
        add_categories(timed, table, ranking);
        start += ranking.count;
    }
}
