/* totals.h - the table `totals`: wall, CPU and GPU time of the run and of each section. */
#ifndef TRACEPEAK_VIEWS_TIME_TOTALS_H
#define TRACEPEAK_VIEWS_TIME_TOTALS_H

#include "views/time/common.h"

/* Adds the table to the view's document. */
struct table *totals_view_add_table(const struct view *view);

/* Adds the run's rows. */
void totals_view_add(const struct timed_run *timed, struct table *table);

/* Displays the rows of many runs as one table, from `first_row` on. */
void totals_view_display_runs(const struct view *view, const struct table *table, size_t first_row);

#endif
