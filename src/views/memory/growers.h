/* growers.h - the table `growers`: whose live bytes change from one step's end to the next. */
#ifndef TRACEPEAK_VIEWS_MEMORY_GROWERS_H
#define TRACEPEAK_VIEWS_MEMORY_GROWERS_H

#include "memory/growers.h"
#include "views/view.h"

/* Adds the table to the view's document. */
struct table *growers_view_add_table(const struct view *view);

/* Adds and displays the rows of one device of the run. */
void growers_view_add(const struct view *view, struct table *table, const struct run_result *run,
                      const char *device, const struct growers *growers);

#endif
