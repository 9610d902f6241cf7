/* shapes.h - the table `shapes`: each operator's first call at an input shape against its repeats, which
 * shows the cost of compiling and tuning. */
#ifndef TRACEPEAK_VIEWS_TIME_SHAPES_H
#define TRACEPEAK_VIEWS_TIME_SHAPES_H

#include "views/time/common.h"

/* Adds the table to the view's document. */
struct table *shapes_view_add_table(const struct view *view);

/* Adds those of the run's rows that the filter keeps. */
void shapes_view_add(const struct timed_run *timed, struct table *table);

#endif
