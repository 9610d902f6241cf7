/* operators.h - the table `operators`: a ranking of the CPU's time and one of the GPU's, for the whole run
 * and for each section. */
#ifndef TRACEPEAK_VIEWS_TIME_OPERATORS_H
#define TRACEPEAK_VIEWS_TIME_OPERATORS_H

#include "views/time/common.h"

/* Adds the table to the view's document. */
struct table *operators_view_add_table(const struct view *view);

/* Adds those of the run's rows that the filter keeps. */
void operators_view_add(const struct timed_run *timed, struct table *table);

#endif
