/* tables.h - the five tables of `time`, filled a run at a time, and how much of them people get. */
#ifndef TRACEPEAK_VIEWS_TIME_TABLES_H
#define TRACEPEAK_VIEWS_TIME_TABLES_H

#include "time/run_timing.h"
#include "time/timing.h"
#include "views/view.h"

/* The options borrow all that they point to. */
struct time_view_options {
    struct operator_filter filter;
    const char *table; /* the argument of --table, which is then the only one that people get; or NULL */
    bool has_rules;
    bool kernels; /* GPU time is named after kernels */
};

/* The run whose rows are being added. */
struct timed_run {
    const struct view *view;
    const struct time_view_options *options;
    const struct run_result *run;
    const struct timing *timing;
    const struct timing *reference; /* for the ratios; `timing` itself for a run that is a reference */
    bool displayed;                 /* false if people get the runs together instead */
};

struct time_tables {
    struct table *operators;
    struct table *totals;
    struct table *phases;
    struct table *categories;
    struct table *shapes;
};

/* Adds the five tables to the document. */
struct time_tables time_tables_open(struct document *document);

/* Adds the run's rows to each table, and displays those that people are to get. */
void time_tables_add_run(const struct time_tables *tables, const struct timed_run *timed);

/* Displays the totals of many runs as one table, from `first_row` on. */
void time_tables_display_totals(const struct view *view, const struct table *table, size_t first_row);

/* Returns whether people get only the heads of the main tables, as they do unless --table or --top asks
 * for more. */
bool time_view_is_brief(const struct view *view, const struct time_view_options *options);

/* Works as view_top does, but returns fewer in a brief view. */
size_t time_view_top(const struct view *view, const struct time_view_options *options, size_t row_count);

/* Returns whether people get the table of that name. */
bool time_view_shows(const struct time_view_options *options, const char *table);

/* Returns whether the categories are worth a person's look. Without rules, every phase is in the same one. */
bool time_view_shows_categories(const struct time_view_options *options);

/* Returns "cold" or "warm", or NULL for STATE_NONE. */
const char *time_view_state_name(enum timing_state state);

#endif
