/* time.h - the timings of runs as the five tables of `time`. People get a few runs side by side, and one run
 * or many one after another. */
#ifndef TRACEPEAK_VIEWS_TIME_TIME_H
#define TRACEPEAK_VIEWS_TIME_TIME_H

#include "views/time/tables.h"

struct time_view {
    const struct view *view;
    struct time_view_options options;
    struct time_tables tables;
};

/* Adds the tables. The result borrows `view`. */
struct time_view time_view_open(const struct view *view, struct time_view_options options);

/* Adds an experiment, whose runs need their ranked timings. */
void time_view_add(const struct time_view *time, const struct experiment_result *result);

#endif
