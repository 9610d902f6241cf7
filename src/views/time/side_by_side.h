/* side_by_side.h - the times of a few runs for people: a column for each run, with its ratio to the first. */
#ifndef TRACEPEAK_VIEWS_TIME_SIDE_BY_SIDE_H
#define TRACEPEAK_VIEWS_TIME_SIDE_BY_SIDE_H

#include "views/time/common.h"

/* The experiment must show no more than MANY_RUNS runs. */
void side_by_side_view_add(const struct view *view, const struct time_view_options *options,
                           const struct experiment_result *result);

#endif
