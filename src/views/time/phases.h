/* phases.h - the tables `phases` and `categories`: how the wall time is shared out. Each has a ranking for
 * each state, and in a log for each record. */
#ifndef TRACEPEAK_VIEWS_TIME_PHASES_H
#define TRACEPEAK_VIEWS_TIME_PHASES_H

#include "views/time/common.h"

/* Each adds its table to the view's document. */
struct table *phases_view_add_table(const struct view *view);
struct table *categories_view_add_table(const struct view *view);

/* Each adds the run's rows to its table. */
void phases_view_add(const struct timed_run *timed, struct table *table);
void categories_view_add(const struct timed_run *timed, struct table *table);

/* Whether the categories are worth a person's look. Without rules, every phase is in the same one. */
bool categories_view_is_wanted(const struct time_view_options *options);

#endif
